package batching

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// setMirroredTangentsApart minds the batches below a mirrored node, where three.js
// reverses the bitangents of stored tangents. No mesh may gain any there from its
// neighbours, and one that is mirrored back must not have its own baked.
func (b *batcher) setMirroredTangentsApart() {
	if b.Prepare.NeverDerived {
		return
	}
	for _, c := range b.classes {
		if !c.space.Mirrors {
			continue
		}
		framed := *c
		framed.Attributes += ", TANGENT below a mirrored node"
		framed.objects = c.extract(func(o *object) bool { return hasTangents(o.geometry) })
		if b.source.Material(c.Material).View().NeedsTangents {
			for _, o := range framed.extract(func(o *object) bool { return geometry.Mirrors(o.matrix) }) {
				o.leave(ScaleBound, "mirrored back below a mirrored node, where a batch would invert its bumps")
			}
		}
		if len(framed.objects) > 0 {
			b.classes = append(b.classes, &framed)
		}
	}
	b.classes = slices.DeleteFunc(b.classes, func(c *class) bool { return len(c.objects) == 0 })
}

func hasTangents(g *scene.Geometry) bool { return g.Attributes.Get(attrib.Tangent) != nil }

// renumberMirrored gives mirrored pieces vertices in the order in which their
// reversed triangles use them, which compression counts on.
func renumberMirrored(batches []finished) {
	var worker meshprep.Worker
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
