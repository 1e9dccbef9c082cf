package scaling

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

// MirroredMeshes reports for each mesh whether a node above it, an instance or a joint ever mirrors it.
func MirroredMeshes(s *scene.Scene, tree scene.Tree) []bool {
	nodes := OfNodes(s, tree)
	skins := make([]bool, len(s.Skins))
	for i, skin := range s.Skins {
		skins[i] = slices.ContainsFunc(skin.Joints, func(joint int) bool { return nodes[joint].Mirrors })
		if skin.InverseBinds != nil {
			skins[i] = skins[i] || anyMirrors(skin.InverseBinds.Floats())
		}
	}
	meshes := make([]bool, len(s.Meshes))
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if node.Mesh == scene.None {
			continue
		}
		byJoint := node.Skin != scene.None && skins[node.Skin]
		if nodes[i].Mirrors || byJoint || ofAll(node.Instances.Floats("SCALE")).Mirrors {
			meshes[node.Mesh] = true
		}
	}
	return meshes
}

func anyMirrors(matrices []float32) bool {
	for values := range slices.Chunk(matrices, 16) {
		var m mgl64.Mat4
		for i, value := range values {
			m[i] = float64(value)
		}
		if m.Mat3().Det() < 0 {
			return true
		}
	}
	return false
}
