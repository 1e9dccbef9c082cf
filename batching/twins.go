package batching

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/scene"
)

// ingredient is all that a piece brings to the vertices of its batch.
type ingredient struct {
	geometry *scene.Geometry
	matrix   mgl64.Mat4
	material int // which may tint them
	lattice  geometry.Lattice
}

// findTwins returns for each batch the first that has the same vertices, and gives
// its pieces that one's order. Copies of a prefab with a marked root thus share their batches' data.
func (b *batcher) findTwins(batches []finished) []int {
	type original struct {
		batch       int
		ingredients []ingredient
		order       []int
	}
	firsts, originals, seed := make([]int, len(batches)), map[uint64]original{}, maphash.MakeSeed()
	for i := range batches {
		f := &batches[i]
		if firsts[i] = i; !b.mayHaveTwins(f) {
			continue
		}
		ingredients, order := b.ingredientsOf(f)
		var hash maphash.Hash
		hash.SetSeed(seed)
		for _, in := range ingredients {
			maphash.WriteComparable(&hash, in)
		}
		first, found := originals[hash.Sum64()]
		if !found || !slices.Equal(first.ingredients, ingredients) {
			originals[hash.Sum64()] = original{i, ingredients, order}
			continue
		}
		pieces := make([]piece, len(order))
		for k := range order {
			pieces[first.order[k]] = f.pieces[order[k]]
		}
		firsts[i], f.pieces = first.batch, pieces
	}
	return firsts
}

// mayHaveTwins leaves out the batches whose order matters, and those that will not be stored as they are.
func (b *batcher) mayHaveTwins(f *finished) bool {
	c := b.classes[f.class]
	return c.Space != scene.None && c.Lightmap == "" && !f.instanced && b.Culling != CullRange && !b.Pack
}

// ingredientsOf lists those of f in an order that its place in the world does not change, with the piece of each.
func (b *batcher) ingredientsOf(f *finished) (ingredients []ingredient, order []int) {
	for k := range f.pieces {
		order = append(order, k)
	}
	slices.SortFunc(order, func(i, k int) int {
		x, y := &f.pieces[i], &f.pieces[k]
		return cmp.Or(slices.Compare(x.matrix[:], y.matrix[:]), cmp.Compare(x.index, y.index))
	})
	lattice := b.classes[f.class].precision.lattice(f.origin)
	for _, k := range order {
		p := &f.pieces[k]
		ingredients = append(ingredients, ingredient{p.geometry, *p.matrix, b.materials.plainFor(p.primitive), lattice})
	}
	return ingredients, order
}
