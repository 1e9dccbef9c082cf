package simplify

import (
	"github.com/scenebatch/scenebatch/internal/branchless"
	"github.com/scenebatch/scenebatch/internal/vec"
)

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
		border := w.borders.at(p)
		border.move(x)
		w.borders.at(own.target).add(border)
		w.flags[own.target] |= hasBorder
	}
}

// reconnect hands the triangles and vertices of the point in hand to its target.
func (w *worker) reconnect(p uint32, x vec.F32) {
	target := w.points[p].target
	for i := range w.lost {
		s := &w.lost[i]
		w.removeTriangle(s.corner.triangle())
		w.unsettle(s.besides(target), p)
	}
	for _, vertex := range w.vertices {
		successor := w.successor(vertex, target)
		if successor == vertex {
			copy(w.moved[3*int(vertex):][:3], w.mesh.Positions[3*int(w.firstVertex[target]):])
		}
		for i := range w.attributes {
			w.attributes[i].merge(vertex, successor, x)
		}
		for i := range w.kept {
			if s := &w.kept[i]; s.vertex == vertex {
				own := w.corner(s.corner)
				own.point, own.vertex = target, successor
				w.attach(s.corner)
				w.unsettle(s.next, p)
				w.unsettle(s.previous, p)
			}
		}
	}
	w.fans[p], w.costs[p] = nil, never
	w.flags[target] |= stale
}

// unsettle has a neighbour of a collapsed point weighed again, if its cost can have changed.
func (w *worker) unsettle(neighbour, collapsed uint32) {
	lostTarget := branchless.OneIf(w.points[neighbour].target == collapsed)
	changed := lostTarget | branchless.OneIf(w.flags[neighbour]&(checked|hasBorder) != 0)
	w.flags[neighbour] |= stale * flags(changed)
}
