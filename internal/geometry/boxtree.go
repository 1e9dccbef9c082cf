package geometry

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
)

// BoxTree finds the boxes that touch another.
type BoxTree struct {
	boxes []aabb.Box
	order []int32
	nodes []boxNode // depth first
}

type boxNode struct {
	box    aabb.Box
	lo, hi int32 // the boxes of a leaf are order[lo:hi]
	skip   int32 // the first node that is not below this one
}

// NewBoxTree returns a tree that keeps boxes.
func NewBoxTree(boxes []aabb.Box) *BoxTree {
	t := &BoxTree{boxes: boxes, order: make([]int32, len(boxes)), nodes: make([]boxNode, 0, len(boxes)/2+1)}
	for i := range t.order {
		t.order[i] = int32(i)
	}
	t.build(0, len(boxes))
	return t
}

func (t *BoxTree) build(lo, hi int) {
	const leafSize = 8
	at, node := len(t.nodes), boxNode{box: aabb.Empty()}
	t.nodes = append(t.nodes, node)
	if hi-lo <= leafSize {
		node.lo, node.hi = int32(lo), int32(hi)
		for _, i := range t.order[lo:hi] {
			node.box.Add(&t.boxes[i])
		}
	} else {
		middle := lo + t.partition(t.order[lo:hi])
		t.build(lo, middle)
		second := len(t.nodes)
		t.build(middle, hi)
		node.box = t.nodes[at+1].box
		node.box.Add(&t.nodes[second].box)
	}
	node.skip = int32(len(t.nodes))
	t.nodes[at] = node
}

// partition divides members across the longest side of a sample of their centres, and returns the first half's size.
func (t *BoxTree) partition(members []int32) (half int) {
	centres := aabb.Empty()
	for k := 0; k < len(members); k += 1 + len(members)/16 {
		centres.AddPoint(t.boxes[members[k]].Centre())
	}
	size := centres.Size()
	axis := max(slices.Index(size[:], centres.Extent()), 0)
	middle := centres.Min[axis] + centres.Max[axis]
	for k, i := range members {
		if box := &t.boxes[i]; box.Min[axis]+box.Max[axis] < middle {
			members[half], members[k] = i, members[half]
			half++
		}
	}
	if half == 0 || half == len(members) {
		return len(members) / 2
	}
	return half
}

// Touching visits the boxes that share a point with box, for as long as visit returns true.
func (t *BoxTree) Touching(box *aabb.Box, visit func(i int) bool) {
	for at := 0; at < len(t.nodes); {
		node := &t.nodes[at]
		if !node.box.Intersects(box) {
			at = int(node.skip)
			continue
		}
		for _, i := range t.order[node.lo:node.hi] {
			if t.boxes[i].Intersects(box) && !visit(int(i)) {
				return
			}
		}
		at++
	}
}
