package geometry

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// isOneLayer proves in linear time that the projected triangles, which face the same way, do not overlap. A surface
// in one piece that has no fold can only overlap itself if its rim does. False proves nothing.
func (s *stacker) isOneLayer() bool {
	rim, whole := s.rim()
	if !whole || len(rim) > len(s.outlines)/2 {
		return false
	}
	boxes := make([]aabb.Box, len(rim))
	for i, o := range rim {
		boxes[i].Min = mgl64.Vec3{float64(min(o.ax, o.bx, o.cx)), float64(min(o.ay, o.by, o.cy))}
		boxes[i].Max = mgl64.Vec3{float64(max(o.ax, o.bx, o.cx)), float64(max(o.ay, o.by, o.cy))}
	}
	tree, apart := NewBoxTree(boxes), true
	for i := 0; i < len(rim) && apart; i++ {
		tries := 0
		tree.Touching(&boxes[i], func(k int) bool {
			tries++
			apart = tries < maxTries && (k <= i || !rim[i].enters(&rim[k]) || !rim[k].enters(&rim[i]))
			return apart
		})
	}
	return apart
}

// rim returns the outlines that have a corner on an open edge, if all are in one piece.
func (s *stacker) rim() (rim []outline, whole bool) {
	if s.balances == nil {
		s.balances, s.pieces = make([]uint32, len(s.points)), make(Forest, len(s.points))
	}
	cornersOf := func(o *outline) []uint32 { return s.indices[3*o.triangle:][:3] }
	for i := range s.outlines {
		for _, vertex := range cornersOf(&s.outlines[i]) {
			s.balances[vertex], s.pieces[vertex] = 0, vertex
		}
	}
	// Around an inner vertex, each neighbour is once ahead and once behind.
	hash := func(vertex uint32) uint32 { return uint32(uint64(vertex) * uint64(vertex*0x9e3779b1) >> 16) }
	for i := range s.outlines {
		t := cornersOf(&s.outlines[i])
		a, b, c := hash(t[0]), hash(t[1]), hash(t[2])
		s.balances[t[0]] += b - c
		s.balances[t[1]] += c - a
		s.balances[t[2]] += a - b
		s.pieces.JoinTriangle(t)
	}
	piece := s.pieces.Root(cornersOf(&s.outlines[0])[0])
	for i := range s.outlines {
		t := cornersOf(&s.outlines[i])
		if s.pieces.Root(t[0]) != piece {
			return nil, false
		}
		if s.balances[t[0]]|s.balances[t[1]]|s.balances[t[2]] != 0 {
			rim = append(rim, s.outlines[i])
		}
	}
	return rim, true
}
