package simplify

import (
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// findPruneCosts returns, for each point, the squared error of leaving out the connected part that holds it. That is
// the part's radius, unless it has a locked point.
func (t *topology) findPruneCosts() []float32 {
	type part struct {
		low, high vec.F32
		isLocked  bool
	}
	sets := geometry.NewForest(len(t.positions))
	for i := range t.triangles {
		c := &t.triangles[i].corners
		sets.JoinTriangle([]uint32{c[0].point, c[1].point, c[2].point})
	}
	var parts []part
	partOf := make([]uint32, len(t.positions))
	for p, position := range t.positions {
		root := sets.Root(uint32(p))
		if root == uint32(p) {
			partOf[p] = uint32(len(parts))
			parts = append(parts, part{low: position, high: position})
		}
		partOf[p] = partOf[root]
		own := &parts[partOf[p]]
		own.low, own.high = own.low.Min(position), own.high.Max(position)
		own.isLocked = own.isLocked || t.flags[p]&locked != 0
	}
	costs := make([]float32, len(partOf))
	for p, i := range partOf {
		costs[p] = never
		if own := &parts[i]; !own.isLocked {
			costs[p] = own.high.Sub(own.low).LenSqr() / 4
		}
	}
	return costs
}

// prune removes the triangles that start at a point. The other points of its part remove the rest, each in its own
// region.
func (w *worker) prune(p uint32) {
	for _, c := range w.fans[p] {
		if c%4 == 0 {
			w.removed[c.triangle()] = true
		}
	}
	w.fans[p] = nil
	w.worst = max(w.worst, w.pruneCosts[p])
}
