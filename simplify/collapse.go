package simplify

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// never is the cost of a collapse that is not allowed.
const never = math.MaxFloat32

// maxValence is the most triangles around a point that moves. One with more waits for its neighbours to thin out.
const maxValence = 48

// worker collapses the points of a region. It moves only those whose neighbours all lie in the region, so the
// triangles that it changes are no other worker's.
type worker struct {
	*Simplifier
	lo, hi uint32

	sectors, targetSectors []sector // around the point in hand, and around its target
	vertices               []uint32 // of the point in hand
}

// reduceRegion sweeps the points under a threshold that rises to the limit, and returns the highest cost that it
// accepted. That orders collapses about as well as a priority queue, and reads memory in order.
func (s *Simplifier) reduceRegion(ctx context.Context, lo, hi int, limit float32) (worst float32, err error) {
	const rises = 12
	w := worker{Simplifier: s, lo: uint32(lo), hi: uint32(hi)}
	var open []uint32
	for p := w.lo; p < w.hi; p++ {
		if own := &s.points[p]; own.first != none && own.flags&locked == 0 {
			own.flags |= stale
			open = append(open, p)
		}
	}
	for sweep := 0; ctx.Err() == nil; sweep++ {
		threshold := limit / float32(int(1)<<max(rises-sweep, 0))
		// All costs are found before any collapse, so that neighbours of a collapse wait for the next sweep.
		for _, p := range open {
			if s.points[p].flags&stale != 0 {
				w.findTarget(p, false)
			}
		}
		remaining := open[:0]
		for _, p := range open {
			if own := &s.points[p]; own.cost <= threshold && own.flags&stale == 0 && w.collapse(p, threshold) {
				worst = max(worst, own.cost)
			} else {
				remaining = append(remaining, p)
			}
		}
		if sweep >= rises && len(remaining) == len(open) {
			break
		}
		open = remaining
	}
	return worst, ctx.Err()
}

// gather takes a point in hand, and reports whether it may move.
func (w *worker) gather(p uint32) bool {
	fan, whole := w.fan(w.sectors, p, maxValence)
	w.sectors, w.vertices = fan, w.vertices[:0]
	for i := range fan {
		s := &fan[i]
		if s.next-w.lo >= w.hi-w.lo || s.previous-w.lo >= w.hi-w.lo {
			return false
		}
		if !slices.Contains(w.vertices, s.vertex) {
			w.vertices = append(w.vertices, s.vertex)
		}
	}
	return whole
}

// findTarget weighs each neighbour of p. The tests of shape are slow and seldom fail, so they wait until one has.
func (w *worker) findTarget(p uint32, testShape bool) {
	own := &w.points[p]
	own.cost, own.target = never, none
	own.flags = own.flags&^stale | checked
	if !w.gather(p) {
		return
	}
	if !testShape {
		own.flags &^= checked
	}
	for i := range w.sectors {
		s := &w.sectors[i]
		w.weigh(p, s.next, s.nextVertex, testShape)
		leadsThere := func(other sector) bool { return other.next == s.previous }
		if own.flags&hasBorder != 0 && !slices.ContainsFunc(w.sectors, leadsThere) {
			w.weigh(p, s.previous, s.previousVertex, testShape)
		}
	}
}

// weigh makes a neighbour the target of the point in hand, if it is the best so far.
func (w *worker) weigh(p, target, targetVertex uint32, testShape bool) {
	const preferShort = 1e-10 // on a plane all else is zero, and short edges keep fans small
	own, x := &w.points[p], w.positions[target].Sub(w.positions[p])
	cost := own.surface.mean(x)
	if own.flags&hasBorder != 0 {
		cost = larger(cost, w.borders[p].mean(x))
	}
	cost = larger(cost, 0) + preferShort*x.LenSqr()
	if cost >= own.cost {
		return
	}
	var shading float32
	for _, vertex := range w.vertices {
		successor := targetVertex
		if own.flags&hasBorder != 0 || len(w.vertices) > 1 {
			successor = w.successor(vertex, target)
		}
		for _, a := range w.attributes {
			if c := a.cost(vertex, successor, x); a.IsUV {
				cost = larger(cost, c)
			} else {
				shading += c
			}
		}
	}
	cost += larger(shading, 0)
	if cost < own.cost && testShape {
		cost, _ = w.deviation(p, target, cost)
	}
	if cost < own.cost {
		own.cost, own.target = cost, target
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
	for i := range w.sectors {
		s := &w.sectors[i]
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

// collapse moves p onto its target, unless the tests of shape raise the cost above a threshold.
func (w *worker) collapse(p uint32, threshold float32) bool {
	own := &w.points[p]
	if !w.gather(p) {
		own.cost = never
		own.flags |= checked
		return false
	}
	deviation, farthest := w.deviation(p, own.target, own.cost)
	if deviation > threshold {
		w.findTarget(p, true)
		if own.cost > threshold {
			return false
		}
		deviation, farthest = w.deviation(p, own.target, own.cost*0.999) // to learn the point that set its cost
	}
	if farthest != nil {
		w.noteOutlier(own.target, outlier{*farthest, deviation})
	}
	own.cost = max(own.cost, deviation)
	x := w.positions[own.target].Sub(w.positions[p])
	w.mergeQuadrics(p, x)
	w.reconnect(p, x)
	return true
}

func (w *worker) mergeQuadrics(p uint32, x vec.F32) {
	own := &w.points[p]
	target := &w.points[own.target]
	own.surface.move(x)
	target.surface.add(&own.surface)
	if own.flags&hasBorder != 0 {
		w.borders[p].move(x)
		w.borders[own.target].add(&w.borders[p])
		target.flags |= hasBorder
	}
}

// reconnect hands the triangles and vertices of the point in hand to its target.
func (w *worker) reconnect(p uint32, x vec.F32) {
	own := &w.points[p]
	target := &w.points[own.target]
	for _, vertex := range w.vertices {
		successor := w.successor(vertex, own.target)
		for _, a := range w.attributes {
			a.merge(vertex, successor, x)
		}
		for i := range w.sectors {
			if s := &w.sectors[i]; s.vertex == vertex && !s.has(own.target) {
				w.corners[s.corner] = corner{own.target, successor, target.first}
				target.first = s.corner
			}
		}
	}
	for i := range w.sectors {
		s := &w.sectors[i]
		if s.has(own.target) {
			w.removeTriangle(s.corner)
		}
		w.unsettle(s.next, p)
		w.unsettle(s.previous, p)
	}
	own.first = none
	target.flags |= stale
}

// unsettle has a neighbour of a collapsed point weighed again, if its cost can have changed.
func (w *worker) unsettle(neighbour, collapsed uint32) {
	if n := &w.points[neighbour]; n.target == collapsed || n.flags&(checked|hasBorder) != 0 {
		n.flags |= stale
	}
}
