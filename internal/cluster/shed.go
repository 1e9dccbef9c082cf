package cluster

import (
	"math"
	"slices"
)

// annex lets group a take the items of b that lie in its box or, if it is seen less often, near it.
func (r *refiner) annex(a, b int) {
	taker, giver := &r.groups[a], &r.groups[b]
	for _, margin := range []float64{0, 0.15} {
		if r.empty(a) || !taker.Box.Intersects(&giver.Box) || margin > 0 && taker.VisibleProbability >= giver.VisibleProbability {
			return
		}
		reach := margin * girth(&taker.Box)
		r.shed(b, []int{a}, func(item *Item) bool { return growth(&taker.Box, &item.Box) <= reach })
	}
}

// shedFringes tries to dissolve group a among its neighbours, or else to shrink each of its sides.
func (r *refiner) shedFringes(a int, near []int) {
	if len(near) == 0 {
		return
	}
	r.shed(a, near, func(*Item) bool { return true })
	for axis := range 3 {
		for _, share := range []float64{0.3, 0.1, 0.02} {
			box := r.groups[a].Box
			if side := box.Size()[axis]; 6*side > box.Extent() {
				r.shed(a, near, func(item *Item) bool { return item.Box.Min[axis] < box.Min[axis]+share*side })
				r.shed(a, near, func(item *Item) bool { return item.Box.Max[axis] > box.Max[axis]-share*side })
			}
		}
	}
}

// shed moves the items of group a that leave to whichever of the takers seems
// cheapest for each, if that lowers the cost.
func (r *refiner) shed(a int, takers []int, leaves func(*Item) bool) {
	var room [neighbours]Group
	grown := room[:len(takers)]
	for k, b := range takers {
		grown[k], r.gifts[k] = r.groups[b], r.gifts[k][:0]
	}
	giver, rest := &r.groups[a], Group{Item: nothing(), Members: r.pool[:0]}
	for _, i := range giver.Members {
		if item := &r.items[i]; leaves(item) {
			k := r.cheapest(grown, item)
			grown[k].Add(item)
			r.gifts[k] = append(r.gifts[k], i)
		} else {
			rest.Add(item)
			rest.Members = append(rest.Members, i)
		}
	}
	if r.pool = rest.Members; len(rest.Members) == len(giver.Members) {
		return
	}
	before, after := r.Cost(giver), 0.0
	if len(rest.Members) > 0 {
		rest.VisibleProbability = r.chanceAfter(giver, &rest)
		after = r.Cost(&rest)
	}
	for k, b := range takers {
		// Chances only grow, so a move that loses with the old ones needs no new ones.
		before, after = before+r.Cost(&r.groups[b]), after+r.Cost(&grown[k])
	}
	for k, b := range takers {
		if !gains(before, after) || len(r.gifts[k]) > 0 && !r.Allows(&grown[k].Item) {
			return
		}
		after -= r.Cost(&grown[k])
		grown[k].VisibleProbability = r.chanceAfter(&r.groups[b], &grown[k])
		after += r.Cost(&grown[k])
	}
	if !gains(before, after) {
		return
	}
	rest.Members = slices.Clone(rest.Members)
	r.set(a, rest)
	for k, b := range takers {
		if len(r.gifts[k]) > 0 {
			grown[k].Members = slices.Concat(grown[k].Members, r.gifts[k])
			r.set(b, grown[k])
		}
	}
}

func (r *refiner) chanceAfter(before, after *Group) float64 {
	if after.Box == before.Box {
		return before.VisibleProbability
	}
	return r.VisibleProbability(after.Box)
}

// cheapest guesses that about half of a group's chance is owed to its girth.
func (r *refiner) cheapest(groups []Group, item *Item) int {
	best, least := 0, math.Inf(1)
	for k := range groups {
		g := &groups[k]
		swell := growth(&g.Box, &item.Box) / (girth(&g.Box) + girth(&item.Box))
		if price := g.VisibleProbability * (item.Triangles + swell/2*(r.DrawCost+g.Triangles)); price < least && g.Vertices <= r.MaxVertices-item.Vertices {
			best, least = k, price
		}
	}
	return best
}
