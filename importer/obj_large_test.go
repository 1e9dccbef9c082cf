package importer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/importer"
)

func TestLargeOBJIsReadInPieces(t *testing.T) {
	text := "\uFEFFv 0 0 0\nv 1 0 0\n" + strings.Repeat("# a comment that makes the file large\n", 120_000) +
		"v 0 2 0\nf 1 2 3"
	path := filepath.Join(t.TempDir(), "large.obj")
	for _, ending := range []string{"\n", "\r"} {
		text := strings.ReplaceAll(text, "\n", ending)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		result, err := importer.Load(t.Context(), path, importer.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got, want := result.Scene.Meshes[0].Primitives[0].Positions(), []float32{0, 0, 0, 1, 0, 0, 0, 2, 0}
		if !slices.Equal(got, want) || result.Size != int64(len(text)) {
			t.Errorf("%q: positions %v from %d bytes", ending, got, result.Size)
		}
	}
}
