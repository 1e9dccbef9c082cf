package batching

import (
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/prepare"
	"github.com/scenebatch/scenebatch/scene"
)

// renumberMirrored gives mirrored pieces vertices in the order in which their
// reversed triangles use them, which compression counts on.
func renumberMirrored(batches []finished) {
	var worker prepare.Worker
	renumbered := map[*scene.Geometry]*scene.Geometry{}
	for _, f := range batches {
		for i := range f.pieces {
			if p := &f.pieces[i]; !f.instanced && p.geometry.Corners() == 3 && geometry.Mirrors(p.matrix) {
				if renumbered[p.geometry] == nil {
					renumbered[p.geometry] = worker.ForMirror(p.geometry)
				}
				p.geometry = renumbered[p.geometry]
			}
		}
	}
}
