package batching

import (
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

// findTwins returns for each batch the first that has the same vertices in the same
// order. Copies of a prefab with a marked root thus share their batches' data.
func (b *batcher) findTwins(batches []finished) []int {
	type original struct {
		batch       int
		ingredients []ingredient
	}
	firsts, originals, seed := make([]int, len(batches)), map[uint64]original{}, maphash.MakeSeed()
	for i := range batches {
		f := &batches[i]
		if firsts[i] = i; !b.mayHaveTwins(f) {
			continue
		}
		ingredients := b.ingredientsOf(f)
		var hash maphash.Hash
		hash.SetSeed(seed)
		for _, in := range ingredients {
			maphash.WriteComparable(&hash, in)
		}
		if first, found := originals[hash.Sum64()]; found && slices.Equal(first.ingredients, ingredients) {
			firsts[i] = first.batch
		} else {
			originals[hash.Sum64()] = original{i, ingredients}
		}
	}
	return firsts
}

// mayHaveTwins leaves out the batches whose order matters, and those that will not be stored as they are.
func (b *batcher) mayHaveTwins(f *finished) bool {
	c := b.classes[f.class]
	return c.Space != scene.None && c.Lightmap == "" && !f.instanced && b.Culling != CullRange && !b.Pack
}

func (b *batcher) ingredientsOf(f *finished) (ingredients []ingredient) {
	lattice := b.classes[f.class].precision.lattice(f.origin)
	for _, p := range f.pieces {
		ingredients = append(ingredients, ingredient{p.geometry, *p.matrix, b.materials.plainFor(p.primitive), lattice})
	}
	return ingredients
}
