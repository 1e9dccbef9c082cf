package cluster

import "slices"

// refine joins groups that the descent parted early, where one draw is cheaper than two.
func (p *planner) refine(groups []Group) []Group {
	const window = 32
	for a := range groups {
		for b := a + 1; b < min(a+window, len(groups)) && len(groups[a].Members) > 0; b++ {
			joined := Group{Item: groups[a].Item}
			if joined.Add(&groups[b].Item); len(groups[b].Members) == 0 || !p.Allows(&joined.Item) {
				continue
			}
			if joined.Chance = p.Chance(&joined.Box); p.Cost(&joined) < p.Cost(&groups[a])+p.Cost(&groups[b]) {
				joined.Members = slices.Concat(groups[a].Members, groups[b].Members)
				groups[a], groups[b] = joined, Group{}
			}
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Members) == 0 })
}
