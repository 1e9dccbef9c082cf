package simplify

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/branchless"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// never is the cost of a collapse that is not allowed.
const never = math.MaxFloat32

// candidate is a neighbour that the point in hand could collapse onto.
type candidate struct {
	point     uint32
	successor uint32  // of the vertex that is being weighed
	offset    vec.F32 // from the point in hand
	// Its cost is the sum of two squared errors: the worst of shape, outline and sliding, and that of shading.
	distance, shading float32
	isWeighed         bool // until then its cost lacks the attributes
}

func (c *candidate) cost() float32 { return c.distance + c.shading }

// findTarget chooses the cheapest collapse of p. The tests of shape are slow and seldom fail, so they wait until one
// has.
func (w *worker) findTarget(p uint32) {
	if !w.gather(p) {
		return
	}
	w.findCandidates(p)
	best := w.cheapest()
	w.costs[p], w.points[p].target = best.cost(), best.point
	w.flags[p] &^= stale | checked | waiting
}

// findCheckedTarget is findTarget with the tests of shape, for the point in hand.
func (w *worker) findCheckedTarget(p uint32) {
	w.findCandidates(p)
	w.costs[p] = never
	w.flags[p] |= checked
	for c := w.cheapest(); c.cost() < w.costs[p]; c = w.cheapest() {
		if cost, _ := w.deviation(p, c.point, c.cost()); cost < w.costs[p] {
			w.costs[p], w.points[p].target = cost, c.point
		}
		c.distance = never
	}
}

// findCandidates lists the neighbours of the point in hand, with their costs or a lower bound on them.
func (w *worker) findCandidates(p uint32) {
	const preferShort = 1e-10 // on a plane all else is zero, and short edges keep fans small
	isSmooth := w.flags[p]&hasBorder == 0 && len(w.vertices) == 1
	w.candidates = raw.Resize(w.candidates, len(w.sectors))
	for i := range w.sectors {
		w.candidates[i].point, w.candidates[i].successor = w.sectors[i].next, w.sectors[i].nextVertex
	}
	if !isSmooth {
		w.addOpenEnds()
	}
	candidates, origin, surface := w.candidates, w.positions[p], &w.points[p].surface
	perWeight := 1 / (surface.weight + tiny)
	for i := range candidates {
		c := &candidates[i]
		x := w.positions[c.point].Sub(origin)
		c.offset, c.isWeighed = x, isSmooth
		c.distance, c.shading = larger(surface.at(x)*perWeight, 0), preferShort*x.LenSqr()
	}
	if w.flags[p]&hasBorder != 0 {
		// Leaving the surface and leaving an open edge are at right angles, and add up. At a crease they overlap.
		const shareOfSum = 0.75
		border := w.borders.at(p)
		for i := range candidates {
			c := &candidates[i]
			aside := border.mean(c.offset)
			c.distance = larger(larger(c.distance, aside), shareOfSum*(c.distance+aside))
		}
	}
	if isSmooth {
		w.weigh(w.vertices[0], candidates)
	}
}

// addOpenEnds adds the neighbours that come next in no sector.
func (w *worker) addOpenEnds() {
	for i := range w.sectors {
		previous, found := w.sectors[i].previous, 0
		for k := range w.candidates {
			found += branchless.OneIf(w.candidates[k].point == previous)
		}
		if found == 0 {
			w.candidates = append(w.candidates, candidate{point: previous})
		}
	}
}

// cheapest returns the best candidate. At a seam each vertex has its own successor, which is slow to weigh, so that
// is only done for a candidate that could still win.
func (w *worker) cheapest() *candidate {
	for {
		least := uint64(math.MaxUint64) // costs have the order of their bits, with NaN last
		for i := range w.candidates {
			least = min(least, uint64(math.Float32bits(w.candidates[i].cost()))<<32|uint64(i))
		}
		best := w.candidates[uint32(least):][:1]
		c := &best[0]
		if c.isWeighed {
			return c
		}
		w.divide(c.point)
		for _, vertex := range w.vertices {
			c.successor = w.successor(vertex, c.point)
			w.weigh(vertex, best)
		}
		c.isWeighed = true
	}
}

func (w *worker) weigh(vertex uint32, candidates []candidate) {
	for i := range w.attributes {
		w.attributes[i].weigh(vertex, candidates)
	}
}

// larger is max without its care for the sign of zero, which is slow. It passes on a NaN in a.
func larger(a, b float32) float32 {
	if b > a {
		return b
	}
	return a
}

// successor returns the vertex of target that replaces one of the point in hand: the
// one that shares triangles with it. Without exactly one such, the vertex stays itself.
func (w *worker) successor(vertex, target uint32) uint32 {
	found := vertex
	for i := range w.lost {
		s := &w.lost[i]
		if s.vertex != vertex {
			continue
		}
		other := s.nextVertex
		if s.previous == target {
			other = s.previousVertex
		}
		if found != vertex && found != other {
			return vertex
		}
		found = other
	}
	return found
}
