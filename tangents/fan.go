package tangents

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// wedge is a corner as its vertex sees it.
type wedge struct {
	corner      uint32
	next, prev  uint32 // the triangle's other vertices
	orientation orientation
}

// fan is the working memory for one vertex at a time.
type fan struct {
	wedges, sorted []wedge
	groups         []group
	spokes         []uint64
}

// solveVertices writes the tangents of all corners at the vertices [lo, hi).
func (f *fan) solveVertices(out [][4]float32, s *surface, lo, hi int) {
	for v := lo; v < hi; v++ {
		corners := s.corners[s.first[v]:s.first[v+1]]
		if len(corners) == 0 {
			continue
		}
		f.wedges = raw.Resize(f.wedges, len(corners))
		if o := s.gather(f.wedges, corners); (o == upright || o == mirrored) && chained(f.wedges) {
			s.solveGroup(out, v, f.wedges, o)
		} else {
			s.gather(f.wedges, corners) // chained has reordered them
			f.solveGroups(out, s, v)
		}
	}
}

// gather fills wedges from corners and returns their merged orientation.
func (s *surface) gather(wedges []wedge, corners []uint32) (merged orientation) {
	triangles, orientations := s.triangles, s.orientations
	wedges = wedges[:len(corners)]
	for i, corner := range corners {
		t, k := corner/3, corner%3
		o := orientations[t]
		// The constants hold (k+1)%3 and (k+2)%3 in two bits for each k.
		wedges[i] = wedge{corner, triangles[t][0b00_10_01>>(2*k)&3], triangles[t][0b01_00_10>>(2*k)&3], o}
		merged |= o
	}
	return merged
}

// maxChain is the most wedges for which the quadratic search of chained pays.
const maxChain = 32

// chained reports whether it could link all wedges edge to edge into one open or
// closed fan, as is so at most vertices. It reorders them.
func chained(wedges []wedge) bool {
	if len(wedges) > maxChain {
		return false
	}
	head, tail := wedges[0].next, wedges[0].prev
	for linked := 1; linked < len(wedges); linked++ {
		i := linked
		for ; i < len(wedges) && wedges[i].next != tail && wedges[i].prev != head; i++ {
		}
		if i == len(wedges) {
			return false
		}
		if w := &wedges[i]; w.next == tail {
			tail = w.prev
		} else {
			head = w.next
		}
		wedges[linked], wedges[i] = wedges[i], wedges[linked]
	}
	return true
}

// solveGroup gives one tangent to a group of wedges at vertex v.
func (s *surface) solveGroup(out [][4]float32, v int, group []wedge, o orientation) {
	direction := s.sum(v, group)
	if o == mirrored {
		direction = vector{}.sub(direction)
	}
	if direction = direction.unit(); direction == (vector{}) {
		direction.x = 1
	}
	sign := float32(1)
	if (o == upright) == s.VDown {
		sign = -1
	}
	for i := range group {
		t := &out[group[i].corner]
		t[0], t[1], t[2], t[3] = float32(direction.x), float32(direction.y), float32(direction.z), sign
	}
}

// sum adds up the weighted tangents of a group as if it were upright.
func (s *surface) sum(v int, group []wedge) vector {
	positions, uvs := s.positions, s.uvs
	origin, normal, v0 := widen(&positions[v]), widen(&s.normals[v]).unit(), uvs[v][1]
	// Integers add up alike in any order. No term exceeds π × one, so the sums fit.
	var x, y, z int64
	one := float64(int64(1) << (60 - bits.Len32(uint32(len(group)))))
	if s.Weighting == ByAngleAndArea {
		largest := 0.0
		for i := range group {
			largest = max(largest, s.area(v, &group[i]))
		}
		if largest == 0 {
			return vector{}
		}
		one /= largest
	}
	for i := range group {
		w := &group[i]
		a := widen(&positions[w.next]).sub(origin).flatten(normal)
		b := widen(&positions[w.prev]).sub(origin).flatten(normal)
		// Projection is linear, so the projected edges give the projected tangent.
		tangent := a.scale(float64(uvs[w.prev][1] - v0)).sub(b.scale(float64(uvs[w.next][1] - v0)))
		square, edges := tangent.dot(tangent), a.dot(a)*b.dot(b)
		if w.orientation&(upright|mirrored) == 0 || !(square > 0) {
			continue
		}
		// An edge along the normal projects to nothing, which counts as a right angle.
		weight := acos(a.dot(b)/math.Sqrt(edges+0x1p-1000)) * (one / math.Sqrt(square))
		if s.Weighting == ByAngleAndArea {
			weight *= s.area(v, w)
		}
		x, y, z = x+int64(tangent.x*weight), y+int64(tangent.y*weight), z+int64(tangent.z*weight)
	}
	return vector{float64(x), float64(y), float64(z)}
}

// area returns twice the area of a wedge's triangle, or 0 if that is degenerate.
func (s *surface) area(v int, w *wedge) float64 {
	if w.orientation&(upright|mirrored) == 0 {
		return 0
	}
	origin := widen(&s.positions[v])
	n := widen(&s.positions[w.next]).sub(origin).cross(widen(&s.positions[w.prev]).sub(origin))
	return math.Sqrt(n.dot(n))
}
