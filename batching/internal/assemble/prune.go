package assemble

import (
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// removeMerged takes the batched primitives off their nodes, and has the nodes of equal meshes share one.
func (a *assembler) removeMerged(reasons []classify.Reason, firstEqual []int) {
	type remainder struct {
		mesh int
		left string // a byte for each primitive: 1 if it stays
	}
	var (
		splitter   split.Splitter
		left       []byte
		remainders = map[remainder]int{}
	)
	for first := 0; first < len(reasons); first += len(left) {
		node := &a.out.Nodes[a.level.Objects[first].Node]
		left = append(left[:0], make([]byte, len(a.source.Meshes[node.Mesh].Primitives))...)
		for i := range left {
			if reasons[first+i].Code != "" {
				left[i] = 1
			}
		}
		if !slices.Contains(left, 1) {
			node.Mesh = scene.None
			continue
		}
		node.Mesh = firstEqual[node.Mesh]
		key := remainder{node.Mesh, string(left)}
		if _, found := remainders[key]; !found {
			remainders[key] = a.addRemainder(&splitter, node.Mesh, left)
		}
		node.Mesh = remainders[key]
	}
}

// addRemainder returns a mesh of the primitives that are left of another.
func (a *assembler) addRemainder(splitter *split.Splitter, index int, left []byte) int {
	mesh := a.source.Meshes[index]
	mesh.Primitives = nil
	for i, p := range a.source.Meshes[index].Primitives {
		if left[i] != 0 && a.ShortIndices {
			mesh.Primitives = append(mesh.Primitives, splitter.For16Bits(p)...)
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

// prune drops the nodes that merging emptied, and whatever only they used, and renumbers locations.
// What was unused all along stays, since something outside the file may want it.
func (a *assembler) prune(stays []bool, locations []Location) *scene.Scene {
	if a.source.Frozen != nil {
		return a.out
	}
	alive := slices.Repeat([]bool{true}, len(a.out.Nodes))
	copy(alive, stays)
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
	for i, at := range locations {
		locations[i] = Location{nodes[at.Node], meshes[at.Mesh], at.Primitive}
	}
	return refs.Compact(a.out, kept)
}

// survivors reports for each node of the source whether it stays, once the merged primitives are gone.
func (a *assembler) survivors() []bool {
	if a.KeepNodes || a.source.Frozen != nil {
		return slices.Repeat([]bool{true}, len(a.source.Nodes))
	}
	alive := make([]bool, len(a.source.Nodes))
	for _, i := range slices.Backward(a.level.Tree.Order) {
		alive[i] = alive[i] || a.standsAlone(i)
		if parent := a.level.Tree.Parents[i]; alive[i] && parent != scene.None {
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
		a.level.Marks.Marks[i].Reason != "" || a.level.Scenes[i] == "" || a.level.Marks.Instructions[i].Zone == i ||
		a.level.Marks.Driven[i]
}
