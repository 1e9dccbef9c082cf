// Package aabb is an axis-aligned box in float64.
package aabb

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Box holds the points between Min and Max. The zero Box holds the origin;
// start a union from [Empty].
type Box struct{ Min, Max mgl64.Vec3 }

// Empty returns the box that holds nothing.
func Empty() Box {
	inf := math.Inf(1)
	return Box{mgl64.Vec3{inf, inf, inf}, mgl64.Vec3{-inf, -inf, -inf}}
}

// Of returns the bounds of points given as x, y, z triples.
func Of(xyz []float32) Box {
	inf := float32(math.Inf(1))
	x0, y0, z0, x1, y1, z1 := inf, inf, inf, -inf, -inf, -inf
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		// New extremes are rare, so branches beat min and max, which must mind NaN.
		x, y, z := xyz[0], xyz[1], xyz[2]
		if x < x0 || y < y0 || z < z0 {
			x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
		}
		if x > x1 || y > y1 || z > z1 {
			x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
		}
	}
	return Box{mgl64.Vec3{float64(x0), float64(y0), float64(z0)}, mgl64.Vec3{float64(x1), float64(y1), float64(z1)}}
}

// Corners returns Min and Max as x, y, z triples, whose bounds are b again.
func (b *Box) Corners() []float32 {
	return []float32{
		float32(b.Min[0]), float32(b.Min[1]), float32(b.Min[2]),
		float32(b.Max[0]), float32(b.Max[1]), float32(b.Max[2]),
	}
}

// IsEmpty reports whether b holds no point.
func (b *Box) IsEmpty() bool { return !(b.Min[0] <= b.Max[0]) }

// Add grows b to hold other.
func (b *Box) Add(other *Box) {
	for axis := range 3 {
		if other.Min[axis] < b.Min[axis] {
			b.Min[axis] = other.Min[axis]
		}
		if other.Max[axis] > b.Max[axis] {
			b.Max[axis] = other.Max[axis]
		}
	}
}

// AddPoint grows b to hold p.
func (b *Box) AddPoint(p mgl64.Vec3) { b.Add(&Box{p, p}) }

// Contains reports whether all of other lies in b.
func (b *Box) Contains(other *Box) bool {
	return b.Min[0] <= other.Min[0] && other.Max[0] <= b.Max[0] &&
		b.Min[1] <= other.Min[1] && other.Max[1] <= b.Max[1] &&
		b.Min[2] <= other.Min[2] && other.Max[2] <= b.Max[2]
}

// Intersects reports whether the boxes share a point.
func (b *Box) Intersects(other *Box) bool {
	return b.Min[0] <= other.Max[0] && other.Min[0] <= b.Max[0] &&
		b.Min[1] <= other.Max[1] && other.Min[1] <= b.Max[1] &&
		b.Min[2] <= other.Max[2] && other.Min[2] <= b.Max[2]
}

// Centre returns the middle of b.
func (b *Box) Centre() mgl64.Vec3 {
	return mgl64.Vec3{(b.Min[0] + b.Max[0]) / 2, (b.Min[1] + b.Max[1]) / 2, (b.Min[2] + b.Max[2]) / 2}
}

// Size returns the lengths of b's sides.
func (b *Box) Size() mgl64.Vec3 {
	return mgl64.Vec3{b.Max[0] - b.Min[0], b.Max[1] - b.Min[1], b.Max[2] - b.Min[2]}
}

// Extent returns the length of b's longest side.
func (b *Box) Extent() float64 {
	return max(b.Max[0]-b.Min[0], b.Max[1]-b.Min[1], b.Max[2]-b.Min[2])
}

// Diagonal returns the distance from Min to Max.
func (b *Box) Diagonal() float64 { return b.Size().Len() }

// Transformed returns the bounds of b's corners under an affine matrix.
func (b *Box) Transformed(m *mgl64.Mat4) Box {
	if b.IsEmpty() {
		return *b
	}
	var out Box
	c, size := b.Centre(), b.Size()
	for row := range 3 {
		centre := m[row]*c[0] + m[4+row]*c[1] + m[8+row]*c[2] + m[12+row]
		reach := (math.Abs(m[row])*size[0] + math.Abs(m[4+row])*size[1] + math.Abs(m[8+row])*size[2]) / 2
		out.Min[row], out.Max[row] = centre-reach, centre+reach
	}
	return out
}
