package tangents

import "math"

// vector is a struct because the compiler keeps those in registers, unlike
// arrays. In float64 no product of four float32 values overflows or vanishes,
// so the scale of a mesh does not matter.
type vector struct{ x, y, z float64 }

func widen(v *[3]float32) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func (a vector) add(b vector) vector    { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) sub(b vector) vector    { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) scale(s float64) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// flatten projects a into the plane of a unit normal.
func (a vector) flatten(normal vector) vector { return a.sub(normal.scale(a.dot(normal))) }

// unit returns a with length 1, or zero if it has no direction.
func (a vector) unit() vector {
	if square := a.dot(a); square > 0 && square <= math.MaxFloat64 {
		return a.scale(1 / math.Sqrt(square))
	}
	return vector{}
}

// store writes a tangent. Adding zero turns −0 into 0, so that equal tangents
// have equal bits.
func (a vector) store(t *[4]float32, sign float32) {
	t[0], t[1], t[2], t[3] = float32(a.x)+0, float32(a.y)+0, float32(a.z)+0, sign
}

// plane returns unit vectors at right angles to a normal and to each other (Duff
// et al., "Building an Orthonormal Basis, Revisited", 2017). A normal without a
// direction gets the X and Y axes.
func plane(n vector) (u, v vector) {
	// Most normals are of unit length as nearly as float32 can say.
	if !(math.Abs(n.dot(n)-1) < 3e-7) {
		n = n.unit()
	}
	sign := math.Copysign(1, n.z+0)
	a := -1 / (sign + n.z)
	b := n.x * n.y * a
	return vector{1 + sign*n.x*n.x*a, sign * b, -sign * n.x}, vector{b, sign + n.y*n.y*a, -n.y}
}

// angle returns the angle between two vectors, within 0.00003, from their dot and
// cross products as q = dot / (|dot| + |cross|). It is π/2 × (1 − q) at every
// multiple of 45°, and a fitted polynomial mends what lies between. Unlike an arc
// cosine, this needs no square roots.
func angle(q float64) float64 {
	r := 2*math.Abs(q) - 1
	s := r * r
	return math.Pi/2 - q*(math.Pi/2+(r-s)*(0.42875487-0.22949704*s+s*s*(0.12245849-0.03679486*s)))
}
