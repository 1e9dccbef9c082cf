package meshlet

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// Bounds lets a renderer skip a meshlet that is out of view or faces away.
type Bounds struct {
	Centre [3]float32
	Radius float32
	// Axis is the unit axis of a cone around the triangles' normals, and Cutoff the
	// sine of its half angle. Where no useful cone exists they are 0 and 1.
	Axis   [3]float32
	Cutoff float32
}

// margin widens bounds by more than the rounding of a test in float32.
const margin = 1e-6

// sphere returns a sphere around at least one point.
func sphere(points []vec.F64) (centre [3]float32, radius float32) {
	c := middle(points, math.Inf(1)).F32()
	_, square := farthest(points, c.F64())
	// The step up covers radii so small that float32 rounds them coarsely.
	return c.Array(), math.Nextafter32(float32(math.Sqrt(square)*(1+margin)), float32(math.Inf(1)))
}

// middle returns nearly the centre of the smallest sphere around points. It starts
// between two that are far apart, and then moves toward whichever is farthest, by
// the step that is best if the earlier ones are taken as a weighted mean (Yıldırım,
// "Two Algorithms for the Minimum Enclosing Ball Problem", 2008). It gives up once the
// squared radius is known to exceed limit.
func middle(points []vec.F64, limit float64) vec.F64 {
	const steps = 4 // more shrink the mean radius by under 1%
	a, _ := farthest(points, points[0])
	b, diameter := farthest(points, a)
	centre, bound := a.Add(b).Scale(0.5), diameter/4 // bound ≤ the smallest sphere's squared radius
	best, least := centre, math.Inf(1)
	for i := 0; i < steps && bound <= limit; i++ {
		p, square := farthest(points, centre)
		if square < least {
			best, least = centre, square
		}
		if square <= bound*1.04 {
			break
		}
		step := (1 - bound/square) / 2
		centre, bound = centre.Add(p.Sub(centre).Scale(step)), bound+step*step*square
	}
	return best
}

// farthest returns the point that is farthest from another, and its squared distance.
func farthest(points []vec.F64, from vec.F64) (vec.F64, float64) {
	// As in a rank, the index is packed into the low bits, here of the distance itself.
	const index = 2*MaxTriangles - 1
	greatest := uint64(0)
	for i := range points {
		greatest = max(greatest, math.Float64bits(points[i].Sub(from).LenSqr())&^index|uint64(i))
	}
	return points[greatest&index], math.Float64frombits(greatest &^ index)
}

// appendNormals appends the unit normals of those triangles that have an area.
func appendNormals(normals, points []vec.F64, triangles []uint32) []vec.F64 {
	for _, t := range triangles {
		a := points[t&0xff]
		n := points[t>>8&0xff].Sub(a).Cross(points[t>>16].Sub(a))
		if square := n.LenSqr(); square > 0 {
			normals = append(normals, n.Scale(1/math.Sqrt(square)))
		}
	}
	return normals
}

// minCosine is the cosine of the widest half angle at which a cone still culls
// often enough to be worth a test.
const minCosine = 0.1

// cone returns a cone around unit normals. The smallest has its axis through the
// centre of their smallest sphere.
func cone(normals []vec.F64) (axis [3]float32, cutoff float32) {
	if len(normals) == 0 {
		return axis, 1
	}
	centre := middle(normals, 1-minCosine*minCosine)
	length := math.Sqrt(centre.LenSqr())
	if length < minCosine {
		return axis, 1
	}
	a := centre.Scale(1 / length).F32()
	// The chord gives narrow angles exactly, which a dot product would round away.
	_, chord := farthest(normals, a.F64())
	if 1-chord/2 < minCosine {
		return axis, 1
	}
	return a.Array(), float32(math.Sqrt(chord*(1-chord/4)) + margin)
}
