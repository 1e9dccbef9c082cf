package raster

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// fragment is a triangle at a pixel. Its nearness is 0 where there is none.
type fragment struct {
	nearness float64
	object   int32
	triangle uint32
}

// closeBehind is the share of a surface's nearness from which another may be fighting with it.
const closeBehind = 0.999

// visibility finds the triangles at each pixel. Its memory is reused.
type visibility struct {
	lens
	shader shader

	front   []fragment  // the nearest that is solid
	behind  layerBuffer // solid ones that are or were close behind it
	blended layerBuffer // sorted for each pixel, so that it makes no difference how they are grouped or ordered

	queue []queued
	// The rest belongs to the object being drawn.
	object   int32
	material *Material
	shape    *shape
	toView   affine
	facing   int64  // the sign of a front's area
	base     uint64 // tells its vertices from those of earlier objects
	vertices [256]vertex
}

type queued struct {
	depth  float64
	object int32
}

// vertex is an entry in the cache of transformed vertices.
type vertex struct {
	projected
	key         uint64
	projectable bool
}

func cleared[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}

// find draws near objects first, so that they hide as much as they can.
func (v *visibility) find(s *Scene, camera Camera) {
	v.lens = newLens(camera)
	v.shader = newShader(s, &v.lens)
	pixels := camera.Width * camera.Height
	v.front = cleared(v.front, pixels)
	v.behind.reset(pixels)
	v.blended.reset(pixels)
	v.queue = v.queue[:0]
	s.tree().Touching(new(v.bounds()), func(i int) bool {
		box := &s.Objects[i].Box
		if _, depth, ok := v.cover(v.view.box(vector(box.Min), vector(box.Max))); ok {
			v.queue = append(v.queue, queued{depth, int32(i)})
		}
		return true
	})
	slices.SortFunc(v.queue, func(a, b queued) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.object, b.object))
	})
	for _, q := range v.queue {
		o := &s.Objects[q.object]
		if v.mayShow(v.view.box(vector(o.Box.Min), vector(o.Box.Max))) {
			v.drawObject(q.object, o)
		}
	}
}

// mayShow is false if a box in view space reaches no pixel, or is hidden at all of them.
func (v *visibility) mayShow(centre, half vec.F64) bool {
	r, depth, ok := v.cover(centre, half)
	if !ok {
		return false
	}
	hiding := v.nearness(depth) / closeBehind
	for y := r.y0; y <= r.y1; y++ {
		row := v.front[y*v.Width:][r.x0 : r.x1+1]
		for x := range row {
			if row[x].nearness <= hiding {
				return true
			}
		}
	}
	return false
}

func (v *visibility) drawObject(id int32, o *Object) {
	world := affineOf(&o.Transform)
	v.object = id
	v.material = o.Material
	v.shape = o.Mesh.shape()
	v.toView = v.view.after(&world)
	v.facing = -int64(world.handedness()) // y points down
	v.base += 1 << 32
	v.shape.walk(func(b *box) bool { return v.mayShow(v.toView.box(b.low.F64(), b.high.F64())) }, v.drawTriangles)
}

func (v *visibility) vertex(index uint32) *vertex {
	entry := &v.vertices[uint8(index)]
	if key := v.base + uint64(index); entry.key != key {
		p := v.toView.direction(vec.Widen(&v.shape.positions[index])).Add(v.toView.offset)
		entry.key = key
		entry.projectable = v.projectable(p)
		v.project(&entry.projected, p)
	}
	return entry
}

func (v *visibility) drawTriangles(leaf run) {
	for i := leaf.from; i < leaf.to; i++ {
		t := &v.shape.triangles[i]
		a, b, c := v.vertex(t[0]), v.vertex(t[1]), v.vertex(t[2])
		distinct := a != b && b != c && c != a // or one has pushed another out of the cache
		if distinct && a.projectable && b.projectable && c.projectable {
			v.fill(i, &a.projected, &b.projected, &c.projected)
		} else {
			v.drawClipped(i)
		}
	}
}

func (v *visibility) drawClipped(triangle uint32) {
	var memory [2][8]vec.F64
	a, b, c := v.shape.corners(triangle)
	polygon := v.clip(append(memory[0][:0], v.toView.point(a), v.toView.point(b), v.toView.point(c)), memory[1][:0])
	var first, previous, next projected
	for i, p := range polygon {
		if !(p.LenSqr() < maxSquare) {
			return
		}
		previous = next
		v.project(&next, p)
		if i == 0 {
			first = next
		} else if i >= 2 {
			v.fill(triangle, &first, &previous, &next)
		}
	}
}

// maxSquare is more than the squared length of any finite position.
const maxSquare = 1e300
