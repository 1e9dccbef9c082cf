package simplify

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// part is a connected piece of the mesh.
type part struct {
	low, high vec.F32
	points    []uint32
}

// cost returns the squared error of leaving the part out, which is its radius.
func (p *part) cost() float32 { return p.high.Sub(p.low).LenSqr() / 4 }

// prune removes the parts that cost no more than a limit, and have no locked point.
func (s *Simplifier) prune(limit float32) {
	for len(s.parts) > 0 && s.parts[len(s.parts)-1].cost() <= limit {
		smallest := &s.parts[len(s.parts)-1]
		s.parts = s.parts[:len(s.parts)-1]
		if slices.ContainsFunc(smallest.points, func(p uint32) bool { return s.flags[p]&locked != 0 }) {
			continue
		}
		for _, p := range smallest.points {
			for len(s.fans[p]) > 0 {
				s.removeTriangle(s.fans[p][0])
			}
		}
		s.worst = max(s.worst, smallest.cost())
	}
}

// findParts returns them with the smallest last.
func (t *topology) findParts() []part {
	sets := geometry.NewForest(len(t.points))
	for i := range uint32(len(t.normals)) {
		c := t.triangle(i)
		sets.JoinTriangle([]uint32{c[0].point, c[1].point, c[2].point})
	}
	var parts []part
	numbers := make([]uint32, len(t.points))
	for p, position := range t.positions {
		root := sets.Root(uint32(p))
		if root == uint32(p) {
			numbers[root] = uint32(len(parts))
			parts = append(parts, part{low: position, high: position})
		}
		own := &parts[numbers[root]]
		own.low, own.high, own.points = own.low.Min(position), own.high.Max(position), append(own.points, uint32(p))
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.cost(), a.cost()) })
	return parts
}
