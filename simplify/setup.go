package simplify

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// connect does the work that needs the whole mesh, as much of it at once as can be.
func (s *Simplifier) connect() {
	var pointOf []uint32
	s.together(func() {
		pointOf = s.findPoints(s.mesh.Positions)
	}, func() {
		s.triangles, s.removed = make([]triangle, len(s.mesh.Indices)/3), make([]bool, len(s.mesh.Indices)/3)
		s.attributes = newAttributes(s.mesh.Attributes, len(s.mesh.Positions)/3)
	})
	s.setTriangles(s.mesh.Indices, pointOf)
	count := len(s.positions)
	s.flags = slices.Repeat([]flags{stale}, count)
	for vertex, isLocked := range s.mesh.Locked {
		if isLocked {
			s.flags[pointOf[vertex]] |= locked
		}
	}
	s.together(func() {
		if !s.mesh.KeepParts {
			s.pruneCosts = s.findPruneCosts()
		}
	}, func() {
		s.moved = slices.Clone(s.mesh.Positions)
		s.unprepared = s.trianglesByRegion()
		s.fans, s.points, s.costs = make([][]cornerID, count), make([]point, count), make([]float32, count)
		s.borders, s.outliers = newSparse[quadric](count), newSparse[outlier](count)
	})
}

// together runs jobs in parallel, unless the mesh is too small for that to pay.
func (s *Simplifier) together(jobs ...func()) {
	grain := 1
	if len(s.mesh.Indices) < 1<<16 {
		grain = len(jobs)
	}
	parallel.Ranges(len(jobs), grain, func(lo, hi int) {
		for _, job := range jobs[lo:hi] {
			job()
		}
	})
}

// prepare gives the points of a region their fans, and them and their vertices the quadrics of their triangles.
func (w *worker) prepare(triangles []uint32) {
	const mostSectors = 256 // finding the borders among them takes the square of this
	w.fillFans(w.region, triangles)
	unmatched := make([]uint32, w.count) // zero if each edge is there in both directions, with the same vertices
	for _, i := range triangles {
		w.addTriangle(&w.triangles[i])
		corners := &w.triangles[i].corners
		a, b, c := corners[0].vertex, corners[1].vertex, corners[2].vertex
		ab, bc, ca := scramble(a, b), scramble(b, c), scramble(c, a)
		for k, balance := range [3]uint32{ab - ca, bc - ab, ca - bc} {
			if p := corners[k].point; w.has(p) {
				unmatched[p-w.first] += balance
			}
		}
	}
	for p := w.first; w.has(p); p++ {
		if len(w.fans[p]) > mostSectors {
			w.flags[p] |= locked
		} else if unmatched[p-w.first] != 0 {
			w.flags[p] |= hasBorder // even at a seam without contrast, whose sides have vertices of their own
			w.addBorders(p)
		}
	}
}

// scramble hashes an edge, whichever way it runs.
func scramble(a, b uint32) uint32 {
	high, low := bits.Mul64(uint64(min(a, b))<<32^uint64(max(a, b))^0xd6e8feb86659fd93, 0x9e3779b97f4a7c15)
	return uint32((high ^ low) * 0xbf58476d1ce4e5b9 >> 32)
}

// addTriangle adds to those corners of a triangle that lie in the region. Each quadric has its origin on the
// triangle's plane, so all three get the same terms.
func (w *worker) addTriangle(t *triangle) {
	corners, normal := &t.corners, t.normal
	origin := w.positions[corners[0].point]
	next, previous := w.positions[corners[1].point].Sub(origin), w.positions[corners[2].point].Sub(origin)
	across := previous.Cross(normal)
	twiceArea := across.Dot(next)
	if twiceArea < tiny {
		return
	}
	// The square root keeps a large face from outvoting the small ones that shape a detail beside it.
	weight := sqrt(twiceArea)
	var plane form
	plane.addSquare(normal, weight)
	owners := make([]uint32, 0, 3)
	for k := range corners {
		if c := &corners[k]; w.has(c.point) {
			surface := &w.points[c.point].surface
			surface.form.add(&plane)
			surface.weight += weight
			owners = append(owners, c.vertex)
		}
	}
	toNext, toPrevious := across.Scale(1/twiceArea), normal.Cross(next).Scale(1/twiceArea)
	for i := range w.attributes {
		w.attributes[i].addTriangle(owners, t, toNext, toPrevious, twiceArea/6)
	}
}

// addBorders holds a point to its open edges and seams, by planes that stand on the surface along them.
func (w *worker) addBorders(p uint32) {
	w.sectors = w.sectorsOf(w.sectors, w.fans[p])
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
		w.addBorder(p, s.next, w.triangles[s.corner.triangle()].normal, ahead)
		w.addBorder(p, s.previous, w.triangles[s.corner.triangle()].normal, behind)
	}
}

func (w *worker) contrast(u, v uint32) (most float32) {
	for i := range w.attributes {
		most = max(most, w.attributes[i].contrast(u, v))
	}
	return most
}

func (w *worker) addBorder(p, end uint32, normal vec.F32, contrast float32) {
	if !(contrast > 0) {
		return
	}
	edge := w.positions[end].Sub(w.positions[p])
	length := sqrt(edge.LenSqr()) + tiny
	w.borders.at(p).addSquare(edge.Cross(normal).Scale(1/length), length*contrast)
	w.borders.at(p).weight += length * sqrt(contrast)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
