package pipeline_test

import (
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/pipeline"
)

// The independent check shares no code with the product.
func TestOutputsDrawTheSameByTheIndependentCheck(t *testing.T) {
	corpus.Program(t, "node")
	var inputs []string
	for _, pattern := range []string{"corpus/levels/*.glb", "corpus/models/*.gl*", "corpus/models/*/*.gltf",
		"hazards/*.gl*", "hazards/*-*/*.[gG][lL]*"} {
		inputs = append(inputs, corpus.Glob(t, pattern)...)
	}
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			t.Parallel()
			output := filepath.Join(t.TempDir(), "out.glb")
			if _, err := pipeline.Batch(t.Context(), input, output, pipeline.Options{}); err != nil {
				t.Fatal(err)
			}
			corpus.Tool(t, "same", input, output)
		})
	}
}
