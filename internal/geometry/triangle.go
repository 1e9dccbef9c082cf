package geometry

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Triangle is three corners, anticlockwise from the front.
type Triangle struct{ A, B, C vec.F64 }

// TriangleOf widens three stored points.
func TriangleOf(a, b, c *[3]float32) Triangle {
	return Triangle{vec.Widen(a), vec.Widen(b), vec.Widen(c)}
}

// Normal is as long as twice t's area.
func (t *Triangle) Normal() vec.F64 { return t.B.Sub(t.A).Cross(t.C.Sub(t.A)) }

// Area is the same whichever way t faces.
func (t *Triangle) Area() float64 { return math.Sqrt(t.Normal().LenSqr()) / 2 }

// Centre returns the mean of t's corners.
func (t *Triangle) Centre() vec.F64 { return t.A.Add(t.B).Add(t.C).Scale(1.0 / 3) }

// Transform moves t by an affine matrix. Its front stays the front if mirrored is [Mirrors] of that.
func (t *Triangle) Transform(m *mgl64.Mat4, mirrored bool) {
	t.A, t.B, t.C = transform(m, t.A), transform(m, t.B), transform(m, t.C)
	if mirrored {
		t.B, t.C = t.C, t.B
	}
}

func transform(m *mgl64.Mat4, p vec.F64) vec.F64 {
	return vec.F64{
		X: m[0]*p.X + m[4]*p.Y + m[8]*p.Z + m[12],
		Y: m[1]*p.X + m[5]*p.Y + m[9]*p.Z + m[13],
		Z: m[2]*p.X + m[6]*p.Y + m[10]*p.Z + m[14],
	}
}

// Bounds returns the corners of t's box, grown by a margin.
func (t *Triangle) Bounds(margin float64) (low, high vec.F64) {
	by := vec.New(margin, margin, margin)
	return t.A.Min(t.B).Min(t.C).Sub(by), t.A.Max(t.B).Max(t.C).Add(by)
}

func (t *Triangle) box(margin float64) aabb.Box {
	low, high := t.Bounds(margin)
	return aabb.Box{Min: low.Array(), Max: high.Array()}
}

// overlaps reports whether two triangles lie within gap of one plane and share
// more than a sliver of it. Unless twoSided, they must also face the same way.
func (t *Triangle) overlaps(u *Triangle, gap float64, twoSided bool) bool {
	const sliver = 1e-3 // of the smaller one's size: neighbours that were placed by hand meet no better
	tn, un := t.Normal(), u.Normal()
	if !twoSided && tn.Dot(un) <= 0 {
		return false
	}
	if tn.LenSqr() < un.LenSqr() { // the larger one knows the plane better
		t, u, tn, un = u, t, un, tn
	}
	tArea, uArea := math.Sqrt(tn.LenSqr()), math.Sqrt(un.LenSqr())
	depth := sliver * math.Sqrt(uArea)
	tn = tn.Scale(1 / tArea)
	near := func(p vec.F64) bool { return math.Abs(tn.Dot(p.Sub(t.A))) <= gap }
	return near(u.A) && near(u.B) && near(u.C) && t.entered(tn, u, depth) && u.entered(un.Scale(1/uArea), t, depth)
}

// entered reports whether u reaches some depth past each edge of t, whose unit normal is given.
func (t *Triangle) entered(normal vec.F64, u *Triangle, depth float64) bool {
	return u.passes(t.A, t.B, normal, depth) && u.passes(t.B, t.C, normal, depth) && u.passes(t.C, t.A, normal, depth)
}

func (t *Triangle) passes(from, to, normal vec.F64, depth float64) bool {
	inward := normal.Cross(to.Sub(from))
	least := depth*math.Sqrt(inward.LenSqr()) + inward.Dot(from)
	return inward.Dot(t.A) > least || inward.Dot(t.B) > least || inward.Dot(t.C) > least
}
