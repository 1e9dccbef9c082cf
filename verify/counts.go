package verify

import "slices"

// compareBlended checks that blended surfaces are still as many draws, which renderers sort by depth.
func (c *comparison) compareBlended() {
	for _, g := range c.groups {
		if c.MergeBlended || c.Baked || len(g[0]) == 0 || len(g[1]) == 0 || !g[0][0].material.blended {
			continue
		}
		if was, is := visibleDraws(g[0]), visibleDraws(g[1]); is < was {
			c.differ(g[0][0].String(), "blending",
				"it and the surfaces like it were %d draws and are %d, which can no longer be sorted by depth", was, is)
		}
	}
}

func visibleDraws(objects []*object) int {
	draws := map[*draw]bool{}
	for _, o := range objects {
		for i := 0; i < o.elements && !draws[o.draw]; i++ {
			if !o.degenerate(i) {
				draws[o.draw] = true
			}
		}
	}
	return len(draws)
}

// compareCounts catches what matching by tiles misses: two elements on either
// side of a border may both have found the same partner, one in each tile.
func (c *comparison) compareCounts() {
	for _, g := range c.groups {
		if slices.ContainsFunc(slices.Concat(g[0], g[1]), func(o *object) bool { return o.unmatched != nil }) {
			continue
		}
		var totals [2]int
		for which, objects := range g {
			for _, o := range objects {
				totals[which] += o.elements
			}
		}
		for which, objects := range g {
			if surplus := totals[which] - totals[1-which]; surplus > 0 && surplus > countDispensable(objects) {
				c.differ(objects[0].String(), objects[0].noun()+"s", "it and the objects like it had %d and have %d",
					totals[0], totals[1])
			}
		}
	}
}

func countDispensable(objects []*object) (count int) {
	for _, o := range objects {
		for i := range o.elements {
			if o.dispensable(i) {
				count++
			}
		}
	}
	return count
}
