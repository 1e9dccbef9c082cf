package scene

import (
	"sync"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Read writes an attribute of held or lazy geometry to dst, in dst's format.
func (g *Geometry) Read(dst vertexfmt.Array, semantic string) {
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
func (g *Geometry) WithFloats(semantic string, use func(values []float32)) {
	a, scratch := g.Attributes.Get(semantic), floatScratch.Get().(*[]float32)
	defer floatScratch.Put(scratch)
	*scratch = raw.Resize(*scratch, a.Count*int(a.Format.Dimension))
	g.Read(vertexfmt.FloatArray(*scratch, int(a.Format.Dimension)), semantic)
	use(*scratch)
}
