package plan

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/lodtree"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// classTree is a class with a tree over it. Each class has its own, since no draw could hold two: a rare material
// then gets large cells, and a common one small ones.
type classTree struct {
	*class
	*lodtree.Tree
	eligible bool // for stand-ins
	pieces   []classify.Piece
	shapes   []*shape // of each piece

	plainCost, plainBytes float64 // of the class without stand-ins

	items  []lodtree.Item // for each piece
	meshes []lodtree.Mesh
	ofMesh []*shape
	meshOf map[pieceKey]int32
}

type pieceKey struct {
	*classify.Object
	*scene.Geometry
}

// growTrees returns a tree for each class that may have stand-ins.
func (p *Planner) growTrees(ctx context.Context) ([]*classTree, error) {
	const (
		viewCount = 2048 // few of the usual number are near any one place
		maxLeaves = 4096
	)
	all := make([]*classTree, len(p.start.classes))
	err := p.start.eachClass(ctx, func(memory *scratch, c *class) {
		all[c.Index] = &classTree{class: c, eligible: p.mayStandIn(c.Class)}
		if c.Objects[0].Geometry.Corners() == 3 {
			all[c.Index].pieces = (&cutter{c, memory, p}).wholesAndParts()
		}
	})
	if err != nil {
		return nil, err
	}
	views, bounds, triangles := p.viewsOf(p.level, viewCount), aabb.Empty(), 0
	for i := range views {
		bounds.AddPoint(views[i].Position)
	}
	bounds.Add(&p.level.Extent.Bounds)
	span := p.level.Extent.Span()
	viewers := lodtree.NewViewers(views, p.Culling, span, max(bounds.Diagonal(), span))
	if err := p.findShapes(ctx, all, viewers); err != nil {
		return nil, err
	}
	trees := slices.DeleteFunc(all, func(t *classTree) bool { return !t.eligible })
	for g, placements := range p.placements {
		triangles += placements * g.Triangles()
	}
	sizes := p.storage()
	return trees, parallel.For(ctx, len(trees), func(i int) error {
		t := trees[i]
		p.listItems(t, sizes)
		t.Tree = lodtree.New(t.items, t.meshes, lodtree.Model{
			Model: t.model, Viewers: viewers, ToWorld: t.class.ToWorld,
			NodeBytes: float64(sizes.node), InstanceBytes: float64(sizes.instance), DrawBytes: float64(sizes.draw),
			LeafTriangles: max(p.DrawCost/8, float64(triangles)/maxLeaves),
		})
		return ctx.Err()
	})
}

// mayStandIn is false for what has levels of detail already, and for what lies below a collider or the like.
func (p *Planner) mayStandIn(c *classify.Class) bool {
	if len(p.level.Source.Roots) == 0 { // every node is shown, so a stand-in would be too
		return false
	}
	for node := c.Space; node != scene.None; node = p.level.Tree.Parents[node] {
		if reason := p.level.Marks.Marks[node].Reason; reason == marks.LOD || reason == marks.Convention {
			return false
		}
	}
	unsplit := func(o *classify.Object) bool { return p.tooLargeForIndices(o.Geometry) && p.placements[o.Geometry] > 1 }
	return c.LOD < 0 && c.Objects[0].Geometry.Corners() == 3 && c.Stretch() > 0 && !math.IsInf(c.Stretch(), 1) &&
		!slices.ContainsFunc(c.Objects, unsplit)
}

// wholesAndParts returns the objects of a class as pieces, with large ones split as batches would split them.
func (cu *cutter) wholesAndParts() (pieces []classify.Piece) {
	width, listed := cu.chunkWidth(), map[*classify.Object]bool{}
	isLarge := func(o *classify.Object) bool {
		return !cu.model.Allows(new(itemOf(o.Whole()))) || !staysWhole(o, width)
	}
	if slices.ContainsFunc(cu.copied, isLarge) {
		for _, b := range cu.clusters() {
			for _, piece := range b.Pieces {
				pieces = append(pieces, piece)
				listed[piece.Object] = true
			}
		}
	}
	for _, o := range cu.Objects {
		if !listed[o] {
			pieces = append(pieces, o.Whole())
		}
	}
	return pieces
}

// listItems numbers the meshes of a class: the sets of pieces that could share one.
func (p *Planner) listItems(t *classTree, sizes storage) {
	type key struct {
		shape    *shape
		material int
		sharing  lodtree.Sharing
		mirrored bool // instances of the two kinds cannot share a draw
	}
	sharing, numbers := p.sharingOf(t.class), map[key]int32{}
	t.meshOf = make(map[pieceKey]int32, len(t.pieces))
	for i, piece := range t.pieces {
		k := key{shape: t.shapes[i], material: piece.Material}
		if piece.Geometry == piece.Object.Geometry {
			k.sharing = sharing[piece.Object]
		}
		k.mirrored = k.sharing == lodtree.Instanced && geometry.Mirrors(piece.Matrix)
		if _, known := numbers[k]; !known {
			numbers[k] = int32(len(t.meshes))
			mesh := lodtree.Mesh{Placements: k.shape.placements, Sharing: k.sharing}
			for level, g := range k.shape.levels {
				mesh.Sizes[level] = lodtree.Size{
					Triangles: g.Elements(), Vertices: g.VertexCount(), Bytes: sizes.mesh(g),
				}
			}
			t.meshes, t.ofMesh = append(t.meshes, mesh), append(t.ofMesh, k.shape)
		}
		t.items = append(t.items, lodtree.Item{Box: piece.Box, Mesh: numbers[k]})
		t.meshOf[pieceKey{piece.Object, piece.Geometry}] = numbers[k]
	}
}

// sharingOf says how the objects of a class can be drawn without a copy.
func (p *Planner) sharingOf(c *class) map[*classify.Object]lodtree.Sharing {
	sharing := make(map[*classify.Object]lodtree.Sharing, len(c.Objects))
	shareable, _ := classify.Partition(c.Objects, func(o *classify.Object) bool {
		return !p.IDs && p.placements[o.Geometry] > 1 && p.canShare(o) && !gltfext.FixedOrder(o.Source)
	})
	for _, placements := range byMesh(shareable) {
		sets, rest := p.instanceable(c, placements)
		if p.UnculledInstances { // those would be drawn in every view
			sets, rest = nil, placements
		}
		for _, o := range slices.Concat(sets...) {
			sharing[o] = lodtree.Instanced
		}
		for _, o := range rest {
			// What a mesh has gained for its batch, such as tangents, may not suit a mirrored node.
			gained := o.Geometry != o.Source.Geometry && geometry.Mirrors(o.Matrix)
			if _, square := graph.Decompose(o.Matrix); square && o.Lightmap == nil && !gained {
				sharing[o] = lodtree.ByNodes
			}
		}
	}
	return sharing
}
