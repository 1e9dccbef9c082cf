package geometry

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/raw"
)

func TestLargeMeshesAreOrderedAsWellInRuns(t *testing.T) {
	const side = 400
	var grid [][3]uint32
	for i := range uint32(side * (side - 1)) {
		if i%side != side-1 {
			grid = append(grid, [3]uint32{i, i + side, i + 1}, [3]uint32{i + 1, i + side, i + side + 1})
		}
	}
	shuffled := slices.Clone(grid)
	random := rand.New(rand.NewPCG(1, 0))
	random.Shuffle(len(grid), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	sorted := func(triangles [][3]uint32) [][3]uint32 {
		compare := func(a, b [3]uint32) int { return slices.Compare(a[:], b[:]) }
		return slices.SortedFunc(slices.Values(triangles), compare)
	}
	want := sorted(grid)
	for wantRuns, triangles := range map[int][][3]uint32{3: grid, 0: shuffled} {
		var s Scratch
		indices := raw.Cast[uint32](triangles)
		runs := SeparateRuns(indices, side*side)
		if len(runs) != wantRuns {
			t.Errorf("%d runs, want %d", len(runs), wantRuns)
		}
		if runs == nil {
			runs = []Run{{Indices: indices}}
		}
		for _, run := range runs {
			s.OrderForCache(run.Indices, side*side)
		}
		if misses, _ := s.CacheMisses(indices, side*side); misses > len(triangles)*65/100 {
			t.Errorf("%d runs: %d misses for %d triangles", wantRuns, misses, len(triangles))
		}
		if !slices.Equal(sorted(triangles), want) {
			t.Errorf("%d runs: the triangles changed", wantRuns)
		}
	}
}
