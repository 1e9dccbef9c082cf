package obj

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// appendWeightedNormals appends, for each corner of the triangles, the face's normal
// times the angle there. With that weight a vertex normal does not depend on
// how the surface around it was cut into triangles.
func appendWeightedNormals(dst [][3]float32, triangles []corner, positions []vec.F64) [][3]float32 {
	for t := triangles; len(t) >= 3; t = t[3:] {
		a, b, c := positions[t[0].position], positions[t[1].position], positions[t[2].position]
		ab, ac := b.Sub(a), c.Sub(a)
		normal := ab.Cross(ac)
		span := math.Sqrt(normal.LenSqr())
		if span == 0 {
			dst = append(dst, [3]float32{}, [3]float32{}, [3]float32{})
			continue
		}
		normal = normal.Scale(1 / span)
		atA, atB := angle(span, ab.Dot(ac)), angle(span, ab.Dot(b.Sub(c)))
		dst = append(dst, normal.Scale(atA).F32().Array(), normal.Scale(atB).F32().Array(),
			normal.Scale(math.Pi-atA-atB).F32().Array())
	}
	return dst
}

// angle is [math.Atan2] for a positive sine, to within 0.0001, which is plenty
// for a weight. The polynomial is the arc tangent of what 45° leaves over.
func angle(sine, cosine float64) float64 {
	t := (math.Abs(cosine) - sine) / (math.Abs(cosine) + sine)
	tt := t * t
	fromRightAngle := math.Pi/4 + t*(0.9998660+tt*(-0.3302995+tt*(0.1801410+tt*(-0.0851330+tt*0.0208351))))
	return math.Pi/2 - math.Copysign(fromRightAngle, cosine)
}

// A smoother sums one normal for each position in each smoothing group, across
// objects, groups and materials.
type smoother struct {
	groups map[string]uint32 // numbered from 1
	// Most positions are in one smoothing group. The sum of the first to claim
	// one has the position's own index, and those of any others follow.
	owners []uint32
	others map[[2]uint32]uint32
	sums   [][3]float32
}

func newSmoother(positions int) *smoother {
	return &smoother{
		groups: map[string]uint32{},
		owners: make([]uint32, positions),
		others: map[[2]uint32]uint32{},
		sums:   make([][3]float32, positions),
	}
}

// add sums the corners' weighted normals, and gives corners without a normal the index of
// their sum plus base.
func (s *smoother) add(groupName string, corners []corner, weighted [][3]float32, base uint32) {
	group, known := s.groups[groupName]
	if !known {
		group = uint32(len(s.groups) + 1)
		s.groups[groupName] = group
	}
	for i := range corners {
		c := &corners[i]
		slot := c.position
		if s.owners[slot] != group {
			slot = s.claim(slot, group)
		}
		sum, term := &s.sums[slot], &weighted[i]
		sum[0], sum[1], sum[2] = sum[0]+term[0], sum[1]+term[1], sum[2]+term[2]
		if c.normal == absent {
			c.normal = base + slot
		}
	}
}

func (s *smoother) claim(position, group uint32) uint32 {
	if s.owners[position] == 0 {
		s.owners[position] = group
		return position
	}
	key := [2]uint32{position, group}
	slot, known := s.others[key]
	if !known {
		slot = uint32(len(s.sums))
		s.others[key] = slot
		s.sums = append(s.sums, [3]float32{})
	}
	return slot
}

// fillFlatNormals gives each corner whose normal is zero that of its triangle,
// copying the vertices that triangles of different directions share.
func (p *Primitive) fillFlatNormals() {
	// For a vertex that lacked a normal, the copy of it that got one last.
	latest := make([]uint32, len(p.Normals))
	for v, normal := range p.Normals {
		latest[v] = absent
		if normal == [3]float32{} {
			latest[v] = uint32(v)
		}
	}
	for t := p.Indices; len(t) >= 3; t = t[3:] {
		if latest[t[0]]&latest[t[1]]&latest[t[2]] == absent {
			continue
		}
		flat := p.faceNormal(t[0], t[1], t[2])
		for i, v := range t[:3] {
			if latest[v] == absent {
				continue
			}
			if held := p.Normals[latest[v]]; held != flat && held != [3]float32{} {
				latest[v] = p.copyVertex(v)
			}
			t[i], p.Normals[latest[v]] = latest[v], flat
		}
	}
}

// faceNormal points up for a triangle without area.
func (p *Primitive) faceNormal(i, j, k uint32) [3]float32 {
	a, b, c := vec.Widen(&p.Positions[i]), vec.Widen(&p.Positions[j]), vec.Widen(&p.Positions[k])
	if normal := vec.Unit(b.Sub(a).Cross(c.Sub(a))); normal != (vec.F64{}) {
		return normal.F32().Array()
	}
	return [3]float32{0, 1, 0}
}

func (p *Primitive) copyVertex(v uint32) uint32 {
	p.Positions = append(p.Positions, p.Positions[v])
	p.Normals = append(p.Normals, p.Normals[v])
	if p.UVs != nil {
		p.UVs = append(p.UVs, p.UVs[v])
	}
	if p.Colors != nil {
		p.Colors = append(p.Colors, p.Colors[v])
	}
	return uint32(len(p.Positions) - 1)
}
