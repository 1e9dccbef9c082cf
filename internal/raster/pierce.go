package raster

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Pierce returns, in rising order and in the memory of offsets, each t within ±1 at which point + t × reach
// lies on a triangle that shows a side to point + reach. Alpha makes no difference.
func (s *Scene) Pierce(offsets []float64, point, reach vec.F64) []float64 {
	offsets = offsets[:0]
	around := aabb.Box{Min: point.Sub(absolute(reach)).Array(), Max: point.Add(absolute(reach)).Array()}
	s.tree().Touching(&around, func(i int) bool {
		offsets = s.Objects[i].pierce(offsets, point, reach)
		return len(offsets) < maxPierced
	})
	slices.Sort(offsets)
	return offsets
}

// maxPierced ends the search among thousands of objects in one place.
const maxPierced = 32

func (o *Object) pierce(offsets []float64, point, reach vec.F64) []float64 {
	world := affineOf(&o.Transform)
	cofactors, scale := world.cofactors(), 1/world.determinant()
	point = cofactors.transposed(point.Sub(world.offset)).Scale(scale)
	reach = cofactors.transposed(reach).Scale(scale)
	low, high := point.Sub(absolute(reach)).F32(), point.Add(absolute(reach)).F32()
	touches := func(b *box) bool {
		return b.low.X <= high.X && b.high.X >= low.X && b.low.Z <= high.Z && b.high.Z >= low.Z &&
			b.low.Y <= high.Y && b.high.Y >= low.Y
	}
	shape := o.Mesh.shape()
	shape.walk(touches, func(from, to int) {
		for i := from; i < to; i++ {
			a, b, c := shape.corners(uint32(i))
			if t, ok := crossing(point.Sub(a), reach, b.Sub(a), c.Sub(a), o.Material.DoubleSided); ok {
				offsets = append(offsets, t)
			}
		}
	})
	return offsets
}

// crossing solves point + t × reach = u × ab + v × ac by Cramer's rule, for a place within the triangle.
func crossing(point, reach, ab, ac vec.F64, doubleSided bool) (t float64, ok bool) {
	normal := ab.Cross(ac)
	facing, height := normal.Dot(reach), normal.Dot(point)
	if !(math.Abs(height) < math.Abs(facing)) || facing < 0 && !doubleSided {
		return 0, false
	}
	across := reach.Cross(point)
	u, v := ac.Dot(across)/facing, -ab.Dot(across)/facing
	return -height / facing, u >= 0 && v >= 0 && u+v <= 1
}
