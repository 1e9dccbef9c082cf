package pipeline_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
)

// loadedSize returns the bytes of the files that an output is read from.
func loadedSize(t *testing.T, path string) int64 {
	t.Helper()
	loaded, err := importer.Load(t.Context(), path, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Size
}

func TestTheSmallestSizeCanBeHadAndALargerLimitIsFilled(t *testing.T) {
	for _, c := range []struct{ output, settings string }{
		{"out.glb", ""}, {"out.glb", "quantize = true"}, {"out.gltf", "compress = true"},
		{"out/", ""}, {"out/", "compress = true"}, {"out.unity3d", ""}, {"out.unity3d", "lz4 = true"},
	} {
		t.Run(c.output+" "+c.settings, func(t *testing.T) {
			options, err := readSettings(t, c.settings)
			if err != nil {
				t.Fatal(err)
			}
			output := t.TempDir() + "/" + c.output
			batch := func(limit int64, dryRun bool) (int64, error) {
				options.SizeLimit.Bytes, options.DryRun = limit, dryRun
				result, err := pipeline.Batch(t.Context(), villagePath, output, options)
				if err != nil {
					return 0, err
				}
				return result.Plan.Size, nil
			}
			_, err = batch(1000, true)
			refusal, ok := errors.AsType[*pipeline.SizeError](err)
			if !ok {
				t.Fatalf("got %v, want a SizeError", err)
			}
			largest, err := batch(1<<40, true)
			if err != nil {
				t.Fatal(err)
			}
			halfway := max((refusal.Smallest+largest)/2, refusal.Smallest)
			for _, limit := range []int64{refusal.Smallest, halfway} {
				size, err := batch(limit, false)
				if err != nil || size > limit || size < min(limit, largest)*9/10 {
					t.Fatalf("a limit of %d gave %d bytes and %v", limit, size, err)
				}
				wantEqual(t, "the size that is read back", loadedSize(t, output), size)
			}
		})
	}
}

// pad is a pass whose bytes the estimate misjudges: it adds those of its first run, and others from then on.
func pad(first, later int) pass.Pass {
	bytes := first
	run := func(_ context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
		s = s.Clone()
		s.Extras, bytes = scene.Quote(strings.Repeat("x", bytes)), later
		return s, pass.Report{}, nil
	}
	return pass.Pass{Name: "pad", Scope: pass.Meshes, Run: run}
}

func TestAWrongEstimateIsCorrected(t *testing.T) {
	const limit = 600_000
	for name, p := range map[string]pass.Pass{"too low": pad(0, 150_000), "too high": pad(150_000, 0)} {
		var options pipeline.Options
		options.SizeLimit.Bytes = limit
		options.AddPass(p)
		size := loadedSize(t, batchFile(t, villagePath, "out.glb", options).path)
		if size > limit || size < 0.95*limit {
			t.Errorf("an estimate that was %s gave %d bytes", name, size)
		}
	}
}

func TestProcessKeepsToASizeLimit(t *testing.T) {
	output := t.TempDir()
	report, err := process.Run(t.Context(), villageTree(t, "size-limit = '400kB'"), output, process.Options{})
	if err != nil || len(report.Failed) > 0 {
		t.Fatal(err, report)
	}
	if size := loadedSize(t, filepath.Join(output, "level.glb")); size > 400_000 || size < 380_000 {
		t.Errorf("the folder takes %d bytes", size)
	}
	report, err = process.Run(t.Context(), villageTree(t, "size-limit = '1kB'"), t.TempDir(), process.Options{})
	if err != nil || len(report.Failed) != 1 || !errors.As(report.Failed[0].Err, new(*pipeline.SizeError)) {
		t.Errorf("got %v and %+v, want a SizeError", err, report)
	}
}
