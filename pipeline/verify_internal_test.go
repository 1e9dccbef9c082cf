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
	r, err := q.begin(t.Context(), source)
	if err == nil {
		err = r.transform(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	r.scene.Nodes[0].Translation[1]++ // as a fault in batching might
	if err := r.write(t.Context()); !errors.As(err, new(*VerifyError)) {
		t.Errorf("got %v, want a VerifyError", err)
	}
	r.discard()
	files, _ := os.ReadDir(folder)
	if kept, _ := os.ReadFile(output); string(kept) != "previous" || len(files) != 1 {
		t.Errorf("the output holds %.20q, in a folder of %v", kept, files)
	}
}
