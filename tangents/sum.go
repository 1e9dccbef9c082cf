package tangents

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// term is what a wedge adds to its group's sum, in the plane of the normal.
type term struct {
	x, y   float64 // the tangent if the wedge is upright, of any length
	weight float64 // the argument of angle; after weigh, the factor for x and y
}

// tiny turns 0/0 into 0, and is too small to change any other quotient.
const tiny = 0x1p-1000

// project makes the terms. Those of degenerate triangles are zero.
func (b *batch) project(s *surface) {
	for i := range b.groups {
		g := &b.groups[i]
		g.u, g.v = plane(widen(&s.normals[g.vertex]))
	}
	b.terms = raw.Resize(b.terms, len(b.wedges))
	for i := range b.groups {
		g := &b.groups[i]
		s.projectGroup(b.terms[g.start:g.end], b.wedges[g.start:g.end], g)
	}
}

func (s *surface) projectGroup(terms []term, wedges []wedge, g *group) {
	positions, terms := s.positions, terms[:len(wedges)]
	uvs := s.uvs[:len(positions)]
	origin, originV := widen(&positions[g.vertex]), float64(uvs[g.vertex][1])
	for i := range wedges {
		w, t := &wedges[i], &terms[i]
		if !w.orientation.oriented() {
			*t = term{}
			continue
		}
		next, prev := w.next, w.prev
		nextAt, prevAt := &positions[next], &positions[prev]
		a := widen(nextAt).sub(origin)
		ax, ay := a.dot(g.u), a.dot(g.v)
		b := widen(prevAt).sub(origin)
		bx, by := b.dot(g.u), b.dot(g.v)
		// U grows along the mix of the two edges on which V stays the same.
		av, bv := float64(uvs[next][1])-originV, float64(uvs[prev][1])-originV
		t.x, t.y = ax*bv-bx*av, ay*bv-by*av
		// An edge along the normal projects to nothing, which counts as a right angle.
		dot := ax*bx + ay*by
		t.weight = dot / (math.Abs(dot) + math.Abs(ax*by-ay*bx) + tiny)
	}
}

// weigh sets each weight so that the term's length is at most π.
func (b *batch) weigh(s *surface) {
	terms := b.terms
	for i := range terms {
		t := &terms[i]
		t.weight = angle(t.weight) / math.Sqrt(t.x*t.x+t.y*t.y+tiny)
	}
	if s.Weighting != ByAngleAndArea {
		return
	}
	for i := range b.groups {
		g := &b.groups[i]
		wedges, largest := b.wedges[g.start:g.end], tiny
		for _, w := range wedges {
			largest = max(largest, s.areas[w.corner/3])
		}
		for j, w := range wedges {
			terms[int(g.start)+j].weight *= s.areas[w.corner/3] / largest
		}
	}
}

// sum gives each group its tangent.
func (b *batch) sum(s *surface) {
	for i := range b.groups {
		g := &b.groups[i]
		// Integers add up alike in any order. One is as large as lets the sums fit.
		var sumX, sumY int64
		one := float64(int64(1<<60) >> (bits.Len32(g.end-g.start) & 63))
		terms := b.terms[g.start:g.end]
		for j := range terms {
			t := &terms[j]
			weight := t.weight * one
			sumX += int64(t.x * weight)
			sumY += int64(t.y * weight)
		}
		if g.orientation == mirrored {
			sumX, sumY = -sumX, -sumY
		}
		direction := vector{x: 1}
		if x, y := float64(sumX), float64(sumY); sumX|sumY != 0 {
			direction = g.u.scale(x).add(g.v.scale(y)).scale(1 / math.Sqrt(x*x+y*y))
		}
		sign := float32(1)
		if (g.orientation == upright) == s.VDown {
			sign = -1
		}
		direction.store(&g.tangent, sign)
	}
}
