package assemble

import (
	"hash/maphash"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/scene"
)

// pieceKey is all that a piece brings to the vertices of its batch.
type pieceKey struct {
	geometry *scene.Geometry
	matrix   mgl64.Mat4
	material int // which may tint them
	lattice  geometry.Lattice
}

// shareDuplicates gives one geometry to the batches that have the same vertices
// in the same order, as those of copies of a prefab with a marked root do.
func shareDuplicates(batches []batch) {
	type original struct {
		geometry *scene.Geometry
		keys     []pieceKey
	}
	originals := map[uint64]original{}
	var hash maphash.Hash
	for i := range batches {
		b := &batches[i]
		if b.Instanced || b.Class.Space == scene.None || b.Class.Lightmap != "" {
			continue
		}
		keys, lattice := make([]pieceKey, len(b.Pieces)), b.Class.Precision.Lattice(b.origin)
		hash.Reset()
		for k, p := range b.Pieces {
			keys[k] = pieceKey{p.Geometry, *p.Matrix, p.Material, lattice}
			maphash.WriteComparable(&hash, keys[k])
		}
		if first, found := originals[hash.Sum64()]; found && slices.Equal(first.keys, keys) {
			b.primitive.Geometry = first.geometry
		} else {
			originals[hash.Sum64()] = original{b.primitive.Geometry, keys}
		}
	}
}
