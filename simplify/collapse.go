package simplify

import "github.com/scenebatch/scenebatch/internal/vec"

// collapse moves p onto its target, unless the tests of shape raise the cost above a threshold.
func (w *worker) collapse(p uint32, threshold float32) {
	if !w.gather(p) {
		return
	}
	own := &w.points[p]
	cost, farthest := w.deviation(p, own.target, w.costs[p])
	if cost > threshold {
		w.findCheckedTarget(p)
		if w.costs[p] > threshold {
			return
		}
		cost, farthest = w.deviation(p, own.target, w.costs[p]*0.999) // to learn the point that set its cost
	}
	if farthest != nil {
		w.noteOutlier(own.target, outlier{*farthest, cost})
	}
	w.worst = max(w.worst, cost, w.costs[p])
	x := w.positions[own.target].Sub(w.positions[p])
	w.mergeQuadrics(p, x)
	w.reconnect(p, x)
}

func (w *worker) mergeQuadrics(p uint32, x vec.F32) {
	own := &w.points[p]
	target := &w.points[own.target]
	own.surface.move(x)
	target.surface.add(&own.surface)
	if w.flags[p]&hasBorder != 0 {
		w.borders[p].move(x)
		w.borders[own.target].add(&w.borders[p])
		w.flags[own.target] |= hasBorder
	}
}

// reconnect hands the triangles and vertices of the point in hand to its target.
func (w *worker) reconnect(p uint32, x vec.F32) {
	target := w.points[p].target
	for i := range w.sectors {
		s := &w.sectors[i]
		if s.has(target) {
			w.removeTriangle(s.corner)
		}
		w.unsettle(s.next, p)
		w.unsettle(s.previous, p)
	}
	for _, vertex := range w.vertices {
		successor := w.successor(vertex, target)
		for _, a := range w.attributes {
			a.merge(vertex, successor, x)
		}
		for _, c := range w.fans[p] {
			if own := &w.corners[c]; own.vertex == vertex && own.point == p {
				own.point, own.vertex = target, successor
				w.attach(c)
			}
		}
	}
	w.fans[p], w.costs[p] = nil, never
	w.markStale(target)
}

// unsettle has a neighbour of a collapsed point weighed again, if its cost can have changed.
func (w *worker) unsettle(neighbour, collapsed uint32) {
	if w.points[neighbour].target == collapsed || w.flags[neighbour]&(checked|hasBorder) != 0 {
		w.markStale(neighbour)
	}
}

func (t *topology) markStale(p uint32) {
	t.flags[p] |= stale
	t.costs[p] = 0
}
