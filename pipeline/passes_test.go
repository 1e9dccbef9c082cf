package pipeline_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// lift is a pass that raises every top-level node.
func lift(height float64) pass.Pass {
	run := func(_ context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
		s = s.Clone()
		for _, node := range s.Roots[0].Nodes {
			s.Nodes[node].Translation[1] += height
		}
		return s, pass.Report{}, nil
	}
	return pass.Pass{Name: "lift", Scope: pass.Meshes, Key: pass.KeyOf(height), Run: run}
}

func TestAnAddedPassReachesTheToleranceOfVerify(t *testing.T) {
	batch := func(p pass.Pass) error {
		options := pipeline.Options{Verify: true}
		options.AddPass(p)
		_, err := pipeline.Batch(t.Context(), "../testdata/hazards/mirror-scale.gltf", t.TempDir()+"/out.glb", options)
		return err
	}
	p := lift(0.01)
	if err := batch(p); !errors.As(err, new(*pipeline.VerifyError)) {
		t.Errorf("an undeclared change gave %v, want a VerifyError", err)
	}
	p.Allow = func(intended *verify.Options, _ pass.Report) error {
		intended.Tolerance.Position += 0.02
		return nil
	}
	if err := batch(p); err != nil {
		t.Errorf("a declared change gave %v", err)
	}
}

// villageTree returns a tree of sources with one level, which is batched under some settings.
func villageTree(t *testing.T, options string) string {
	t.Helper()
	dir := t.TempDir()
	level, err := os.ReadFile(villagePath)
	rules := options + "\n[[rule]]\ntype = 'scene'\nsteps = ['batch']\n"
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "level.glb"), level, 0o666),
		os.WriteFile(filepath.Join(dir, settings.Name), []byte(rules), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnAddedPassReachesTheKeyOfProcess(t *testing.T) {
	sources, output := villageTree(t, ""), t.TempDir()
	var processed []int
	for _, height := range []float64{1, 1, 2} {
		override := func(o *pipeline.Options) error {
			o.AddPass(lift(height))
			return nil
		}
		report, err := process.Run(t.Context(), sources, output, process.Options{Override: override})
		if err != nil {
			t.Fatal(err)
		}
		processed = append(processed, len(report.Processed))
	}
	if !slices.Equal(processed, []int{1, 0, 1}) {
		t.Errorf("the runs processed %v sources, want [1 0 1]", processed)
	}
}

// Process runs the passes scope by scope, which must be the order of the list.
func TestPassesAreListedByScope(t *testing.T) {
	options := pipeline.Options{Target: pipeline.Godot, Meshlets: new(meshlet.Limits)}
	options.Grid = 1
	for _, task := range []pass.Task{pass.Batch, pass.Import} {
		passes := options.Passes(pass.Job{Task: task, Source: scene.New(), Form: bundle.Folder})
		passes = slices.DeleteFunc(passes, func(p pass.Pass) bool { return p.Run == nil })
		if !slices.IsSortedFunc(passes, func(a, b pass.Pass) int { return cmp.Compare(a.Scope, b.Scope) }) {
			t.Errorf("task %d has its passes out of order: %v", task, passes)
		}
	}
}
