package cluster

// Whole returns one group of all items.
func Whole(items []Item, model Model) Group {
	members := make([]int32, len(items))
	for i := range members {
		members[i] = int32(i)
	}
	return (&planner{model, items}).group(members)
}

// Halve returns the two sides of the cheapest cut through a group of several items, whether or not it pays.
// It rearranges the members of g, so that those of the first side come first.
func Halve(items []Item, model Model, g *Group) (low, high Group) {
	p := &planner{model, items}
	return p.apply(new(p.bestCut(g)), g.Members)
}
