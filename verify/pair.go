package verify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// nodeKey is what a node is recognized by. Names may be empty or repeated.
type nodeKey struct {
	name, extras, scenes string
	reason               marks.Reason
	camera, light        bool
	pathHash             uint64
}

type keyFunc func(v *sceneInfo, node int) (key nodeKey, ok bool)

func (v *sceneInfo) nameKey(node int) (nodeKey, bool) {
	return nodeKey{name: v.Nodes[node].Name}, v.Nodes[node].Name != ""
}

func (v *sceneInfo) roleKey(i int) (nodeKey, bool) {
	node := &v.Nodes[i]
	return nodeKey{
		name: node.Name, extras: v.nodeExtras(node).String(), scenes: v.scenes[i], reason: v.level.Marks[i].Reason,
		camera: node.Camera != scene.None, light: node.Extensions.Get(gltfext.Lights).Exists(),
	}, v.whyKept(i) != ""
}

func (v *sceneInfo) roleAndPathKey(node int) (nodeKey, bool) {
	l, ok := v.roleKey(node)
	l.pathHash = v.pathHashes[node]
	return l, ok
}

// pairNodes finds each node that must stay in the output, by ever looser
// keys. A loose match is no proof: it only lets us say what has changed.
func (c *comparison) pairNodes() {
	wanted := slices.DeleteFunc(slices.Clone(c.source.tree.Order),
		func(node int) bool { return c.source.whyKept(node) == "" })
	c.report.Nodes = len(wanted)
	for _, keyOf := range []keyFunc{(*sceneInfo).roleAndPathKey, (*sceneInfo).roleKey, (*sceneInfo).nameKey} {
		if len(wanted) > 0 {
			wanted = c.pairBy(keyOf, wanted)
		}
	}
	c.source.findFrames()
	c.output.findFrames()
}

// pairBy pairs each node with the nearest one of equal key, and returns those left over.
func (c *comparison) pairBy(keyOf keyFunc, wanted []int) []int {
	free := map[nodeKey][]int{}
	for _, node := range c.output.tree.Order {
		if l, ok := keyOf(c.output, node); ok && c.output.partners[node] == scene.None {
			free[l] = append(free[l], node)
		}
	}
	return slices.DeleteFunc(wanted, func(node int) bool {
		l, _ := keyOf(c.source, node)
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
