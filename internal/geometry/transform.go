package geometry

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Lattice says how baked positions are rounded, so that a point lands on the
// same spot whichever matrix brought it there and whichever batch holds it.
type Lattice struct {
	// Adding 1.5 × 2^52 × step to a float64 rounds it to a multiple of step.
	fine, coarse float64
	origin       mgl64.Vec3
}

// NewLattice returns the rounding for coordinates of at most some magnitude.
// They are first snapped far below float32's precision, which removes the noise
// of the arithmetic, so that it cannot tip equal values to different sides.
// Then, unless step is 0, they are rounded to that power of two and made
// relative to origin, which must be a multiple of it.
func NewLattice(magnitude, step float64, origin mgl64.Vec3) Lattice {
	fine := PowerOfTwoAbove(magnitude) * 0x1p-46
	return Lattice{fine: 0x1.8p52 * fine, coarse: 0x1.8p52 * max(step, fine), origin: origin}
}

// PowerOfTwoAbove returns the least power of two that is greater than x.
func PowerOfTwoAbove(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent)
}

// Round returns what [TransformPoints] stores for a point that arrives at p.
func (l *Lattice) Round(p mgl64.Vec3) mgl64.Vec3 {
	for axis := range p {
		p[axis] = float64(float32(p[axis] + l.fine + (l.coarse - l.fine) - (l.coarse + l.origin[axis])))
	}
	return p
}

// TransformPoints sets dst to the points of src under an affine matrix.
func TransformPoints(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice) {
	dst = dst[:len(src)]
	fine, widen := l.fine, l.coarse-l.fine
	ox, oy, oz := l.coarse+l.origin[0], l.coarse+l.origin[1], l.coarse+l.origin[2]
	for i := range src {
		x, y, z := float64(src[i][0]), float64(src[i][1]), float64(src[i][2])
		dst[i][0] = float32(m[0]*x + m[4]*y + m[8]*z + m[12] + fine + widen - ox)
		dst[i][1] = float32(m[1]*x + m[5]*y + m[9]*z + m[13] + fine + widen - oy)
		dst[i][2] = float32(m[2]*x + m[6]*y + m[10]*z + m[14] + fine + widen - oz)
	}
}

// Mirrors reports whether m turns a right hand into a left one. A matrix that
// flattens does neither, whatever sign rounding gives its determinant.
func Mirrors(m *mgl64.Mat4) bool {
	det := m[0]*(m[5]*m[10]-m[6]*m[9]) + m[1]*(m[6]*m[8]-m[4]*m[10]) + m[2]*(m[4]*m[9]-m[5]*m[8])
	return det < 0 && det < -1e-12*m.Col(0).Len()*m.Col(1).Len()*m.Col(2).Len()
}

// Directions is a linear map of unit vectors, scaled to suit float32.
type Directions struct {
	m        [9]float32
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
	var d Directions
	scale := 1 / longest.Len()
	for row := range 3 {
		d.m[row], d.m[3+row], d.m[6+row] = float32(columns[0][row]*scale), float32(columns[1][row]*scale), float32(columns[2][row]*scale)
		d.fallback[row] = float32(longest[row] * scale)
	}
	return d
}

// Transform maps and renormalizes the first three of every width values of src
// into dst. It leaves the others in dst alone.
func (d *Directions) Transform(dst, src []float32, width int) {
	m := &d.m
	for i := 0; i+3 <= len(src); i += width {
		from, to := src[i:i+3:i+3], dst[i:i+3:i+3]
		x := m[0]*from[0] + m[3]*from[1] + m[6]*from[2]
		y := m[1]*from[0] + m[4]*from[1] + m[7]*from[2]
		z := m[2]*from[0] + m[5]*from[1] + m[8]*from[2]
		if squared := x*x + y*y + z*z; squared > 1e-30 && squared < 1e30 {
			scale := 1 / float32(math.Sqrt(float64(squared)))
			to[0], to[1], to[2] = x*scale, y*scale, z*scale
		} else {
			to[0], to[1], to[2] = d.fallback[0], d.fallback[1], d.fallback[2]
		}
	}
}

// OffsetIndices sets dst to src plus base. If mirrored it reverses each
// triangle, as baking a transform with a negative determinant requires.
func OffsetIndices[Dst, Src uint16 | uint32](dst []Dst, src []Src, base int, mirrored bool) {
	dst = dst[:len(src)]
	if !mirrored {
		for i, index := range src {
			dst[i] = Dst(index) + Dst(base)
		}
		return
	}
	for i := 0; i+2 < len(src); i += 3 {
		dst[i], dst[i+1], dst[i+2] = Dst(src[i])+Dst(base), Dst(src[i+2])+Dst(base), Dst(src[i+1])+Dst(base)
	}
}
