package assemble

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// Layout says which batches share a node. For one output it returns a function
// that finds or adds the node of each batch in turn.
type Layout func(*assembler) func(*batch) (node int)

// NodePerBatch is the layout for engines that cull nodes.
func NodePerBatch(a *assembler) func(*batch) int { return a.addOwnNode }

func (a *assembler) addOwnNode(b *batch) int {
	prefix := plainPrefix
	if material := a.level.Materials.At(b.Class.Material).Name; material != "" {
		prefix += "_" + material
	}
	index := a.addNode(b, stemPrefix(b.Class.Stem, prefix))
	node := &a.out.Nodes[index]
	if b.Class.Group != "" {
		node.Extras = marks.WithGroup(node.Extras, b.Class.Group)
	}
	if b.Instanced && len(b.Pieces) == 1 {
		node.Transform = a.transformOf(&b.Pieces[0])
		if b.Class.Stem == "" {
			node.Name = "" // such nodes are so many that their names would weigh
		}
	} else if b.Instanced {
		placeInstances(node, b.Pieces)
		// A loader that passed over the extension would draw one instance, in the wrong place.
		if !slices.Contains(a.out.Required, gltfext.Instancing) {
			a.out.Required = append(a.out.Required, gltfext.Instancing)
		}
	}
	return index
}

// nodeKey is what batches must have in common to share a node.
type nodeKey struct {
	space            int
	scenes, lightmap string
	origin           mgl64.Vec3
	lod              int // which its name tells
}

func (b *batch) nodeKey() nodeKey {
	return nodeKey{b.Class.Space, b.Class.Scenes, b.Class.Lightmap, b.origin, b.Class.LOD}
}

// OneMesh is the layout of a baked model, whose batches are the primitives of as few meshes as can be.
func OneMesh(a *assembler) func(*batch) int {
	classes := a.level.Classes
	oneStem := !slices.ContainsFunc(classes, func(c *classify.Class) bool { return c.Stem != classes[0].Stem })
	nodes := map[nodeKey]int{}
	return func(b *batch) int {
		prefix := "model"
		if oneStem {
			prefix = stemPrefix(b.Class.Stem, prefix)
		} else if b.Class.Stem != "" {
			// The name takes the place of a material, and the model's one node cannot bear them all.
			b.primitive.Extras = b.primitive.Extras.With("name", scene.Quote(b.Class.Stem))
		}
		key := b.nodeKey()
		if _, found := nodes[key]; !found {
			nodes[key] = a.addNode(b, prefix)
		}
		return nodes[key]
	}
}

// Packed puts consecutive batches into combined meshes, as Unity's static batching
// has them: one set of buffers with 16-bit indices, whose parts are culled and drawn apart.
func Packed(culled scene.Culled) Layout {
	type key struct {
		nodeKey
		stem    string // which the name tells
		normals bool   // they have no neutral value
	}
	type combined struct{ node, vertices int }
	return func(a *assembler) func(*batch) int {
		open := map[key]*combined{}
		add := func(b *batch) int {
			node := a.addNode(b, stemPrefix(b.Class.Stem, "combined"))
			a.out.Meshes[a.out.Nodes[node].Mesh].Culled = culled
			return node
		}
		return func(b *batch) int {
			vertices := b.primitive.VertexCount()
			switch {
			case b.Instanced:
				return a.addOwnNode(b)
			case vertices > arrays.MaxVertices16:
				return add(b)
			}
			k := key{b.nodeKey(), b.Class.Stem, b.primitive.Attributes.Get(attrib.Normal) != nil}
			if open[k] == nil || open[k].vertices+vertices > arrays.MaxVertices16 {
				open[k] = &combined{node: add(b)}
			}
			open[k].vertices += vertices
			return open[k].node
		}
	}
}
