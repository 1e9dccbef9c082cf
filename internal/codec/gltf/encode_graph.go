package gltf

import (
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// encoder writes the objects of a scene, and stores the accessors that they use.
type encoder struct {
	*scene.Scene
	*text
	storage                          store
	instanced, quantized, compressed bool
}

// store gives accessors their numbers: a file's own [storage], or its links into a [Library].
type store interface {
	addPrimitive(p *scene.Primitive)
	add(a *scene.Accessor, target int, bounded bool) int
	packing(a *scene.Accessor) (meshopt.Packing, vertexfmt.Format)
}

func (e *encoder) writeGraph() {
	e.intUnless("scene", e.Default, scene.None)
	e.objects("scenes", len(e.Roots), func(i int) {
		e.string("name", e.Roots[i].Name)
		e.ints("nodes", e.Roots[i].Nodes)
		e.properties(e.Roots[i].Properties)
	})
	emptyMeshes := map[int]bool{}
	for i := range e.Meshes {
		if !slices.ContainsFunc(e.Meshes[i].Primitives, func(p scene.Primitive) bool { return !empty(p) }) {
			emptyMeshes[i] = true
		}
	}
	e.objects("nodes", len(e.Nodes), func(i int) {
		node := &e.Nodes[i]
		e.string("name", node.Name)
		if emptyMeshes[node.Mesh] {
			node = new(*node)
			node.Mesh, node.Skin, node.Weights, node.Instances = scene.None, scene.None, nil, nil
		}
		e.intUnless("mesh", node.Mesh, scene.None)
		e.intUnless("camera", node.Camera, scene.None)
		e.intUnless("skin", node.Skin, scene.None)
		e.writeTransform(&node.Transform)
		e.floats("weights", node.Weights, 64)
		e.ints("children", node.Children)
		properties := node.Properties
		if len(node.Instances) > 0 {
			var attributes text
			attributes.object("", func() {
				for _, a := range node.Instances {
					attributes.int(a.Semantic, e.storage.add(a.Accessor, targetNone, false))
				}
			})
			properties.Extensions = properties.Extensions.With(instancesPath, scene.JSON(attributes.bytes))
			e.instanced = true
		}
		e.properties(properties)
	})
}

func (e *encoder) writeTransform(t *scene.Transform) {
	if t.Matrix != nil {
		e.floats("matrix", t.Matrix[:], 64)
		return
	}
	identity := scene.Identity()
	if t.Translation != identity.Translation {
		e.floats("translation", t.Translation[:], 64)
	}
	if t.Rotation != identity.Rotation {
		e.floats("rotation", t.Rotation[:], 64)
	}
	if t.Scale != identity.Scale {
		e.floats("scale", t.Scale[:], 64)
	}
}

func (e *encoder) writeMeshes() {
	e.objects("meshes", len(e.Meshes), func(m int) {
		mesh := &e.Meshes[m]
		e.string("name", mesh.Name)
		primitives, weights := mesh.Primitives, mesh.Weights
		if slices.ContainsFunc(primitives, empty) {
			primitives = slices.DeleteFunc(slices.Clone(primitives), empty)
		}
		if len(primitives) == 0 {
			primitives, weights = placeholder(), nil
		}
		e.objects("primitives", len(primitives), func(i int) { e.writePrimitive(&primitives[i]) })
		e.floats("weights", weights, 64)
		e.properties(mesh.Properties)
	})
}

// empty reports whether p has no vertices or no indices, which glTF forbids.
func empty(p scene.Primitive) bool {
	return len(p.Attributes) == 0 || p.Attributes[0].Count == 0 || p.Indices != nil && p.Indices.Count == 0
}

// placeholder keeps the number of a mesh that has nothing to write. No node is given that mesh.
var placeholder = sync.OnceValue(func() []scene.Primitive {
	corners := scene.Attributes{{Semantic: attrib.Position, Accessor: scene.FloatAccessor(make([]float32, 9), 3)}}
	return []scene.Primitive{{Geometry: &scene.Geometry{Attributes: corners}, Material: scene.None}}
})

func (e *encoder) writePrimitive(p *scene.Primitive) {
	e.storage.addPrimitive(p)
	e.object("attributes", func() { e.writeAttributes(p.Attributes) })
	if p.Indices != nil {
		e.int("indices", e.storage.add(p.Indices, targetIndices, false))
	}
	e.intUnless("material", p.Material, scene.None)
	e.intUnless("mode", slices.Index(modes[:], p.Mode), 4)
	e.objects("targets", len(p.Targets), func(i int) { e.writeAttributes(p.Targets[i]) })
	e.properties(p.Properties)
}

func (e *encoder) writeAttributes(attributes scene.Attributes) {
	for _, a := range attributes {
		e.int(a.Semantic, e.storage.add(a.Accessor, targetVertices, a.Semantic == attrib.Position))
		_, format := e.storage.packing(a.Accessor)
		e.quantized = e.quantized || NeedsQuantization(a.Semantic, format)
	}
}

// NeedsQuantization reports whether only KHR_mesh_quantization allows a format for an attribute.
func NeedsQuantization(semantic string, format vertexfmt.Format) bool {
	if format.Component.IsFloat() {
		return false
	}
	if attrib.Family(semantic) == "TEXCOORD" {
		return !format.Normalized || format.Component.IsSigned()
	}
	return semantic == attrib.Position || semantic == attrib.Normal || semantic == attrib.Tangent
}

func (e *encoder) writeSkins() {
	e.objects("skins", len(e.Skins), func(i int) {
		skin := &e.Skins[i]
		e.string("name", skin.Name)
		e.ints("joints", skin.Joints)
		e.intUnless("skeleton", skin.Skeleton, scene.None)
		if skin.InverseBinds != nil {
			e.int("inverseBindMatrices", e.storage.add(skin.InverseBinds, targetNone, false))
		}
		e.properties(skin.Properties)
	})
}

func (e *encoder) writeAnimations() {
	e.objects("animations", len(e.Animations), func(a int) {
		animation := &e.Animations[a]
		e.string("name", animation.Name)
		e.objects("channels", len(animation.Channels), func(i int) {
			channel := &animation.Channels[i]
			e.int("sampler", channel.Sampler)
			e.object("target", func() {
				e.intUnless("node", channel.Node, scene.None)
				e.string("path", channel.Path)
				e.properties(channel.Target)
			})
			e.properties(channel.Properties)
		})
		e.objects("samplers", len(animation.Samplers), func(i int) {
			sampler := &animation.Samplers[i]
			e.int("input", e.storage.add(sampler.Input, targetNone, true))
			e.int("output", e.storage.add(sampler.Output, targetNone, false))
			e.string("interpolation", sampler.Interpolation)
			e.properties(sampler.Properties)
		})
		e.properties(animation.Properties)
	})
}
