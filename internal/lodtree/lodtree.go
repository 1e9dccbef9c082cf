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
	members   []int32
	low, high int // 0 in a leaf
	box       aabb.Box
	radius    float64 // how far its edge is from its centre in the world, in the mean
	exposure  byLevel
	forms     [Levels][]form
	// reaches holds its reach for each reach of its parent. That is a little more, and lies between
	// two levels, since views are farther from it than from the parent.
	reaches byLevel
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
	t.divide(weighed, unbounded, cluster.Whole(weighed, unbounded))
	parallel.Ranges(len(t.nodes), 256, func(lo, hi int) {
		counts := make([]int, len(meshes))
		for i := lo; i < hi; i++ {
			n := &t.nodes[i]
			bounds := frame.BoundsOf(&n.box, t.ToWorld)
			size := bounds.Box.Size()
			n.radius = (size[0] + size[1] + size[2]) / math.Pi
			n.exposure = t.exposureOf(&bounds, n.radius)
			t.findForms(n, items, counts)
		}
	})
	for i := range t.nodes {
		if n := &t.nodes[i]; n.low != 0 {
			t.nodes[n.low].reaches = t.reaches(n.radius - t.nodes[n.low].radius)
			t.nodes[n.high].reaches = t.reaches(n.radius - t.nodes[n.high].radius)
		}
	}
	return t
}

// divide adds the nodes for a group, and returns the first.
func (t *Tree) divide(items []cluster.Item, model cluster.Model, g cluster.Group) int {
	index := len(t.nodes)
	t.nodes = append(t.nodes, node{members: g.Members, box: g.Box})
	if len(g.Members) > 1 && (g.Triangles > t.LeafTriangles || !t.fits(&g.Box)) {
		low, high := cluster.Halve(items, model, &g)
		first, second := t.divide(items, model, low), t.divide(items, model, high)
		t.nodes[index].low, t.nodes[index].high = first, second
	}
	return index
}

func (t *Tree) fits(box *aabb.Box) bool { return t.Fits == nil || t.Fits(*box) }
