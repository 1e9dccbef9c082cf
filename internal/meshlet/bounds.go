package meshlet

import "math"

// Bounds lets a renderer skip a meshlet that is out of view or faces away.
type Bounds struct {
	Centre [3]float32
	Radius float32
	// Axis is the unit axis of a cone around the triangles' normals, and Cutoff the
	// sine of its half angle. Where no useful cone exists they are 0 and 1.
	Axis   [3]float32
	Cutoff float32
}

// FacesAway reports whether an eye is certain to see only the backs of the
// triangles, taking counter-clockwise ones to face it.
func (b Bounds) FacesAway(eye [3]float32) bool {
	view := load(&b.Centre).sub(load(&eye))
	return view.dot(load(&b.Axis)) > b.Cutoff*float32(math.Sqrt(widen(view).square()))+b.Radius
}

// margin widens bounds by more than the rounding of a test in float32.
const margin = 1e-6

// sphere returns a sphere around at least one point.
func sphere(points []precise) (centre [3]float32, radius float32) {
	c := narrow(middle(points, math.Inf(1)))
	_, square := farthest(points, widen(c))
	// The step up covers radii so small that float32 rounds them coarsely.
	return [3]float32{c.x, c.y, c.z}, math.Nextafter32(float32(math.Sqrt(square)*(1+margin)), float32(math.Inf(1)))
}

// middle returns nearly the centre of the smallest sphere around points. It starts
// between two that are far apart, and then moves toward whichever is farthest, by
// the step that is best if the earlier ones are taken as a weighted mean (Yıldırım,
// "Two Algorithms for the Minimum Enclosing Ball Problem", 2008). It gives up once the
// squared radius is known to exceed limit.
func middle(points []precise, limit float64) precise {
	const steps = 4 // more shrink the mean radius by under 1%
	a, _ := farthest(points, points[0])
	b, diameter := farthest(points, a)
	centre, bound := a.add(b).scale(0.5), diameter/4 // bound ≤ the smallest sphere's squared radius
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
		centre, bound = centre.add(p.sub(centre).scale(step)), bound+step*step*square
	}
	return best
}

// farthest returns the point that is farthest from another, and its squared distance.
func farthest(points []precise, from precise) (precise, float64) {
	// As in a rank, the index rides in the low bits, here of the distance itself.
	const index = 2*MaxTriangles - 1
	greatest := uint64(0)
	for i := range points {
		greatest = max(greatest, math.Float64bits(points[i].sub(from).square())&^index|uint64(i))
	}
	return points[greatest&index], math.Float64frombits(greatest &^ index)
}

// appendNormals appends the unit normals of those triangles that have an area.
func appendNormals(normals, points []precise, triangles []uint32) []precise {
	for _, t := range triangles {
		a := points[t&0xff]
		n := points[t>>8&0xff].sub(a).cross(points[t>>16].sub(a))
		if square := n.square(); square > 0 {
			normals = append(normals, n.scale(1/math.Sqrt(square)))
		}
	}
	return normals
}

// minCosine is the cosine of the widest half angle at which a cone still culls
// often enough to be worth a test.
const minCosine = 0.1

// cone returns a cone around unit normals. The smallest has its axis through the
// centre of their smallest sphere.
func cone(normals []precise) (axis [3]float32, cutoff float32) {
	if len(normals) == 0 {
		return axis, 1
	}
	centre := middle(normals, 1-minCosine*minCosine)
	length := math.Sqrt(centre.square())
	if length < minCosine {
		return axis, 1
	}
	a := narrow(centre.scale(1 / length))
	// The chord gives narrow angles exactly, which a dot product would round away.
	_, chord := farthest(normals, widen(a))
	if 1-chord/2 < minCosine {
		return axis, 1
	}
	return [3]float32{a.x, a.y, a.z}, float32(math.Sqrt(chord*(1-chord/4)) + margin)
}
