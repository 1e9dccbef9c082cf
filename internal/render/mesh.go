package render

import (
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

func newMesh(g *scene.Geometry) *raster.Mesh {
	return raster.NewMesh(
		func() ([]float32, []uint32) { return g.Positions(), triangleList(g) },
		func() *raster.Attributes { return attributesOf(g) },
	)
}

// triangleList makes no more of lazy geometry than its indices.
func triangleList(g *scene.Geometry) []uint32 {
	if g.Recipe != nil {
		indices := &scene.Accessor{Array: vertexfmt.NewArray(g.Indices.Format, g.Indices.Count)}
		indices.Stride = indices.Format.Size()
		g.Recipe.FillIndices(indices.Array)
		g = &scene.Geometry{Mode: g.Mode, Attributes: g.Attributes, Indices: indices}
	}
	return meshdata.List(g)
}

func attributesOf(g *scene.Geometry) *raster.Attributes {
	a := &raster.Attributes{Normals: floats(g, attrib.Normal, 3), Tangents: floats(g, attrib.Tangent, 4)}
	if colors := g.Attributes.Get(attrib.Color0); colors != nil && colors.Format.Dimension >= 3 {
		a.ColorWidth = int(colors.Format.Dimension)
		a.Colors = floats(g, attrib.Color0, a.ColorWidth)
	}
	const uvSets = 4 // as many as three.js reads
	for set := range uvSets {
		a.UVs = append(a.UVs, floats(g, attrib.TexCoord(set), 2))
	}
	return a
}

// floats returns an attribute of held or lazy geometry, or nil unless it has one of that dimension.
func floats(g *scene.Geometry, semantic string, dimension int) []float32 {
	a := g.Attributes.Get(semantic)
	if a == nil || int(a.Format.Dimension) != dimension || a.Count < g.VertexCount() {
		return nil
	}
	if g.Recipe == nil {
		return a.Floats()
	}
	values := make([]float32, a.Count*dimension)
	meshdata.Read(g, vertexfmt.FloatArray(values, dimension), semantic)
	return values
}
