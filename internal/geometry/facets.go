package geometry

import (
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Facets sorts the triangles of a mesh into facets, each of those in one plane,
// to find the ones that overlap. A depth test cannot separate such triangles, so the one that is
// drawn last is seen. The zero value is ready, and reuses its memory.
type Facets struct {
	indices []uint32
	points  [][3]float32
	bounds  aabb.Box
	centre  vec.F64
	steps   float64 // to a unit, in which a plane's distance from the centre is counted
	noise   float64 // how far rounding may have moved a vertex off its plane

	// Triangles are counted from one in these, so that zero is none.
	table    []uint32 // the last triangle of each facet
	previous []uint32 // for each triangle, the one before it in its facet
	planes   []uint64 // of each triangle
	slots    []uint32 // the slots of the table that are in use

	trees      map[uint32]*facetTree // these two are made on demand
	faces      []face
	outlines   []outline // of one facet at a time
	rectangles []rectangle
	welder     Scratch
}

// facetTree finds the triangles of a large facet.
type facetTree struct {
	*BoxTree
	triangles []uint32 // from the last to the first
}

// planeSteps is how many parallel planes are told apart across a mesh.
const planeSteps = 480

// Set sorts a triangle list, which f keeps.
func (f *Facets) Set(indices []uint32, points [][3]float32) {
	f.indices, f.points, f.trees = indices, points, nil
	f.bounds = aabb.Of(raw.Cast[float32](points))
	centre, extent := f.bounds.Centre(), f.bounds.Extent()
	f.centre = vec.New(centre[0], centre[1], centre[2])
	f.steps = planeSteps / extent
	f.noise = (centre.Len() + extent) * 0x1p-22

	count := len(indices) / 3
	f.table = raw.Resize(f.table, tableSize(count))
	f.previous, f.planes = raw.Resize(f.previous, count), raw.Resize(f.planes, count)
	clear(f.table)
	f.slots, f.faces = f.slots[:0], f.faces[:0]
	parallel.Ranges(count, 1<<16, f.findPlanes)
	for i, plane := range f.planes {
		if plane == 0 {
			continue
		}
		slot := f.slot(plane)
		if f.table[slot] == 0 {
			f.slots = append(f.slots, slot)
		}
		f.previous[i], f.table[slot] = f.table[slot], uint32(i+1)
	}
}

// findPlanes works in short loops, so that the processor can overlap the long waits of several triangles.
func (f *Facets) findPlanes(lo, hi int) {
	var normals [64]vec.F64
	for first := lo; first < hi; first += len(normals) {
		planes := f.planes[first:min(first+len(normals), hi)]
		indices, points := raw.Cast[[3]uint32](f.indices)[first:], f.points
		for i := range planes {
			a := vec.Widen(&points[indices[i][0]])
			normals[i] = vec.Widen(&points[indices[i][1]]).Sub(a).Cross(vec.Widen(&points[indices[i][2]]).Sub(a))
		}
		for i := range planes {
			normals[i] = canonical(normals[i])
		}
		for i := range planes {
			planes[i] = f.planeOf(normals[i], vec.Widen(&points[indices[i][0]]))
		}
	}
}

// Flat reports whether all the triangles lie in one plane.
func (f *Facets) Flat() bool { return len(f.slots) == 1 }

func (f *Facets) triangle(i uint32) Triangle {
	corners := f.indices[3*i:][:3]
	return TriangleOf(&f.points[corners[0]], &f.points[corners[1]], &f.points[corners[2]])
}

// canonical returns the same vector for all normals of a plane, or zero.
func canonical(normal vec.F64) vec.F64 {
	length := math.Abs(normal.X) + math.Abs(normal.Y) + math.Abs(normal.Z) // any norm will do, and this takes no root
	if !(length > 0 && length < math.MaxFloat64) {
		return vec.F64{}
	}
	return normal.Scale(1 / math.Copysign(length, normal.Dot(vec.New(0.31, 0.83, 0.47))))
}

// planeOf returns a number for a plane with a canonical normal, or zero if it has none.
// The steps are far coarser than rounding, and the usual angles and fractions lie well within one.
func (f *Facets) planeOf(normal, point vec.F64) uint64 {
	// Adding 1.5 × 2⁵² leaves the nearest integer in the low bits.
	step := func(value float64) uint64 { return math.Float64bits(value+3<<51) & 0xffff }
	distance := normal.Dot(point.Sub(f.centre)) * f.steps
	return step(120*normal.X) | step(120*normal.Y)<<16 | step(120*normal.Z)<<32 | step(distance)<<48
}

func (f *Facets) slot(plane uint64) uint32 {
	mask := uint32(len(f.table) - 1)
	for at := uint32(plane * 0x9e3779b97f4a7c15 >> (64 - bits.Len32(mask))); ; at = (at + 1) & mask {
		if last := f.table[at]; last == 0 || f.planes[last-1] == plane {
			return at
		}
	}
}

// hasMoreThan counts the triangles of the facet that ends with one.
func (f *Facets) hasMoreThan(last uint32, triangles int) bool {
	for ; last != 0 && triangles > 0; triangles-- {
		last = f.previous[last-1]
	}
	return last != 0
}

// treeOf returns the tree of the facet that ends with a triangle, or nil if it is quicker to try all its triangles.
func (f *Facets) treeOf(last uint32) *facetTree {
	const few = 16
	if !f.hasMoreThan(last, few) {
		return nil
	}
	if f.trees[last] == nil {
		var triangles []uint32
		for at := last; at != 0; at = f.previous[at-1] {
			triangles = append(triangles, at-1)
		}
		boxes := make([]aabb.Box, len(triangles))
		for k, i := range triangles {
			t := f.triangle(i)
			boxes[k] = t.box(0)
		}
		if f.trees == nil {
			f.trees = map[uint32]*facetTree{}
		}
		f.trees[last] = &facetTree{NewBoxTree(boxes), triangles}
	}
	return f.trees[last]
}

// maxTries bounds the work for a triangle. One with more neighbours, as in a fan, is taken to overlap.
const maxTries = 512

// Overlaps reports whether a triangle of other, under a matrix into f's space, overlaps one of f's.
// Slack is how far rounding in the matrix may have moved it.
func (f *Facets) Overlaps(other *Facets, m *mgl64.Mat4, slack float64, twoSided bool) bool {
	x, y, z := vec.New(m[0], m[4], m[8]), vec.New(m[1], m[5], m[9]), vec.New(m[2], m[6], m[10])
	gap, mirrored := f.noise+slack, Mirrors(m)
	nx, ny, nz := y.Cross(z), z.Cross(x), x.Cross(y) // the cofactors, which map normals
	for _, face := range other.listFaces() {
		normal := vec.New(nx.Dot(face.normal), ny.Dot(face.normal), nz.Dot(face.normal))
		last := f.table[f.slot(f.planeOf(canonical(normal), transform(m, face.point)))]
		if last == 0 {
			continue
		}
		for at := face.last; at != 0; at = other.previous[at-1] {
			t := other.triangle(at - 1)
			t.Transform(m, mirrored)
			if f.covers(last, &t, gap, twoSided) {
				return true
			}
		}
	}
	return false
}

// face is the plane of a facet, and its last triangle.
type face struct {
	normal, point vec.F64
	last          uint32
}

func (f *Facets) listFaces() []face {
	for _, slot := range f.slots[len(f.faces):] {
		t := f.triangle(f.table[slot] - 1)
		f.faces = append(f.faces, face{t.Normal(), t.A, f.table[slot]})
	}
	return f.faces
}

// covers reports whether t overlaps the facet that ends with a triangle.
func (f *Facets) covers(last uint32, t *Triangle, gap float64, twoSided bool) (found bool) {
	try := func(i uint32) bool {
		u := f.triangle(i)
		return t.overlaps(&u, gap, twoSided)
	}
	box, tries := t.box(gap), 0
	if !box.Intersects(&f.bounds) {
		return false
	}
	tree := f.treeOf(last)
	if tree == nil {
		for at := last; at != 0 && !found; at = f.previous[at-1] {
			found = try(at - 1)
		}
		return found
	}
	tree.Touching(&box, func(k int) bool {
		tries++
		found = tries == maxTries || try(tree.triangles[k])
		return !found
	})
	return found
}

// ShareArea reports whether boxes that touch overlap by more than a margin along two axes.
func ShareArea(a, b *aabb.Box, margin float64) bool {
	axes := 0
	for axis := range 3 {
		if a.Max[axis]-b.Min[axis] > margin && b.Max[axis]-a.Min[axis] > margin {
			axes++
		}
	}
	return axes >= 2
}
