// Package vec is the vector of three components that per-vertex kernels use. It is a struct because the compiler
// keeps those in registers, unlike mathgl's arrays. Every function is small enough to be inlined.
package vec

import "math"

// Vec is a point or a direction.
type Vec[T float32 | float64] struct{ X, Y, Z T }

// F32 and F64 are the two precisions. In F64 no product of four float32 values overflows or vanishes.
type (
	F32 = Vec[float32]
	F64 = Vec[float64]
)

// New returns the vector (x, y, z).
func New[T float32 | float64](x, y, z T) Vec[T] { return Vec[T]{x, y, z} }

// Load returns a stored vector as it is.
func Load(p *[3]float32) F32 { return F32{p[0], p[1], p[2]} }

// Widen returns a stored vector in double precision.
func Widen(p *[3]float32) F64 { return F64{float64(p[0]), float64(p[1]), float64(p[2])} }

func (a Vec[T]) F32() F32    { return F32{float32(a.X), float32(a.Y), float32(a.Z)} }
func (a Vec[T]) F64() F64    { return F64{float64(a.X), float64(a.Y), float64(a.Z)} }
func (a Vec[T]) Array() [3]T { return [3]T{a.X, a.Y, a.Z} }

func (a Vec[T]) Add(b Vec[T]) Vec[T] { return Vec[T]{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec[T]) Sub(b Vec[T]) Vec[T] { return Vec[T]{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec[T]) Scale(k T) Vec[T]    { return Vec[T]{a.X * k, a.Y * k, a.Z * k} }
func (a Vec[T]) Min(b Vec[T]) Vec[T] { return Vec[T]{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }
func (a Vec[T]) Max(b Vec[T]) Vec[T] { return Vec[T]{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }
func (a Vec[T]) Dot(b Vec[T]) T      { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a Vec[T]) LenSqr() T           { return a.X*a.X + a.Y*a.Y + a.Z*a.Z }

func (a Vec[T]) Cross(b Vec[T]) Vec[T] {
	return Vec[T]{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// Unit returns a with length 1, or zero if it has no direction.
func Unit(a F64) F64 {
	if square := a.X*a.X + a.Y*a.Y + a.Z*a.Z; square > 0 && square <= math.MaxFloat64 {
		k := 1 / math.Sqrt(square)
		return F64{a.X * k, a.Y * k, a.Z * k}
	}
	return F64{}
}
