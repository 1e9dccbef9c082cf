package batching

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const featureIDs = "_FEATURE_ID_0"

// combine returns a batch as one primitive with lazy geometry, relative to origin.
func (b *batcher) combine(c *class, batch *batch, origin mgl64.Vec3) scene.Primitive {
	first := &batch.pieces[0]
	r := &recipe{pieces: batch.pieces, lattice: c.precision.lattice(origin), tints: b.tints(batch)}
	r.measure()
	p := scene.Primitive{Material: b.materials.plainFor(first.primitive), Ranges: make([]scene.Range, len(batch.pieces))}
	if c.Variants != "" {
		p.Extensions = p.Extensions.With(gltfext.Variants, scene.JSON(first.primitive.Extensions.Get(gltfext.Variants).Raw))
	}
	var vertices, indices int
	for i, piece := range batch.pieces {
		p.Ranges[i] = scene.Range{
			Node: piece.Node, Primitive: piece.Primitive, Name: piece.Name,
			First: indices, Count: piece.geometry.Indices.Count, FirstVertex: vertices, Vertices: piece.geometry.VertexCount(),
			Extent: piece.box.Extent(),
		}
		vertices, indices = vertices+p.Ranges[i].Vertices, indices+p.Ranges[i].Count
	}
	layout := r.layout()
	if b.IDs && !slices.ContainsFunc(layout, func(a vertexfmt.Attribute) bool { return a.Name == featureIDs }) {
		// An aligned attribute takes four bytes anyway, and every engine reads floats.
		r.numbered, layout = true, layout.With(vertexfmt.Attribute{Name: featureIDs, Format: vertexfmt.Float(1)})
		p.Extensions = p.Extensions.With(gltfext.Features, scene.JSON(fmt.Sprintf(`{"featureIds":[{"featureCount":%d,"attribute":0}]}`, len(batch.pieces))))
	}
	indexFormat := arrays.IndexFormat(vertices)
	p.Geometry = &scene.Geometry{
		Mode: first.geometry.Mode, Recipe: r,
		Indices: &scene.Accessor{Array: vertexfmt.Array{Format: indexFormat, Count: indices, Stride: indexFormat.Size()}},
	}
	for _, a := range layout {
		lazy := &scene.Accessor{Array: vertexfmt.Array{Format: a.Format, Count: vertices, Stride: a.Format.Stride()}}
		if source := first.geometry.Attributes.Get(a.Name); source != nil {
			lazy.Columns = source.Columns // the same in all of a class
		}
		p.Attributes = append(p.Attributes, scene.Attribute{Semantic: a.Name, Accessor: lazy})
	}
	return p
}

// tints returns the base colour of each piece, or nil if they agree.
func (b *batcher) tints(batch *batch) [][4]float64 {
	material := func(p piece) int { return b.materials.plainFor(p.primitive) }
	if b.materials.rule != MergeColors || !slices.ContainsFunc(batch.pieces, func(p piece) bool { return material(p) != material(batch.pieces[0]) }) {
		return nil
	}
	tints := make([][4]float64, len(batch.pieces))
	for i, p := range batch.pieces {
		tints[i] = b.materials.at(p.primitive.Material).color
		tints[i][3] = 1 // alpha is the same in all, and stays in the material
	}
	return tints
}
