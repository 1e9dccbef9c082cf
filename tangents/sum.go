package tangents

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// term is what a wedge adds to its group's sum, in the plane of the normal.
type term struct {
	x, y   float64 // the tangent if the wedge is upright, of any length
	weight float64 // the argument of angle; after weigh, the factor for x and y
}

// tiny turns 0/0 into 0, and is too small to change any other quotient.
const tiny = 0x1p-1000

func (b *batch) start(s *surface) {
	for i := range b.groups {
		g := &b.groups[i]
		g.origin, g.originV = vec.Widen(&s.positions[g.vertex]), float64(s.uvs[g.vertex][1])
		g.u, g.v = plane(vec.Widen(&s.normals[g.vertex]))
		// Integers add up alike in any order. One is as large as lets the sums fit.
		g.one, g.x, g.y = float64(int64(1<<60)>>(bits.Len32(g.size)&63)), 0, 0
	}
}

// project makes the terms. Those of degenerate triangles are zero.
func (b *batch) project(s *surface) {
	b.terms = raw.Resize(b.terms, len(b.wedges))
	wedges, groups, positions := b.wedges, b.groups, s.positions
	terms, uvs := b.terms[:len(wedges)], s.uvs[:len(positions)]
	for i := range wedges {
		w, t := &wedges[i], &terms[i]
		if !w.orientation.oriented() {
			*t = term{}
			continue
		}
		g, next, prev := &groups[w.group], w.next, w.prev
		nextAt, prevAt := &positions[next], &positions[prev]
		p := vec.Widen(nextAt).Sub(g.origin)
		px, py := p.Dot(g.u), p.Dot(g.v)
		q := vec.Widen(prevAt).Sub(g.origin)
		qx, qy := q.Dot(g.u), q.Dot(g.v)
		// U grows along the mix of the two edges on which V stays the same.
		pv, qv := float64(uvs[next][1])-g.originV, float64(uvs[prev][1])-g.originV
		t.x, t.y = px*qv-qx*pv, py*qv-qy*pv
		// An edge along the normal projects to nothing, which counts as a right angle.
		dot := px*qx + py*qy
		t.weight = dot / (math.Abs(dot) + math.Abs(px*qy-py*qx) + tiny)
	}
}

// weigh sets each weight so that the term's length is its angle, at most π.
func (b *batch) weigh() {
	terms := b.terms
	for i := range terms {
		t := &terms[i]
		t.weight = angle(t.weight) / math.Sqrt(t.x*t.x+t.y*t.y+tiny)
	}
}

// scaleByArea scales each term by its triangle's area over the largest in its group.
func (b *batch) scaleByArea(areas []float64) {
	b.largest = raw.Resize(b.largest, len(b.groups))
	clear(b.largest)
	for _, w := range b.wedges {
		b.largest[w.group] = max(b.largest[w.group], areas[w.corner/3])
	}
	for i, w := range b.wedges {
		b.terms[i].weight *= areas[w.corner/3] / (b.largest[w.group] + tiny)
	}
}

func (b *batch) sum() {
	wedges, terms, groups := b.wedges, b.terms[:len(b.wedges)], b.groups
	for i := range wedges {
		t, g := &terms[i], &groups[wedges[i].group]
		weight := t.weight * g.one
		g.x += int64(t.x * weight)
		g.y += int64(t.y * weight)
	}
}

// finish turns each group's sums into its tangent.
func (b *batch) finish(vDown bool) {
	for i := range b.groups {
		g := &b.groups[i]
		sign := 2*float64(g.orientation&upright) - 1
		direction := vec.F64{X: 1}
		if x, y := float64(g.x), float64(g.y); g.x|g.y != 0 {
			direction = g.u.Scale(x).Add(g.v.Scale(y)).Scale(sign / math.Sqrt(x*x+y*y))
		}
		if vDown {
			sign = -sign
		}
		store(&g.tangent, direction, float32(sign))
	}
}
