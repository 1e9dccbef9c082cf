package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedVerificationReplacesNothing(t *testing.T) {
	folder := t.TempDir()
	output := filepath.Join(folder, "out.gltf")
	if err := os.WriteFile(output, []byte("previous"), 0o666); err != nil {
		t.Fatal(err)
	}
	j, err := load(t.Context(), "../testdata/hazards/mirror-scale.gltf", output, Options{Verify: true, Map: filepath.Join(folder, "map.json")})
	if err == nil {
		err = j.transform(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	j.scene.Nodes[0].Translation[1]++ // as a fault in batching might
	if err := j.write(t.Context()); !errors.As(err, new(*VerifyError)) {
		t.Errorf("got %v, want a VerifyError", err)
	}
	files, _ := os.ReadDir(folder)
	if kept, _ := os.ReadFile(output); string(kept) != "previous" || len(files) != 1 {
		t.Errorf("the output holds %.20q, in a folder of %v", kept, files)
	}
}
