package pipeline

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// suitCoreOnly readies the scene for a target that loads no quantization or instancing, which the source may have.
func (j *job) suitCoreOnly() {
	j.scene = dequantized(j.scene)
	if i := slices.IndexFunc(j.scene.Nodes, func(n scene.Node) bool { return len(n.Instances) > 0 }); i >= 0 {
		j.messages = append(j.messages, diag.Message{
			ID: "target-instancing", Object: scene.Describe(scene.KindNode, i, j.scene.Nodes[i].Name),
			Text:   fmt.Sprintf("it stays instanced by %s, which %s cannot load", scene.ExtInstancing, j.Target),
			Remedy: "export the level without GPU instances",
		})
	}
}

// dequantized returns s with floats wherever core glTF demands them. What was shared stays shared.
func dequantized(s *scene.Scene) *scene.Scene {
	floats := map[*scene.Accessor]*scene.Accessor{}
	widen := func(attributes scene.Attributes) scene.Attributes {
		attributes = slices.Clone(attributes)
		for i, a := range attributes {
			if !gltf.NeedsQuantization(a.Semantic, a.Format) {
				continue
			}
			if floats[a.Accessor] == nil {
				wide := *a.Accessor
				wide.Array = vertexfmt.FloatArray(a.Floats(), int(a.Format.Dimension))
				floats[a.Accessor] = &wide
			}
			attributes[i].Accessor = floats[a.Accessor]
		}
		return attributes
	}
	widened := map[*scene.Geometry]*scene.Geometry{}
	for _, g := range s.Geometries() {
		held := g.Load(nil)
		wide := &scene.Geometry{Mode: held.Mode, Attributes: widen(held.Attributes), Indices: held.Indices}
		for _, target := range held.Targets {
			wide.Targets = append(wide.Targets, widen(target))
		}
		widened[g] = wide
	}
	s = s.Clone()
	for m := range s.Meshes {
		primitives := slices.Clone(s.Meshes[m].Primitives)
		for i := range primitives {
			primitives[i].Geometry = widened[primitives[i].Geometry]
		}
		s.Meshes[m].Primitives = primitives
	}
	return s
}
