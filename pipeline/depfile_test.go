package pipeline_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/internal/corpus"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestMakeFollowsTheDepfile(t *testing.T) {
	program, folder := corpus.Program(t, "make"), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const level, texture = "my #1 $level (old)/", "my #1 $level (old)/tex/mur béton.png"
	must(os.CopyFS(folder+"/"+level, os.DirFS("../testdata/hazards/uri-escapes")))
	t.Chdir(folder)
	must(os.WriteFile("Makefile", []byte("out.glb:\n\t@echo batching\n-include out.d\n"), 0o644))
	_, err := pipeline.Batch(t.Context(), level+"level.gltf", "out.glb", pipeline.Options{Depfile: "out.d"})
	must(err)
	wantRebuild := func(when string, want bool) {
		t.Helper()
		out, err := exec.Command(program).CombinedOutput()
		if err != nil || strings.Contains(string(out), "batching") != want {
			t.Errorf("%s, make said %q (%v)", when, out, err)
		}
	}
	wantRebuild("with nothing changed", false)
	must(os.Chtimes(texture, time.Time{}, time.Now().Add(time.Minute)))
	wantRebuild("with a texture changed", true)
	must(os.Remove(texture))
	wantRebuild("with a texture removed", true)
}
