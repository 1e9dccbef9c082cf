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

// judge says whether two elements of one class are the same.
type judge struct {
	*Options
	source, output element
	plan           plan
	mismatch       mismatch
}

func (j *judge) same() bool {
	keeping, reversing := orders(j.source.corners)
	return j.sameIn(keeping) || !j.source.certain && j.sameIn(reversing)
}

func (j *judge) sameIn(orders []order) bool {
	for _, o := range orders {
		if j.coincide(o) {
			if j.plan.update(j.Options, j.source.object, j.output.object); j.plan.obstacle.Attribute == "" && j.failure(o) == nil {
				return true
			}
		}
	}
	return false
}

func (j *judge) coincide(o order) bool {
	a, b, tolerance := &j.source.at, &j.output.at, j.source.tolerance
	return a[0].near(b[o[0]], tolerance) && a[1].near(b[o[1]], tolerance) && a[2].near(b[o[2]], tolerance)
}

// mismatch is an attribute's values at the corner where they differ.
type mismatch struct {
	name    string
	corner  int
	was, is []float64
}

// failure returns the first attribute that differs under the current plan, or nil.
func (j *judge) failure(o order) *mismatch {
	for i := range j.plan.checks {
		check := &j.plan.checks[i]
		for corner := range j.source.corners {
			if !check.agrees(j, check, j.source.vertex[corner], j.output.vertex[o[corner]]) {
				j.mismatch.name, j.mismatch.corner = check.name, corner
				return &j.mismatch
			}
		}
	}
	return nil
}

// disagree notes two values for a message, and returns false.
func (j *judge) disagree(was, is []float64) bool {
	j.mismatch.was, j.mismatch.is = append(j.mismatch.was[:0], was...), append(j.mismatch.is[:0], is...)
	return false
}

func (j *judge) sameNormal(c *check, a, b uint32) bool {
	was, is := j.plan.normals[0].apply(direction(c.source, a)), j.plan.normals[1].apply(c.output.vec(b))
	return j.sameDirection(was, is, c.tolerance)
}

// flatNormal checks a normal that the source left to glTF's flat shading.
func (j *judge) flatNormal(c *check, _, b uint32) bool {
	positions, vertex := j.source.positions, &j.source.vertex
	p, q := positions.vec(vertex[1]).sub(positions.vec(vertex[0])), positions.vec(vertex[2]).sub(positions.vec(vertex[0]))
	face := p.cross(q).times(j.source.sign) // a mirror has swapped two corners
	// The thinner a triangle is, the further rounding can turn it.
	slack := matrixRounding * (p.dot(p) + q.dot(q)) / face.length()
	return j.sameDirection(j.plan.normals[0].apply(face), j.plan.normals[1].apply(c.output.vec(b)), c.tolerance+slack)
}

func (j *judge) sameTangent(c *check, a, b uint32) bool {
	was, is := j.plan.tangents[0].apply(direction(c.source, a)), j.plan.tangents[1].apply(c.output.vec(b))
	wasSign, isSign := c.source.at(a, 3)*j.source.sign, c.output.at(b, 3)*j.output.sign
	if !agree(wasSign, isSign, 0.5) && j.source.certain && wasSign != 0 {
		return j.disagree(append(unit(was), wasSign), append(unit(is), isSign))
	}
	return j.sameDirection(was, is, c.tolerance)
}

// direction reads one of the source's directions. One that has next to no length is the noise left of a sum of zero.
func direction(source *column, vertex uint32) vec {
	const shortest = 1e-6
	v := source.vec(vertex)
	if v.dot(v) < shortest*shortest {
		return vec{}
	}
	return v
}

// sameDirection lets anything stand for a source direction that is none.
func (j *judge) sameDirection(was, is vec, tolerance float64) bool {
	along, squares := was.dot(is), was.dot(was)*is.dot(is)
	if (along > 0 || along < 0 && !j.source.certain) && along*along >= squares*(1-tolerance*tolerance) {
		return true
	}
	if length := was.length(); !(length > 0 && length <= math.MaxFloat64) || tolerance >= 1 {
		return true
	}
	return j.disagree(unit(was), unit(is))
}

func unit(v vec) []float64 {
	v = v.times(1 / cmp.Or(v.length(), 1))
	return []float64{v.x, v.y, v.z}
}

func (j *judge) sameUV(c *check, a, b uint32) bool {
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
	return j.disagree([]float64{u, v}, []float64{s, t})
}

func (j *judge) sameColor(c *check, a, b uint32) bool {
	was, is := tinted(c.source, a, c.tints[0]), tinted(c.output, b, c.tints[1])
	for k := range was {
		if !agree(was[k], is[k], c.tolerance*max(1, was[k])) {
			return j.disagree(was[:], is[:])
		}
	}
	return true
}

// tinted multiplies a colour by a vertex's, which is white where it is missing.
func tinted(colors *column, vertex uint32, color [4]float64) [4]float64 {
	if colors != nil {
		for k := range int(colors.Format.Dimension) {
			color[k] *= colors.at(vertex, k)
		}
	}
	return color
}

func (j *judge) sameNumbers(c *check, a, b uint32) bool {
	for k := range int(c.source.Format.Dimension) {
		if was := c.source.at(a, k); !agree(was, c.output.at(b, k), c.tolerance*max(1, math.Abs(was))) {
			return j.disagree(c.source.element(a), c.output.element(b))
		}
	}
	return true
}
