package meshlet

import (
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// region is a part of a mesh, renumbered so that it lies together in memory. Its
// triangles are in the order of a k-d tree.
type region struct {
	items     []item
	nodes     []node
	triangles [][3]uint32
	taken     []bool // for each triangle: whether a meshlet has it

	vertices []vertex
	around   []uint32 // the triangles at each vertex
	numbers  []uint32 // for each of the mesh's vertices, its number here; stale for the others
}

type vertex struct {
	position   vec.F32
	source     uint32 // its index in the mesh
	first, end uint32 // in region.around
	free       uint32 // how many of those are not taken

	// These are zero unless the growing meshlet has or touches the vertex.
	slot uint16 // its place in the meshlet, plus one
	gain uint16 // how many triangles lack only this vertex
}

// outside is 1 if the growing meshlet lacks v, and otherwise 0.
func (v *vertex) outside() uint32 { return (uint32(v.slot) - 1) >> 31 }

func (r *region) load(m mesh, c cell) {
	r.items = c.items
	r.nodes = appendTree(r.nodes[:0], c, 0)
	r.taken = raw.Resize(r.taken, len(r.items))
	clear(r.taken)
	r.renumber(m)
	r.listTriangles()
}

func (r *region) renumber(m mesh) {
	r.numbers = raw.Resize(r.numbers, len(m.positions))
	r.triangles = raw.Resize(r.triangles, len(r.items))
	r.vertices = raw.Resize(r.vertices, min(3*len(r.items), len(m.positions)))
	numbers, vertices, count := r.numbers, r.vertices, uint32(0)
	for i := range r.items {
		for k, source := range &m.triangles[r.items[i].triangle] {
			// A number is valid only if it leads back, so the table is never cleared.
			n := numbers[source]
			if n >= count || vertices[n].source != source {
				n, numbers[source] = count, count
				v := &vertices[n]
				*v = vertex{}
				v.position, v.source = vec.Load(&m.positions[source]), source
				count++
			}
			vertices[n].free++
			r.triangles[i][k] = n
		}
	}
	r.vertices = vertices[:count]
}

func (r *region) listTriangles() {
	r.around = raw.Resize(r.around, 3*len(r.triangles))
	vertices, around, total := r.vertices, r.around, uint32(0)
	for i := range vertices {
		v := &vertices[i]
		v.first, v.end = total, total
		total += v.free
	}
	for t := range r.triangles {
		for _, n := range &r.triangles[t] {
			v := &vertices[n]
			around[v.end] = uint32(t)
			v.end++
		}
	}
}
