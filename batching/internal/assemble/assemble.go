// Package assemble builds the scene that a plan describes. Its geometry is lazy:
// a batch's vertices are made when they are written.
package assemble

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says how batches are stored.
type Options struct {
	Layout          Layout
	KeepNodes       bool // merged nodes stay as empties
	IDs             bool // the objects of each batch are numbered
	ShortIndices    bool // even in what stays on its node
	ShareDuplicates bool // equal batches share their geometry
	ForCompression  bool
}

// Result is a batched scene.
type Result struct {
	Scene     *scene.Scene
	Locations []Location // of each of the plan's batches
	Messages  []diag.Message
}

// Location is where a batch is in the output.
type Location struct{ Node, Mesh, Primitive int }

// assembler builds the output. Until the last step it only adds, so the source's numbers hold.
type assembler struct {
	Options
	level       *classify.Level
	source, out *scene.Scene
	namer       namer
	whites      map[int]int         // for tinted batches: a material without its base colour
	instanced   map[instanceKey]int // the mesh of instanced batches
	owners      map[*plan.Owner]int // their nodes
}

type instanceKey struct {
	geometry *scene.Geometry
	material int
	variants string
}

// Scene returns the source of a level with a plan carried out. It changes neither.
func Scene(level *classify.Level, p *plan.Plan, options Options) *Result {
	a := &assembler{
		Options: options, level: level, source: level.Source, out: cloneWithRoom(level.Source, len(p.Batches)),
		whites: map[int]int{}, instanced: map[instanceKey]int{}, owners: map[*plan.Owner]int{},
	}
	a.removeMerged(p.Reasons, p.Meshes)
	stays := a.survivors()
	a.namer = newNamer(a.source, stays)
	nodeFor := a.Layout(a)
	a.addOwners(p.Owners)
	locations := make([]Location, len(p.Batches))
	for i, b := range a.combineAll(p.Batches) {
		locations[i] = a.add(b, nodeFor)
	}
	a.addStandIns(p.Owners)
	messages := a.lostNames(p.Batches, locations)
	return &Result{a.prune(stays, locations), locations, messages}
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

func (a *assembler) add(b batch, nodeFor func(*batch) int) Location {
	if b.tinted {
		b.primitive.Material = a.white(b.Class.Material)
	}
	node := nodeFor(&b)
	index := a.out.Nodes[node].Mesh
	mesh := &a.out.Meshes[index]
	if !b.Instanced || len(mesh.Primitives) == 0 {
		mesh.Primitives = append(mesh.Primitives, b.primitive)
	}
	return Location{node, index, len(mesh.Primitives) - 1}
}

// addNode adds a node and a mesh for b, with a name that starts with prefix if that is safe.
func (a *assembler) addNode(b *batch, prefix string) int {
	node := scene.NewNode(a.namer.name(prefix, a.lodSuffix(b.Class)))
	node.Mesh = a.meshFor(b, node.Name)
	node.Translation = b.origin
	if lightmap := b.Pieces[0].Lightmap; lightmap != nil {
		node.Properties = lightmap.Properties()
	}
	if !b.standsIn {
		a.attach(len(a.out.Nodes), b.Class, b.Owner)
	}
	a.out.Nodes = append(a.out.Nodes, node)
	return len(a.out.Nodes) - 1
}

// attach puts a new node where the objects of a class were: below their marked ancestor, or in their roots.
// An owner, unless it is nil, is there already and takes the node.
func (a *assembler) attach(index int, c *classify.Class, owner *plan.Owner) {
	if owner != nil {
		parent := &a.out.Nodes[a.owners[owner]]
		parent.Children = append(parent.Children, index)
		return
	}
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
		root, _ := strconv.Atoi(field) // graph.ShownBy wrote it
		a.out.Roots[root].Nodes = append(a.out.Roots[root].Nodes, index)
	}
}

func (a *assembler) meshFor(b *batch, name string) int {
	if b.Instanced {
		key := instanceKey{b.primitive.Geometry, b.primitive.Material, b.Class.Variants}
		if existing, found := a.instanced[key]; found {
			return existing
		}
		a.instanced[key] = len(a.out.Meshes)
	}
	a.out.Meshes = append(a.out.Meshes, scene.Mesh{Name: name})
	return len(a.out.Meshes) - 1
}

// white returns a copy of a material whose base colour leaves vertex colours as they are.
func (a *assembler) white(material int) int {
	if _, found := a.whites[material]; !found {
		color := fmt.Sprintf("[1,1,1,%v]", a.level.Materials.At(material).BaseColor[3])
		white := a.source.Materials[material].With("pbrMetallicRoughness.baseColorFactor", scene.JSON(color))
		a.whites[material] = len(a.out.Materials)
		a.out.Materials = append(a.out.Materials, scene.Material{JSON: white})
	}
	return a.whites[material]
}
