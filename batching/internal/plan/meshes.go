package plan

import (
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// firstEqualMeshes returns for each mesh the one that its nodes are to use if they stay: the first with the same
// primitives and extras. A mesh counts only if all its objects may merge, so that no game can be looking for it.
//
// Names must agree but for a copy suffix, unless the engine instances by itself: there one mesh is one draw.
func firstEqualMeshes(level *classify.Level, anyName bool) []int {
	type key struct {
		geometry *scene.Geometry
		material int
		stem     string
		scene.Properties
	}
	s := level.Source
	pinned := make([]bool, len(s.Meshes))
	for i, reason := range level.Reasons {
		if reason.Code != "" {
			pinned[s.Nodes[level.Objects[i].Node].Mesh] = true
		}
	}
	same := func(x, y scene.Primitive) bool {
		return x.Geometry == y.Geometry && x.Material == y.Material && x.Properties == y.Properties
	}
	firsts, seen := make([]int, len(s.Meshes)), map[key]int{}
	for i, mesh := range s.Meshes {
		firsts[i] = i
		if pinned[i] || len(mesh.Primitives) == 0 {
			continue
		}
		k := key{geometry: mesh.Primitives[0].Geometry, material: mesh.Primitives[0].Material}
		k.Properties = mesh.Properties
		if !anyName {
			k.stem = marks.Stem(mesh.Name)
		}
		if first, found := seen[k]; found && slices.EqualFunc(s.Meshes[first].Primitives, mesh.Primitives, same) {
			firsts[i] = first
		} else {
			seen[k] = i
		}
	}
	return firsts
}
