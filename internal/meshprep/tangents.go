package meshprep

import (
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/tangents"
)

// withTangents returns g with tangents, and splits the vertices at mirror seams in it and in w.indices.
func (w *Worker) withTangents(g *scene.Geometry, set int, weights TangentWeights) (*scene.Geometry, error) {
	mesh := tangents.Mesh{
		Positions: g.Positions(), Normals: g.Attributes.Floats(attrib.Normal),
		UVs: g.Attributes.Floats(attrib.TexCoord(set)), Indices: w.indices,
	}
	if mesh.UVs == nil { // only its batch needs them, so any that stand on the normal will do
		mesh.UVs = make([]float32, 2*g.VertexCount())
	}
	options := tangents.Options{VDown: true}
	if weights == ByArea {
		options.Weighting = tangents.ByAngleAndArea
	}
	split, err := tangents.ForVertices(mesh, options)
	if err != nil {
		return nil, err
	}
	if len(split.Sources) > 0 {
		w.order = w.order[:0]
		for vertex := range g.VertexCount() {
			w.order = append(w.order, uint32(vertex))
		}
		g = gather(g, append(w.order, split.Sources...))
	}
	copy(w.indices, split.Indices)
	g.Attributes = g.Attributes.With(attrib.Tangent, scene.FloatAccessor(split.Tangents, 4))
	return g, nil
}
