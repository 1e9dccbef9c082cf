// Package meshdata reads the vertices and indices of geometry with as little copying as it can.
package meshdata

import (
	"sync"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Read writes an attribute of held or lazy geometry to dst, in dst's format.
func Read(g *scene.Geometry, dst vertexfmt.Array, semantic string) {
	switch a := g.Attributes.Get(semantic); {
	case g.Recipe == nil:
		vertexfmt.Convert(dst, a.Array)
	case dst.Format == a.Format:
		g.Recipe.Fill(dst, semantic)
	default:
		made := vertexfmt.NewArray(a.Format, a.Count)
		g.Recipe.Fill(made, semantic)
		vertexfmt.Convert(dst, made)
	}
}

var floatScratch = sync.Pool{New: func() any { return new([]float32) }}

// WithFloats lends use a packed copy of an attribute of held or lazy geometry,
// which it may change and must not keep.
func WithFloats(g *scene.Geometry, semantic string, use func(values []float32)) {
	a, scratch := g.Attributes.Get(semantic), floatScratch.Get().(*[]float32)
	defer floatScratch.Put(scratch)
	*scratch = raw.Resize(*scratch, a.Count*int(a.Format.Dimension))
	Read(g, vertexfmt.FloatArray(*scratch, int(a.Format.Dimension)), semantic)
	use(*scratch)
}

// List is [scene.Geometry.AppendList] without the copy where none is needed. The result must not be changed.
func List(g *scene.Geometry) []uint32 {
	if g.Mode == g.ListMode() && g.Indices != nil && g.Indices.Format.Size() == 4 && g.Indices.Stride == 4 {
		return raw.As[uint32](g.Indices.Data)[:g.Elements()*g.Corners()]
	}
	return g.AppendList(nil)
}

// RangeBounds returns the tight bounds of each of p's ranges.
func RangeBounds(p *scene.Primitive) []aabb.Box {
	boxes := make([]aabb.Box, len(p.Ranges))
	WithFloats(p.Geometry, attrib.Position, func(positions []float32) {
		for i, r := range p.Ranges {
			boxes[i] = aabb.Of(positions[3*r.FirstVertex:][:3*r.Vertices])
		}
	})
	return boxes
}

// Layout returns the names and formats of as.
func Layout(as scene.Attributes) vertexfmt.Layout {
	layout := make(vertexfmt.Layout, len(as))
	for i, a := range as {
		layout[i] = vertexfmt.Attribute{Name: a.Semantic, Format: a.Format}
	}
	return layout
}
