package cluster

import (
	"math"
	"slices"
)

// absorb lets group a take the items of b that lie in its box or, if it is seen less often, near it.
func (r *refiner) absorb(a, b int) {
	target, source := &r.groups[a], &r.groups[b]
	for _, margin := range []float64{0, 0.15} {
		seenLess := target.VisibleProbability < source.VisibleProbability
		if r.empty(a) || !target.Box.Intersects(&source.Box) || margin > 0 && !seenLess {
			return
		}
		reach := margin * sideSum(&target.Box)
		r.move(b, []int{a}, func(item *Item) bool { return growth(&target.Box, &item.Box) <= reach })
	}
}

// moveBorders tries to dissolve group a among its neighbours, or else to shrink each of its sides.
func (r *refiner) moveBorders(a int, near []int) {
	if len(near) == 0 {
		return
	}
	r.move(a, near, func(*Item) bool { return true })
	for axis := range 3 {
		for _, share := range []float64{0.3, 0.1, 0.02} {
			box := r.groups[a].Box
			if side := box.Size()[axis]; 6*side > box.Extent() {
				r.move(a, near, func(item *Item) bool { return item.Box.Min[axis] < box.Min[axis]+share*side })
				r.move(a, near, func(item *Item) bool { return item.Box.Max[axis] > box.Max[axis]-share*side })
			}
		}
	}
}

// move hands the items of group a that leave to whichever of the targets seems
// cheapest for each, if that lowers the cost.
func (r *refiner) move(a int, targets []int, leaves func(*Item) bool) {
	var room [neighbours]Group
	grown := room[:len(targets)]
	for k, b := range targets {
		grown[k], r.moved[k] = r.groups[b], r.moved[k][:0]
	}
	source, rest := &r.groups[a], Group{Item: Nothing(), Members: r.pool[:0]}
	for _, i := range source.Members {
		if item := &r.items[i]; leaves(item) {
			k := r.cheapest(grown, item)
			grown[k].Add(item)
			r.moved[k] = append(r.moved[k], i)
		} else {
			rest.Add(item)
			rest.Members = append(rest.Members, i)
		}
	}
	r.pool = rest.Members
	if len(rest.Members) == len(source.Members) {
		return
	}
	before, after := r.Cost(source), 0.0
	if len(rest.Members) > 0 {
		rest.VisibleProbability = r.probabilityAfter(source, &rest)
		after = r.Cost(&rest)
	}
	for k, b := range targets {
		// Probabilities only grow, so a move that loses with the old ones needs no new ones.
		before, after = before+r.Cost(&r.groups[b]), after+r.Cost(&grown[k])
	}
	for k, b := range targets {
		if !gains(before, after) || len(r.moved[k]) > 0 && !r.Allows(&grown[k].Item) {
			return
		}
		after -= r.Cost(&grown[k])
		grown[k].VisibleProbability = r.probabilityAfter(&r.groups[b], &grown[k])
		after += r.Cost(&grown[k])
	}
	if !gains(before, after) {
		return
	}
	rest.Members = slices.Clone(rest.Members)
	r.set(a, rest)
	for k, b := range targets {
		if len(r.moved[k]) > 0 {
			grown[k].Members = slices.Concat(grown[k].Members, r.moved[k])
			r.set(b, grown[k])
		}
	}
}

func (r *refiner) probabilityAfter(before, after *Group) float64 {
	if after.Box == before.Box {
		return before.VisibleProbability
	}
	return r.VisibleProbability(after.Box)
}

// cheapest guesses that about half of a group's probability is owed to its side sum.
func (r *refiner) cheapest(groups []Group, item *Item) int {
	best, least := 0, math.Inf(1)
	for k := range groups {
		g := &groups[k]
		grows := growth(&g.Box, &item.Box) / (sideSum(&g.Box) + sideSum(&item.Box))
		cost := g.VisibleProbability * (item.Triangles + grows/2*(r.DrawCost+g.Triangles))
		if cost < least && g.Vertices <= r.MaxVertices-item.Vertices {
			best, least = k, cost
		}
	}
	return best
}
