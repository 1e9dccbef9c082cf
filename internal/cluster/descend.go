package cluster

// lookAhead returns the share of a draw that a cut of g may lose, in the hope that further cuts win it back.
func (p *planner) lookAhead(g *Group) float64 {
	// Where most views see a group they see both its halves too, above all by their spheres. Quarters may still gain.
	if g.VisibleProbability > 0.7 && g.Triangles > 4*p.DrawCost {
		return 1
	}
	return 0.1
}

// descend appends the cheapest groups that cutting g again and again can give, and returns their cost.
func (p *planner) descend(groups []Group, g Group) ([]Group, float64) {
	whole, allowed := p.Cost(&g), p.Allows(&g.Item)
	if len(g.Members) == 1 || p.IsCancelled() {
		return append(groups, g), whole
	}
	best := p.bestCut(&g)
	if allowed && best.cost > whole+p.lookAhead(&g)*p.DrawCost*g.VisibleProbability {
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

// apply rearranges members in place, and returns the two sides of c.
func (p *planner) apply(c *cut, members []int32) (low, high Group) {
	if c.bin == 0 {
		half := len(members) / 2
		return p.group(members[:half:half]), p.group(members[half:])
	}
	border := 0
	for k, i := range members {
		if c.binOf(&p.items[i].Box) < c.bin {
			members[border], members[k] = i, members[border]
			border++
		}
	}
	c.sides[0].Members, c.sides[1].Members = members[:border:border], members[border:len(members):len(members)]
	return c.sides[0], c.sides[1]
}
