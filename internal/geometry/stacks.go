package geometry

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// maxStackedFacet is the most triangles of a facet that is searched. The flat ground of a terrain has millions.
const maxStackedFacet = 1 << 18

// Stacks groups the triangles that overlap in one plane, directly or through others. It returns the first
// of its stack for each triangle, or nil if none overlap. Triangles back to back count only if one is
// part of a flat sheet: solids hide the faces where they meet.
func (f *Facets) Stacks() []uint32 {
	s := stacker{Facets: f}
	for _, slot := range f.slots {
		last := f.table[slot]
		if f.previous[last-1] == 0 || f.isQuad(last) || f.hasMoreThan(last, maxStackedFacet) {
			continue
		}
		oneSided := s.project(last)
		if len(f.outlines) <= 256 {
			s.tryAllPairs()
		} else if !oneSided || !s.isOneLayer() {
			s.tryNeighbours(f.treeOf(last))
		}
	}
	for i := range s.stacks {
		s.stacks[i] = s.stacks[s.stacks[i]]
	}
	return s.stacks
}

// isQuad reports whether the facet that ends with a triangle is just two, on opposite sides of a common edge.
// Most facets are, and this is far cheaper than projecting them.
func (f *Facets) isQuad(last uint32) bool {
	other := f.previous[last-1]
	if f.previous[other-1] != 0 {
		return false
	}
	a, b, c, d, ok := quadOf(f.indices[3*(last-1):], f.indices[3*(other-1):])
	if !ok {
		return false
	}
	origin := vec.Widen(&f.points[a])
	diagonal := vec.Widen(&f.points[c]).Sub(origin)
	left, right := vec.Widen(&f.points[d]).Sub(origin), vec.Widen(&f.points[b]).Sub(origin)
	return diagonal.Cross(left).Dot(diagonal.Cross(right)) < 0
}

type stacker struct {
	*Facets
	sheets []bool // for each triangle, whether all that is connected to it lies in its plane
	stacks Forest

	// These two are for [stacker.isOneLayer], and have an entry for each vertex.
	balances []uint32
	pieces   Forest
}

// outline is a triangle seen along an axis, anticlockwise and in integers.
// Nearly all triangles of a facet only meet, which this shows quickly and exactly.
type outline struct {
	ax, ay, bx, by, cx, cy int32
	triangle               uint32
}

// rectangle holds x and y in the halves of each word, so that one subtraction compares both.
type rectangle struct{ low, high uint64 }

func (r rectangle) overlaps(other rectangle) bool {
	const signs = 1<<63 | 1<<31
	return (((r.low|signs)-other.high)|((other.low|signs)-r.high))&signs == 0
}

// project sets the outlines and rectangles of the facet that ends with a triangle, from that one back.
// It reports whether they all face the same way.
func (s *stacker) project(last uint32) (oneSided bool) {
	t := s.triangle(last - 1)
	normal, u, v := t.Normal(), 0, 1
	if x, y, z := math.Abs(normal.X), math.Abs(normal.Y), math.Abs(normal.Z); x > y && x > z {
		u = 2
	} else if y > z {
		v = 2
	}
	left, bottom, scale := s.bounds.Min[u], s.bounds.Min[v], s.steps*(0x1p29/planeSteps)
	at := func(vertex uint32) (x, y int32) {
		p := &s.points[vertex]
		return int32((float64(p[u]) - left) * scale), int32((float64(p[v]) - bottom) * scale)
	}
	outlines, rectangles, clockwise := s.outlines[:0], s.rectangles[:0], 0
	for ; last != 0; last = s.previous[last-1] {
		corners := s.indices[3*(last-1):][:3]
		ax, ay := at(corners[0])
		bx, by := at(corners[1])
		cx, cy := at(corners[2])
		if int64(bx-ax)*int64(cy-ay) < int64(by-ay)*int64(cx-ax) {
			bx, cx = cx, bx
			by, cy = cy, by
			clockwise++
		}
		outlines = append(outlines, outline{ax, ay, bx, by, cx, cy, last - 1})
		rectangles = append(rectangles, rectangle{
			low:  uint64(min(ax, bx, cx))<<32 | uint64(min(ay, by, cy)),
			high: uint64(max(ax, bx, cx))<<32 | uint64(max(ay, by, cy)),
		})
	}
	s.outlines, s.rectangles = outlines, rectangles
	return clockwise == 0 || clockwise == len(outlines)
}

// passes is negative if a corner of o lies to the left of an edge.
func (o *outline) passes(fromX, fromY, toX, toY int32) int64 {
	dx, dy := int64(toX-fromX), int64(toY-fromY)
	edge := dy*int64(fromX) - dx*int64(fromY)
	return min(dy*int64(o.ax)-dx*int64(o.ay), dy*int64(o.bx)-dx*int64(o.by), dy*int64(o.cx)-dx*int64(o.cy)) - edge
}

func (o *outline) enters(other *outline) bool {
	ab := o.passes(other.ax, other.ay, other.bx, other.by)
	bc := o.passes(other.bx, other.by, other.cx, other.cy)
	ca := o.passes(other.cx, other.cy, other.ax, other.ay)
	return ab&bc&ca < 0
}

func (s *stacker) tryAllPairs() {
	for i, own := range s.rectangles {
		for k, other := range s.rectangles[:i] {
			if own.overlaps(other) {
				s.try(&s.outlines[i], &s.outlines[k])
			}
		}
	}
}

func (s *stacker) tryNeighbours(tree *facetTree) {
	for i, own := range s.rectangles {
		box, tries := tree.boxes[i], 0
		for axis := range 3 {
			box.Min[axis] -= s.noise
			box.Max[axis] += s.noise
		}
		tree.Touching(&box, func(k int) bool {
			if k > i && own.overlaps(s.rectangles[k]) {
				s.try(&s.outlines[i], &s.outlines[k])
			}
			tries++
			return tries < maxTries
		})
		if tries == maxTries {
			s.link(tree.triangles[i], tree.triangles[len(tree.triangles)-1])
		}
	}
}

func (s *stacker) try(a, b *outline) {
	if !a.enters(b) || !b.enters(a) {
		return
	}
	t, u := s.triangle(a.triangle), s.triangle(b.triangle)
	backToBack := !(t.Normal().Dot(u.Normal()) > 0)
	hidden := func() bool { return backToBack && !s.sheets[a.triangle] && !s.sheets[b.triangle] }
	// Finding the sheets costs more than the exact test, and looking them up costs less.
	if s.sheets != nil && hidden() || !t.overlaps(&u, s.noise, true) {
		return
	}
	if backToBack && s.sheets == nil {
		s.findSheets()
	}
	if !hidden() {
		s.link(a.triangle, b.triangle)
	}
}

func (s *stacker) findSheets() {
	firsts, _ := s.welder.FirstEqual(vertexfmt.FloatArray(raw.Cast[float32](s.points), 3))
	places := Forest(firsts)
	for corners := range slices.Chunk(s.indices, 3) {
		places.JoinTriangle(corners)
	}
	planes, bent := make([]uint64, len(places)), make([]bool, len(places))
	for i, plane := range s.planes {
		if body := places.Root(s.indices[3*i]); planes[body] == 0 {
			planes[body] = plane
		} else if plane != 0 && plane != planes[body] {
			bent[body] = true
		}
	}
	s.sheets = make([]bool, len(s.planes))
	for i := range s.sheets {
		s.sheets[i] = !bent[places.Root(s.indices[3*i])]
	}
}

func (s *stacker) link(i, k uint32) {
	if s.stacks == nil {
		s.stacks = NewForest(len(s.planes))
	}
	s.stacks.join(i, k)
}
