package meshprep

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// orderInRuns is [Worker.orderTriangles], which it gives a large mesh in runs, on all cores.
// The runs stay in their order, so only overlaps within one can matter.
func (w *Worker) orderInRuns(g *scene.Geometry, options Options) {
	runs := geometry.SeparateRuns(w.indices, g.VertexCount())
	if runs == nil {
		w.orderTriangles(g, options)
		return
	}
	_ = parallel.ForWith(context.Background(), len(runs), func(own *Worker, i int) error { // nothing fails
		run, part := runs[i], &scene.Geometry{}
		for _, a := range g.Attributes {
			span := &scene.Accessor{Array: a.Slice(int(run.Lowest), int(run.Lowest)+run.Span)}
			part.Attributes = append(part.Attributes, scene.Attribute{Semantic: a.Semantic, Accessor: span})
		}
		own.indices = raw.Resize(own.indices, len(run.Indices))
		geometry.OffsetIndices(own.indices, run.Indices, -int(run.Lowest), false)
		own.orderTriangles(part, options)
		geometry.OffsetIndices(run.Indices, own.indices, int(run.Lowest), false)
		return nil
	})
}

// orderTriangles orders w.indices for the vertex cache and for compression. Of
// triangles that overlap in one plane the last is seen, so those that may lie
// on others come at the end, in the order that they had.
func (w *Worker) orderTriangles(g *scene.Geometry, options Options) {
	w.unordered = append(w.unordered[:0], w.indices...)
	w.orderFreely(g, options)
	if slices.Equal(w.indices, w.unordered) {
		return
	}
	w.facets.Set(w.unordered, raw.Cast[[3]float32](g.Positions()))
	stacks := w.facets.Stacks()
	if stacks == nil {
		return
	}
	w.indices = w.indices[:0]
	upper := w.unordered[:0]
	for i, first := range stacks {
		if corners := w.unordered[3*i:][:3]; int(first) == i {
			w.indices = append(w.indices, corners...)
		} else {
			upper = append(upper, corners...)
		}
	}
	w.orderFreely(g, options)
	w.indices = append(w.indices, upper...)
}

func (w *Worker) orderFreely(g *scene.Geometry, options Options) {
	w.kernels.OrderForCache(w.indices, g.VertexCount())
	if options.ForCompression {
		w.sequence(g)
	}
}
