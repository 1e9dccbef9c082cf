package raster

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// scattered reports whether the boxes overlap so much that sorting the triangles would pay.
func (s *shape) scattered() bool {
	const mostCrossed = 100 // boxes, by the average line through the mesh, which their areas give
	area := func(b box) float32 {
		size := b.high.Sub(b.low)
		return size.X*size.Y + size.Y*size.Z + size.Z*size.X
	}
	var all, whole float32
	for _, level := range s.levels {
		for _, b := range level {
			whole = area(b) // the last is around all the others
			all += whole
		}
	}
	return all > mostCrossed*whole
}

// sort puts the triangles in the order of their centres along a Morton curve.
func (s *shape) sort() {
	const bits = 10
	whole := s.levels[len(s.levels)-1][0]
	size := whole.high.Sub(whole.low).F64()
	scale := (1<<bits - 1) / max(size.X, size.Y, size.Z)
	keys := make([]uint64, len(s.triangles))
	for i := range keys {
		a, b, c := s.corners(uint32(i))
		cell := a.Add(b).Add(c).Scale(1.0 / 3).Sub(whole.low.F64()).Scale(scale)
		keys[i] = interleave(cell, bits)<<32 | uint64(i)
	}
	slices.Sort(keys)
	listed := s.triangles
	s.triangles = make([][3]uint32, len(keys))
	s.listedAs = make([]uint32, len(keys))
	for i, key := range keys {
		s.listedAs[i] = uint32(key)
		s.triangles[i] = listed[uint32(key)]
	}
}

func interleave(cell vec.F64, bits int) (code uint64) {
	x, y, z := uint64(cell.X), uint64(cell.Y), uint64(cell.Z)
	for bit := range bits {
		code |= (x>>bit&1 | y>>bit&1<<1 | z>>bit&1<<2) << (3 * bit)
	}
	return code
}

// number returns a triangle's place in the list that the mesh was made from.
func (s *shape) number(triangle uint32) uint32 {
	if s.listedAs == nil {
		return triangle
	}
	return s.listedAs[triangle]
}
