package folder_test

import (
	"fmt"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func BenchmarkFolderOf12000Files(b *testing.B) {
	l := sample.NewLevel()
	wood := l.AddMaterial("wood", 1, 1, 1, 1)
	for i := range 6000 {
		l.Place(scene.None, "Crate", l.AddMesh(sample.Box(1, 1+float64(i), 1), wood), float64(i), 0, 0)
	}
	dir, folders := b.TempDir(), 0
	write := func(b *testing.B) {
		if err := bundle.Write(b.Context(), l.Scene, fmt.Sprint(dir, "/", folders, "/"), bundle.Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			folders++
			write(b)
		}
	})
	b.Run("again", func(b *testing.B) {
		for write(b); b.Loop(); {
			write(b)
		}
	})
}
