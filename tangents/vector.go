package tangents

import "math"

// vector is a struct because the compiler keeps those in registers, unlike
// arrays. In float64 no product of four float32 values overflows or vanishes,
// so the scale of a mesh does not matter.
type vector struct{ x, y, z float64 }

func widen(v *[3]float32) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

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

func (a vector) withSign(sign float32) [4]float32 {
	return [4]float32{float32(a.x), float32(a.y), float32(a.z), sign}
}

// acos is within 0.00007 of the arc cosine (Abramowitz and Stegun, 4.4.45).
func acos(cosine float64) float64 {
	x := math.Abs(cosine)
	// Rounding can leave x just above 1.
	angle := math.Sqrt(math.Abs(1-x)) * (1.5707288 + x*(-0.2121144+x*(0.0742610-x*0.0187293)))
	return math.Pi/2 - math.Copysign(math.Pi/2-angle, cosine)
}
