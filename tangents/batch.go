package tangents

import (
	"sync"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// wedge is a corner as its vertex sees it.
type wedge struct {
	corner      uint32
	next, prev  uint32 // the triangle's other vertices
	group       uint32
	orientation orientation
}

// group is the wedges at a vertex that share a tangent.
type group struct {
	vertex, size uint32
	orientation  orientation

	origin  vec.F64 // the vertex's position
	originV float64 // and its V
	u, v    vec.F64 // the plane of its normal
	one     float64 // the weight that counts as 1 in the sums
	x, y    int64   // the sums
	tangent [4]float32
}

// batch takes a few vertices through each stage before the next. One corner's
// arithmetic is a long chain in which every step waits for the last. Short loops
// over all corners let the processor overlap these waits, and cache misses too,
// and have no branch that depends on how many corners a vertex has.
type batch struct {
	wedges  []wedge
	terms   []term // one for each wedge
	groups  []group
	largest []float64 // area, for each group
	forest  forest
}

// batchSize is a number of vertices whose batch fits the fastest cache.
const batchSize = 48

var batches = sync.Pool{New: func() any { return new(batch) }}

// solve writes the tangents of all corners at the vertices [lo, hi).
func (s *surface) solve(lo, hi int) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for ; lo < hi; lo += batchSize {
		first := s.first[lo : min(lo+batchSize, hi)+1]
		b.gather(s, s.corners[first[0]:first[len(first)-1]])
		b.group(uint32(lo), first)
		b.start(s)
		b.project(s)
		b.weigh()
		if s.Weighting == ByAngleAndArea {
			b.scaleByArea(s.areas)
		}
		b.sum()
		b.finish(s.VDown)
		b.scatter(s.out)
	}
}

func (b *batch) gather(s *surface, corners []uint32) {
	b.wedges = raw.Resize(b.wedges, len(corners))
	wedges, indices, orientations := b.wedges[:len(corners)], s.indices, s.orientations
	for i, corner := range corners {
		t := corner / 3
		// Two bits each hold 1, 2, 0, 1: the corners that follow 0, 1 and 2 in a triangle.
		after := uint32(0b01_00_10_01) >> (2 * (corner - 3*t) & 7)
		w := &wedges[i]
		w.corner, w.next, w.prev, w.orientation = corner, indices[3*t+after&3], indices[3*t+after>>2&3], orientations[t]
	}
}

func (b *batch) scatter(out [][4]float32) {
	wedges, groups := b.wedges, b.groups
	for i := range wedges {
		out[wedges[i].corner] = groups[wedges[i].group].tangent
	}
}
