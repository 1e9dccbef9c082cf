package pipeline_test

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
)

func TestDraco(t *testing.T) {
	p := batchHazard(t, "draco.glb")
	p.wantCounts(1, 4)
	for _, x := range []float64{0, 1, 2, 3} {
		p.wantCorner(0.001, x, 0, -3)
		p.wantCorner(0.001, x, 1, -3)
	}
	p.wantValue(p.elements, attrib.Normal, 0, 0, 1)
	wantEqual(t, "the source's compression", p.result.Source.Scene.Compression, "KHR_draco_mesh_compression")
	wantEqual(t, "the extensions in the output", len(gltfext.Used(p.Scene))+len(p.Required), 0)
}
