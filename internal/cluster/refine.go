package cluster

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
)

const (
	// window is how many groups are refined together. The descent emits
	// neighbours in a row, and a fixed number keeps the time linear.
	window = 256
	// neighbours is how many other groups each one exchanges items with.
	neighbours = 3
)

func (p *planner) refine(groups []Group) []Group {
	// The first round finds most of the gain. Only small jobs can afford to look for the rest.
	rounds := 1
	if len(p.items) <= 256 {
		rounds = 3
	}
	var refined []Group
	for part := range slices.Chunk(groups, window) {
		r := refiner{planner: p, groups: part, changed: make([]int, len(part))}
		for r.round = 1; r.round <= rounds && len(part) > 1 && !p.IsCancelled(); r.round++ {
			r.improve()
		}
		refined = append(refined, slices.DeleteFunc(part, func(g Group) bool { return len(g.Members) == 0 })...)
	}
	return refined
}

// refiner is a local search. Each of its moves is kept only if it lowers the cost.
type refiner struct {
	*planner
	groups  []Group // one that has been emptied stays, without members
	changed []int   // the last round that changed each group
	round   int
	pool    []int32
	moved   [neighbours][]int32
}

func (r *refiner) improve() {
	tried := map[[2]int]bool{}
	for a := range r.groups {
		near := r.nearest(a)
		if !r.fresh(a) && !slices.ContainsFunc(near, r.fresh) {
			continue
		}
		for _, b := range near {
			if pair := [2]int{min(a, b), max(a, b)}; !tried[pair] {
				tried[pair] = true
				r.recut(a, b)
			}
			r.absorb(a, b)
		}
		r.moveBorders(a, slices.DeleteFunc(near, r.empty))
	}
}

// fresh reports whether a group has changed since the moves were last tried on it.
func (r *refiner) fresh(g int) bool { return r.changed[g] >= r.round-1 }

func (r *refiner) empty(g int) bool { return len(r.groups[g].Members) == 0 }

func (r *refiner) set(i int, g Group) { r.groups[i], r.changed[i] = g, r.round }

// gains ignores what may be rounding.
func gains(before, after float64) bool { return after < before*(1-1e-6) }

// growth returns how much a box's side sum grows by taking in another.
func growth(box, other *aabb.Box) float64 {
	grown := *box
	grown.Add(other)
	return sideSum(&grown) - sideSum(box)
}

// nearest returns the groups that would grow least by taking in group a.
func (r *refiner) nearest(a int) []int {
	nearest, distances := make([]int, 0, neighbours+1), make([]float64, 0, neighbours+1)
	for b := range r.groups {
		if b == a || r.empty(a) || r.empty(b) {
			continue
		}
		distance := growth(&r.groups[b].Box, &r.groups[a].Box) + growth(&r.groups[a].Box, &r.groups[b].Box)/4
		if len(nearest) < neighbours || distance < distances[neighbours-1] {
			at, _ := slices.BinarySearch(distances, distance)
			kept := min(len(nearest)+1, neighbours)
			nearest, distances = slices.Insert(nearest, at, b)[:kept], slices.Insert(distances, at, distance)[:kept]
		}
	}
	return nearest
}

// recut pools two groups, and joins them or draws the border between them anew.
func (r *refiner) recut(a, b int) {
	if r.empty(a) || r.empty(b) {
		return
	}
	first, second := &r.groups[a], &r.groups[b]
	before := r.Cost(first) + r.Cost(second)
	r.pool = append(append(r.pool[:0], first.Members...), second.Members...)
	joined := Group{Item: first.Item, Members: r.pool}
	joined.Add(&second.Item)
	joined.VisibleProbability = r.VisibleProbability(joined.Box)
	switch best := r.bestCut(&joined); {
	case r.Allows(&joined.Item) && gains(min(before, best.cost), r.Cost(&joined)):
		joined.Members = slices.Clone(r.pool)
		r.set(a, joined)
		r.set(b, Group{})
	case gains(before, best.cost) && r.Allows(&best.sides[0].Item) && r.Allows(&best.sides[1].Item):
		low, high := r.apply(&best, slices.Clone(r.pool))
		r.set(a, low)
		r.set(b, high)
	}
}
