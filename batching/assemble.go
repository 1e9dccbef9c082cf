package batching

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// assembler builds the output scene. Until the last step it only adds, so the source's numbers hold.
type assembler struct {
	*batcher
	out       *scene.Scene
	names     map[string]int
	whites    map[int]int       // for tinted batches: a material without its base colour
	repeated  map[repeatKey]int // the mesh of instanced batches
	bakedInto map[bakeKey]int   // the node of a baked model
	packer    packer
	oneStem   bool // all classes have the same, so a baked model can be named by it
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
	var batches []finished
	for i, c := range b.classes {
		for k := range c.batches {
			batches = append(batches, finished{batch: &c.batches[k], class: i, origin: c.precision.origin(&c.batches[k].box)})
		}
	}
	if b.Prepare.ForCompression {
		renumberMirrored(batches)
	}
	parallel.Ranges(len(batches), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if f := &batches[i]; !f.instanced {
				f.primitive = b.combine(b.classes[f.class], f.batch, f.origin)
			}
		}
	})
	// Room for the batches' nodes, so that the list is copied once.
	out := *b.source
	out.Nodes = nil
	out = *out.Clone()
	out.Nodes = append(make([]scene.Node, 0, len(b.source.Nodes)+len(batches)), b.source.Nodes...)
	a := &assembler{
		batcher: b, out: &out, names: map[string]int{}, whites: map[int]int{},
		repeated: map[repeatKey]int{}, bakedInto: map[bakeKey]int{}, packer: packer{},
	}
	a.oneStem = !slices.ContainsFunc(b.classes, func(c *class) bool { return c.Stem != b.classes[0].Stem })
	for i := range a.out.Roots {
		a.out.Roots[i].Nodes = slices.Clip(a.out.Roots[i].Nodes) // so that appending copies
	}
	a.removeMerged()
	for i := range batches {
		a.add(&batches[i])
	}
	a.reportLostNames()
	return a.prune()
}

func (a *assembler) add(f *finished) {
	c, first := a.classes[f.class], &f.pieces[0]
	record := Batch{Class: f.class, Instanced: f.instanced, Objects: make([]int, len(f.pieces))}
	for i, p := range f.pieces {
		record.Objects[i] = p.index
		record.Triangles += p.geometry.Triangles()
	}
	if f.instanced {
		f.primitive = scene.Primitive{
			Geometry: first.geometry, Material: standIn(a.materials.untinted, first.primitive.Material), Properties: first.primitive.Properties,
		}
	} else if f.primitive.Recipe.(*recipe).tints != nil {
		f.primitive.Material = a.white(c.Material)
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
	if f.instanced {
		placeInstances(&node, f.pieces)
	}
	a.out.Nodes = append(a.out.Nodes, node)
	if c.Space != scene.None {
		parent := &a.out.Nodes[c.Space]
		if len(parent.Children) == len(a.source.Nodes[c.Space].Children) {
			parent.Children = slices.Clip(parent.Children)
		}
		parent.Children = append(parent.Children, index)
		return index
	}
	for field := range strings.FieldsSeq(c.Scenes) {
		root, _ := strconv.Atoi(field) // findPlaces wrote it
		a.out.Roots[root].Nodes = append(a.out.Roots[root].Nodes, index)
	}
	return index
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

// name returns a name that says what the batch holds, unless an engine would read something into that.
func (a *assembler) name(f *finished) string {
	c := a.classes[f.class]
	material := a.materials.at(c.Material).name
	prefix := "batch"
	switch {
	case c.Stem != "" && (!a.Bake || a.oneStem):
		prefix = c.Stem + "_batch" // the game may pick a material by how the name starts
	case a.Bake:
		prefix = "model"
	case a.packs(f):
		prefix = "combined"
	case material != "":
		prefix += "_" + material
	}
	if marks.NameConvention(prefix+"_0") != "" {
		prefix = "batch"
	}
	name := fmt.Sprint(prefix, "_", a.names[prefix])
	a.names[prefix]++
	if c.LOD >= 0 && (c.Space == scene.None || a.level.Instructions[c.Space].LOD != c.LOD) {
		name += fmt.Sprint("_LOD", c.LOD) // levels that were merged on request can still be told apart
	}
	return name
}

// white returns a copy of a material whose base colour leaves vertex colours as they are.
func (a *assembler) white(material int) int {
	if _, found := a.whites[material]; !found {
		source := a.source.Materials[material]
		white := source.With(scene.BaseColorPath, scene.JSON(fmt.Sprintf("[1,1,1,%v]", source.BaseColor()[3])))
		a.whites[material], a.out.Materials = len(a.out.Materials), append(a.out.Materials, scene.Material{JSON: white})
	}
	return a.whites[material]
}

// reportLostNames says which materials' names a game will no longer find on the merged objects.
func (a *assembler) reportLostNames() {
	var renamed []string
	seen := make([]bool, len(a.source.Materials))
	for _, batch := range a.plan.Batches {
		name := a.out.Material(a.out.Meshes[batch.Mesh].Primitives[batch.Primitive].Material).Name()
		for _, i := range batch.Objects {
			if material := a.objects[i].primitive.Material; material != scene.None && !seen[material] && cmp.Or(a.materials.list[material].name, name) != name {
				seen[material], renamed = true, append(renamed, fmt.Sprintf("%q into %q", a.materials.list[material].name, name))
			}
		}
	}
	if len(renamed) == 0 {
		return
	}
	const shown = 8
	if len(renamed) > shown {
		renamed = append(renamed[:shown], fmt.Sprintf("and %d more", len(renamed)-shown))
	}
	a.plan.Messages = append(a.plan.Messages, diag.Message{
		ID: "materials-merged", Text: "materials were merged: " + strings.Join(renamed, ", "),
		Remedy: "if the game looks them up by name, pass --merge-materials none",
	})
}
