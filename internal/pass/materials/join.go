package materials

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// joined returns primitives in which those of each material from firstNew on are one, if their attributes agree.
// It is for the meshes of a model that is not baked, which no later pass would join.
func joined(primitives []scene.Primitive, firstNew int) (result []scene.Primitive) {
	var runs [][]*scene.Geometry
	for _, p := range primitives {
		i := slices.IndexFunc(result, func(other scene.Primitive) bool {
			return p.Material >= firstNew && other.Material == p.Material && other.Properties == p.Properties &&
				slices.EqualFunc(other.Attributes, p.Attributes, sameKind)
		})
		if i < 0 {
			result, runs = append(result, p), append(runs, nil)
			i = len(result) - 1
		}
		runs[i] = append(runs[i], p.Geometry)
	}
	for i, run := range runs {
		if len(run) > 1 {
			result[i].Geometry = concatenated(run)
		}
	}
	return result
}

func sameKind(a, b scene.Attribute) bool {
	return a.Semantic == b.Semantic && a.Format.Dimension == b.Format.Dimension && a.Columns+b.Columns == 0
}

func concatenated(geometries []*scene.Geometry) *scene.Geometry {
	var (
		indices  []uint32
		layouts  []vertexfmt.Layout
		vertices int
	)
	for _, g := range geometries {
		for _, index := range meshdata.List(g) {
			indices = append(indices, uint32(vertices)+index)
		}
		layouts = append(layouts, meshdata.Layout(g.Attributes))
		vertices += g.VertexCount()
	}
	whole := &scene.Geometry{Indices: scene.IndexAccessor(indices, vertices)}
	for _, attribute := range vertexfmt.Union(layouts...) {
		values, first := vertexfmt.NewArray(attribute.Format, vertices), 0
		for _, g := range geometries {
			vertexfmt.Convert(values.Slice(first, first+g.VertexCount()), g.Attributes.Get(attribute.Name).Array)
			first += g.VertexCount()
		}
		whole.Attributes = whole.Attributes.With(attribute.Name, &scene.Accessor{Array: values})
	}
	return whole
}
