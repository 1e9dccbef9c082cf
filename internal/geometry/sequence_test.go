package geometry

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSequencerChainsQuadsAlongTheirEdges(t *testing.T) {
	// Three unit quads in a row, listed left, right, middle, each starting across its diagonal.
	var (
		indices, places []uint32
		signatures      []Signature
	)
	for _, x := range []Signature{0, 2, 1} {
		first := uint32(len(signatures))
		indices = append(indices, first, first+1, first+2, first+2, first+1, first+3)
		signatures = append(signatures, x, x+1, x|1<<8, x+1|1<<8)
	}
	for _, signature := range signatures {
		places = append(places, uint32(slices.Index(signatures, signature)))
	}
	changes := func() (count int) {
		order := new(Scratch).Renumber(nil, slices.Clone(indices), len(signatures))
		for i := range order[1:] {
			count += signatures[order[i]].differences(signatures[order[i+1]])
		}
		return count
	}
	before := changes()
	new(Sequencer).Order(indices, signatures, places)
	if after := changes(); before != 16 || after != 9 {
		t.Errorf("%d components changed before and %d after, want 16 and 9", before, after)
	}
}

func TestSequencerKeepsEveryTriangleAndItsWinding(t *testing.T) {
	canonical := func(indices []uint32) (triangles [][]uint32) {
		for t := range slices.Chunk(indices, 3) {
			rotations := [][]uint32{{t[0], t[1], t[2]}, {t[1], t[2], t[0]}, {t[2], t[0], t[1]}}
			triangles = append(triangles, slices.MinFunc(rotations, slices.Compare))
		}
		slices.SortFunc(triangles, slices.Compare)
		return triangles
	}
	var q Sequencer
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		const vertices = 200 // in clumps of four, so that there are quads, fans and triangles without area
		signatures, places := make([]Signature, vertices), make([]uint32, vertices)
		for v := range places {
			signatures[v], places[v] = Signature(random.Uint64()&0x0101010101010101), random.Uint32N(40)
		}
		var indices []uint32
		for range 1 + random.IntN(100) {
			clump := 4 * random.Uint32N(vertices/4)
			indices = append(indices, clump+random.Uint32N(4), clump+random.Uint32N(4), clump+random.Uint32N(4))
		}
		want := canonical(indices)
		q.Order(indices, signatures, places)
		if !slices.EqualFunc(canonical(indices), want, slices.Equal) {
			t.Fatalf("seed %d: the triangles changed", seed)
		}
	}
}
