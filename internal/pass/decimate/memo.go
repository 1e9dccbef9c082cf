package decimate

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// A Memo returns what it has kept under a key, or else runs simplify and keeps the result. It is called concurrently.
type Memo func(key string, simplify func() ([]Remainder, error)) ([]Remainder, error)

// Remainder is what is left of one primitive. It is zero for one that stays as it is.
type Remainder struct {
	Indices   []uint32
	Positions []float32
}

// WithMemo returns options under which a mesh is simplified only if the memo lacks the result.
func WithMemo(chosen Simplifying, memo Memo) Simplifying {
	chosen.memo = &memo
	return chosen
}

// remainders returns one for each part. The memo may be nil.
func (sh *shape) remainders(ctx context.Context, distance float64, memo *Memo) ([]Remainder, error) {
	const worthAFile = 500 // triangles
	simplify := func() ([]Remainder, error) { return sh.simplify(ctx, distance) }
	if memo == nil || len(sh.joined.Indices) < 3*worthAFile {
		return simplify()
	}
	return (*memo)(sh.key(distance), simplify)
}

// key stands for all that the simplifier is given, including the vertices that neighbours lock.
func (sh *shape) key(distance float64) string {
	mesh := &sh.joined
	key := fmt.Appendln(nil, distance, mesh.KeepParts,
		xxh3.Hash128(raw.Bytes(mesh.Positions)), xxh3.Hash128(raw.Bytes(mesh.Indices)))
	for _, a := range mesh.Attributes {
		key = fmt.Appendln(key, a.Weight, a.IsUV, xxh3.Hash128(raw.Bytes(a.Values)))
	}
	for _, p := range sh.parts {
		key = fmt.Appendln(key, "part", p.end)
	}
	for vertex, locked := range mesh.Locked {
		if locked {
			key = fmt.Appendln(key, vertex)
		}
	}
	return string(key)
}
