package pipeline_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
)

var level = flag.String("level", "", "the file for BenchmarkBatch, in place of a generated village")

// BenchmarkBatch is the whole job through the Go API, and the place to profile it.
func BenchmarkBatch(b *testing.B) {
	input, output := *level, filepath.Join(b.TempDir(), "out.glb")
	if input == "" {
		input = filepath.Join(b.TempDir(), "village.glb")
		if err := bundle.Write(b.Context(), sample.Village(60), input, bundle.Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := pipeline.Batch(b.Context(), input, output, pipeline.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
