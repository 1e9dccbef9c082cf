package simplify

import (
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// topology joins triangles by their points: the distinct positions, each of which may have several vertices.
type topology struct {
	scale     float64 // from the mesh's units to those of points, in which it measures less than 1
	triangles []triangle
	removed   []bool // for each triangle

	// The rest have an entry for each point.
	positions   []vec.F32
	firstVertex []uint32
	fans        [][]cornerID // its corners, in no order
	points      []point
	costs       []float32 // the squared error of collapsing onto its target
	flags       []flags
	borders     sparse[quadric]
	outliers    sparse[outlier]
}

type point struct {
	surface quadric
	target  uint32 // the neighbour that it can collapse onto at least cost
}

type flags uint8

const (
	locked     flags = 1 << iota
	stale            // its target and cost must be found again
	checked          // its cost has been through the tests of shape, which depend on its neighbours
	waiting          // for a larger region, or for its fan to thin out
	hasBorder        // it lies on an open edge or a seam
	hasOutlier       // see outlier
)

type triangle struct {
	corners [3]corner
	normal  vec.F32 // as it was at first, or zero
}

// corner knows its slot in the fan of its point.
type corner struct{ point, vertex, slot uint32 }

// cornerID is four times the number of a triangle, plus that of a corner.
type cornerID uint32

func (c cornerID) triangle() uint32 { return uint32(c) / 4 }

func (t *topology) corner(c cornerID) *corner { return &t.triangles[c/4].corners[c%4] }

// from returns a triangle's corners in their order, starting at one.
func (t *triangle) from(c cornerID) (own, next, previous *corner) {
	const cycle = 0b01_00_10_01 // 1, 2, 0, 1 from the right, which spares a branch
	following := uint32(cycle) >> (c % 4 * 2)
	return &t.corners[c%4], &t.corners[following&3], &t.corners[following>>2&3]
}

// setTriangles counts one that has a point twice as removed.
func (t *topology) setTriangles(indices, pointOf []uint32) {
	parallel.Ranges(len(t.triangles), 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			own := &t.triangles[i]
			for k, vertex := range indices[3*i:][:3] {
				own.corners[k].point, own.corners[k].vertex = pointOf[vertex], vertex
			}
			a, b, c := own.corners[0].point, own.corners[1].point, own.corners[2].point
			t.removed[i] = a == b || b == c || c == a
			normal := t.positions[b].Sub(t.positions[a]).Cross(t.positions[c].Sub(t.positions[a]))
			own.normal = vec.Unit(normal.F64()).F32()
		}
	})
}

// trianglesByRegion lists the triangles that have a point in each of the smallest regions.
func (t *topology) trianglesByRegion() [][]uint32 {
	lists := make([][]uint32, t.regionCount(regionSize))
	for i := range lists {
		lists[i] = make([]uint32, 0, min(len(t.triangles), 3*regionSize))
	}
	for i := range uint32(len(t.triangles)) {
		if t.removed[i] {
			continue
		}
		corners := &t.triangles[i].corners
		a, b, c := corners[0].point/regionSize, corners[1].point/regionSize, corners[2].point/regionSize
		lists[a] = append(lists[a], i)
		if b != a {
			lists[b] = append(lists[b], i)
		}
		if c != a && c != b {
			lists[c] = append(lists[c], i)
		}
	}
	return lists
}

// fillFans gives the points of a region their corners, and room for those of a collapse or two.
func (t *topology) fillFans(r region, triangles []uint32) {
	const spare = 4
	valences, total := make([]int32, r.count), spare*int(r.count)
	for _, i := range triangles {
		for k := range 3 {
			if p := t.triangles[i].corners[k].point; r.has(p) {
				valences[p-r.first]++
				total++
			}
		}
	}
	memory := make([]cornerID, total)
	for i, valence := range valences {
		t.fans[int(r.first)+i], memory = memory[:0:valence+spare], memory[valence+spare:]
	}
	for _, i := range triangles {
		for c := cornerID(4 * i); c%4 < 3; c++ {
			if r.has(t.corner(c).point) {
				t.attach(c)
			}
		}
	}
}

// attach adds a corner to the fan of its point.
func (t *topology) attach(c cornerID) {
	own := t.corner(c)
	fan := &t.fans[own.point]
	own.slot = uint32(len(*fan))
	*fan = append(*fan, c)
}

func (t *topology) removeTriangle(i uint32) {
	t.removed[i] = true
	for k := range 3 {
		c := &t.triangles[i].corners[k]
		fan := &t.fans[c.point]
		last := (*fan)[len(*fan)-1]
		(*fan)[c.slot], t.corner(last).slot = last, c.slot
		*fan = (*fan)[:len(*fan)-1]
	}
}

// sector is a triangle as one of its points sees it.
type sector struct {
	corner                     cornerID
	vertex                     uint32
	next, previous             uint32 // the other two points
	nextVertex, previousVertex uint32
}

func (s *sector) has(p uint32) bool { return min(s.next^p, s.previous^p) == 0 }

// besides returns the other of its two outer points.
func (s *sector) besides(p uint32) uint32 { return s.next ^ s.previous ^ p }

// sectorsOf returns the triangles of a fan, in the memory of dst.
func (t *topology) sectorsOf(dst []sector, fan []cornerID) []sector {
	dst = raw.Resize(dst, len(fan))
	triangles := t.triangles
	for k, c := range fan {
		own, next, previous := triangles[c.triangle()].from(c)
		s := &dst[k]
		s.corner, s.vertex = c, own.vertex
		s.next, s.nextVertex = next.point, next.vertex
		s.previous, s.previousVertex = previous.point, previous.vertex
	}
	return dst
}
