package verify

import (
	"hash/crc32"
	"strings"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// nodeExtras returns the fields of a node's extras. Those of a Unity object hold
// indices, which may be renumbered: a mesh counts by its number of triangles
// there, and a material by its name.
func (v *sceneInfo) nodeExtras(node *scene.Node) fields {
	if !strings.Contains(string(node.Extras), `"unity"`) {
		return extrasFields(node.Extras)
	}
	alone := scene.Scene{Default: scene.None, Nodes: []scene.Node{scene.NewNode("")}}
	alone.Nodes[0].Extras = node.Extras
	refs.Relink(&alone, func(kind refs.Kind, index int) (mark int) {
		if kind == refs.Material {
			return int(crc32.ChecksumIEEE([]byte(v.Materials[index].Name())) >> 1)
		}
		for _, p := range v.Meshes[index].Primitives {
			mark += p.Triangles()
		}
		return mark
	})
	return extrasFields(alone.Nodes[0].Extras)
}
