package plan

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/scene"
)

// The reasons for which an object that may merge stays on its node.
const (
	Shared    = "shared"
	SizeLimit = "size-limit"
)

// IsHeavy reports whether a geometry is placed often and pays for a draw of its own.
func IsHeavy(g *scene.Geometry, placements int, drawCost float64) bool {
	const often = 8
	return placements >= often && float64(g.Elements()) >= drawCost
}

// shareHeavyMeshes makes no copies of a heavy mesh.
func (p *Planner) shareHeavyMeshes(c *class, reasons []classify.Reason) {
	var heavy []*classify.Object
	heavy, c.copied = classify.Partition(c.copied, func(o *classify.Object) bool {
		return IsHeavy(o.Geometry, p.placements[o.Geometry], p.DrawCost) && p.canShare(o)
	})
	for _, placements := range byMesh(heavy) {
		draws, rest := p.instance(c, placements)
		c.instanced = append(c.instanced, draws...)
		g := placements[0].Geometry
		detail := fmt.Sprintf("one of %d placements of a mesh whose %d %s pay for a draw of their own",
			p.placements[g], g.Elements(), classify.ElementsOf(g))
		for _, o := range rest {
			reasons[o.Index] = classify.Reason{Code: Shared, Detail: detail}
		}
	}
}

// canShare reports whether the user's limits let o stay on its node. A mesh that
// is too large only for 16-bit indices can: it is split once for all its placements.
func (l Limits) canShare(o *classify.Object) bool {
	switch {
	case l.MaxVertices > 0 && o.Geometry.VertexCount() > l.MaxVertices:
		return false
	case l.MaxExtent > 0 && o.World.Extent() > l.MaxExtent:
		return false
	}
	return !l.tooLargeForIndices(o.Geometry) || !gltfext.FixedOrder(o.Source)
}

// byMesh groups objects by geometry and material.
func byMesh(objects []*classify.Object) [][]*classify.Object {
	type key struct {
		geometry *scene.Geometry
		material int
	}
	return partition.By(objects, func(o *classify.Object) key { return key{o.Geometry, o.Material} })
}

// leaveSingles drops each batch that holds one instance, or one copy of a mesh that is used elsewhere too.
func (p *Planner) leaveSingles(batches []Batch, reasons []classify.Reason) []Batch {
	return slices.DeleteFunc(batches, func(b Batch) bool {
		first := &b.Pieces[0]
		needlessCopy := p.placements[first.Geometry] > 1 && !p.copiesAll && !p.IDs && !b.hasDecal &&
			!p.wouldDivideCall(first.Object)
		if !b.isSingle() || !b.Instanced && !needlessCopy {
			return false
		}
		const detail = "alone where it stands, so copying its mesh would save no draw"
		reasons[first.Index] = classify.Reason{Code: Shared, Detail: detail}
		return true
	})
}

// wouldDivideCall reports whether leaving o could give its node a mesh of its own, with other
// primitives than remain to the rest of its placements. An engine would not instance those together.
func (p *Planner) wouldDivideCall(o *classify.Object) bool {
	s := p.level.Source
	return p.AutoInstancing && len(s.Meshes[s.Nodes[o.Node].Mesh].Primitives) > 1
}

// singleDraws returns the draws of the objects that were to be copied, but found no neighbour.
func (c *class) singleDraws(reasons []classify.Reason) (draws []Batch) {
	for _, o := range c.copied {
		if reasons[o.Index].Code != "" {
			group := cluster.Group{Item: itemOf(o.Whole()), VisibleProbability: c.model.VisibleProbability(o.Box)}
			draws = append(draws, Batch{Pieces: []classify.Piece{o.Whole()}, Box: o.Box, cost: c.model.Cost(&group)})
		}
	}
	return draws
}
