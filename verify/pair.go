package verify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// likeness is what a node is recognized by. Names may be empty or repeated.
type likeness struct {
	name, extras, scenes string
	reason               marks.Reason
	camera, light        bool
	lineage              uint64
}

func (v *side) nameOf(node int) (likeness, bool) {
	return likeness{name: v.Nodes[node].Name}, v.Nodes[node].Name != ""
}

func (v *side) roleOf(i int) (likeness, bool) {
	node := &v.Nodes[i]
	return likeness{
		name: node.Name, extras: v.nodeExtras(node).String(), scenes: v.scenes[i], reason: v.level.Marks[i].Reason,
		camera: node.Camera != scene.None, light: node.Extensions.Get(scene.ExtLights).Exists(),
	}, v.purpose(i) != ""
}

func (v *side) roleAndPlaceOf(node int) (likeness, bool) {
	l, ok := v.roleOf(node)
	l.lineage = v.lineages[node]
	return l, ok
}

// pairNodes finds each node that must stay in the output, by ever weaker
// likenesses. A weak pair is no proof: it only lets us say what has changed.
func (c *comparison) pairNodes() {
	wanted := slices.DeleteFunc(slices.Clone(c.source.tree.Order), func(node int) bool { return c.source.purpose(node) == "" })
	c.report.Nodes = len(wanted)
	for _, recognize := range []func(*side, int) (likeness, bool){(*side).roleAndPlaceOf, (*side).roleOf, (*side).nameOf} {
		if len(wanted) > 0 {
			wanted = c.pairBy(recognize, wanted)
		}
	}
	c.source.findFrames()
	c.output.findFrames()
}

// pairBy pairs nodes with the nearest of their like, and returns those left over.
func (c *comparison) pairBy(recognize func(*side, int) (likeness, bool), wanted []int) []int {
	free := map[likeness][]int{}
	for _, node := range c.output.tree.Order {
		if l, ok := recognize(c.output, node); ok && c.output.partners[node] == scene.None {
			free[l] = append(free[l], node)
		}
	}
	return slices.DeleteFunc(wanted, func(node int) bool {
		l, _ := recognize(c.source, node)
		candidates := free[l]
		if len(candidates) == 0 {
			return false
		}
		k := c.nearest(node, candidates)
		partner := candidates[k]
		copy(candidates[1:], candidates[:k])
		free[l] = candidates[1:]
		c.source.partners[node], c.output.partners[partner] = partner, node
		c.source.ids[node], c.output.ids[partner] = node, node
		c.source.anchors[node], c.output.anchors[partner] = c.source.marked(node), c.source.marked(node)
		return true
	})
}

// nearest returns the place among candidates of the one whose transform is most like node's.
func (c *comparison) nearest(node int, candidates []int) (best int) {
	const window = 1024 // tools keep nodes roughly in order, and looking further would take quadratic time
	least := math.Inf(1)
	for k := 0; k < min(len(candidates), window) && least > 0; k++ {
		distance := 0.0
		for i, value := range &c.output.worlds[candidates[k]] {
			distance += math.Abs(value - c.source.worlds[node][i])
		}
		if distance < least {
			best, least = k, distance
		}
	}
	return best
}
