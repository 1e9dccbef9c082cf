package materials

import (
	"maps"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
)

// cellBits is how often a level is halved into cells.
const cellBits = 8

// footprint says where in a level some triangles are, in rising order of cells.
type footprint []cell

type cell struct {
	// key has the path to the cell in its low bits. Above them is a class: only objects of one can share a batch.
	key       int
	box       aabb.Box
	triangles float64
}

func (c *cell) add(other *cell) {
	c.box.Add(&other.box)
	c.triangles += other.triangles
}

// with returns the union of two footprints.
func (f footprint) with(other footprint) footprint {
	union := make(footprint, 0, len(f)+len(other))
	for len(f) > 0 && len(other) > 0 {
		if other[0].key < f[0].key {
			f, other = other, f
		}
		c := f[0]
		f = f[1:]
		if c.key == other[0].key {
			c.add(&other[0])
			other = other[1:]
		}
		union = append(union, c)
	}
	return append(append(union, f...), other...)
}

// cells is a footprint that is being made.
type cells map[int]*cell

func (cs cells) add(c cell) {
	if found := cs[c.key]; found != nil {
		found.add(&c)
	} else {
		cs[c.key] = new(c)
	}
}

func (cs cells) footprint() (f footprint) {
	for _, key := range slices.Sorted(maps.Keys(cs)) {
		f = append(f, *cs[key])
	}
	return f
}

func (f footprint) triangles() (sum float64) {
	for _, c := range f {
		sum += c.triangles
	}
	return sum
}

// scaled returns f with a multiple of its triangles.
func (f footprint) scaled(by float64) footprint {
	f = slices.Clone(f)
	for i := range f {
		f[i].triangles *= by
	}
	return f
}

// grid halves a box again and again, each time across its longest side.
type grid struct {
	origin mgl64.Vec3
	axes   [cellBits]int
	steps  [cellBits]float64
}

func newGrid(box *aabb.Box) (g grid) {
	g.origin = box.Min
	size := box.Size()
	for i := range cellBits {
		g.axes[i] = slices.Index(size[:], slices.Max(size[:]))
		size[g.axes[i]] /= 2
		g.steps[i] = size[g.axes[i]]
	}
	return g
}

func (g *grid) path(point mgl64.Vec3) (path int) {
	point = point.Sub(g.origin)
	for i, axis := range g.axes {
		path <<= 1
		if point[axis] > g.steps[i] {
			point[axis] -= g.steps[i]
			path |= 1
		}
	}
	return path
}

// class stands for what keeps objects out of each other's batches, whatever their materials.
type class struct {
	node     int // the nearest marked ancestor, or the object's own if nothing is merged with it
	group    string
	lod      int
	lightmap marks.Atlas
	alone    *surface // of a mesh that stays shared, and so gains nothing
}

// findFootprints places every surface, and returns where all else is.
func (m *merger) findFootprints(draws []frame.Draw, bounds *aabb.Box) footprint {
	others, placed := cells{}, make(map[*surface]cells, len(m.surfaces))
	for _, s := range m.surfaces {
		placed[s] = cells{}
	}
	grid, ancestors := newGrid(bounds), m.markedAncestors()
	worlds := sync.OnceValue(func() []mgl64.Mat4 { return m.source.Worlds(m.tree) })
	classes, last, number := map[class]int{}, class{}, -1
	for i := range draws {
		d := &draws[i]
		use := &m.uses[m.source.Nodes[d.Node].Mesh]
		p, instructions := &use.primitives[d.Primitive], m.marks.Instructions[d.Node]
		if p.surface == nil || !m.isFree[d.Node] {
			others.add(cell{grid.path(d.Box.Centre()), d.Box, float64(d.Triangles)})
			continue
		}
		c := class{node: ancestors[d.Node], group: instructions.Group, lod: instructions.LOD}
		if instructions.Lightmap != nil {
			c.lightmap = instructions.Lightmap.Atlas
		}
		if m.Goal == Hierarchy {
			c.node = d.Node
		} else if m.staysShared(use, p.Primitive) {
			c.alone = p.surface
		}
		if number < 0 || c != last {
			if _, found := classes[c]; !found {
				classes[c] = len(classes)
			}
			last, number = c, classes[c]
		}
		add := func(box aabb.Box, triangles float64) {
			placed[p.surface].add(cell{number<<cellBits | grid.path(box.Centre()), box, triangles})
		}
		if m.Goal == Level && d.Box.Diagonal() > bounds.Diagonal()/4 {
			sampleTriangles(p.Geometry, &worlds()[d.Node], add) // batching divides a large mesh
		} else {
			add(d.Box, float64(d.Triangles))
		}
	}
	for _, s := range m.surfaces {
		s.footprint = placed[s].footprint()
	}
	return others.footprint()
}

func (m *merger) markedAncestors() []int {
	ancestors := make([]int, len(m.source.Nodes))
	for _, i := range m.tree.Order {
		parent := m.tree.Parents[i]
		ancestors[i] = parent
		if parent != scene.None && m.marks.Marks[parent].Reason == "" {
			ancestors[i] = ancestors[parent]
		}
	}
	return ancestors
}

// sampleTriangles visits the world bounds of evenly spread triangles, with the number that each stands for.
func sampleTriangles(g *scene.Geometry, world *mgl64.Mat4, visit func(box aabb.Box, triangles float64)) {
	const samples = 512
	positions, indices := g.Positions(), meshdata.List(g)
	count := min(samples, g.Triangles())
	for i := range count {
		box := aabb.Empty()
		for _, v := range indices[3*(i*g.Triangles()/count):][:3] {
			box.Add(new(aabb.Of(positions[3*v:][:3])))
		}
		visit(box.Transformed(world), float64(g.Triangles())/float64(count))
	}
}

func boundsOf(draws []frame.Draw) aabb.Box {
	bounds := aabb.Empty()
	for i := range draws {
		bounds.Add(&draws[i].Box)
	}
	return bounds
}
