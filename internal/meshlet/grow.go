package meshlet

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// builder grows the meshlets of a region, one after another and a vertex at a time.
type builder struct {
	region
	out  Set
	seed uint32 // no triangle before it is free

	// The growing meshlet.
	members  []uint32 // its vertices
	frontier []uint32 // the vertices outside it that have a gain
	sum      vec.F32  // of its positions
	room     int      // for triangles

	points []vec.F64 // working memory for bounds
}

func (b *builder) build(m mesh, c cell, limits Limits) Set {
	b.load(m, c)
	b.out = Set{limits, b.out.Meshlets[:0], b.out.Vertices[:0], make([]uint32, 0, len(c.items))}
	for b.seed = 0; len(b.out.Triangles) < len(b.triangles); {
		b.grow()
		b.finish()
	}
	b.items = nil // the pool must not keep them alive
	return Set{limits, slices.Clone(b.out.Meshlets), slices.Clone(b.out.Vertices), b.out.Triangles}
}

func (b *builder) firstFree() uint32 {
	for b.taken[b.seed] {
		b.seed++
	}
	return b.seed
}

// grow fills one meshlet.
func (b *builder) grow() {
	b.room, b.sum = b.out.Limits.Triangles, vec.F32{}
	b.addTriangle(b.firstFree())
	for b.room > 0 && len(b.members) < b.out.Limits.Vertices && len(b.out.Triangles) < len(b.triangles) {
		centre := b.sum.Scale(1 / float32(len(b.members)))
		if len(b.frontier) > 0 {
			b.addVertex(b.popBest(centre))
		} else if !b.addTriangle(b.nearby(centre, b.firstFree())) {
			return
		}
	}
}

// A vertex costs its squared distance from the meshlet's centre, times two factors.
// One favours vertices that bring several triangles, which fills meshlets. The
// other favours those with few triangles left afterwards, which leaves fewer
// isolated triangles for later meshlets to collect.
var (
	byGain = [...]float32{1: 1, 0.65, 0.42}
	byLeft = [...]float32{0.5, 1.3, 1.6, 1.9, 2.2}
)

// popBest removes the vertex of least cost from the frontier.
func (b *builder) popBest(centre vec.F32) uint32 {
	lowest, vertices := rank(math.MaxUint64), b.vertices
	for i, n := range b.frontier {
		v := &vertices[n]
		cost := v.position.Sub(centre).LenSqr() * byGain[min(v.gain, 3)] * byLeft[min(v.free-uint32(v.gain), 4)]
		lowest = min(lowest, rankOf(cost, uint32(i)))
	}
	best := lowest.index()
	n, last := b.frontier[best], len(b.frontier)-1
	b.frontier[best] = b.frontier[last]
	b.frontier = b.frontier[:last]
	return n
}

// addTriangle adds a triangle that is not next to the meshlet, if its vertices fit.
func (b *builder) addTriangle(t uint32) bool {
	corners, v := &b.triangles[t], b.vertices
	needed := v[corners[0]].outside() + v[corners[1]].outside() + v[corners[2]].outside()
	if len(b.members)+int(needed) > b.out.Limits.Vertices {
		return false
	}
	b.take(t) // first, so that those which its vertices bring along leave it room
	for _, n := range corners {
		if b.vertices[n].slot == 0 {
			if b.vertices[n].gain > 0 {
				i := slices.Index(b.frontier, n)
				b.frontier = slices.Delete(b.frontier, i, i+1)
			}
			b.addVertex(n)
		}
	}
	b.emit(t)
	return true
}

// maxValence bounds the triangles looked at around one vertex, which would
// otherwise be quadratic for a large fan. The rest are found from their other corners.
const maxValence = 255

// addVertex adds a vertex and the triangles that lacked only it, and counts the
// gains of its neighbours.
func (b *builder) addVertex(n uint32) {
	vertices := b.vertices
	v := &vertices[n]
	b.members = append(b.members, n)
	b.sum = b.sum.Add(v.position)
	v.slot = uint16(len(b.members))
	for _, t := range b.around[v.first:min(v.end, v.first+maxValence)] {
		if b.taken[t] {
			continue
		}
		c := &b.triangles[t]
		out0, out1, out2 := vertices[c[0]].outside(), vertices[c[1]].outside(), vertices[c[2]].outside()
		if lacking := out0 + out1 + out2; lacking == 0 && b.room > 0 {
			b.take(t)
			b.emit(t)
		} else if lacking == 1 {
			outside := out0*c[0] + out1*c[1] + out2*c[2]
			vertices[outside].gain++
			if vertices[outside].gain == 1 {
				b.frontier = append(b.frontier, outside)
			}
		}
	}
}

func (b *builder) take(t uint32) {
	b.taken[t] = true
	b.items[t].centre[0] = float32(math.Inf(1)) // out of reach of nearby
	b.room--
	for _, n := range &b.triangles[t] {
		b.vertices[n].free--
	}
}

func (b *builder) emit(t uint32) {
	c, v := &b.triangles[t], b.vertices
	packed := uint32(v[c[0]].slot-1) | uint32(v[c[1]].slot-1)<<8 | uint32(v[c[2]].slot-1)<<16
	b.out.Triangles = append(b.out.Triangles, packed)
}

// finish records the meshlet and clears its marks.
func (b *builder) finish() {
	count := b.out.Limits.Triangles - b.room
	first := len(b.out.Triangles) - count
	m := Meshlet{
		FirstVertex: uint32(len(b.out.Vertices)), VertexCount: uint32(len(b.members)),
		FirstTriangle: uint32(first), TriangleCount: uint32(count),
	}
	b.points = b.points[:0]
	for _, n := range b.members {
		v := &b.vertices[n]
		v.slot, v.gain = 0, 0
		b.out.Vertices = append(b.out.Vertices, v.source)
		b.points = append(b.points, v.position.F64())
	}
	for _, n := range b.frontier {
		b.vertices[n].gain = 0
	}
	m.Centre, m.Radius = sphere(b.points)
	b.points = appendNormals(b.points, b.points, b.out.Triangles[first:])
	m.Axis, m.Cutoff = cone(b.points[len(b.members):])
	b.out.Meshlets = append(b.out.Meshlets, m)
	b.members, b.frontier = b.members[:0], b.frontier[:0]
}
