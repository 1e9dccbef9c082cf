package verify

import (
	"iter"
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

const none = -1

// fillNone returns n times none, in the memory of list if that is large enough.
func fillNone(list []int32, n int) []int32 {
	list = raw.Resize(list, n)
	for i := range list {
		list[i] = none
	}
	return list
}

// grid is a spatial hash of the entries of one scene, by their keys.
type grid struct {
	which   int     // 0 for the source, 1 for the output
	density float64 // cells in a unit of length
	heads   []int32 // the first entry of each bucket
	next    []int32 // the entry after each, in the order of the scene's own list
	shift   int
}

// densityFor picks cells 2 to 8 times as wide as the radius of a search.
// Few widths are possible, so that objects of similar tolerance share a grid.
func densityFor(radius float64) float64 {
	_, exponent := math.Frexp(max(radius, 1e-30))
	return math.Ldexp(1, -(exponent+1)&^1)
}

func (g *grid) fill(entries []entry) {
	order := bits.Len(uint(len(entries))) + 1
	g.heads = fillNone(g.heads, 1<<order)
	g.next = raw.Resize(g.next, len(entries))
	g.shift = 64 - order
	for i := len(entries) - 1; i >= 0; i-- {
		head := g.bucketOf(entries[i].key)
		g.next[i], *head = *head, int32(i)
	}
}

// occupied counts the buckets that hold anything.
func (g *grid) occupied() (buckets int) {
	for _, head := range g.heads {
		if head != none {
			buckets++
		}
	}
	return buckets
}

func (g *grid) cell(coordinate float64) int64 {
	const offset = 0.381966 // levels are built on round numbers, which must not lie between cells
	const limit = 1 << 62
	if cell := math.Floor(coordinate*g.density + offset); math.Abs(cell) < limit {
		return int64(cell)
	}
	return limit
}

func (g *grid) bucket(x, y, z int64) *int32 {
	const golden = 0x9e3779b97f4a7c15
	hash := bits.RotateLeft64(uint64(x)*golden, 31) + uint64(y)
	hash = bits.RotateLeft64(hash*golden, 31) + uint64(z)
	return &g.heads[hash*golden>>g.shift]
}

func (g *grid) bucketOf(p vec) *int32 { return g.bucket(g.cell(p.x), g.cell(p.y), g.cell(p.z)) }

// around yields the buckets that hold every entry within radius of p, and p's own first.
func (g *grid) around(p vec, radius float64) iter.Seq[*int32] {
	return func(yield func(*int32) bool) {
		own := g.bucketOf(p)
		if !yield(own) {
			return
		}
		x0, y0, z0 := g.cell(p.x-radius), g.cell(p.y-radius), g.cell(p.z-radius)
		x1, y1, z1 := g.cell(p.x+radius), g.cell(p.y+radius), g.cell(p.z+radius)
		for corner := range 8 { // cells are wider than the search
			x, y, z := x0+int64(corner&1), y0+int64(corner>>1&1), z0+int64(corner>>2)
			if head := g.bucket(x, y, z); x <= x1 && y <= y1 && z <= z1 && head != own && !yield(head) {
				return
			}
		}
	}
}
