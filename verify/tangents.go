package verify

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/attrib"
)

const (
	// sliver is the squared sine below which a triangle is too thin to define a tangent.
	sliver = 1e-8
	// opposed is the cosine below which two directions run against each other, whatever rounding has done.
	opposed = -0.25
)

// newTangent checks a generated tangent against the way that the UVs run, as
// far as every method agrees. The check's source is those UVs.
func (cr *comparer) newTangent(c *check, a, b uint32) bool {
	along, sign := tangentOf(&cr.source, c.source)
	if sign == 0 || !cr.source.signKnown {
		return true
	}
	tangent, isSign := cr.output.transform.apply(c.output.vec(b)), c.output.at(b, 3)*cr.output.sign
	switch {
	case !agree(sign, isSign, 0.5):
		return cr.disagree(append(unit(tangent), sign), append(unit(tangent), isSign))
	case opposes(along, tangent) && cr.source.allOppose(a, c.source, tangent):
		return cr.disagree(append(unit(along), sign), append(unit(tangent), isSign))
	}
	return true
}

// tangentOf returns the direction in which U grows on a triangle, and a sign
// that is -1 where its UVs are mirrored. Both are zero for a sliver.
func tangentOf(e *element, uvs *reader) (along vec, sign float64) {
	uv := func(corner int) vec { return vec{x: uvs.at(e.vertex[corner], 0), y: uvs.at(e.vertex[corner], 1)} }
	first := uv(0)
	s, t := uv(1).sub(first), uv(2).sub(first)
	p, q := e.at[1].sub(e.at[0]), e.at[2].sub(e.at[0])
	area, face := s.cross(t).z, p.cross(q)
	if !(area*area > sliver*s.dot(s)*t.dot(t) && face.dot(face) > sliver*p.dot(p)*q.dot(q)) {
		return vec{}, 0
	}
	// glTF's V points down, so UVs that run clockwise are not mirrored.
	sign = -math.Copysign(1, area)
	return q.times(s.y).sub(p.times(t.y)).times(sign), sign
}

func opposes(a, b vec) bool {
	along := a.dot(b)
	return along < 0 && along*along > opposed*opposed*a.dot(a)*b.dot(b)
}

// allOppose reports whether a tangent runs against every triangle that has the
// position and the UV of a vertex. A tangent is an average over those, so it may
// run against some. It may also have been averaged before a non-uniform scale, which changes angles.
func (o *object) allOppose(vertex uint32, uvs *reader, tangent vec) bool {
	cofactors := o.transform.cofactors()
	maxScale, volume := o.transform.maxScale(), o.transform.x.dot(cofactors.x)
	if math.Abs(volume) <= 1e-6*maxScale*maxScale*maxScale {
		return false // a flattening cannot be undone
	}
	unscaled := func(v vec) vec { return vec{cofactors.x.dot(v), cofactors.y.dot(v), cofactors.z.dot(v)} }
	var e element
	for _, corner := range o.cornersAt(o.positions.vec(vertex)) {
		if uvs.at(corner.vertex, 0) != uvs.at(vertex, 0) || uvs.at(corner.vertex, 1) != uvs.at(vertex, 1) {
			continue
		}
		e.load(o, corner.triangle)
		along, _ := tangentOf(&e, uvs)
		if !opposes(along, tangent) || !opposes(unscaled(along), unscaled(tangent)) || e.isEdgeOn(corner.vertex) {
			return false
		}
	}
	return true
}

// isEdgeOn reports whether a vertex's normal lies nearly in e's plane. Tangents
// are found in the plane of that normal, where e then has no area to go by.
func (e *element) isEdgeOn(vertex uint32) bool {
	normals := e.reader(attrib.Normal)
	if normals == nil {
		return false
	}
	first := e.positions.vec(e.vertex[0])
	face := e.positions.vec(e.vertex[1]).sub(first).cross(e.positions.vec(e.vertex[2]).sub(first))
	normal := direction(normals, vertex, new(identity()))
	return math.Abs(face.dot(normal)) <= 0.01*face.length()*normal.length()
}

// corner is a vertex as one triangle uses it.
type corner struct {
	triangle int
	vertex   uint32
}

// cornersAt returns the corners at a position. Few shapes are ever asked, so the table is made on demand.
func (s *shape) cornersAt(position vec) []corner {
	s.findCorners.Do(func() {
		s.cornersByPosition = map[vec][]corner{}
		for i := range s.elements {
			a, b, c := s.vertices(i)
			for _, vertex := range [...]uint32{a, b, c} {
				at := s.positions.vec(vertex)
				s.cornersByPosition[at] = append(s.cornersByPosition[at], corner{i, vertex})
			}
		}
	})
	return s.cornersByPosition[position]
}
