package simplify

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// part is a connected piece of the mesh that has no locked point.
type part struct {
	low, high vec.F32
	points    []uint32
}

// cost returns the squared error of leaving the part out, which is its radius.
func (p *part) cost() float32 { return p.high.Sub(p.low).LenSqr() / 4 }

// prune removes the parts that cost no more than a limit.
func (s *Simplifier) prune(limit float32) {
	if s.parts == nil {
		s.parts = s.findParts()
	}
	var fan []sector
	for len(s.parts) > 0 && s.parts[len(s.parts)-1].cost() <= limit {
		smallest := &s.parts[len(s.parts)-1]
		for _, p := range smallest.points {
			fan, _ = s.fan(fan, p, len(s.corners))
			for i := range fan {
				s.removeTriangle(fan[i].corner)
			}
			s.points[p].first = none
		}
		s.worst = max(s.worst, smallest.cost())
		s.parts = s.parts[:len(s.parts)-1]
	}
}

// findParts must come before any collapse.
func (s *Simplifier) findParts() []part {
	sets := geometry.NewForest(len(s.points))
	for t := range slices.Chunk(s.corners, 3) {
		sets.JoinTriangle([]uint32{t[0].point, t[1].point, t[2].point})
	}
	parts, numbers := []part{}, make([]int, len(s.points)) // a number is one more than the index
	anchored := map[uint32]bool{}
	for p := range uint32(len(s.points)) {
		if s.points[p].flags&locked != 0 {
			anchored[sets.Root(p)] = true
		}
	}
	for p, position := range s.positions {
		root := sets.Root(uint32(p))
		if s.points[p].first == none || len(anchored) > 0 && anchored[root] {
			continue
		}
		if numbers[root] == 0 {
			parts = append(parts, part{low: position, high: position})
			numbers[root] = len(parts)
		}
		own := &parts[numbers[root]-1]
		own.low, own.high, own.points = own.low.Min(position), own.high.Max(position), append(own.points, uint32(p))
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.cost(), a.cost()) })
	return parts
}
