package simplify

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// sumQuadrics gives a point and its vertices the quadrics of their triangles.
func (w *worker) sumQuadrics(p uint32) {
	const mostSectors = 256 // finding the borders among them takes the square of this
	own := &w.points[p]
	fan, whole := w.fan(w.sectors, p, mostSectors)
	w.sectors = fan
	if !whole {
		own.flags |= locked
		return
	}
	var unmatched uint32 // zero if each edge is there in both directions, with the same vertices
	for i := range fan {
		s := &fan[i]
		w.addTriangle(p, s)
		unmatched += scramble(s.vertex, s.nextVertex) - scramble(s.vertex, s.previousVertex)
	}
	if unmatched != 0 {
		own.flags |= hasBorder // even at a seam without contrast, whose sides have vertices of their own
		w.addBorders(p)
	}
}

func scramble(a, b uint32) uint32 {
	return uint32((uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15 >> 32 * uint64(b|1))
}

func (w *worker) addTriangle(p uint32, s *sector) {
	normal := w.normals[s.corner/3]
	next, previous := w.positions[s.next].Sub(w.positions[p]), w.positions[s.previous].Sub(w.positions[p])
	across := previous.Cross(normal)
	twiceArea := across.Dot(next)
	if twiceArea < tiny {
		return
	}
	// The square root keeps a large face from outvoting the small ones that shape a detail beside it.
	surface, weight := &w.points[p].surface, sqrt(twiceArea)
	surface.addPlane(normal, weight)
	surface.weight += weight
	for _, a := range w.attributes {
		a.addTriangle(s, across.Scale(1/twiceArea), normal.Cross(next).Scale(1/twiceArea), twiceArea/6)
	}
}

// addBorders holds a point to its open edges and seams, by planes that stand on the surface along them.
func (w *worker) addBorders(p uint32) {
	for i := range w.sectors {
		s := &w.sectors[i]
		ahead, behind := float32(1), float32(1) // an open edge has full contrast
		for j := range w.sectors {
			other := &w.sectors[j]
			if other.previous == s.next {
				ahead = min(ahead, w.contrast(s.vertex, other.vertex))
			}
			if other.next == s.previous {
				behind = min(behind, w.contrast(s.vertex, other.vertex))
			}
		}
		w.addBorder(p, s.next, w.normals[s.corner/3], ahead)
		w.addBorder(p, s.previous, w.normals[s.corner/3], behind)
	}
}

func (w *worker) contrast(u, v uint32) (most float32) {
	for _, a := range w.attributes {
		most = max(most, a.contrast(u, v))
	}
	return most
}

func (w *worker) addBorder(p, end uint32, normal vec.F32, contrast float32) {
	if !(contrast > 0) {
		return
	}
	edge := w.positions[end].Sub(w.positions[p])
	length := sqrt(edge.LenSqr()) + tiny
	w.borders[p].addPlane(edge.Cross(normal).Scale(1/length), length*contrast)
	w.borders[p].weight += length * sqrt(contrast)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
