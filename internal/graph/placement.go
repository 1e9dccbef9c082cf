// Package graph answers questions about a scene's hierarchy: what shows a node, and where.
package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

// ShownBy returns for each node the numbers of the roots that show it, each followed by a space, or "" if none
// does. Equal keys mean the same roots. A file without any root shows every node, as if in root 0.
func ShownBy(s *scene.Scene, tree scene.Tree) []string {
	if len(s.Roots) == 0 {
		return slices.Repeat([]string{"0 "}, len(s.Nodes))
	}
	keys := make([]string, len(s.Nodes))
	for i, root := range s.Roots {
		label := strconv.Itoa(i) + " "
		for _, node := range root.Nodes {
			keys[node] += label
		}
	}
	for _, i := range tree.Order {
		if parent := tree.Parents[i]; parent != scene.None {
			keys[i] = keys[parent]
		}
	}
	return keys
}

// Placements returns each matrix that puts a node's mesh into the world: one for each instance, or else
// the node's own, which shares the memory of worlds.
func Placements(s *scene.Scene, worlds []mgl64.Mat4, node int) []mgl64.Mat4 {
	placements := s.Nodes[node].InstanceMatrices()
	if placements == nil {
		return worlds[node : node+1 : node+1]
	}
	for i := range placements {
		placements[i] = worlds[node].Mul4(placements[i])
	}
	return placements
}

// Path returns the names from the top of the hierarchy down to node, joined by slashes.
func Path(s *scene.Scene, tree scene.Tree, node int) string {
	var names []string
	for ; node != scene.None; node = tree.Parents[node] {
		names = append(names, s.Nodes[node].Name)
	}
	slices.Reverse(names)
	return strings.Join(names, "/")
}
