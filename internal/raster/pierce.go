package raster

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Hit is a triangle that a line meets.
type Hit struct {
	Offset   float64 // along the line
	Object   int32
	Triangle uint32
}

// Pierce returns, by rising offset and in the memory of hits, each place at which point + offset × reach lies on
// a triangle that shows a side to point + reach. Offsets are within ±1. Alpha makes no difference.
func (s *Scene) Pierce(hits []Hit, point, reach vec.F64) []Hit {
	hits = hits[:0]
	around := aabb.Box{Min: point.Sub(absolute(reach)).Array(), Max: point.Add(absolute(reach)).Array()}
	s.tree().Touching(&around, func(i int) bool {
		hits = s.pierceObject(hits, int32(i), point, reach)
		return len(hits) < maxPierced
	})
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Offset, b.Offset) })
	return hits
}

// Shade returns what the triangle of a hit gives at a point, to a pixel of some size that looks against normal.
func (s *Scene) Shade(hit Hit, point, normal vec.F64, size float64) (channels Channels, opacity float32) {
	fillTables()
	l := newLens(Camera{
		Position: point.Array(), Forward: normal.Scale(-1).Array(), Up: mgl64.Vec3{1, math.Sqrt2, math.Pi},
		Width: 1, Height: 1, OrthoHeight: size,
	})
	var seen surface
	opacity = new(newShader(s, &l)).shade(&seen, fragment{object: hit.Object, triangle: hit.Triangle}, 0, 0)
	seen.encode(&channels)
	if s.Objects[hit.Object].Material.Alpha == Opaque {
		opacity = 1
	}
	return channels, opacity
}

// maxPierced ends the search among thousands of objects in one place.
const maxPierced = 32

func (s *Scene) pierceObject(hits []Hit, id int32, point, reach vec.F64) []Hit {
	o := &s.Objects[id]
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
	shape.walk(touches, func(leaf run) {
		for i := leaf.from; i < leaf.to; i++ {
			a, b, c := shape.corners(i)
			if t, ok := crossing(point.Sub(a), reach, b.Sub(a), c.Sub(a), o.Material.DoubleSided); ok {
				hits = append(hits, Hit{t, id, i})
			}
		}
	})
	return hits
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
