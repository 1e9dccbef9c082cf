// Package lodtree decides where simplified stand-ins pay. It builds a tree over things that could share a draw, and
// finds the batches and stand-ins on it for which the mean frame, plus the bytes at a price, costs least. It sees
// boxes and counts, never glTF. Equal input gives equal output on any number of CPUs.
package lodtree

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Levels is how many levels of detail there are to choose from. Level 0 is full detail.
const Levels = 20

// Item is one placement of a mesh.
type Item struct {
	Box  aabb.Box
	Mesh int32
}

// Mesh is what some items have in common.
type Mesh struct {
	Sizes      [Levels]Size
	Placements int // among which its bytes are divided, if it is shared
	Sharing    Sharing
}

// Size is that of a mesh at one level.
type Size struct{ Triangles, Vertices, Bytes int }

// Sharing is how a mesh can be drawn without copying it into a batch.
type Sharing uint8

const (
	Never     Sharing = iota
	ByNodes           // a draw for each item
	Instanced         // one draw for all
)

// Model says what things cost.
type Model struct {
	cluster.Model
	*Viewers
	ToWorld *mgl64.Mat4 // nil if boxes are in the world
	// What a node, an instance and a draw with a mesh of its own take.
	NodeBytes, InstanceBytes, DrawBytes float64
	// LeafTriangles is the size below which a part of the tree is not divided.
	LeafTriangles float64
}

// Tree is ready for choosing at any price. It is not changed by that.
type Tree struct {
	Model
	meshes []Mesh
	nodes  []node // children come after their parent
}

type node struct {
	members           []int32
	parent, low, high int // the root is its own parent, and a leaf's children are 0
	box               aabb.Box
	bounds            frame.Bounds // in the world
	forms             [Levels][]form

	// exposure is the probability that a view sees it from nearer than each level starts.
	exposure byLevel
	counted  int // the first level at which that is a count of views, and no extrapolation
	// nearParent is the same by the distance to its parent, which is less.
	nearParent byLevel
	// reaches holds its reach for each reach of its parent, which is a little more and lies between two levels.
	reaches byLevel
}

// radius returns how far its edge is from its centre, in the mean.
func (n *node) radius() float64 {
	size := n.bounds.Box.Size()
	return (size[0] + size[1] + size[2]) / math.Pi
}

// New builds the tree over at least one item.
func New(items []Item, meshes []Mesh, model Model) *Tree {
	t := &Tree{Model: model, meshes: meshes}
	weighed := make([]cluster.Item, len(items))
	for i, item := range items {
		size := &meshes[item.Mesh].Sizes[0]
		weighed[i] = cluster.Item{Box: item.Box, Triangles: float64(size.Triangles), Vertices: size.Vertices}
	}
	unbounded := model.Model
	unbounded.MaxVertices = math.MaxInt // far away, everything fits in a draw
	t.divide(weighed, unbounded, cluster.Whole(weighed, unbounded), 0)
	parallel.Ranges(len(t.nodes), 256, func(lo, hi int) {
		counts := make([]int, len(meshes))
		for i := lo; i < hi; i++ {
			n := &t.nodes[i]
			t.count(n, &t.nodes[n.parent])
			t.extrapolate(n)
			t.findForms(n, items, counts)
		}
	})
	for i := range t.nodes {
		n := &t.nodes[i]
		n.reaches = t.reaches(n, &t.nodes[n.parent])
	}
	return t
}

// divide adds the nodes for a group, and returns the first.
func (t *Tree) divide(items []cluster.Item, model cluster.Model, g cluster.Group, parent int) int {
	index, bounds := len(t.nodes), frame.BoundsOf(&g.Box, t.ToWorld)
	t.nodes = append(t.nodes, node{members: g.Members, parent: parent, box: g.Box, bounds: bounds})
	if len(g.Members) > 1 && !t.IsCancelled() && (g.Triangles > t.LeafTriangles || !t.fits(&g.Box)) {
		low, high := cluster.Halve(items, model, &g)
		first, second := t.divide(items, model, low, index), t.divide(items, model, high, index)
		t.nodes[index].low, t.nodes[index].high = first, second
	}
	return index
}

func (t *Tree) fits(box *aabb.Box) bool { return t.Fits == nil || t.Fits(*box) }
