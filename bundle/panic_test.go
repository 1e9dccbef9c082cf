package bundle_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

func TestAPanicWhileWritingLeavesNothing(t *testing.T) {
	level := sample.NewLevel()
	level.Place(scene.None, "box", level.AddMesh(sample.Box(1, 1, 1), scene.None), 0, 0, 0)
	var options bundle.Options
	options.Progress = func(int64, int64) { panic("a bug") }
	for _, name := range []string{"out.glb", "out.gltf", "out.unity3d", "out/"} {
		folder := t.TempDir()
		path := folder + string(filepath.Separator) + name
		err := parallel.Catch(func() error { return bundle.Write(t.Context(), level.Scene, path, options) })
		left, _ := os.ReadDir(folder)
		if !errors.As(err, new(*parallel.PanicError)) || len(left) > 0 {
			t.Errorf("%s: got %v, and left %v", name, err, left)
		}
	}
}
