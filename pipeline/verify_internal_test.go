package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/pass"
)

func TestFailedVerificationReplacesNothing(t *testing.T) {
	folder := t.TempDir()
	output := filepath.Join(folder, "out.gltf")
	if err := os.WriteFile(output, []byte("previous"), 0o666); err != nil {
		t.Fatal(err)
	}
	q := request{task: pass.Batch, input: "../testdata/hazards/mirror-scale.gltf", output: output}
	q.Verify, q.Map = true, filepath.Join(folder, "map.json")
	source, err := q.load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := q.newRun(source)
	if err := r.stage(t.Context()); err != nil {
		t.Fatal(err)
	}
	source.Scene.Nodes[0].Translation[1]++ // so the output differs, as after a fault in batching
	if err := r.commit(t.Context()); !errors.As(err, new(*VerifyError)) {
		t.Errorf("got %v, want a VerifyError", err)
	}
	r.discard()
	files, _ := os.ReadDir(folder)
	if kept, _ := os.ReadFile(output); string(kept) != "previous" || len(files) != 1 {
		t.Errorf("the output holds %.20q, in a folder of %v", kept, files)
	}
}
