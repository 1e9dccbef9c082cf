package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/dev/mutest"
)

func TestMuFindsTexturesInAnyLetterCaseAndFormat(t *testing.T) {
	folder := t.TempDir()
	for name, data := range map[string][]byte{
		"part": mutest.Part(), "PAINT.PNG": []byte("\x89PNG"),
		"Paint_nrm.Mbm": mutest.Bytes("KSP", 1, 1, 1, 24, []byte{128, 128, 255}),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	result, err := importer.Load(t.Context(), filepath.Join(folder, "part"), importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Scene.Images) != 2 || len(result.Files) != 3 || len(result.Messages) != 0 {
		t.Errorf("%d images from %q, with %v", len(result.Scene.Images), result.Files, result.Messages)
	}
}
