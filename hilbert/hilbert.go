// Package hilbert orders points along a Hilbert curve, so that points that are
// close in the order are close in space.
package hilbert

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"gonum.org/v1/gonum/spatial/curve"

	"github.com/scenebatch/scenebatch/aabb"
)

// Bits is the resolution of the curve along each axis, limited so that an index fits an int.
const Bits = min(16, (bits.UintSize-2)/3)

var cube, _ = curve.NewHilbert3D(Bits) // fails only on overflow

// Curve runs through the cube that shares a box's lowest corner and longest side.
type Curve struct {
	corner mgl64.Vec3
	scale  float64
}

// Through returns the curve for points within bounds.
func Through(bounds aabb.Box) Curve {
	if extent := bounds.Extent(); extent > 0 {
		return Curve{bounds.Min, 1 << Bits / extent}
	}
	return Curve{}
}

// Index returns how far along the curve p lies. A point outside takes the nearest cell.
func (c Curve) Index(p mgl64.Vec3) uint64 {
	var cell [3]int
	for axis := range cell {
		if at := (p[axis] - c.corner[axis]) * c.scale; at > 0 {
			cell[axis] = int(min(at, 1<<Bits-1))
		}
	}
	return uint64(cube.Pos(cell[:]))
}

// Order returns the indices of points in the order in which the curve visits
// them. Points in one cell keep their order.
func (c Curve) Order(points []mgl64.Vec3) []int {
	type stop struct {
		along uint64
		point int
	}
	stops := make([]stop, len(points))
	for i, p := range points {
		stops[i] = stop{c.Index(p), i}
	}
	slices.SortFunc(stops, func(a, b stop) int {
		if a.along != b.along {
			return cmp.Compare(a.along, b.along)
		}
		return a.point - b.point
	})
	order := make([]int, len(points))
	for i, stop := range stops {
		order[i] = stop.point
	}
	return order
}
