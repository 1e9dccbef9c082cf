package verify

import (
	"cmp"
	"math"
)

// order gives the output's corner for each of the source's.
type order [3]uint8

// orders returns the ways to list an element's corners that keep its front, and those that reverse it.
func orders(corners int) (keeping, reversing []order) {
	all := &everyOrder
	switch corners {
	case 1:
		return all[:1], nil
	case 2:
		return all[6:], nil
	}
	return all[:3], all[3:6]
}

var everyOrder = [...]order{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 2, 1}, {1, 0, 2}, {2, 1, 0}, {0, 1, 2}, {1, 0, 0}}

// comparer decides whether two elements of one class are the same.
type comparer struct {
	*Options
	source, output element
	plan           plan
	mismatch       mismatch
}

func (cr *comparer) same() bool {
	keeping, reversing := orders(cr.source.corners)
	return cr.sameIn(keeping) || !cr.source.signKnown && cr.sameIn(reversing)
}

func (cr *comparer) sameIn(orders []order) bool {
	for _, o := range orders {
		if !cr.coincide(o) {
			continue
		}
		cr.plan.update(cr.Options, cr.source.object, cr.output.object)
		if cr.plan.conflict.Attribute == "" && cr.failure(o) == nil {
			return true
		}
	}
	return false
}

func (cr *comparer) coincide(o order) bool {
	a, b, tolerance := &cr.source.at, &cr.output.at, cr.source.tolerance
	return a[0].near(b[o[0]], tolerance) && a[1].near(b[o[1]], tolerance) && a[2].near(b[o[2]], tolerance)
}

// mismatch is an attribute's values at the corner where they differ.
type mismatch struct {
	name    string
	corner  int
	was, is []float64
}

// failure returns the first attribute that differs under the current plan, or nil.
func (cr *comparer) failure(o order) *mismatch {
	for i := range cr.plan.checks {
		check := &cr.plan.checks[i]
		for corner := range cr.source.corners {
			if !check.agrees(cr, check, cr.source.vertex[corner], cr.output.vertex[o[corner]]) {
				cr.mismatch.name, cr.mismatch.corner = check.name, corner
				return &cr.mismatch
			}
		}
	}
	return nil
}

// disagree notes two values for a message, and returns false.
func (cr *comparer) disagree(was, is []float64) bool {
	cr.mismatch.was = append(cr.mismatch.was[:0], was...)
	cr.mismatch.is = append(cr.mismatch.is[:0], is...)
	return false
}

func (cr *comparer) sameNormal(c *check, a, b uint32) bool {
	was, is := direction(c.source, a, &cr.plan.normals[0]), cr.plan.normals[1].apply(c.output.vec(b))
	return cr.sameDirection(was, is, c.tolerance)
}

// flatNormal checks a normal that the source left to glTF's flat shading.
func (cr *comparer) flatNormal(c *check, _, b uint32) bool {
	positions, vertex := cr.source.positions, &cr.source.vertex
	p, q := positions.vec(vertex[1]).sub(positions.vec(vertex[0])),
		positions.vec(vertex[2]).sub(positions.vec(vertex[0]))
	face := p.cross(q).times(cr.source.sign) // a mirror has swapped two corners
	// The thinner a triangle is, the further rounding can turn it.
	slack := matrixRounding * (p.dot(p) + q.dot(q)) / face.length()
	return cr.sameDirection(cr.plan.normals[0].apply(face), cr.plan.normals[1].apply(c.output.vec(b)),
		c.tolerance+slack)
}

func (cr *comparer) sameTangent(c *check, a, b uint32) bool {
	was, is := direction(c.source, a, &cr.plan.tangents[0]), cr.plan.tangents[1].apply(c.output.vec(b))
	wasSign, isSign := c.source.at(a, 3)*cr.source.sign, c.output.at(b, 3)*cr.output.sign
	if !agree(wasSign, isSign, 0.5) && cr.source.signKnown && wasSign != 0 {
		return cr.disagree(append(unit(was), wasSign), append(unit(is), isSign))
	}
	return cr.sameDirection(was, is, c.tolerance)
}

// direction reads a normal or tangent of the source under a matrix. One that is tiny, or that the matrix flattens
// away, is rounding noise and counts as zero.
func direction(source *reader, vertex uint32, m *linear) vec {
	const shortest, flattened = 1e-6, 1e-15
	v := source.vec(vertex)
	mapped := m.apply(v)
	squaredScale := m.x.dot(m.x) + m.y.dot(m.y) + m.z.dot(m.z)
	if v.dot(v) < shortest*shortest || mapped.dot(mapped) <= flattened*flattened*squaredScale {
		return vec{}
	}
	return mapped
}

// sameDirection accepts any output where the source is zero or not finite.
func (cr *comparer) sameDirection(was, is vec, tolerance float64) bool {
	along, squares := was.dot(is), was.dot(was)*is.dot(is)
	if (along > 0 || along < 0 && !cr.source.signKnown) && along*along >= squares*(1-tolerance*tolerance) {
		return true
	}
	if length := was.length(); !(length > 0 && length <= math.MaxFloat64) || tolerance >= 1 {
		return true
	}
	return cr.disagree(unit(was), unit(is))
}

func unit(v vec) []float64 {
	v = v.times(1 / cmp.Or(v.length(), 1))
	return []float64{v.x, v.y, v.z}
}

func (cr *comparer) sameUV(c *check, a, b uint32) bool {
	var u, v float64 // a set that was added is zero
	if c.source != nil {
		u, v = c.source.at(a, 0), c.source.at(a, 1)
	}
	u, v = c.maps[0].apply(u, v)
	s, t := c.maps[1].apply(c.output.at(b, 0), c.output.at(b, 1))
	if u == s && v == t {
		return true
	}
	if tolerance := c.tolerance * max(1, math.Abs(u), math.Abs(v)); agree(u, s, tolerance) && agree(v, t, tolerance) {
		return true
	}
	return cr.disagree([]float64{u, v}, []float64{s, t})
}

func (cr *comparer) sameColor(c *check, a, b uint32) bool {
	was, is := tinted(c.source, a, c.tints[0]), tinted(c.output, b, c.tints[1])
	for k := range was {
		if !agree(was[k], is[k], c.tolerance*max(1, was[k])) {
			return cr.disagree(was[:], is[:])
		}
	}
	return true
}

// tinted multiplies a colour by a vertex's, which is white where it is missing.
func tinted(colors *reader, vertex uint32, color [4]float64) [4]float64 {
	if colors != nil {
		for k := range int(colors.Format.Dimension) {
			color[k] *= colors.at(vertex, k)
		}
	}
	return color
}

func (cr *comparer) sameNumbers(c *check, a, b uint32) bool {
	for k := range int(c.source.Format.Dimension) {
		if was := c.source.at(a, k); !agree(was, c.output.at(b, k), c.tolerance*max(1, math.Abs(was))) {
			return cr.disagree(c.source.element(a), c.output.element(b))
		}
	}
	return true
}
