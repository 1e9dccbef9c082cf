package draco

import "github.com/scenebatch/scenebatch/internal/raw"

// order is the sequence in which an attribute stores its values, or entries:
// one for each vertex of a table, as a walk over its faces first meets them.
type order struct {
	*table     // nil in a sequential mesh, whose entries are its points
	walk       uint8
	entries    int
	entryOf    []int32  // by vertex
	cornerOf   []corner // by entry: where the walk met it
	pointEntry []int32  // by point
}

// The walks.
const (
	depthFirst = iota
	bestPredictedFirst
)

// entryAt returns the entry of a corner's vertex.
func (o *order) entryAt(c corner) int32 {
	return o.entryOf[o.vertex[c]]
}

// orderOf walks a table, unless an earlier attribute did so in the same way.
func (d *Decoder) orderOf(t *table, walk uint8, points int) order {
	for _, o := range d.orders {
		if o.table == t && o.walk == walk {
			return o
		}
	}
	o := order{walk: walk, entries: points}
	if t == nil {
		o.pointEntry = d.scratch.identity(points)
	} else {
		o = d.walk(t, walk)
	}
	d.orders = append(d.orders, o)
	return o
}

func (d *Decoder) walk(t *table, walk uint8) order {
	faces := len(t.vertex) / cornersPerFace
	d.visited = raw.Resize(d.visited, 1+faces)
	clear(d.visited)
	w := walker{visited: d.visited, order: order{
		table:      t,
		walk:       walk,
		entryOf:    d.scratch.filled(t.vertices, none),
		cornerOf:   d.scratch.take(t.vertices),
		pointEntry: d.scratch.take(len(d.surface.pointCorner)),
	}}
	w.enter(none)
	w.waiting[0] = d.scratch.take(faces)[:0]
	if walk == bestPredictedFirst {
		w.approaches = d.scratch.filled(t.vertices, 0)
	}
	for c := corner(0); c < t.corners(); c += cornersPerFace {
		if w.done(c) {
			continue
		}
		w.visitVertex(c + 1)
		w.visitVertex(c + 2)
		if walk == depthFirst {
			w.depthFirst(c)
		} else {
			w.bestPredictedFirst(c)
		}
	}
	w.cornerOf = w.cornerOf[:w.entries]
	for point, c := range d.surface.pointCorner {
		w.pointEntry[point] = w.entryAt(c)
	}
	return w.order
}

// walker crosses from face to face. It enters each by the edge that a corner
// faces, so only that corner's vertex can be new.
type walker struct {
	order
	visited    []bool      // by face, after one for none
	waiting    [3][]corner // stacks, the most urgent first
	approaches []int32     // by vertex: how many visited faces could predict it
}

func (w *walker) done(c corner) bool { return w.visited[c>>2+1] }
func (w *walker) enter(c corner)     { w.visited[c>>2+1] = true }

func (w *walker) visitVertex(c corner) {
	if entry := &w.entryOf[w.vertex[c]]; *entry == none {
		*entry = int32(w.entries)
		w.cornerOf[w.entries] = c
		w.entries++
	}
}

// depthFirst turns right wherever it can. The specification does not keep the
// left turn at a new inner vertex; keeping it changes nothing, because the walk
// comes round the vertex to that face before it returns to the stack.
func (w *walker) depthFirst(c corner) {
	stack := w.waiting[0]
	for {
		w.enter(c)
		w.visitVertex(c)
		right, left := w.opposite[next(c)], w.opposite[previous(c)]
		if !w.done(right) {
			stack = append(stack, left)
			c = right
			continue
		}
		c = left
		for w.done(c) {
			if len(stack) == 0 {
				return
			}
			c, stack = stack[len(stack)-1], stack[:len(stack)-1]
		}
	}
}

// bestPredictedFirst puts off new vertices, and those most of all that only one
// face leads to, so that more parallelograms are known when their turn comes.
func (w *walker) bestPredictedFirst(c corner) {
	for rank := 0; c != none; {
		w.enter(c)
		w.visitVertex(c)
		right, left := w.opposite[next(c)], w.opposite[previous(c)]
		c = none
		if !w.done(left) {
			if r := w.rank(left); r <= rank && w.done(right) {
				c = left
			} else {
				w.waiting[r] = append(w.waiting[r], left)
				rank = min(rank, r)
			}
		}
		if !w.done(right) {
			if r := w.rank(right); r <= rank {
				c = right
			} else {
				w.waiting[r] = append(w.waiting[r], right)
			}
		}
		if c == none {
			c, rank = w.mostUrgent()
		}
	}
}

// rank counts an approach to the vertex at c, and returns the stack for it.
func (w *walker) rank(c corner) int {
	v := w.vertex[c]
	if w.entryOf[v] != none {
		return 0
	}
	w.approaches[v]++
	if w.approaches[v] > 1 {
		return 1
	}
	return 2
}

// mostUrgent takes the next unvisited face off the stacks, or returns none.
func (w *walker) mostUrgent() (c corner, rank int) {
	for rank := range w.waiting {
		for stack := &w.waiting[rank]; len(*stack) > 0; {
			c, *stack = (*stack)[len(*stack)-1], (*stack)[:len(*stack)-1]
			if !w.done(c) {
				return c, rank
			}
		}
	}
	return none, 0
}
