package verify

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// compareSingleRoot checks GODOT_single_root, under which Godot builds node 0 and
// what lies below it, and nothing else. Node 0 is then marked, so its place and
// all that follows it are compared like those of any marked node.
func (c *comparison) compareSingleRoot() {
	source, output := c.source, c.output
	switch {
	case len(source.Nodes) == 0:
	case source.SingleRoot && !output.SingleRoot:
		c.differ(wholeFile, "extensionsUsed", "no longer lists %s", gltfext.SingleRoot)
	case !source.SingleRoot && output.SingleRoot:
		c.differ(wholeFile, "extensionsUsed", "now lists %s, so Godot builds only node 0", gltfext.SingleRoot)
	case !source.SingleRoot:
	case source.partners[0] != 0:
		c.differ(source.describe(0), "index", "is no longer node 0, which %s makes the root", gltfext.SingleRoot)
	case len(source.furtherRoots()) == 0:
		for _, node := range output.furtherRoots() {
			c.differ(output.describe(node), "parent", "is a root beside node 0, so Godot never builds it")
		}
	}
}

// furtherRoots returns the nodes other than 0 that are shown and have no parent.
func (v *sceneInfo) furtherRoots() []int {
	return slices.DeleteFunc(v.Shown(), func(node int) bool { return node == 0 || v.tree.Parents[node] != scene.None })
}
