package process_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/process"
)

func TestAPanicFailsOnlyItsSource(t *testing.T) {
	p := newProject(t)
	p.addHouse("bad.glb")
	p.addHouse("good.glb")
	p.write("scenebatch.toml", "[[rule]]\npath = 'bad.glb'\ntype = 'mesh'\nsteps = ['faulty']")
	faulty := func(context.Context, *process.Task) error { panic("a bug") }
	p.options.Steps = []process.Step{{Name: "faulty", Takes: process.Mesh, Run: faulty}}
	r, err := process.Run(t.Context(), p.assets, p.processed, p.options)
	check(t, err)
	if len(r.Processed) != 1 || len(r.Failed) != 1 {
		t.Fatalf("processed %v, failed %v", r.Processed, r.Failed)
	}
	if err := r.Failed[0].Err; !strings.HasPrefix(err.Error(), p.path("bad.glb")+": internal error") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(p.processed, "bad.glb")); err == nil {
		t.Error("the source that failed has a folder")
	}
}
