package validate

import (
	"fmt"

	"github.com/scenebatch/scenebatch/scene"
)

// References multiply: a small file can place a mesh of many primitives on many
// nodes in many scenes. These limits bound the work that a valid scene stands for.
const (
	// maxObjects is the most primitives on nodes.
	maxObjects = 1 << 23
	// maxInstances is the most instances of primitives.
	maxInstances = 1 << 24
	// maxShown is the most nodes, objects and instances that all roots show together.
	maxShown = 1 << 25
	// maxRootsOfNode is the most roots that may show the same node.
	maxRootsOfNode = 1024
	// maxDeformed is the most vertices that skins and morph targets move, counted for each node and target.
	maxDeformed = 1 << 32
	// maxRepeatedJSON is the most bytes of the extras and extensions of meshes, counted for each node.
	maxRepeatedJSON = 1 << 30
	// maxAttributes is the most attributes of a primitive, of a morph target or of instances.
	maxAttributes = 256
	// MaxSlots is the most uses of textures in a material.
	MaxSlots = 256
)

// checkWork takes time only for what the scene holds, not for what that multiplies into.
func checkWork(s *scene.Scene, tree scene.Tree) error {
	var objects, instances, deformed, repeated, shown int64
	weights := meshSizes(s)
	below := make([]int64, len(s.Nodes)) // what each node shows, with its descendants
	for k := len(tree.Order) - 1; k >= 0; k-- {
		i := tree.Order[k]
		if node := &s.Nodes[i]; node.Mesh != scene.None {
			primitives := int64(len(s.Meshes[node.Mesh].Primitives))
			weight := &weights[node.Mesh]
			objects += primitives
			repeated += weight.json
			deformed = min(deformed+weight.morphed, maxDeformed+1)
			if len(node.Instances) > 0 {
				primitives *= int64(node.Instances[0].Count)
				instances = min(instances+primitives, maxInstances+1)
			}
			if node.Skin != scene.None {
				deformed += weight.vertices + primitives*int64(len(s.Skins[node.Skin].Joints))
			}
			below[i] += primitives
		}
		below[i]++
		if tree.Parents[i] != scene.None {
			below[tree.Parents[i]] += below[i]
		}
	}
	roots, mostRoots := make([]int64, len(s.Nodes)), int64(0)
	for _, root := range s.Roots {
		for _, node := range root.Nodes {
			roots[node]++
			shown += below[node]
			mostRoots = max(mostRoots, roots[node])
		}
	}
	for _, limit := range []struct {
		count, most int64
		what        string
	}{
		{objects, maxObjects, "primitives on nodes"},
		{instances, maxInstances, "instances"},
		{mostRoots, maxRootsOfNode, "scenes that show the same node"},
		{shown, maxShown, "nodes and objects in all scenes together"},
		{deformed, maxDeformed, "skinned and morphed vertices"},
		{repeated, maxRepeatedJSON, "bytes of extras and extensions on the meshes of its nodes"},
	} {
		if limit.count > limit.most {
			return fmt.Errorf("it has more than the limit of %d %s; split the level", limit.most, limit.what)
		}
	}
	return nil
}

// meshSize is what a mesh adds for each node that has it.
type meshSize struct{ vertices, morphed, json int64 }

func meshSizes(s *scene.Scene) []meshSize {
	size := func(p *scene.Properties) int64 { return int64(len(p.Extras) + len(p.Extensions) + len(p.Unknown)) }
	weights := make([]meshSize, len(s.Meshes))
	for m := range s.Meshes {
		weight := &weights[m]
		weight.json = size(&s.Meshes[m].Properties)
		for _, p := range s.Meshes[m].Primitives {
			weight.vertices += int64(p.VertexCount())
			weight.morphed += int64(p.VertexCount()) * int64(len(p.Targets))
			weight.json += size(&p.Properties)
		}
	}
	return weights
}
