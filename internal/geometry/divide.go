package geometry

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Part is some of a mesh's points, lines or triangles.
type Part struct {
	Elements []uint32
	Box      aabb.Box
	Vertices int
}

// Divider divides meshes into compact parts. Its zero value is ready, and it reuses its memory.
type Divider struct {
	indices []uint32
	corners int
	points  [][3]float32
	stacks  []uint32
	fits    func(*Part) bool

	cells   []uint32 // of each element
	byCell  buckets
	visited []uint32 // for each vertex, the last count that met it
	counts  uint32
	parts   []Part
}

// Divide returns parts that hold every element once. Elements share a part if
// their centres lie in one cell of a grid and they are about as large. Parts
// that do not fit are halved until they do, or are single elements.
// Triangles go with the first of their stack, if [Facets.Stacks] are given.
func (d *Divider) Divide(
	indices []uint32, corners int, points [][3]float32, stacks []uint32, cell float64, fits func(*Part) bool,
) []Part {
	d.indices, d.corners, d.points, d.stacks, d.fits = indices, corners, points, stacks, fits
	d.parts, d.byCell.members = nil, nil // the last caller keeps these
	d.visited, d.counts = raw.Resize(d.visited, len(points)), 0
	clear(d.visited)
	count := d.assignCells(cell)
	d.byCell.sort(d.cells, count)
	for cell := range uint32(count) {
		if elements := d.byCell.of(cell); len(elements) > 0 {
			d.emit(slices.Clip(elements))
		}
	}
	return d.parts
}

// assignCells gives each element its cell. Each has a second one for oversized elements, which would inflate its box.
func (d *Divider) assignCells(cell float64) (count int) {
	d.cells = raw.Resize(d.cells, len(d.indices)/d.corners)
	bounds := aabb.Of(raw.Cast[float32](d.points))
	var (
		sides         [3]int
		corner, scale [3]float32
	)
	// The grid is coarsened to stay in proportion to the mesh.
	cell = max(cell, bounds.Extent()/64, math.SmallestNonzeroFloat32)
	for count = math.MaxInt; count > 16*len(d.cells)+64; cell *= 1.25 {
		for axis, size := range bounds.Size() {
			sides[axis] = max(int(math.Round(size/cell)), 1)
			corner[axis], scale[axis] = float32(bounds.Min[axis]), float32(float64(sides[axis])/max(size, 1e-30))
		}
		count = 2 * sides[0] * sides[1] * sides[2]
	}
	large := float32(cell)
	parallel.Ranges(len(d.cells), 1<<16, func(lo, hi int) {
		for element := lo; element < hi; element++ {
			a, b, c := d.element(uint32(element))
			bucket, oversize := 0, 0
			for axis := range 3 {
				low, high := min(a[axis], b[axis], c[axis]), max(a[axis], b[axis], c[axis])
				if high-low > large {
					oversize = 1
				}
				bucket = bucket*sides[axis] + min(max(int(((low+high)/2-corner[axis])*scale[axis]), 0), sides[axis]-1)
			}
			d.cells[element] = uint32(2*bucket + oversize)
		}
	})
	return count
}

// element returns the three corners by which an element is placed, repeating those of a point or a line.
func (d *Divider) element(i uint32) (a, b, c *[3]float32) {
	if d.stacks != nil {
		i = d.stacks[i]
	}
	first := int(i) * d.corners
	return &d.points[d.indices[first]], &d.points[d.indices[first+d.corners/2]], &d.points[d.indices[first+d.corners-1]]
}

func (d *Divider) emit(elements []uint32) {
	part := d.measure(elements)
	if len(elements) == 1 || d.fits(&part) {
		d.parts = append(d.parts, part)
		return
	}
	size := part.Box.Size()
	axis := max(slices.Index(size[:], part.Box.Extent()), 0)
	middle, half := 3*float32(part.Box.Centre()[axis]), 0
	for k, element := range elements {
		if a, b, c := d.element(element); a[axis]+b[axis]+c[axis] < middle {
			elements[half], elements[k] = element, elements[half]
			half++
		}
	}
	if half == 0 || half == len(elements) {
		half = len(elements) / 2
	}
	d.emit(elements[:half:half])
	d.emit(elements[half:])
}

func (d *Divider) measure(elements []uint32) Part {
	d.counts++
	part := Part{Elements: elements, Box: aabb.Empty()}
	for _, element := range elements {
		for _, vertex := range d.indices[int(element)*d.corners:][:d.corners] {
			if d.visited[vertex] != d.counts {
				d.visited[vertex] = d.counts
				part.Vertices++
				part.Box.AddPoint(vec.Widen(&d.points[vertex]).Array())
			}
		}
	}
	return part
}
