package tangents

import (
	"sync"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// wedge is a corner as its vertex sees it.
type wedge struct {
	corner      uint32
	next, prev  uint32 // the triangle's other vertices
	orientation orientation
}

// group is a run of wedges that share a tangent.
type group struct {
	vertex      uint32
	start, end  uint32 // in batch.wedges
	orientation orientation
	u, v        vector // the plane of the normal
	tangent     [4]float32
}

// batch takes a few vertices through each stage before the next. One corner's
// arithmetic is a long chain in which every step waits for the last; short loops
// over many corners let the processor overlap these waits, and cache misses too.
type batch struct {
	wedges []wedge
	terms  []term // one for each wedge
	groups []group
	forest forest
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
		b.project(s)
		b.weigh(s)
		b.sum(s)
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
	for i := range b.groups {
		g := &b.groups[i]
		tangent, wedges := g.tangent, b.wedges[g.start:g.end]
		for j := range wedges {
			out[wedges[j].corner] = tangent
		}
	}
}
