package geometry

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Mirrors reports whether m turns a right hand into a left one. A matrix that
// flattens does neither, whatever sign rounding gives its determinant.
func Mirrors(m *mgl64.Mat4) bool {
	det := m[0]*(m[5]*m[10]-m[6]*m[9]) + m[1]*(m[6]*m[8]-m[4]*m[10]) + m[2]*(m[4]*m[9]-m[5]*m[8])
	return det < 0 && det < -1e-12*m.Col(0).Len()*m.Col(1).Len()*m.Col(2).Len()
}

// Directions is a linear map of unit vectors, scaled to suit float32.
type Directions struct {
	m        [9]float32
	exact    mgl64.Mat3
	fallback [3]float32 // for a vector that the map flattens away
}

// NormalMap returns the map that keeps normals at right angles to surfaces
// under m. It is the cofactor matrix, which unlike the inverse exists when m flattens.
func NormalMap(m *mgl64.Mat4) Directions {
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	if Mirrors(m) {
		return newDirections(z.Cross(y), x.Cross(z), y.Cross(x))
	}
	return newDirections(y.Cross(z), z.Cross(x), x.Cross(y))
}

// TangentMap returns the map of directions that lie in a surface under m.
func TangentMap(m *mgl64.Mat4) Directions {
	return newDirections(m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3())
}

func newDirections(columns ...mgl64.Vec3) Directions {
	longest := columns[0]
	for _, column := range columns[1:] {
		if column.LenSqr() > longest.LenSqr() {
			longest = column
		}
	}
	if longest.LenSqr() == 0 {
		return Directions{fallback: [3]float32{0, 1, 0}}
	}
	scale := 1 / longest.Len()
	d := Directions{exact: mgl64.Mat3FromCols(columns[0], columns[1], columns[2]).Mul(scale)}
	for i, value := range d.exact {
		d.m[i], d.fallback[i%3] = float32(value), float32(longest[i%3]*scale)
	}
	return d
}

// Transform maps and renormalizes the first three of every width values of src
// into dst. It leaves the others in dst alone.
func (d *Directions) Transform(dst, src []float32, width int) {
	m := d.m
	dst = dst[:len(src)]
	for i := 0; i+3 <= len(src); i += width {
		from, to := src[i:i+3:i+3], dst[i:i+3:i+3]
		x := m[0]*from[0] + m[3]*from[1] + m[6]*from[2]
		y := m[1]*from[0] + m[4]*from[1] + m[7]*from[2]
		z := m[2]*from[0] + m[5]*from[1] + m[8]*from[2]
		// Most placements only turn and scale evenly, and then one Newton step does for the root.
		squared := x*x + y*y + z*z
		scale := 1.5 - 0.5*squared
		switch {
		case squared > 0.9999 && squared < 1.0001:
		case squared > 1e-3 && squared < 1e30:
			scale = 1 / float32(math.Sqrt(float64(squared)))
		default:
			x, y, z = d.inFloat64(from)
			scale = 1
		}
		to[0], to[1], to[2] = x*scale, y*scale, z*scale
	}
}

// inFloat64 maps a vector that the map nearly flattens away, where float32 would leave only noise.
func (d *Directions) inFloat64(from []float32) (x, y, z float32) {
	to := d.exact.Mul3x1(mgl64.Vec3{float64(from[0]), float64(from[1]), float64(from[2])})
	length := to.Len()
	if !(length > 1e-15 && length < math.MaxFloat64) {
		return d.fallback[0], d.fallback[1], d.fallback[2]
	}
	return float32(to[0] / length), float32(to[1] / length), float32(to[2] / length)
}
