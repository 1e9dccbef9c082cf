package bundle_test

import (
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

func TestLargeOutputTakesSeveralBuffers(t *testing.T) {
	defer func(size int64) { gltf.MaxSideBuffer = size }(gltf.MaxSideBuffer)
	gltf.MaxSideBuffer = 1000
	level := sample.NewLevel()
	stone := level.AddMaterial("stone", 1, 1, 1, 1)
	for i := range 6 {
		level.Place(scene.None, "ball", level.AddMesh(sample.Ball(float64(1+i), 6+i), stone), float64(20*i), 0, 0)
	}
	for _, compress := range []bool{false, true} {
		for _, name := range []string{"/level.gltf", "/level/"} {
			path, options := t.TempDir()+name, bundle.Options{Compress: compress}
			if err := bundle.Write(t.Context(), level.Scene, path, options); err != nil {
				t.Fatal(err)
			}
			loaded, err := importer.Load(t.Context(), path, importer.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if buffers, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.bin")); len(buffers) < 3 {
				t.Errorf("%s has the buffers %v", name, buffers)
			}
			report, err := verify.Scenes(t.Context(), level.Scene, loaded.Scene, verify.Options{})
			if err != nil || !report.Same() {
				t.Errorf("%s, compressed %v: %v %v", name, compress, report, err)
			}
		}
	}
}
