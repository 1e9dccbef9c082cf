package simplify

import (
	"math"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const none = math.MaxUint32

// topology joins triangles by their points: the distinct positions, each of which may have several vertices.
type topology struct {
	scale       float64 // from the mesh's units to those of points, in which it measures less than 1
	positions   []vec.F32
	points      []point
	firstVertex []uint32
	corners     []corner
	normals     []vec.F32 // of each triangle as it was, or zero
	// These two are only touched for the points that have one.
	borders  []quadric
	outliers []outlier
}

type point struct {
	surface quadric
	first   uint32 // of its corners
	// target is the neighbour that it can collapse onto at least cost, which is a squared error.
	target uint32
	cost   float32
	flags  flags
}

type flags uint8

const (
	locked     flags = 1 << iota
	stale            // its target and cost must be found again
	checked          // its cost has been through the tests of shape, which depend on its neighbours
	hasBorder        // it lies on an open edge or a seam
	hasOutlier       // see outlier
)

// corner is in a list of those at its point. The corners of a removed triangle have no vertex, and leave their lists
// when those are next walked.
type corner struct{ point, vertex, next uint32 }

// others returns the corners that follow c in its triangle.
func others(c uint32) (next, previous uint32) {
	switch c % 3 {
	case 0:
		return c + 1, c + 2
	case 1:
		return c + 1, c - 1
	}
	return c - 2, c - 1
}

func newTopology(m *Mesh) *topology {
	t := &topology{corners: make([]corner, len(m.Indices)), normals: make([]vec.F32, len(m.Indices)/3)}
	pointOf := t.findPoints(m.Positions)
	t.points = make([]point, len(t.positions))
	t.borders, t.outliers = make([]quadric, len(t.points)), make([]outlier, len(t.points))
	parallel.Ranges(len(t.normals), 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t.setTriangle(i, (*[3]uint32)(m.Indices[3*i:]), pointOf)
		}
	})
	firsts := make([]uint32, len(t.points)) // one more than the corner, and denser than the points
	for i := range t.corners {
		if c := &t.corners[i]; c.vertex != none {
			c.next = firsts[c.point] - 1
			firsts[c.point] = uint32(i) + 1
		}
	}
	parallel.Ranges(len(t.points), 1<<14, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			t.points[p].first = firsts[p] - 1
		}
	})
	for vertex, isLocked := range m.Locked {
		if isLocked {
			t.points[pointOf[vertex]].flags |= locked
		}
	}
	return t
}

// setTriangle removes one that has a point twice.
func (t *topology) setTriangle(i int, vertices *[3]uint32, pointOf []uint32) {
	a, b, c := pointOf[vertices[0]], pointOf[vertices[1]], pointOf[vertices[2]]
	*(*[3]corner)(t.corners[3*i:]) = [3]corner{{a, vertices[0], none}, {b, vertices[1], none}, {c, vertices[2], none}}
	if a == b || b == c || c == a {
		t.removeTriangle(uint32(3 * i))
		return
	}
	normal := t.positions[b].Sub(t.positions[a]).Cross(t.positions[c].Sub(t.positions[a]))
	t.normals[i] = vec.Unit(normal.F64()).F32()
}

func (t *topology) removeTriangle(anyCorner uint32) {
	corners := t.corners[anyCorner-anyCorner%3:][:3]
	corners[0].vertex, corners[1].vertex, corners[2].vertex = none, none, none
}

// findPoints numbers the distinct positions by the cells of a grid in Morton order, and returns each vertex's number.
func (t *topology) findPoints(xyz []float32) []uint32 {
	bounds := aabb.Of(xyz)
	_, exponent := math.Frexp(max(bounds.Extent(), 0))
	t.scale = math.Ldexp(1, -exponent) // a power of two rounds nothing
	at := func(vertex int) vec.F64 { return vec.Widen((*[3]float32)(xyz[3*vertex:])) }
	if len(xyz) == 0 {
		return nil
	}

	firsts, _ := new(geometry.Scratch).FirstEqual(vertexfmt.FloatArray(xyz, 3))
	bits := min(int(math.Log2(float64(len(firsts))))/3, 6)
	low := vec.New(bounds.Min[0], bounds.Min[1], bounds.Min[2]).F64()
	pointOf, starts := make([]uint32, len(firsts)), make([]uint32, 1<<(3*bits)+1)
	for vertex, first := range firsts {
		if first == uint32(vertex) {
			cell := at(vertex).Sub(low).Scale(t.scale * float64(int(1)<<bits))
			pointOf[vertex] = spread[int(cell.X)] | spread[int(cell.Y)]<<1 | spread[int(cell.Z)]<<2
			starts[pointOf[vertex]+1]++
		}
	}
	for cell := 1; cell < len(starts); cell++ {
		starts[cell] += starts[cell-1]
	}
	count := starts[len(starts)-1]
	t.positions, t.firstVertex = make([]vec.F32, count), make([]uint32, count)
	for vertex, first := range firsts {
		if first != uint32(vertex) {
			pointOf[vertex] = pointOf[first]
			continue
		}
		cell := pointOf[vertex]
		p := starts[cell]
		starts[cell]++
		pointOf[vertex], t.firstVertex[p], t.positions[p] = p, first, at(vertex).Scale(t.scale).F32()
	}
	return pointOf
}

// spread puts two zeros between the six bits of its index.
var spread = func() (table [64]uint32) {
	for i := range table {
		for bit := range 6 {
			table[i] |= uint32(i) >> bit & 1 << (3 * bit)
		}
	}
	return table
}()

// sector is a triangle as one of its points sees it.
type sector struct {
	corner, vertex             uint32
	next, previous             uint32 // the other two points
	nextVertex, previousVertex uint32
}

func (s *sector) has(p uint32) bool { return s.next == p || s.previous == p }

// fan returns the triangles around a point, in the memory of another fan. It gives up when there are too many.
func (t *topology) fan(sectors []sector, p uint32, most int) (_ []sector, whole bool) {
	sectors = sectors[:0]
	for link := &t.points[p].first; *link != none; {
		c := &t.corners[*link]
		if c.vertex == none {
			*link = c.next
			continue
		}
		if len(sectors) == most {
			return sectors, false
		}
		i, j := others(*link)
		next, previous := &t.corners[i], &t.corners[j]
		sectors = append(sectors, sector{*link, c.vertex, next.point, previous.point, next.vertex, previous.vertex})
		link = &c.next
	}
	return sectors, true
}

// survives reports whether p has a triangle that does not hold the edge from a to b.
func (t *topology) survives(p, a, b uint32) bool {
	for c := t.points[p].first; c != none; c = t.corners[c].next {
		if t.corners[c].vertex == none {
			continue
		}
		i, j := others(c)
		next, previous := t.corners[i].point, t.corners[j].point
		if (next != a || previous != b) && (next != b || previous != a) {
			return true
		}
	}
	return false
}
