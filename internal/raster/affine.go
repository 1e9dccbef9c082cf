package raster

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// affine is a transform by its rows.
type affine struct{ x, y, z, offset vec.F64 }

func vector(v mgl64.Vec3) vec.F64 { return vec.New(v[0], v[1], v[2]) }

func absolute(v vec.F64) vec.F64 { return vec.New(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)) }

func affineOf(m *mgl64.Mat4) affine {
	return affine{
		x: vec.New(m[0], m[4], m[8]), y: vec.New(m[1], m[5], m[9]), z: vec.New(m[2], m[6], m[10]),
		offset: vec.New(m[12], m[13], m[14]),
	}
}

func (a *affine) direction(v vec.F64) vec.F64 {
	return vec.F64{
		X: a.x.X*v.X + a.x.Y*v.Y + a.x.Z*v.Z,
		Y: a.y.X*v.X + a.y.Y*v.Y + a.y.Z*v.Z,
		Z: a.z.X*v.X + a.z.Y*v.Y + a.z.Z*v.Z,
	}
}

func (a *affine) point(p vec.F64) vec.F64 { return a.direction(p).Add(a.offset) }

// transposed returns the direction v under the transpose of a.
func (a *affine) transposed(v vec.F64) vec.F64 {
	return a.x.Scale(v.X).Add(a.y.Scale(v.Y)).Add(a.z.Scale(v.Z))
}

// after returns the transform that applies b and then a.
func (a *affine) after(b *affine) affine {
	return affine{b.transposed(a.x), b.transposed(a.y), b.transposed(a.z), a.point(b.offset)}
}

// cofactors is the transposed inverse times the determinant.
func (a *affine) cofactors() affine {
	return affine{x: a.y.Cross(a.z), y: a.z.Cross(a.x), z: a.x.Cross(a.y)}
}

func (a *affine) longestColumn() (longest vec.F64) {
	for _, axis := range [...]vec.F64{{X: 1}, {Y: 1}, {Z: 1}} {
		if column := a.direction(axis); column.LenSqr() > longest.LenSqr() {
			longest = column
		}
	}
	return longest
}

func (a *affine) determinant() float64 { return a.x.Dot(a.y.Cross(a.z)) }

// handedness is -1 for a matrix that mirrors, and otherwise 1.
func (a *affine) handedness() float64 {
	const flat = 1e-12 // rounding gives a matrix that flattens either sign
	det := a.determinant()
	if det < 0 && det*det > flat*flat*a.x.LenSqr()*a.y.LenSqr()*a.z.LenSqr() {
		return -1
	}
	return 1
}

// box returns the centre and half the size of a box around a transformed one.
func (a *affine) box(low, high vec.F64) (centre, half vec.F64) {
	half = high.Sub(low).Scale(0.5)
	return a.point(low.Add(half)), vec.New(absolute(a.x).Dot(half), absolute(a.y).Dot(half), absolute(a.z).Dot(half))
}
