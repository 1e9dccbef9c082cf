package tangents

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// group is a node of a union-find forest over the wedges of a fan. The other
// fields count only at a root, which is its group's first wedge.
type group struct {
	parent      uint32
	end         uint32 // of its wedges in fan.sorted
	orientation orientation
}

// solveGroups handles any vertex: one on a mirror seam, with several fans, with
// degenerate triangles or with very many. The wedges must be in corner order.
func (f *fan) solveGroups(out [][4]float32, s *surface, v int) {
	f.link()
	f.sortByGroup()
	start, lender := uint32(0), -1
	for i, g := range f.groups {
		if g.parent != uint32(i) {
			continue
		}
		s.solveGroup(out, v, f.sorted[start:g.end], g.orientation)
		start = g.end
		if lender < 0 && g.orientation != collapsed {
			lender = i
		}
	}
	for _, w := range f.wedges {
		if w.orientation == collapsed && lender >= 0 {
			out[w.corner] = out[f.wedges[lender].corner]
		}
	}
}

// link groups the wedges that share an edge. Sorting the edges by their far
// vertex brings those together.
func (f *fan) link() {
	f.groups, f.spokes = raw.Resize(f.groups, len(f.wedges)), f.spokes[:0]
	for i, w := range f.wedges {
		f.groups[i] = group{parent: uint32(i), orientation: w.orientation}
		if w.orientation != collapsed {
			f.spokes = append(f.spokes, uint64(w.next)<<32|uint64(i), uint64(w.prev)<<32|uint64(i))
		}
	}
	slices.Sort(f.spokes)

	for rest := f.spokes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n]>>32 == rest[0]>>32 {
			n++
		}
		f.linkEdge(rest[:n])
		rest = rest[n:]
	}
}

// linkEdge joins each wedge at one edge to an earlier one that it fits. At most
// two groups remain there, one of each orientation.
func (f *fan) linkEdge(spokes []uint64) {
	first := uint32(spokes[0])
	other := first
	for _, spoke := range spokes[1:] {
		if i := uint32(spoke); !f.join(first, i) {
			f.join(other, i)
			other = i
		}
	}
}

// join merges the groups of two wedges, unless their orientations are opposite.
func (f *fan) join(a, b uint32) bool {
	a, b = f.root(a), f.root(b)
	merged := f.groups[a].orientation | f.groups[b].orientation
	if merged == upright|mirrored {
		return false
	}
	f.groups[max(a, b)].parent = min(a, b)
	f.groups[min(a, b)].orientation = merged
	return true
}

func (f *fan) root(i uint32) uint32 {
	for g := f.groups; g[i].parent != i; i = g[i].parent {
		g[i].parent = g[g[i].parent].parent
	}
	return i
}

// sortByGroup fills f.sorted with the wedges, group after group.
func (f *fan) sortByGroup() {
	for i := range f.groups {
		root := f.root(uint32(i))
		f.groups[i].parent = root
		f.groups[root].end++
	}
	total := uint32(0)
	for i := range f.groups {
		f.groups[i].end, total = total, total+f.groups[i].end
	}
	f.sorted = raw.Resize(f.sorted, len(f.wedges))
	for i, w := range f.wedges {
		g := &f.groups[f.groups[i].parent]
		f.sorted[g.end] = w
		g.end++
	}
}
