package materials

import (
	"cmp"
	"slices"
	"sort"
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

// sorted puts cells in order, and joins those with one key. It overwrites f.
func (f footprint) sorted() footprint {
	slices.SortStableFunc(f, func(a, b cell) int { return cmp.Compare(a.key, b.key) })
	joined := f[:0]
	for _, c := range f {
		if len(joined) == 0 || joined[len(joined)-1].key != c.key {
			joined = append(joined, c)
			continue
		}
		last := &joined[len(joined)-1]
		last.box.Add(&c.box)
		last.triangles += c.triangles
	}
	return joined
}

func (f footprint) with(other footprint) footprint { return slices.Concat(f, other).sorted() }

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

// costModel foresees the frame cost that batching will reach, in a small fraction of its time.
type costModel struct {
	frusta   *frame.Frusta // nil for a model, which is seen whole
	culling  frame.Culling
	drawCost float64
}

// chance returns the share of views that draw a box.
func (m *costModel) chance(box *aabb.Box) float64 {
	if m.frusta == nil {
		return 1
	}
	return m.frusta.VisibleProbability(new(frame.BoundsOf(box, nil)), m.culling)
}

// cost returns the least frame cost of batches that follow the halves of the level.
func (m *costModel) cost(f footprint) (total float64) {
	for len(f) > 0 {
		end := sort.Search(len(f), func(i int) bool { return f[i].key>>cellBits != f[0].key>>cellBits })
		_, cost := m.divide(f[:end], cellBits-1)
		total += cost
		f = f[end:]
	}
	return total
}

// divide takes cells whose keys agree above a bit.
func (m *costModel) divide(f footprint, bit int) (whole cell, cost float64) {
	if len(f) == 1 {
		return f[0], m.chance(&f[0].box) * (m.drawCost + f[0].triangles)
	}
	half := sort.Search(len(f), func(i int) bool { return f[i].key>>bit&1 != 0 })
	if half == 0 || half == len(f) {
		return m.divide(f, bit-1)
	}
	whole, low := m.divide(f[:half], bit-1)
	rest, high := m.divide(f[half:], bit-1)
	whole.box.Add(&rest.box)
	whole.triangles += rest.triangles
	return whole, min(low+high, m.chance(&whole.box)*(m.drawCost+whole.triangles))
}

// visibleTriangles returns the cost that would be left if draws were free.
func (m *costModel) visibleTriangles(f footprint) (sum float64) {
	for i := range f {
		sum += m.chance(&f[i].box) * f[i].triangles
	}
	return sum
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
func (m *merger) findFootprints(draws []frame.Draw, bounds *aabb.Box) (others footprint) {
	grid, ancestors := newGrid(bounds), m.markedAncestors()
	worlds := sync.OnceValue(func() []mgl64.Mat4 { return m.source.Worlds(m.tree) })
	classes, last, number := map[class]int{}, class{}, -1
	for i := range draws {
		d := &draws[i]
		use := &m.uses[m.source.Nodes[d.Node].Mesh]
		p, instructions := &use.primitives[d.Primitive], m.marks.Instructions[d.Node]
		if p.surface == nil || !m.isFree[d.Node] {
			others = append(others, cell{grid.path(d.Box.Centre()), d.Box, float64(d.Triangles)})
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
			p.surface.place(cell{number<<cellBits | grid.path(box.Centre()), box, triangles})
		}
		if m.Goal == Level && d.Box.Diagonal() > bounds.Diagonal()/4 {
			sampleTriangles(p.Geometry, &worlds()[d.Node], add) // batching divides a large mesh
		} else {
			add(d.Box, float64(d.Triangles))
		}
	}
	for _, s := range m.surfaces {
		s.footprint = s.footprint.sorted()
	}
	return others.sorted()
}

// place adds to the footprint of s, which is left unsorted.
func (s *surface) place(c cell) {
	i, found := s.cellAt[c.key]
	if !found {
		s.cellAt[c.key] = len(s.footprint)
		s.footprint = append(s.footprint, c)
		return
	}
	s.footprint[i].box.Add(&c.box)
	s.footprint[i].triangles += c.triangles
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
