package pipeline

import (
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// measureOutput measures the output as the engine will cull it.
func (j *job) measureOutput(g *gauge) Totals {
	draws := frame.Draws(j.scene)
	if j.Culling != batching.CullRange {
		return g.measure(draws)
	}
	worlds, rows := j.scene.Worlds(j.scene.Tree()), make([][]frame.Draw, len(draws))
	parallel.Ranges(len(draws), 8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			draw := &draws[i]
			p := &j.scene.Meshes[j.scene.Nodes[draw.Node].Mesh].Primitives[draw.Primitive]
			if rows[i] = draws[i : i+1]; len(p.Ranges) < 2 {
				continue
			}
			rows[i] = slices.Repeat(rows[i], len(p.Ranges))
			for k, box := range p.RangeBounds() {
				rows[i][k].Bounds = frame.BoundsOf(&box, &worlds[draw.Node])
				rows[i][k].Triangles = min(p.Ranges[k].Count/3, draw.Triangles) // lines and points have none
			}
		}
	})
	perView, triangles := g.frusta.MeanRuns(rows)
	return g.totals(len(draws), perView, triangles)
}
