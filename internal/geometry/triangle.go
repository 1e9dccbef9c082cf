package geometry

import (
	"math"

	"github.com/scenebatch/scenebatch/aabb"
)

// vector is a struct, since the compiler keeps those in registers and arrays in memory.
type vector struct{ x, y, z float64 }

func vectorOf(p *[3]float32) vector { return vector{float64(p[0]), float64(p[1]), float64(p[2])} }

func (v vector) sub(u vector) vector    { return vector{v.x - u.x, v.y - u.y, v.z - u.z} }
func (v vector) times(s float64) vector { return vector{v.x * s, v.y * s, v.z * s} }
func (v vector) dot(u vector) float64   { return v.x*u.x + v.y*u.y + v.z*u.z }
func (v vector) cross(u vector) vector {
	return vector{v.y*u.z - v.z*u.y, v.z*u.x - v.x*u.z, v.x*u.y - v.y*u.x}
}

type triangle struct{ a, b, c vector }

// normal is twice as long as t's area is large.
func (t *triangle) normal() vector { return t.b.sub(t.a).cross(t.c.sub(t.a)) }

func (t *triangle) box(margin float64) aabb.Box {
	var box aabb.Box
	box.Min[0], box.Max[0] = span(t.a.x, t.b.x, t.c.x, margin)
	box.Min[1], box.Max[1] = span(t.a.y, t.b.y, t.c.y, margin)
	box.Min[2], box.Max[2] = span(t.a.z, t.b.z, t.c.z, margin)
	return box
}

func span(a, b, c, margin float64) (low, high float64) {
	return min(a, b, c) - margin, max(a, b, c) + margin
}

// overlaps reports whether two triangles lie within gap of one plane and share
// more than a sliver of it. Unless twoSided, they must also face the same way.
func (t *triangle) overlaps(u *triangle, gap float64, twoSided bool) bool {
	const sliver = 1e-3 // of the smaller one's size: neighbours that were placed by hand meet no better
	tn, un := t.normal(), u.normal()
	if !twoSided && tn.dot(un) <= 0 {
		return false
	}
	if tn.dot(tn) < un.dot(un) { // the larger one knows the plane better
		t, u, tn, un = u, t, un, tn
	}
	tArea, uArea := math.Sqrt(tn.dot(tn)), math.Sqrt(un.dot(un))
	depth := sliver * math.Sqrt(uArea)
	tn = tn.times(1 / tArea)
	near := func(p vector) bool { return math.Abs(tn.dot(p.sub(t.a))) <= gap }
	return near(u.a) && near(u.b) && near(u.c) && t.entered(tn, u, depth) && u.entered(un.times(1/uArea), t, depth)
}

// entered reports whether u reaches some depth past each edge of t, whose unit normal is given.
func (t *triangle) entered(normal vector, u *triangle, depth float64) bool {
	return u.passes(t.a, t.b, normal, depth) && u.passes(t.b, t.c, normal, depth) && u.passes(t.c, t.a, normal, depth)
}

func (t *triangle) passes(from, to, normal vector, depth float64) bool {
	inward := normal.cross(to.sub(from))
	least := depth*math.Sqrt(inward.dot(inward)) + inward.dot(from)
	return inward.dot(t.a) > least || inward.dot(t.b) > least || inward.dot(t.c) > least
}
