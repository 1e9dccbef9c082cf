package assemble

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const featureIDs = "_FEATURE_ID_0"

// batch is a planned batch with its geometry.
type batch struct {
	plan.Batch
	origin    mgl64.Vec3
	primitive scene.Primitive
	tinted    bool // its base colours have moved into its vertices
	standsIn  bool // it is part of a stand-in, and so in no scene
}

// combineAll gives each batch its primitive.
func (a *assembler) combineAll(planned []plan.Batch) []batch {
	batches := make([]batch, len(planned))
	for i, b := range planned {
		batches[i] = batch{Batch: b, origin: b.Class.Precision.Origin(&b.Box)}
	}
	if a.ForCompression {
		renumberMirrored(batches)
	}
	parallel.Ranges(len(batches), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if b := &batches[i]; b.Instanced {
				first := b.Pieces[0]
				b.primitive = scene.Primitive{
					Geometry: first.Geometry, Material: first.Material, Properties: first.Source.Properties,
				}
			} else {
				a.combine(b)
			}
		}
	})
	if a.ShareDuplicates {
		shareDuplicates(batches)
	}
	return batches
}

// renumberMirrored gives mirrored pieces vertices in the order in which their
// reversed triangles use them, which compression counts on.
func renumberMirrored(batches []batch) {
	var worker meshprep.Worker
	renumbered := map[*scene.Geometry]*scene.Geometry{}
	for i := range batches {
		b := &batches[i]
		if b.Instanced || !slices.ContainsFunc(b.Pieces, reversesTriangles) {
			continue
		}
		b.Pieces = slices.Clone(b.Pieces) // they are the plan's
		for k, p := range b.Pieces {
			if reversesTriangles(p) {
				if renumbered[p.Geometry] == nil {
					renumbered[p.Geometry] = worker.ForMirror(p.Geometry)
				}
				b.Pieces[k].Geometry = renumbered[p.Geometry]
			}
		}
	}
}

func reversesTriangles(p classify.Piece) bool {
	return p.Geometry.Corners() == 3 && geometry.Mirrors(p.Matrix)
}

// combine makes the primitive of b, with lazy geometry relative to its origin.
func (a *assembler) combine(b *batch) {
	first := &b.Pieces[0]
	r := &recipe{pieces: b.Pieces, lattice: b.Class.Precision.Lattice(b.origin), tints: a.tints(b.Pieces)}
	r.measure()
	b.tinted = r.tints != nil
	p := &b.primitive
	*p = scene.Primitive{Material: first.Material, Ranges: make([]scene.Range, len(b.Pieces))}
	if b.Class.Variants != "" {
		variants := first.Source.Extensions.Get(gltfext.Variants)
		p.Extensions = p.Extensions.With(gltfext.Variants, scene.JSON(variants.Raw))
	}
	var vertices, indices int
	for i, piece := range b.Pieces {
		p.Ranges[i] = scene.Range{
			Node: piece.Node, Primitive: piece.Primitive, Name: a.source.Nodes[piece.Node].Name,
			First: indices, Count: piece.Geometry.Indices.Count,
			FirstVertex: vertices, Vertices: piece.Geometry.VertexCount(), Extent: piece.Box.Extent(),
		}
		vertices += p.Ranges[i].Vertices
		indices += p.Ranges[i].Count
	}
	layout := r.layout()
	if a.IDs && !slices.ContainsFunc(layout, func(a vertexfmt.Attribute) bool { return a.Name == featureIDs }) {
		r.numbered = true
		// An aligned attribute takes four bytes anyway, and every engine reads floats.
		layout = layout.With(vertexfmt.Attribute{Name: featureIDs, Format: vertexfmt.Float(1)})
		features := fmt.Sprintf(`{"featureIds":[{"featureCount":%d,"attribute":0}]}`, len(b.Pieces))
		p.Extensions = p.Extensions.With(gltfext.Features, scene.JSON(features))
	}
	indexFormat := arrays.IndexFormat(vertices)
	p.Geometry = &scene.Geometry{
		Mode: first.Geometry.Mode, Recipe: r, Indices: lazyAccessor(indexFormat, indices, indexFormat.Size()),
	}
	for _, a := range layout {
		lazy := lazyAccessor(a.Format, vertices, a.Format.Stride())
		if source := first.Geometry.Attributes.Get(a.Name); source != nil {
			lazy.Columns = source.Columns // the same in all of a class
		}
		p.Attributes = append(p.Attributes, scene.Attribute{Semantic: a.Name, Accessor: lazy})
	}
}

func lazyAccessor(format vertexfmt.Format, count, stride int) *scene.Accessor {
	return &scene.Accessor{Array: vertexfmt.Array{Format: format, Count: count, Stride: stride}}
}

// tints returns the base colour of each piece, or nil if they agree.
func (a *assembler) tints(pieces []classify.Piece) [][4]float64 {
	if !slices.ContainsFunc(pieces, func(p classify.Piece) bool { return p.Material != pieces[0].Material }) {
		return nil
	}
	tints := make([][4]float64, len(pieces))
	for i, p := range pieces {
		tints[i] = a.level.Materials.At(p.Source.Material).BaseColor
		tints[i][3] = 1 // alpha is the same in all, and stays in the material
	}
	return tints
}
