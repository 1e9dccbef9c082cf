package obj

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// splitQuad turns the last four corners into two triangles. It cuts from the
// first corner, as other readers do, unless that diagonal lies outside.
func splitQuad(corners []corner, positions []vec.F64) []corner {
	rest, q := corners[:len(corners)-4], corners[len(corners)-4:]
	a := positions[q[0].position]
	b, c, d := positions[q[1].position].Sub(a), positions[q[2].position].Sub(a), positions[q[3].position].Sub(a)
	if b.Cross(c).Dot(c.Cross(d)) > 0 {
		last := q[3]
		q[3] = q[0]
		return append(corners, q[2], last)
	}
	return append(rest, q[1], q[2], q[3], q[1], q[3], q[0])
}

// A clipper triangulates polygons by cutting off ears: convex corners whose
// triangles hold no other corner. Cutting one changes only its two neighbours,
// so corners wait in a heap, shortest cut first, which avoids slivers and
// searches local. Only corners that are not convex can spoil an ear, and those
// are found through a k-d tree.
type clipper struct {
	ring     []node
	queue    earQueue
	blockers []blocker
	budget   int // how many more blockers may be looked at
}

// A node is a corner of what is left of the polygon.
type node struct {
	vec2
	prev, next int
	concave    bool // or straight
	rank       rank
	cut        float64 // the squared length of the edge that would replace it
	slot       int     // its place in the queue
}

// rank orders the corners by their fitness to be cut off. In an outline that
// crosses itself there may be no ear, and then the least bad corner goes.
type rank uint8

const (
	degenerate rank = iota // a repeated point, or the tip of a spike without width
	untested
	blocked // but perhaps by a corner that has gone since
	stillBlocked
	notConvex
)

// searchBudget is how many blockers a polygon may look at for each of its
// corners. It bounds the time on outlines that defeat the tree.
const searchBudget = 4096

// appendTriangles appends len(polygon)-2 triangles that wind as polygon does.
// They cover it exactly if it is simple, or has holes joined on by doubled edges.
func (c *clipper) appendTriangles(dst, polygon []corner, positions []vec.F64) ([]corner, error) {
	c.project(polygon, positions)
	c.blockers = c.blockers[:0]
	for i := range c.ring {
		c.classify(i)
		if c.ring[i].concave {
			c.blockers = append(c.blockers, blocker{vec2: c.ring[i].vec2, node: i})
		}
	}
	if len(c.blockers) == 0 {
		for i := 2; i < len(polygon); i++ {
			dst = append(dst, polygon[0], polygon[i-1], polygon[i])
		}
		return dst, nil
	}
	buildTree(c.blockers)
	c.queue.reset(c.ring)
	c.budget = searchBudget * len(polygon)
	for c.queue.Len() > 2 {
		if c.budget < 0 {
			return nil, fmt.Errorf("a face of %d corners is too tangled to triangulate: export the model as triangles",
				len(polygon))
		}
		i := c.queue.order[0]
		n := &c.ring[i]
		if (n.rank == untested || n.rank == blocked) && c.isBlocked(n) {
			n.rank++
			heap.Fix(&c.queue, 0)
			continue
		}
		dst = append(dst, polygon[n.prev], polygon[i], polygon[n.next])
		c.cutOff(n)
	}
	return dst, nil
}

// project lays the polygon, anticlockwise, on the axis plane that it faces most.
// Dropping a coordinate is exact, so what is collinear or coincident stays so.
func (c *clipper) project(polygon []corner, positions []vec.F64) {
	var area, last vec.F64
	first := positions[polygon[0].position]
	for _, corner := range polygon {
		p := positions[corner.position].Sub(first)
		area = area.Add(last.Cross(p))
		last = p
	}
	c.ring = c.ring[:0]
	most, n := largest(area), len(polygon)
	for i, corner := range polygon {
		p := positions[corner.position]
		flat, facing := vec2{p.X, p.Y}, area.Z
		if math.Abs(area.X) == most {
			flat, facing = vec2{p.Y, p.Z}, area.X
		} else if math.Abs(area.Y) == most {
			flat, facing = vec2{p.Z, p.X}, area.Y
		}
		if facing < 0 {
			flat.x = -flat.x
		}
		c.ring = append(c.ring, node{vec2: flat, prev: (i + n - 1) % n, next: (i + 1) % n})
	}
}

func (c *clipper) classify(i int) {
	n := &c.ring[i]
	before, after := c.ring[n.prev].vec2, c.ring[n.next].vec2
	bend := turn(before, n.vec2, after)
	n.concave = bend <= 0
	n.cut = after.sub(before).dot(after.sub(before))
	switch {
	case bend > 0:
		n.rank = untested
	case bend == 0 && n.sub(before).dot(after.sub(n.vec2)) <= 0:
		n.rank = degenerate
	default:
		n.rank = notConvex
	}
}

// cutOff removes n, which heads the queue.
func (c *clipper) cutOff(n *node) {
	heap.Pop(&c.queue)
	n.concave = false
	c.ring[n.prev].next, c.ring[n.next].prev = n.next, n.prev
	for _, i := range [2]int{n.prev, n.next} {
		c.classify(i)
		heap.Fix(&c.queue, c.ring[i].slot)
	}
}

func (c *clipper) isBlocked(n *node) bool {
	ear := newTriangle(c.ring[n.prev].vec2, n.vec2, c.ring[n.next].vec2)
	return c.search(c.blockers, &ear)
}

// search reports whether a blocker of tree that is still concave lies in ear.
func (c *clipper) search(tree []blocker, ear *triangle) bool {
	if len(tree) == 0 {
		return false
	}
	c.budget--
	middle := len(tree) / 2
	root := &tree[middle]
	return ear.meets(root.bounds) && (c.ring[root.node].concave && ear.holds(root.vec2) ||
		c.search(tree[:middle], ear) || c.search(tree[middle+1:], ear))
}

// A blocker is a corner that may lie in an ear. A slice of them is a tree, with
// its root in the middle and a subtree on either side.
type blocker struct {
	vec2
	node   int
	bounds box // of the tree that it is the root of
}

func buildTree(tree []blocker) {
	if len(tree) == 0 {
		return
	}
	bounds := box{tree[0].vec2, tree[0].vec2}
	for i := range tree {
		bounds = bounds.with(tree[i].vec2)
	}
	if size := bounds.hi.sub(bounds.lo); size.x > size.y {
		slices.SortFunc(tree, func(a, b blocker) int { return cmp.Compare(a.x, b.x) })
	} else {
		slices.SortFunc(tree, func(a, b blocker) int { return cmp.Compare(a.y, b.y) })
	}
	middle := len(tree) / 2
	tree[middle].bounds = bounds
	buildTree(tree[:middle])
	buildTree(tree[middle+1:])
}

type box struct{ lo, hi vec2 }

func (b box) with(p vec2) box {
	return box{vec2{min(b.lo.x, p.x), min(b.lo.y, p.y)}, vec2{max(b.hi.x, p.x), max(b.hi.y, p.y)}}
}

// reachesLeft reports whether any of b lies on or left of the line through p and q.
func (b box) reachesLeft(p, q vec2) bool {
	farthest := b.lo
	if q.y < p.y {
		farthest.x = b.hi.x
	}
	if q.x > p.x {
		farthest.y = b.hi.y
	}
	return turn(p, q, farthest) >= 0
}

// A triangle winds anticlockwise.
type triangle struct {
	a, b, c vec2
	bounds  box
}

func newTriangle(a, b, c vec2) triangle { return triangle{a, b, c, box{a, a}.with(b).with(c)} }

func (t *triangle) meets(b box) bool {
	return b.lo.x <= t.bounds.hi.x && b.hi.x >= t.bounds.lo.x && b.lo.y <= t.bounds.hi.y && b.hi.y >= t.bounds.lo.y &&
		b.reachesLeft(t.a, t.b) && b.reachesLeft(t.b, t.c) && b.reachesLeft(t.c, t.a)
}

// holds counts t's edges but not its corners, where an outline may touch itself.
func (t *triangle) holds(p vec2) bool {
	return p != t.a && p != t.b && p != t.c && t.meets(box{p, p})
}

// earQueue is a [heap.Interface] of the nodes that are left.
type earQueue struct {
	ring  []node
	order []int
}

func (q *earQueue) reset(ring []node) {
	q.ring, q.order = ring, q.order[:0]
	for i := range ring {
		q.Push(i)
	}
	heap.Init(q)
}

func (q *earQueue) Len() int { return len(q.order) }

func (q *earQueue) Less(i, j int) bool {
	a, b := &q.ring[q.order[i]], &q.ring[q.order[j]]
	return a.rank < b.rank || a.rank == b.rank && a.cut < b.cut
}

func (q *earQueue) Swap(i, j int) {
	q.order[i], q.order[j] = q.order[j], q.order[i]
	q.ring[q.order[i]].slot, q.ring[q.order[j]].slot = i, j
}

func (q *earQueue) Push(node any) {
	q.ring[node.(int)].slot = len(q.order)
	q.order = append(q.order, node.(int))
}

func (q *earQueue) Pop() any {
	q.order = q.order[:len(q.order)-1]
	return nil
}
