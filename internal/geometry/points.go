package geometry

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Lattice says how baked positions are rounded, so that a point lands on the
// same spot whichever matrix brought it there and whichever batch holds it.
type Lattice struct {
	// What is added to a coordinate, and then taken back. Adding
	// 1.5 × 2^52 × step to a float64 rounds it to a multiple of step.
	fine, widen float64
	back        mgl64.Vec4
}

// NewLattice returns the rounding for coordinates of at most some magnitude.
// They are first snapped far below float32's precision, which removes the noise
// of the arithmetic, so that it cannot tip equal values to different sides.
// Then, unless step is 0, they are rounded to that power of two and made
// relative to origin, which must be a multiple of it.
func NewLattice(magnitude, step float64, origin mgl64.Vec3) Lattice {
	fine := PowerOfTwoAbove(magnitude) * 0x1p-46
	fine, coarse := 0x1.8p52*fine, 0x1.8p52*max(step, fine)
	return Lattice{fine, coarse - fine, mgl64.Vec4{coarse + origin[0], coarse + origin[1], coarse + origin[2]}}
}

// PowerOfTwoAbove returns the least power of two that is greater than x.
func PowerOfTwoAbove(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent)
}

// Round returns what [TransformPoints] stores for a point that arrives at p.
func (l *Lattice) Round(p mgl64.Vec3) mgl64.Vec3 {
	for axis := range p {
		p[axis] = float64(float32(p[axis] + l.fine + l.widen - l.back[axis]))
	}
	return p
}

// TransformPoints sets dst to the points of src under an affine matrix. They must not overlap.
func TransformPoints(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice) {
	transformPoints(dst[:len(src)], src, m, l)
}

func transformPointsPortable(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice) {
	for i := range src {
		x, y, z := float64(src[i][0]), float64(src[i][1]), float64(src[i][2])
		// The conversions forbid fused multiply-adds, so every processor gives the same bits.
		dst[i][0] = float32(float64(m[0]*x) + float64(m[4]*y) + float64(m[8]*z) + m[12] + l.fine + l.widen - l.back[0])
		dst[i][1] = float32(float64(m[1]*x) + float64(m[5]*y) + float64(m[9]*z) + m[13] + l.fine + l.widen - l.back[1])
		dst[i][2] = float32(float64(m[2]*x) + float64(m[6]*y) + float64(m[10]*z) + m[14] + l.fine + l.widen - l.back[2])
	}
}
