package geometry

import (
	"github.com/scenebatch/scenebatch/internal/raw"
)

// cacheSize is the first-in, first-out vertex cache that triangles are ordered for and measured with.
const cacheSize = 16

// CacheMisses returns how many vertices are shaded to draw indices, and how
// many distinct ones there are, which is the least that any order could shade.
func (s *Scratch) CacheMisses(indices []uint32, vertices int) (misses, distinct int) {
	s.time = raw.Resize(s.time, vertices)
	clear(s.time)
	entered, now := s.time, uint32(cacheSize)
	for _, vertex := range indices {
		// Both counts are branchless: whether a vertex hits is too random to predict.
		at := entered[vertex]
		if at == 0 {
			distinct++
		}
		if now-at >= cacheSize {
			now++
			at = now
		}
		entered[vertex] = at
	}
	return int(now - cacheSize), distinct
}

// OrderForCache reorders triangles so that fewer vertices are shaded twice.
// An order that is already about as good as any, or better than ours, stays.
func (s *Scratch) OrderForCache(indices []uint32, vertices int) {
	misses, distinct := s.CacheMisses(indices, vertices)
	if misses <= distinct+distinct/100 {
		return
	}
	if s.tipsify(indices, vertices) < misses {
		copy(indices, s.reordered)
	}
}

// tipsify fans around one cached vertex after another, as in Sander, Nehab and
// Barczak, "Fast Triangle Reordering for Vertex Locality and Reduced Overdraw"
// (2007). It leaves the triangles in s.reordered and returns their cache misses.
func (s *Scratch) tipsify(indices []uint32, vertices int) int {
	s.corners.sort(indices, vertices)
	s.live = raw.Resize(s.live, vertices) // how many triangles at each vertex are still to come
	for vertex := range s.live {
		s.live[vertex] = s.corners.starts[vertex+1] - s.corners.starts[vertex]
	}
	s.emitted, s.reordered = raw.Resize(s.emitted, len(indices)/3), raw.Resize(s.reordered, len(indices))
	s.deadEnds = raw.Resize(s.deadEnds, len(indices))
	clear(s.emitted)
	clear(s.time)
	var (
		live, entered, emitted = s.live, s.time, s.emitted
		out, deadEnds          = s.reordered[:0], s.deadEnds[:0]
		now, cursor            = uint32(cacheSize), 0
	)
	for fan := indices[0]; ; {
		candidates := len(deadEnds)
		for _, corner := range s.corners.of(fan) {
			triangle := corner / 3
			if emitted[triangle] {
				continue
			}
			emitted[triangle] = true
			corners := indices[3*triangle:][:3]
			out = append(out, corners[0], corners[1], corners[2])
			deadEnds = append(deadEnds, corners[0], corners[1], corners[2])
			for _, vertex := range corners {
				live[vertex]--
				at := entered[vertex]
				if now-at >= cacheSize {
					now++
					at = now
				}
				entered[vertex] = at
			}
		}
		if len(out) == len(indices) {
			return int(now - cacheSize)
		}
		// Next comes the oldest neighbour that will still be cached when its own fan is done.
		best := uint32(0)
		for _, vertex := range deadEnds[candidates:] {
			if live[vertex] == 0 {
				continue
			}
			priority, age := uint32(1), now-entered[vertex]
			if age+2*live[vertex] < cacheSize {
				priority += 1 + age
			}
			if priority > best {
				best, fan = priority, vertex
			}
		}
		for live[fan] == 0 {
			if last := len(deadEnds) - 1; last >= 0 {
				fan, deadEnds = deadEnds[last], deadEnds[:last]
			} else {
				fan, cursor = indices[cursor], cursor+1
			}
		}
	}
}
