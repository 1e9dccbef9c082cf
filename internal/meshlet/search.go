package meshlet

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// rank packs a cost that is not negative above an index. Such floats order as
// their bits do, and the least of some integers is found without a branch.
type rank uint64

func rankOf(cost float32, index uint32) rank { return rank(math.Float32bits(cost))<<32 | rank(index) }

func (r rank) cost() float32 { return math.Float32frombits(uint32(r >> 32)) }
func (r rank) index() uint32 { return uint32(r) }

// A search need not be exact, since a meshlet will take many of the triangles
// around it anyway.
const (
	// slack is how many times closer, in squared distance, a cell must be than the best
	// triangle so far to be worth a look.
	slack = 6
	// maxLeaves ends a search among very many triangles that are equally far.
	maxLeaves = 16
)

type search struct {
	from   [3]float32
	best   rank
	leaves int // how many that had free triangles were looked at
}

// nearby returns a free triangle that is about the nearest to p, or fallback if
// all distances overflow.
func (r *region) nearby(p vec.F32, fallback uint32) uint32 {
	s := search{from: p.Array(), best: rankOf(math.MaxFloat32, fallback)}
	r.visit(0, &s)
	return s.best.index()
}

func (r *region) visit(i uint32, s *search) {
	n := &r.nodes[i]
	if n.high == 0 {
		from, found, items := vec.Load(&s.from), rank(math.MaxUint64), r.items[n.first:n.end]
		for t := range items {
			found = min(found, rankOf(vec.Load(&items[t].centre).Sub(from).LenSqr(), uint32(t)))
		}
		n.exhausted = !(found.cost() < math.MaxFloat32)
		if !n.exhausted {
			s.best = min(s.best, found+rank(n.first))
			s.leaves++
		}
		return
	}
	near, far, gap := i+1, n.high, s.from[n.axis]-n.at
	if gap >= 0 {
		near, far = far, near
	}
	if !r.nodes[near].exhausted {
		r.visit(near, s)
	}
	if !r.nodes[far].exhausted && s.leaves < maxLeaves && (s.leaves == 0 || gap*gap*slack < s.best.cost()) {
		r.visit(far, s)
	}
	n.exhausted = r.nodes[near].exhausted && r.nodes[far].exhausted
}
