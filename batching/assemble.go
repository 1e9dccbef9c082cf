package batching

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// assembler builds the output scene. Until the last step it only adds, so the source's numbers hold.
type assembler struct {
	*batcher
	out       *scene.Scene
	stays     []bool // of each of the source's nodes
	namer     namer
	whites    map[int]int       // for tinted batches: a material without its base colour
	repeated  map[repeatKey]int // the mesh of instanced batches
	bakedInto map[bakeKey]int   // the node of a baked model
	packer    packer
}

type repeatKey struct {
	geometry *scene.Geometry
	material int
	variants string
}

type bakeKey struct {
	space            int
	scenes, lightmap string
	origin           mgl64.Vec3
}

// finished is a batch with its geometry.
type finished struct {
	*batch
	class     int
	origin    mgl64.Vec3
	primitive scene.Primitive
}

func (b *batcher) assemble() *scene.Scene {
	batches := b.combineAll()
	a := &assembler{
		batcher: b, out: cloneWithRoom(b.source, len(batches)),
		whites: map[int]int{}, repeated: map[repeatKey]int{}, bakedInto: map[bakeKey]int{}, packer: packer{},
	}
	a.removeMerged()
	a.stays = a.survivors()
	a.namer = a.newNamer()
	for i := range batches {
		a.add(&batches[i])
	}
	a.reportLostNames()
	return a.prune()
}

func (b *batcher) combineAll() []finished {
	var batches []finished
	for i, c := range b.classes {
		for k := range c.batches {
			batches = append(batches, finished{batch: &c.batches[k], class: i, origin: c.precision.origin(&c.batches[k].box)})
		}
	}
	if b.Prepare.ForCompression {
		renumberMirrored(batches)
	}
	twins := b.findTwins(batches)
	parallel.Ranges(len(batches), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if f := &batches[i]; !f.instanced {
				f.primitive = b.combine(b.classes[f.class], f.batch, f.origin)
			}
		}
	})
	for i, first := range twins {
		batches[i].primitive.Geometry = batches[first].primitive.Geometry
	}
	return batches
}

// cloneWithRoom returns a clone of s that takes more nodes without copying their long list again.
func cloneWithRoom(s *scene.Scene, nodes int) *scene.Scene {
	bare := *s
	bare.Nodes = nil
	clone := bare.Clone()
	clone.Nodes = append(make([]scene.Node, 0, len(s.Nodes)+nodes), s.Nodes...)
	for i := range clone.Roots {
		clone.Roots[i].Nodes = slices.Clip(clone.Roots[i].Nodes) // so that appending copies
	}
	return clone
}

func (a *assembler) add(f *finished) {
	c, first := a.classes[f.class], &f.pieces[0]
	record := Batch{Class: f.class, Instanced: f.instanced, Objects: make([]int, len(f.pieces))}
	for i, p := range f.pieces {
		record.Objects[i] = p.index
		record.Triangles += p.geometry.Triangles()
	}
	if f.instanced {
		f.primitive = scene.Primitive{Geometry: first.geometry, Material: a.materials.plainFor(first.primitive), Properties: first.primitive.Properties}
		a.require(gltfext.Instancing) // a loader that passed over it would draw one instance, in the wrong place
	} else if f.primitive.Recipe.(*recipe).tints != nil {
		f.primitive.Material = a.white(c.Material)
	}
	if a.Bake && c.Stem != "" && !a.namer.oneStem {
		// The name stands in for a material, and the model's one node cannot bear them all.
		f.primitive.Extras = f.primitive.Extras.With("name", scene.Quote(c.Stem))
	}
	record.Vertices, record.IndexBits = f.primitive.VertexCount(), 8*f.primitive.Indices.Format.Size()

	record.Node = a.nodeFor(f)
	node := &a.out.Nodes[record.Node]
	if node.Mesh == scene.None {
		node.Mesh = a.meshFor(f, node.Name)
	}
	mesh := &a.out.Meshes[node.Mesh]
	if !f.instanced || len(mesh.Primitives) == 0 {
		mesh.Primitives = append(mesh.Primitives, f.primitive)
	}
	record.Name, record.Mesh, record.Primitive = node.Name, node.Mesh, len(mesh.Primitives)-1
	a.plan.Batches = append(a.plan.Batches, record)
}

func (a *assembler) require(extension string) {
	if !slices.Contains(a.out.Required, extension) {
		a.out.Required = append(a.out.Required, extension)
	}
}

func (a *assembler) nodeFor(f *finished) int {
	c, index := a.classes[f.class], len(a.out.Nodes)
	if a.Bake {
		key := bakeKey{c.Space, c.Scenes, c.Lightmap, f.origin}
		if existing, found := a.bakedInto[key]; found {
			return existing
		}
		a.bakedInto[key] = index
	}
	if a.packs(f) {
		if packed := a.packer.nodeFor(f, c, index); packed != index {
			return packed
		}
	}
	node := scene.NewNode(a.name(f))
	node.Translation = f.origin
	if lightmap := f.pieces[0].lightmap; lightmap != nil {
		node.Properties = lightmap.Properties()
	}
	if c.Group != "" && !a.Bake && !a.packs(f) {
		node.Extras = marks.WithGroup(node.Extras, c.Group)
	}
	if f.instanced {
		placeInstances(&node, f.pieces)
	}
	a.out.Nodes = append(a.out.Nodes, node)
	a.attach(index, c)
	return index
}

// attach puts a new node where the objects of a class were: below their marked ancestor, or in their roots.
func (a *assembler) attach(index int, c *class) {
	if c.Space != scene.None {
		parent := &a.out.Nodes[c.Space]
		if len(parent.Children) == len(a.source.Nodes[c.Space].Children) {
			parent.Children = slices.Clip(parent.Children) // still the source's list
		}
		parent.Children = append(parent.Children, index)
		return
	}
	if len(a.out.Roots) == 0 {
		return // having no parent is enough to be shown
	}
	for field := range strings.FieldsSeq(c.Scenes) {
		root, _ := strconv.Atoi(field) // findPlaces wrote it
		a.out.Roots[root].Nodes = append(a.out.Roots[root].Nodes, index)
	}
}

func (a *assembler) meshFor(f *finished, name string) int {
	if f.instanced {
		key := repeatKey{f.primitive.Geometry, f.primitive.Material, a.classes[f.class].Variants}
		if existing, found := a.repeated[key]; found {
			return existing
		}
		a.repeated[key] = len(a.out.Meshes)
	}
	a.out.Meshes = append(a.out.Meshes, scene.Mesh{Name: name, Culled: a.culled(f)})
	return len(a.out.Meshes) - 1
}

// white returns a copy of a material whose base colour leaves vertex colours as they are.
func (a *assembler) white(material int) int {
	if _, found := a.whites[material]; !found {
		source := a.source.Materials[material]
		white := source.With("pbrMetallicRoughness.baseColorFactor", scene.JSON(fmt.Sprintf("[1,1,1,%v]", source.View().BaseColor[3])))
		a.whites[material], a.out.Materials = len(a.out.Materials), append(a.out.Materials, scene.Material{JSON: white})
	}
	return a.whites[material]
}
