package cluster

import "math"

// Items are told apart by x, y, z, and by size, which keeps the ground and the
// sky from spoiling the boxes of small things.
const (
	axes     = 4
	sizeAxis = 3
	bins     = 12
)

// lookAhead is the share of a draw that a cut may lose, in the hope that further cuts win it back.
var LookAhead = 0.3

// descend appends the cheapest groups that cutting g again and again can give, and returns their cost.
func (p *planner) descend(groups []Group, g Group) ([]Group, float64) {
	whole, allowed := p.Cost(&g), p.Allows(&g.Item)
	if len(g.Members) == 1 {
		return append(groups, g), whole
	}
	best := p.bestCut(g.Members, &g.Item)
	if allowed && best.cost > whole+LookAhead*p.DrawCost*g.Chance {
		return append(groups, g), whole
	}
	start := len(groups)
	low, high := p.apply(&best, g.Members)
	groups, lowCost := p.descend(groups, low)
	groups, highCost := p.descend(groups, high)
	if allowed && whole <= lowCost+highCost {
		return append(groups[:start], g), whole
	}
	return groups, lowCost + highCost
}

// cut divides items by their bin along an axis.
type cut struct {
	scale
	bin   int // the first on the high side; 0 if nothing tells the items apart
	sides [2]Group
	cost  float64
}

// scale maps the keys along one axis to bins.
type scale struct {
	axis        int
	from, slope float64
}

func (s *scale) binOf(key *[axes]float64) int {
	return min(max(int((key[s.axis]-s.from)*s.slope), 0), bins-1)
}

func (p *planner) bestCut(members []int32, sum *Item) cut {
	low, high := p.keys[members[0]], p.keys[members[0]]
	for _, i := range members {
		for axis, key := range &p.keys[i] {
			if key < low[axis] {
				low[axis] = key
			}
			if key > high[axis] {
				high[axis] = key
			}
		}
	}
	best := cut{cost: math.Inf(1)}
	widest := max(high[0]-low[0], high[1]-low[1], high[2]-low[2])
	for axis := range axes {
		// Estimates are the costly part, so axes that cannot matter are passed over.
		spread, promising := high[axis]-low[axis], false
		if axis == sizeAxis {
			promising = 4*high[axis]*high[axis] > sum.Box.Extent()
		} else {
			promising = 6*spread > widest
		}
		if spread > 0 && promising {
			p.sweep(&best, members, scale{axis, low[axis], bins / spread})
		}
	}
	return best
}

// sweep tries a cut at each border between bins, and keeps the cheapest in best.
func (p *planner) sweep(best *cut, members []int32, s scale) {
	var within, above [bins]Item
	for bin := range within {
		within[bin] = nothing()
	}
	for _, i := range members {
		within[s.binOf(&p.keys[i])].Add(&p.items[i])
	}
	above[bins-1] = within[bins-1]
	for bin := bins - 2; bin > 0; bin-- {
		above[bin] = above[bin+1]
		above[bin].Add(&within[bin])
	}
	below := nothing()
	for bin := 1; bin < bins; bin++ {
		if within[bin-1].Box.IsEmpty() || above[bin].Box.IsEmpty() {
			continue
		}
		below.Add(&within[bin-1])
		sides := [2]Group{{Item: below}, {Item: above[bin]}}
		cost := 0.0
		for k := range sides {
			sides[k].Chance = p.Chance(&sides[k].Box)
			cost += p.estimate(&sides[k].Item, sides[k].Chance)
		}
		if cost < best.cost {
			*best = cut{s, bin, sides, cost}
		}
	}
}

// apply rearranges members in place, and returns the two sides of c.
func (p *planner) apply(c *cut, members []int32) (low, high Group) {
	if c.bin == 0 {
		half := len(members) / 2
		return p.group(members[:half:half]), p.group(members[half:])
	}
	border := 0
	for k, i := range members {
		if c.binOf(&p.keys[i]) < c.bin {
			members[border], members[k] = i, members[border]
			border++
		}
	}
	c.sides[0].Members, c.sides[1].Members = members[:border:border], members[border:len(members):len(members)]
	return c.sides[0], c.sides[1]
}
