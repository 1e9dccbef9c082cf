package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/tidwall/gjson"
)

// vec is a struct because the compiler keeps those in registers, unlike mathgl's arrays.
type vec struct{ x, y, z float64 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) times(k float64) vec { return vec{a.x * k, a.y * k, a.z * k} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) cross(b vec) vec     { return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x} }
func (a vec) length() float64     { return math.Sqrt(a.dot(a)) }
func (a vec) String() string      { return fmt.Sprintf("(%.9g, %.9g, %.9g)", a.x+0, a.y+0, a.z+0) }

// near reports whether no coordinate differs by more than tolerance.
func (a vec) near(b vec, tolerance float64) bool {
	return math.Abs(a.x-b.x) <= tolerance && math.Abs(a.y-b.y) <= tolerance && math.Abs(a.z-b.z) <= tolerance
}

// linear is a 3×3 matrix by columns.
type linear struct{ x, y, z vec }

func identity() linear { return linear{vec{x: 1}, vec{y: 1}, vec{z: 1}} }

func (m *linear) apply(v vec) vec {
	return vec{m.x.x*v.x + m.y.x*v.y + m.z.x*v.z, m.x.y*v.x + m.y.y*v.y + m.z.y*v.z, m.x.z*v.x + m.y.z*v.y + m.z.z*v.z}
}

func (m *linear) axes() [3]vec { return [3]vec{m.x, m.y, m.z} }

// scale returns the length of each axis.
func (m *linear) scale() vec { return vec{m.x.length(), m.y.length(), m.z.length()} }

func (m *linear) maxScale() float64 { return max(m.x.length(), m.y.length(), m.z.length()) }

func (m *linear) times(k float64) linear { return linear{m.x.times(k), m.y.times(k), m.z.times(k)} }

// proportional reports whether other is m with a uniform scale on top.
func (m *linear) proportional(other *linear) bool {
	scaled := m.times(other.maxScale() / m.maxScale())
	alike := func(a, b vec) bool { return a.near(b, matrixRounding*a.length()) }
	return alike(scaled.x, other.x) && alike(scaled.y, other.y) && alike(scaled.z, other.z)
}

// cofactors returns the matrix that transforms normals, even where m has no inverse.
func (m *linear) cofactors() linear { return linear{m.y.cross(m.z), m.z.cross(m.x), m.x.cross(m.y)} }

// handedness returns -1 for a mirror and otherwise 1. Where m flattens onto a slanted
// plane, rounding alone decides the determinant's sign, and signKnown is false.
func (m *linear) handedness() (sign float64, signKnown bool) {
	det := m.x.dot(m.y.cross(m.z))
	signKnown = m.isPlainlyFlat() || math.Abs(det) > 1e-12*m.x.length()*m.y.length()*m.z.length()
	if det < 0 {
		return -1, signKnown
	}
	return 1, signKnown
}

// isPlainlyFlat reports whether the determinant is zero whatever the rounding.
func (m *linear) isPlainlyFlat() bool {
	axesAndRows := []vec{m.x, m.y, m.z, {m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}}
	return slices.Contains(axesAndRows, vec{})
}

type affine struct {
	linear
	origin vec
}

func affineOf(m *mgl64.Mat4) affine {
	return affine{
		linear{vec{m[0], m[1], m[2]}, vec{m[4], m[5], m[6]}, vec{m[8], m[9], m[10]}}, vec{m[12], m[13], m[14]},
	}
}

func maxScaleOf(m mgl64.Mat4) float64 {
	transform := affineOf(&m)
	return transform.maxScale()
}

// uvMap takes (u, v) to u × U + v × V + Offset.
type uvMap struct{ u, v, offset [2]float64 }

func identityUV() uvMap { return uvMap{u: [2]float64{1, 0}, v: [2]float64{0, 1}} }

func (m *uvMap) apply(u, v float64) (float64, float64) {
	return u*m.u[0] + v*m.v[0] + m.offset[0], u*m.u[1] + v*m.v[1] + m.offset[1]
}

// textureTransform reads KHR_texture_transform.
func textureTransform(transform gjson.Result) uvMap {
	su, sv := 1.0, 1.0
	if scale := transform.Get("scale").Array(); len(scale) == 2 {
		su, sv = scale[0].Num, scale[1].Num
	}
	sin, cos := math.Sincos(transform.Get("rotation").Num)
	return uvMap{
		u:      [2]float64{su * cos, -su * sin},
		v:      [2]float64{sv * sin, sv * cos},
		offset: [2]float64{transform.Get("offset.0").Num, transform.Get("offset.1").Num},
	}
}
