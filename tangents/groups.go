package tangents

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// group divides the wedges of consecutive vertices into groups.
func (b *batch) group(vertex uint32, first []uint32) {
	b.groups = b.groups[:0]
	for i := range uint32(len(first) - 1) {
		start, end := first[i]-first[0], first[i+1]-first[0]
		if start == end {
			continue
		}
		wedges, merged := b.wedges[start:end], flat
		for j := range wedges {
			merged |= wedges[j].orientation
		}
		// Without an upright or mirrored wedge, all get the same tangent anyway.
		if !merged.oriented() || (merged == upright || merged == mirrored) && chained(wedges) {
			b.add(vertex+i, start, end, merged)
			continue
		}
		base := start
		for j, n := range b.forest.divide(wedges) {
			if n.parent == uint32(j) {
				b.add(vertex+i, start, base+n.end, n.orientation)
				start = base + n.end
			}
		}
	}
}

func (b *batch) add(vertex, start, end uint32, o orientation) {
	// Later stages set the other fields, so there is no need to clear them.
	b.groups = slices.Grow(b.groups, 1)[:len(b.groups)+1]
	g := &b.groups[len(b.groups)-1]
	g.vertex, g.start, g.end, g.orientation = vertex, start, end, o
}

// maxChain is the most wedges for which the quadratic search of chained pays.
const maxChain = 32

// chained reports whether it could link all wedges edge to edge into one open or
// closed fan, as is so at most vertices. It reorders them.
func chained(wedges []wedge) bool {
	if len(wedges) > maxChain {
		return false
	}
	head, tail := wedges[0].next, wedges[0].prev
	for linked := 1; linked < len(wedges); linked++ {
		i := linked
		for ; i < len(wedges) && wedges[i].next != tail && wedges[i].prev != head; i++ {
		}
		if i == len(wedges) {
			return false
		}
		if w := &wedges[i]; w.next == tail {
			tail = w.prev
		} else {
			head = w.next
		}
		wedges[linked], wedges[i] = wedges[i], wedges[linked]
	}
	return true
}

// forest groups the wedges of any vertex by union-find: one on a mirror seam,
// with several fans, with degenerate triangles or with very many.
type forest struct {
	nodes    []node // one for each wedge
	edges    []edge
	spokes   []uint64 // far vertex, wedge and side
	unsorted []wedge
}

// edge holds one of its flat, upright and mirrored wedges each, or none.
type edge [3]uint32

const none = math.MaxUint32

// node's end and orientation count only at a root, which stands for its group.
type node struct {
	edges       [2]uint32
	parent      uint32
	end         uint32 // of the group's wedges, once they are sorted
	orientation orientation
}

// divide sorts wedges by group, and returns nodes whose roots are in that order.
func (f *forest) divide(wedges []wedge) []node {
	f.link(wedges)
	lender := slices.IndexFunc(wedges, func(w wedge) bool { return w.orientation != collapsed })
	for i := range wedges {
		if wedges[i].orientation == collapsed {
			f.nodes[i].parent = uint32(lender)
		}
	}
	f.sort(wedges)
	return f.nodes
}

// link joins the wedges that share an edge: first those of one orientation, for
// which order does not matter, and then each flat one, in the order of the
// corners, to the groups beside it that it still fits.
func (f *forest) link(wedges []wedge) {
	f.findEdges(wedges)
	for i := range f.nodes {
		for _, e := range f.nodes[i].edges {
			if o := wedges[i].orientation; o != collapsed {
				f.join(f.edges[e][o], uint32(i))
			}
		}
	}
	for i := range f.nodes {
		if wedges[i].orientation == flat {
			for _, e := range f.nodes[i].edges {
				f.join(f.edges[e][upright], uint32(i))
				f.join(f.edges[e][mirrored], uint32(i))
			}
		}
	}
}

// findEdges makes a node for each wedge, and an edge for each far vertex. Sorting
// by that vertex brings the wedges at an edge together.
func (f *forest) findEdges(wedges []wedge) {
	f.nodes, f.spokes, f.edges = raw.Resize(f.nodes, len(wedges)), f.spokes[:0], f.edges[:0]
	for i, w := range wedges {
		f.nodes[i] = node{parent: uint32(i), orientation: w.orientation}
		if w.orientation != collapsed {
			f.spokes = append(f.spokes, uint64(w.next)<<32|uint64(2*i), uint64(w.prev)<<32|uint64(2*i+1))
		}
	}
	slices.Sort(f.spokes)
	for i, spoke := range f.spokes {
		if i == 0 || spoke>>32 != f.spokes[i-1]>>32 {
			f.edges = append(f.edges, edge{none, none, none})
		}
		e, w := len(f.edges)-1, uint32(spoke)/2
		f.edges[e][wedges[w].orientation] = w
		f.nodes[w].edges[spoke%2] = uint32(e)
	}
}

// join merges the groups of two wedges, unless their orientations are opposite
// or a is none.
func (f *forest) join(a, b uint32) {
	if a == none || a == b {
		return
	}
	a, b = f.root(a), f.root(b)
	if merged := f.nodes[a].orientation | f.nodes[b].orientation; merged != upright|mirrored {
		f.nodes[b].parent, f.nodes[a].orientation = a, merged
	}
}

func (f *forest) root(i uint32) uint32 {
	for n := f.nodes; n[i].parent != i; i = n[i].parent {
		n[i].parent = n[n[i].parent].parent
	}
	return i
}

// sort is a counting sort of wedges by their roots.
func (f *forest) sort(wedges []wedge) {
	for i := range f.nodes {
		root := f.root(uint32(i))
		f.nodes[i].parent = root
		f.nodes[root].end++
	}
	total := uint32(0)
	for i := range f.nodes {
		f.nodes[i].end, total = total, total+f.nodes[i].end
	}
	f.unsorted = append(f.unsorted[:0], wedges...)
	for i, w := range f.unsorted {
		root := &f.nodes[f.nodes[i].parent]
		wedges[root.end] = w
		root.end++
	}
}
