package batching

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// removeMerged takes the batched primitives off their nodes.
func (a *assembler) removeMerged() {
	type remainder struct {
		mesh int
		left string // a byte for each primitive: 1 if it stays
	}
	var (
		cutter     cutter
		remainders = map[remainder]int{}
	)
	for objects := a.objects; len(objects) > 0; {
		node := &a.out.Nodes[objects[0].Node]
		source := &a.source.Meshes[node.Mesh]
		own := objects[:len(source.Primitives)]
		objects = objects[len(own):]
		if !slices.ContainsFunc(own, func(o object) bool { return o.Reason != "" }) {
			node.Mesh = scene.None
			continue
		}
		left := make([]byte, len(own))
		for i := range own {
			if own[i].Reason != "" {
				left[i] = 1
			}
		}
		key := remainder{node.Mesh, string(left)}
		if _, found := remainders[key]; !found {
			remainders[key] = a.addRemainder(&cutter, node.Mesh, left)
		}
		node.Mesh = remainders[key]
	}
}

// addRemainder returns a mesh of the primitives that are left of another.
func (a *assembler) addRemainder(cutter *cutter, index int, left []byte) int {
	mesh := a.source.Meshes[index]
	mesh.Primitives = nil
	for i, p := range a.source.Meshes[index].Primitives {
		if left[i] != 0 && a.IndexBits == 16 {
			mesh.Primitives = append(mesh.Primitives, cutter.narrow(withShortIndices(p))...)
		} else if left[i] != 0 {
			mesh.Primitives = append(mesh.Primitives, p)
		}
	}
	if !slices.Contains(left, 0) {
		a.out.Meshes[index] = mesh
		return index
	}
	a.out.Meshes = append(a.out.Meshes, mesh)
	return len(a.out.Meshes) - 1
}

// withShortIndices returns p with 16-bit indices, in the same order, if its vertices are few enough.
func withShortIndices(p scene.Primitive) scene.Primitive {
	if p.Recipe == nil && p.Indices != nil && p.Indices.Format.Size() == 4 && p.VertexCount() <= arrays.MaxVertices16 {
		p.Geometry = new(*p.Geometry)
		p.Indices = scene.IndexAccessor(arrays.AppendIndices(nil, p.Indices.Array), p.VertexCount())
	}
	return p
}

// prune drops the nodes that merging emptied, and whatever only they used.
// What was unused all along stays, since something outside the file may want it.
func (a *assembler) prune() *scene.Scene {
	if a.source.Frozen != nil {
		return a.out
	}
	alive := slices.Repeat([]bool{true}, len(a.out.Nodes))
	copy(alive, a.stays)
	refs.Relink(a.out, func(kind refs.Kind, index int) int {
		if kind == refs.Node && !alive[index] {
			return scene.None
		}
		return index
	})
	kept := refs.NewSelection(a.out)
	for kind, unused := range refs.Unreferenced(a.source) {
		copy(kept[kind], unused)
	}
	kept[refs.Node] = alive
	refs.Reach(a.out, kept)
	nodes, meshes := kept.Numbers(refs.Node), kept.Numbers(refs.Mesh)
	for i := range a.plan.Batches {
		batch := &a.plan.Batches[i]
		batch.Node, batch.Mesh = nodes[batch.Node], meshes[batch.Mesh]
	}
	return refs.Compact(a.out, kept)
}

// survivors reports for each node of the source whether it stays, once the merged primitives are gone.
func (a *assembler) survivors() []bool {
	if a.KeepNodes || a.source.Frozen != nil {
		return slices.Repeat([]bool{true}, len(a.source.Nodes))
	}
	alive := make([]bool, len(a.source.Nodes))
	for _, i := range slices.Backward(a.tree.Order) {
		alive[i] = alive[i] || a.standsAlone(i)
		if parent := a.tree.Parents[i]; alive[i] && parent != scene.None {
			alive[parent] = true
		}
	}
	return alive
}

// standsAlone reports whether a node has a reason to exist other than its descendants.
func (a *assembler) standsAlone(i int) bool {
	node := &a.out.Nodes[i]
	emptyAllAlong := a.source.Nodes[i].Mesh == scene.None && len(node.Children) == 0
	return node.Mesh != scene.None || node.Camera != scene.None || emptyAllAlong || marks.CarriesData(node) ||
		a.level.Marks[i].Reason != "" || a.places[i].scenes == "" || a.level.Instructions[i].Zone == i
}
