package simplify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
)

const none = math.MaxUint32

// topology joins triangles by their points: the distinct positions, each of which may have several vertices.
type topology struct {
	scale   float64 // from the mesh's units to those of points, in which it measures less than 1
	corners []corner
	normals []vec.F32 // of each triangle as it was, or zero

	// The rest have an entry for each point.
	positions   []vec.F32
	firstVertex []uint32
	fans        [][]uint32 // its corners, in no order
	points      []point
	costs       []float32 // the squared error of collapsing onto its target
	flags       []flags
	// These two are only touched for the points that have one.
	borders  []quadric
	outliers []outlier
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
	hasBorder        // it lies on an open edge or a seam
	hasOutlier       // see outlier
)

// corner knows its slot in the fan of its point. The corners of a removed triangle have no vertex.
type corner struct{ point, vertex, slot uint32 }

// others returns the corners that follow c in its triangle.
func others(c uint32) (next, previous uint32) {
	const cycle = 0b01_00_10_01 // 1, 2, 0, 1 from the right, which spares a branch
	k := c % 3
	following := uint32(cycle) >> (2 * k & 7)
	return c - k + following&3, c - k + following>>2&3
}

// newTopology leaves the fans empty.
func newTopology(m *Mesh) *topology {
	t := &topology{corners: make([]corner, len(m.Indices)), normals: make([]vec.F32, len(m.Indices)/3)}
	pointOf := t.findPoints(m.Positions)
	count := len(t.positions)
	t.fans, t.points = make([][]uint32, count), make([]point, count)
	t.costs, t.flags = make([]float32, count), slices.Repeat([]flags{stale}, count)
	t.borders, t.outliers = make([]quadric, count), make([]outlier, count)
	parallel.Ranges(len(t.normals), 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t.setTriangle(i, (*[3]uint32)(m.Indices[3*i:]), pointOf)
		}
	})
	for vertex, isLocked := range m.Locked {
		if isLocked {
			t.flags[pointOf[vertex]] |= locked
		}
	}
	return t
}

func (t *topology) triangle(i uint32) *[3]corner { return (*[3]corner)(t.corners[3*i:]) }

// setTriangle removes one that has a point twice.
func (t *topology) setTriangle(i int, vertices *[3]uint32, pointOf []uint32) {
	corners := t.triangle(uint32(i))
	for k, vertex := range vertices {
		corners[k].point, corners[k].vertex = pointOf[vertex], vertex
	}
	a, b, c := corners[0].point, corners[1].point, corners[2].point
	if a == b || b == c || c == a {
		corners[0].vertex, corners[1].vertex, corners[2].vertex = none, none, none
		return
	}
	normal := t.positions[b].Sub(t.positions[a]).Cross(t.positions[c].Sub(t.positions[a]))
	t.normals[i] = vec.Unit(normal.F64()).F32()
}

// trianglesByRegion lists the triangles that have a point in each of the smallest regions.
func (t *topology) trianglesByRegion() [][]uint32 {
	lists := make([][]uint32, t.regionCount(regionSize))
	for i := range lists {
		lists[i] = make([]uint32, 0, min(len(t.normals), 3*regionSize))
	}
	for i := range uint32(len(t.normals)) {
		corners := t.triangle(i)
		if corners[0].vertex == none {
			continue
		}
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
			if p := t.triangle(i)[k].point; r.has(p) {
				valences[p-r.first]++
				total++
			}
		}
	}
	memory := make([]uint32, total)
	for i, valence := range valences {
		t.fans[int(r.first)+i], memory = memory[:0:valence+spare], memory[valence+spare:]
	}
	for _, i := range triangles {
		for c := 3 * i; c < 3*i+3; c++ {
			if r.has(t.corners[c].point) {
				t.attach(c)
			}
		}
	}
}

// attach adds a corner to the fan of its point.
func (t *topology) attach(c uint32) {
	fan := &t.fans[t.corners[c].point]
	t.corners[c].slot = uint32(len(*fan))
	*fan = append(*fan, c)
}

func (t *topology) removeTriangle(anyCorner uint32) {
	corners := t.triangle(anyCorner / 3)
	for k := range corners {
		c := &corners[k]
		fan := &t.fans[c.point]
		last := (*fan)[len(*fan)-1]
		(*fan)[c.slot], t.corners[last].slot = last, c.slot
		*fan = (*fan)[:len(*fan)-1]
		c.vertex = none
	}
}

// sector is a triangle as one of its points sees it.
type sector struct {
	corner, vertex             uint32
	next, previous             uint32 // the other two points
	nextVertex, previousVertex uint32
}

func (s *sector) has(p uint32) bool { return s.next == p || s.previous == p }

// sectorsOf returns the triangles of a fan, in the memory of dst.
func (t *topology) sectorsOf(dst []sector, fan []uint32) []sector {
	dst = slices.Grow(dst[:0], len(fan))[:len(fan)]
	corners := t.corners
	for k, c := range fan {
		i, j := others(c)
		s, next, previous := &dst[k], &corners[i], &corners[j]
		s.corner, s.vertex = c, corners[c].vertex
		s.next, s.nextVertex = next.point, next.vertex
		s.previous, s.previousVertex = previous.point, previous.vertex
	}
	return dst
}

// survives reports whether p has a triangle that does not hold the edge from a to b.
func (t *topology) survives(p, a, b uint32) bool {
	for _, c := range t.fans[p] {
		i, j := others(c)
		next, previous := t.corners[i].point, t.corners[j].point
		if (next != a || previous != b) && (next != b || previous != a) {
			return true
		}
	}
	return false
}
