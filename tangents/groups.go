package tangents

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// group divides the wedges of consecutive vertices into groups.
func (b *batch) group(vertex uint32, first []uint32) {
	b.groups = b.groups[:0]
	for i := range uint32(len(first) - 1) {
		wedges, merged := b.wedges[first[i]-first[0]:first[i+1]-first[0]], flat
		if len(wedges) == 0 {
			continue
		}
		for j := range wedges {
			merged |= wedges[j].orientation
			wedges[j].group = uint32(len(b.groups))
		}
		// Without an upright or mirrored wedge, all get the same tangent anyway.
		if !merged.oriented() || (merged == upright || merged == mirrored) && chained(wedges) {
			b.add(vertex+i, len(wedges), merged)
		} else {
			b.divide(vertex+i, wedges)
		}
	}
}

// add returns the number of a new group, of at most size wedges.
func (b *batch) add(vertex uint32, size int, o orientation) uint32 {
	// Later stages set the other fields, so there is no need to clear them.
	n := len(b.groups)
	b.groups = slices.Grow(b.groups, 1)[:n+1]
	g := &b.groups[n]
	g.vertex, g.size, g.orientation = vertex, uint32(size), o
	return uint32(n)
}

// divide groups the wedges of any vertex: one on a mirror seam, with several
// fans, with degenerate triangles or with very many.
func (b *batch) divide(vertex uint32, wedges []wedge) {
	f := &b.forest
	f.link(wedges)
	for i, n := range f.nodes {
		if n.parent == uint32(i) && n.orientation != collapsed {
			wedges[i].group = b.add(vertex, len(wedges), n.orientation)
		}
	}
	// Collapsed wedges keep the number that they were given, that of the first group.
	for i := range wedges {
		wedges[i].group = wedges[f.root(uint32(i))].group
	}
}

// maxChain is the most wedges for which the quadratic search of chained pays.
const maxChain = 32

// chained reports whether it can link all wedges edge to edge into one open or
// closed fan, as it can at most vertices.
func chained(wedges []wedge) bool {
	if len(wedges) > maxChain {
		return false
	}
	head, tail := wedges[0].next, wedges[0].prev
	// A bit for each wedge that is not yet in the chain.
	for loose := uint64(1)<<len(wedges) - 2; loose != 0; {
		before := loose
		for rest := loose; rest != 0; rest &= rest - 1 {
			if w := &wedges[bits.TrailingZeros64(rest)]; w.next == tail {
				tail, loose = w.prev, loose^(rest&-rest)
			} else if w.prev == head {
				head, loose = w.next, loose^(rest&-rest)
			}
		}
		if loose == before {
			return false
		}
	}
	return true
}

// forest is a union-find structure over the wedges of one vertex.
type forest struct {
	nodes  []node // one for each wedge
	edges  []edge
	spokes []uint64 // far vertex, wedge and side
}

// edge holds one of its flat, upright and mirrored wedges each, or none.
type edge [3]uint32

const none = math.MaxUint32

type node struct {
	edges       [2]uint32
	parent      uint32
	orientation orientation // at a root, that of the whole group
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
