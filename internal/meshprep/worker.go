package meshprep

import (
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Worker holds the memory that one goroutine reuses from mesh to mesh. Its zero value is ready.
type Worker struct {
	kernels        geometry.Scratch
	indices, order []uint32
	unordered      []uint32
	facets         geometry.Facets
	streams        []vertexfmt.Array
	sequencer      geometry.Sequencer
	signatures     []geometry.Signature
	next           []uint32 // see weldNear
}

func (w *Worker) prepare(job Job, options Options) (g *scene.Geometry, err error) {
	source := job.Geometry.Load(nil)
	w.indices = source.AppendList(w.indices[:0])
	g = source
	switch {
	case job.Needs.addsNormals(g):
		g = w.withFlatNormals(g)
	case g.VertexCount() > len(w.indices):
		g = w.compact(g) // one of many primitives over a shared accessor must not pay for all of it
	}
	addTangents, slack := job.Needs.addsTangents(source), job.Needs.slack
	if addTangents {
		slack = 0 // tangents must be those of the exact mesh
		g = new(*g)
		g.Attributes = g.Attributes.With(attrib.Tangent, nil)
	}
	w.weld(g, slack)
	if source.Mode == gltf.PrimitiveTriangleStrip {
		w.dropDegenerates()
	}
	if addTangents {
		g, err = w.withTangents(g, job.Needs.TangentSet, options.TangentWeights)
		if err != nil {
			return nil, err
		}
		if job.Needs.slack > 0 {
			w.weld(g, job.Needs.slack)
		}
	}
	return w.finish(g, job.Needs.KeepOrder, options), nil
}

// Part returns prepared geometry that draws only the given indices into g's vertices.
func (w *Worker) Part(g *scene.Geometry, indices []uint32, keepOrder bool, options Options) *scene.Geometry {
	w.indices = append(w.indices[:0], indices...)
	return w.finish(w.compact(g), keepOrder, options)
}

// compact returns the vertices that w.indices use, and renumbers those.
func (w *Worker) compact(g *scene.Geometry) *scene.Geometry {
	w.order = w.kernels.Renumber(w.order, w.indices, g.VertexCount())
	return gather(g, w.order)
}

func (w *Worker) withFlatNormals(g *scene.Geometry) *scene.Geometry {
	g = gather(g, w.indices)
	for i := range w.indices {
		w.indices[i] = uint32(i)
	}
	// glTF ignores the tangents of a mesh without normals, so they must not start to count.
	normals := scene.FloatAccessor(geometry.FlatNormals(g.Positions()), 3)
	g.Attributes = g.Attributes.With(attrib.Tangent, nil).With(attrib.Normal, normals)
	return g
}

func (w *Worker) weld(g *scene.Geometry, slack float32) {
	w.streams = w.streams[:0]
	for i, attributes := range append([]scene.Attributes{g.Attributes}, g.Targets...) {
		for _, a := range attributes {
			if slack == 0 || i > 0 || a.Semantic != attrib.Normal && a.Semantic != attrib.Tangent {
				w.streams = append(w.streams, a.Array)
			}
		}
	}
	if slack > 0 {
		w.weldNear(g, slack)
	} else {
		w.kernels.Weld(w.indices, w.streams)
	}
}

// dropDegenerates removes the triangles without area that join the runs of a strip.
func (w *Worker) dropDegenerates() {
	kept := 0
	for t := range slices.Chunk(w.indices, 3) {
		if t[0] != t[1] && t[1] != t[2] && t[2] != t[0] {
			kept += copy(w.indices[kept:], t)
		}
	}
	if kept > 0 { // a primitive cannot be empty
		w.indices = w.indices[:kept]
	}
}

// finish orders w.indices and the vertices of g, and returns them as new geometry.
func (w *Worker) finish(g *scene.Geometry, keepOrder bool, options Options) *scene.Geometry {
	if g.Corners() == 3 && !keepOrder {
		w.orderInRuns(g, options)
	}
	w.order = w.kernels.Renumber(w.order, w.indices, g.VertexCount())
	out := &scene.Geometry{Attributes: g.Attributes, Targets: g.Targets}
	const fewVertices = 1024 // they fit a GPU's cache in any order, and a copy would only take memory
	switch {
	case len(w.order) == g.VertexCount() && slices.IsSorted(w.order):
	case len(w.order) == g.VertexCount() && len(w.order) <= fewVertices && !options.ForCompression:
		for i, index := range w.indices {
			w.indices[i] = w.order[index]
		}
	default:
		out = gather(g, w.order)
	}
	out.Mode, out.Indices = g.ListMode(), w.takeIndices()
	if g.Indices != nil {
		out.Indices.Name, out.Indices.Properties = g.Indices.Name, g.Indices.Properties
	}
	return out
}

// takeIndices returns w.indices as an accessor over the vertices of w.order.
func (w *Worker) takeIndices() *scene.Accessor {
	indices := w.indices
	if len(w.order) > arrays.MaxVertices16 {
		if cap(indices) > 2*len(indices) {
			indices = slices.Clone(indices)
		} else {
			w.indices = nil // the accessor keeps them
		}
	}
	return scene.IndexAccessor(indices, len(w.order))
}

// gather returns g with vertex i taken from vertex order[i]. Its indices are the caller's to replace.
func gather(g *scene.Geometry, order []uint32) *scene.Geometry {
	reorder := func(attributes scene.Attributes) scene.Attributes {
		out, accessors := make(scene.Attributes, len(attributes)), make([]scene.Accessor, len(attributes))
		for i, a := range attributes {
			accessors[i] = *a.Accessor
			accessors[i].Array = vertexfmt.NewArray(a.Format, len(order))
			parallel.Ranges(len(order), 1<<17, func(lo, hi int) {
				arrays.Gather(accessors[i].Slice(lo, hi), a.Array, order[lo:hi])
			})
			out[i] = scene.Attribute{Semantic: a.Semantic, Accessor: &accessors[i]}
		}
		return out
	}
	out := &scene.Geometry{Mode: g.Mode, Attributes: reorder(g.Attributes), Indices: g.Indices}
	for _, target := range g.Targets {
		out.Targets = append(out.Targets, reorder(target))
	}
	return out
}
