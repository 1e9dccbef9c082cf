package pipeline_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// writeOrchard writes a small file that places one mesh so often that copies would take a gigabyte.
func writeOrchard(t *testing.T) string {
	t.Helper()
	l := sample.NewLevel()
	tree := l.AddMesh(sample.Ball(1, 20), l.AddMaterial("leaf", 0, 1, 0, 1))
	for i := range 1e9 / l.Meshes[tree].Primitives[0].Size() {
		l.Place(scene.None, "tree", tree, float64(i%150*3), 0, float64(i/150*3))
	}
	path := filepath.Join(t.TempDir(), "orchard.glb")
	if _, err := pipeline.Write(t.Context(), l.Scene, path, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGigabytesOfCopiesAreNotMadeUnasked(t *testing.T) {
	input, output := writeOrchard(t), filepath.Join(t.TempDir(), "out.glb")
	result, err := pipeline.Batch(t.Context(), input, output, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	hints := strings.Join(result.Summary.Hints, "\n")
	if s := result.Summary; s.After.Bytes > 2*s.Before.Bytes || !strings.Contains(hints, "--instancing would give") {
		t.Errorf("%d bytes became %d, with the hints %q", s.Before.Bytes, s.After.Bytes, hints)
	}
	model, err := pipeline.Import(t.Context(), input, output, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if model.Meshes != 1 || model.Baked || len(model.Messages) != 1 || model.Messages[0].ID != "partly-baked" {
		t.Errorf("import gave %+v", model)
	}
}

func TestEqualMeshesAreInstancedAsOne(t *testing.T) {
	l := sample.NewLevel()
	leaf := l.AddMaterial("leaf", 0, 1, 0, 1)
	for i := range 100 {
		l.Place(scene.None, "tree", l.AddMesh(sample.Ball(1, 12), leaf), float64(i%10*5), 0, float64(i/10*5))
	}
	input := filepath.Join(t.TempDir(), "in.glb")
	if _, err := pipeline.Write(t.Context(), l.Scene, input, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	options := pipeline.Options{Verify: true}
	options.Instancing = true
	result, err := pipeline.Batch(t.Context(), input, filepath.Join(t.TempDir(), "out.glb"), options)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the geometries", len(result.Scene.Geometries()), 1)
}
