package simplify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// never is the cost of a collapse that is not allowed.
const never = math.MaxFloat32

// candidate is a neighbour that the point in hand could collapse onto.
type candidate struct {
	point     uint32
	successor uint32  // of the vertex that is being weighed
	offset    vec.F32 // from the point in hand
	// Both are squared errors. The first is the worst of shape, outline and sliding, and the second adds to it.
	cost, shading float32
}

// findTarget chooses the cheapest collapse of p. The tests of shape are slow and seldom fail, so they wait until one
// has.
func (w *worker) findTarget(p uint32) {
	if !w.gather(p) {
		return
	}
	w.weighNeighbours(p)
	best := cheapest(w.candidates)
	w.costs[p], w.points[p].target = best.cost, best.point
	w.flags[p] &^= stale | checked | waiting
}

// findCheckedTarget is findTarget with the tests of shape, for the point in hand.
func (w *worker) findCheckedTarget(p uint32) {
	w.weighNeighbours(p)
	w.costs[p] = never
	w.flags[p] |= checked
	for c := cheapest(w.candidates); c.cost < w.costs[p]; c = cheapest(w.candidates) {
		if cost, _ := w.deviation(p, c.point, c.cost); cost < w.costs[p] {
			w.costs[p], w.points[p].target = cost, c.point
		}
		c.cost = never
	}
}

// cheapest takes no branch, since none could be predicted. Costs have the order of their bits, with NaN last.
func cheapest(candidates []candidate) *candidate {
	least := uint64(math.MaxUint64)
	for i := range candidates {
		least = min(least, uint64(math.Float32bits(candidates[i].cost))<<32|uint64(i))
	}
	return &candidates[uint32(least)]
}

// weighNeighbours lists the candidates of the point in hand, with their costs.
func (w *worker) weighNeighbours(p uint32) {
	const preferShort = 1e-10 // on a plane all else is zero, and short edges keep fans small
	smooth := w.flags[p]&hasBorder == 0 && len(w.vertices) == 1
	w.listCandidates(smooth)
	candidates, origin, surface := w.candidates, w.positions[p], &w.points[p].surface
	perWeight := 1 / (surface.weight + tiny)
	for i := range candidates {
		c := &candidates[i]
		x := w.positions[c.point].Sub(origin)
		c.offset, c.cost, c.shading = x, surface.at(x)*perWeight, 0
	}
	if w.flags[p]&hasBorder != 0 {
		for i := range candidates {
			c := &candidates[i]
			c.cost = larger(c.cost, w.borders.at(p).mean(c.offset))
		}
	}
	for _, vertex := range w.vertices {
		if !smooth {
			w.findSuccessors(vertex)
		}
		for i := range w.attributes {
			w.attributes[i].weigh(vertex, candidates)
		}
	}
	for i := range candidates {
		c := &candidates[i]
		c.cost = larger(c.cost, 0) + larger(c.shading, 0) + preferShort*c.offset.LenSqr()
	}
}

func (w *worker) listCandidates(smooth bool) {
	candidates := w.candidates[:len(w.sectors)]
	for i := range w.sectors {
		candidates[i].point, candidates[i].successor = w.sectors[i].next, w.sectors[i].nextVertex
	}
	if !smooth {
		for i := range w.sectors {
			previous := w.sectors[i].previous
			if !slices.ContainsFunc(candidates, func(c candidate) bool { return c.point == previous }) {
				candidates = append(candidates, candidate{point: previous})
			}
		}
	}
	w.candidates = candidates
}

// findSuccessors gives each candidate the successor of a vertex.
func (w *worker) findSuccessors(vertex uint32) {
	own, count := w.ofVertex[:len(w.sectors)], 0
	for i := range w.sectors {
		own[count] = w.sectors[i]
		count += oneIf(w.sectors[i].vertex == vertex)
	}
	for i := range w.candidates {
		c := &w.candidates[i]
		c.successor = successorIn(own[:count], vertex, c.point)
	}
}

// larger is max without its care for the sign of zero, which is slow. It passes on a NaN in a.
func larger(a, b float32) float32 {
	if b > a {
		return b
	}
	return a
}

// successorIn returns the vertex of target that replaces one of the point in hand: the
// one that shares triangles with it. Without exactly one such, the vertex stays itself.
func successorIn(sectors []sector, vertex, target uint32) uint32 {
	found := vertex
	for i := range sectors {
		s := &sectors[i]
		if s.vertex != vertex || !s.has(target) {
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
