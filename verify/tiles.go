package verify

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Tiles are split until they fit the cache, as long as splitting saves reads. Where
// the boxes of runs overlap, as in a shuffled mesh, every tile has to read all the
// runs, so tiles are split only until they fit in memory.
const (
	smallTile = 1 << 15 // elements of both scenes
	largeTile = 1 << 21
)

// tile is a part of space within one group. The elements whose centres it holds
// must find partners, which may also lie within a margin around it.
type tile struct {
	box    aabb.Box // without its upper faces
	margin float64
	pieces []*piece
}

// piece is one run of one object.
type piece struct {
	object   *object
	box      aabb.Box // in the frame, grown by the margin
	from, to int
	which    int // 0 for the source, 1 for the output
}

// matchElements gives each element of one scene a partner in the other, and notes those that have none.
func (c *comparison) matchElements(ctx context.Context) error {
	byGroup := make([][]tile, len(c.groups))
	if err := parallel.For(ctx, len(c.groups), func(i int) error {
		byGroup[i] = rootTile(c.groups[i]).cut(nil, largeTile)
		return nil
	}); err != nil {
		return err
	}
	tiles := slices.Concat(byGroup...)
	var notes sync.Mutex
	return parallel.ForWith(ctx, len(tiles), func(m *matcher, i int) error {
		m.comparer.Options = &c.Options
		if err := m.match(ctx, &tiles[i]); err != nil {
			return err
		}
		notes.Lock()
		defer notes.Unlock()
		for _, e := range m.unmatched {
			if e.object.unmatched == nil {
				e.object.unmatched = make([]bool, e.object.elements)
			}
			e.object.unmatched[e.index] = true
		}
		return nil
	})
}

func rootTile(g *group) tile {
	inf := math.Inf(1)
	t := tile{box: aabb.Box{Min: mgl64.Vec3{-inf, -inf, -inf}, Max: mgl64.Vec3{inf, inf, inf}}}
	for _, o := range g[0] {
		t.margin = max(t.margin, 2*o.tolerance)
	}
	for which, objects := range g {
		for _, o := range objects {
			for run := range o.runs {
				p := &piece{object: o, box: padded(o.runs[run].Transformed(&o.matrix), t.margin), which: which}
				p.from, p.to = o.run(run)
				t.pieces = append(t.pieces, p)
			}
		}
	}
	return t
}

func padded(box aabb.Box, margin float64) aabb.Box {
	by := mgl64.Vec3{margin, margin, margin}
	return aabb.Box{Min: box.Min.Sub(by), Max: box.Max.Add(by)}
}

// cut appends the parts of t to tiles. It halves even at a cost while t reads more than limit.
func (t tile) cut(tiles []tile, limit int) []tile {
	reads := t.reads()
	if reads <= smallTile {
		return append(tiles, t)
	}
	low, high := t.halves()
	switch {
	case max(low.reads(), high.reads()) < reads*3/4:
	case reads > limit:
		limit *= 2 // each half reads as much, but keeps only half of it
	default:
		return append(tiles, t)
	}
	return high.cut(low.cut(tiles, limit), limit)
}

func (t *tile) reads() (elements int) {
	for _, p := range t.pieces {
		elements += p.to - p.from
	}
	return elements
}

// halves cuts t at the mean of its elements, across the axis that they spread along most.
func (t *tile) halves() (low, high tile) {
	var sum, squares mgl64.Vec3
	total := 0.0
	origin := t.pieces[0].box.Centre() // keeps the squares precise far out
	for _, p := range t.pieces {
		weight := float64(p.to - p.from)
		total += weight
		for axis := range origin {
			a := max(p.box.Min[axis], t.box.Min[axis]) - origin[axis]
			b := min(p.box.Max[axis], t.box.Max[axis]) - origin[axis]
			sum[axis] += weight * (a + b) / 2
			squares[axis] += weight * (a*a + a*b + b*b) / 3
		}
	}
	axis, widest := 0, 0.0
	for k := range origin {
		if spread := squares[k] - sum[k]*sum[k]/total; spread > widest {
			axis, widest = k, spread
		}
	}
	plane := origin[axis] + sum[axis]/total
	low, high = tile{box: t.box, margin: t.margin}, tile{box: t.box, margin: t.margin}
	low.box.Max[axis], high.box.Min[axis] = plane, plane
	for _, p := range t.pieces {
		if !(p.box.Min[axis] > plane) {
			low.pieces = append(low.pieces, p)
		}
		if !(p.box.Max[axis] < plane) {
			high.pieces = append(high.pieces, p)
		}
	}
	return low, high
}

// holds reports whether a point lies in a box without its upper faces. Every
// box holds one that is not finite, which would otherwise go unchecked.
func holds(box *aabb.Box, p vec) bool {
	outside := p.x < box.Min[0] || p.x >= box.Max[0] ||
		p.y < box.Min[1] || p.y >= box.Max[1] ||
		p.z < box.Min[2] || p.z >= box.Max[2]
	return !outside || !(p.dot(p) <= math.MaxFloat64)
}
