package tangents

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// flatten projects a into the plane of a unit normal.
func flatten(a, normal vec.F64) vec.F64 { return a.Sub(normal.Scale(a.Dot(normal))) }

// store writes a tangent. Adding zero turns −0 into 0, so that equal tangents
// have equal bits.
func store(t *[4]float32, a vec.F64, sign float32) {
	t[0], t[1], t[2], t[3] = float32(a.X)+0, float32(a.Y)+0, float32(a.Z)+0, sign
}

// plane returns unit vectors at right angles to a normal and to each other (Duff
// et al., "Building an Orthonormal Basis, Revisited", 2017). A normal without a
// direction gets the X and Y axes.
func plane(n vec.F64) (u, v vec.F64) {
	// Most normals are of unit length as nearly as float32 can say.
	if !(math.Abs(n.LenSqr()-1) < 3e-7) {
		n = vec.Unit(n)
	}
	sign := math.Copysign(1, n.Z+0)
	a := -1 / (sign + n.Z)
	b := n.X * n.Y * a
	return vec.New(1+sign*n.X*n.X*a, sign*b, -sign*n.X), vec.New(b, sign+n.Y*n.Y*a, -n.Y)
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
