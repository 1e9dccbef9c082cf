package plan

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/hilbert"
)

// alongCurve returns things in the order of a Hilbert curve through a region.
func alongCurve[T any](region aabb.Box, things []T, boxOf func(*T) aabb.Box) []T {
	if len(things) < 2 {
		return things
	}
	centres := make([]mgl64.Vec3, len(things))
	for i := range things {
		box := boxOf(&things[i])
		centres[i] = box.Centre()
	}
	return permuted(things, hilbert.Through(region).Order(centres))
}

// lowerFirst returns the numbers of things in their order, except that each
// waits for those below it. Where they lie on each other in a ring, one goes first.
func lowerFirst(below [][]int) []int {
	order, entered := make([]int, 0, len(below)), make([]bool, len(below))
	var visit func(i int)
	visit = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		for _, k := range below[i] {
			visit(k)
		}
		order = append(order, i)
	}
	for i := range below {
		visit(i)
	}
	return order
}

func permuted[T any](things []T, order []int) []T {
	out := make([]T, len(order))
	for i, from := range order {
		out[i] = things[from]
	}
	return out
}
