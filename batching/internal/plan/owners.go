package plan

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/lodtree"
)

// Owner is a group of batches and of other owners, which a stand-in replaces from afar.
type Owner struct {
	Class    *classify.Class
	Parent   *Owner // or nil
	Box      aabb.Box
	StandIns []StandIn // from fine to coarse

	tiers  []lodtree.Tier
	pieces []classify.Piece // all below it, with neighbours together
}

// StandIn is all that an owner draws, simplified.
type StandIn struct {
	Error   float64 // in world units
	Batches []Batch
}

// carryOut returns the batches of full detail and the owners that a choice describes.
func (t *classTree) carryOut(choice lodtree.Choice, coplanar classify.Coplanar) (batches []Batch, owners []*Owner) {
	var nodes []Batch
	ownerOf := make([]*Owner, len(choice.Cells))
	for i, cell := range choice.Cells {
		if cell.Above >= 0 {
			ownerOf[i] = ownerOf[cell.Above]
		}
		if cell.StandIns != nil {
			ownerOf[i] = &Owner{Class: t.Class, Parent: ownerOf[i], tiers: cell.StandIns}
			owners = append(owners, ownerOf[i])
		}
		pieces := make([]classify.Piece, len(cell.Members))
		for k, member := range cell.Members {
			pieces[k] = t.pieces[member]
		}
		for _, b := range t.draws(pieces, t.meshesOf(pieces), cell.Full) {
			b.Owner = ownerOf[i]
			if b.Instanced && b.isSingle() {
				nodes = append(nodes, b) // a draw of its own, as in the source
			} else {
				batches = append(batches, b)
			}
		}
	}
	// This moves pieces between owners, so stand-ins are made from what is below each afterwards.
	batches = append(orderDecals(batches, coplanar, &t.model, true), nodes...)
	for i := range batches {
		batches[i].cost = choice.Cost / float64(len(batches))
		for o := batches[i].Owner; o != nil; o = o.Parent {
			o.pieces = append(o.pieces, batches[i].Pieces...)
		}
	}
	owners = slices.DeleteFunc(owners, func(o *Owner) bool { return len(o.pieces) == 0 })
	for _, o := range owners {
		o.Box = sumOf(o.pieces...).Box
		meshes := t.meshesOf(o.pieces)
		for _, tier := range o.tiers {
			o.StandIns = append(o.StandIns, StandIn{t.Error(tier.Level), t.draws(o.pieces, meshes, tier)})
		}
		o.pieces = nil
	}
	return batches, owners
}

func (t *classTree) meshesOf(pieces []classify.Piece) []int32 {
	meshes := make([]int32, len(pieces))
	for i, piece := range pieces {
		meshes[i] = t.meshOf[pieceKey{piece.Object, piece.Geometry}]
	}
	return meshes
}

// draws returns the batches that draw some pieces as a tier has them.
func (t *classTree) draws(pieces []classify.Piece, meshes []int32, tier lodtree.Tier) (batches []Batch) {
	counts := map[int32]int{}
	for _, mesh := range meshes {
		counts[mesh]++
	}
	copies, instanced := -1, map[int32]int{} // the batch that is being filled, and that of each instanced mesh
	var filled cluster.Item
	open := func(shared bool) int {
		batches = append(batches, Batch{Class: t.Class, Instanced: shared, Box: aabb.Empty()})
		return len(batches) - 1
	}
	for i, piece := range pieces {
		var into int
		mesh := meshes[i]
		piece.Geometry = t.ofMesh[mesh].levels[tier.Level]
		switch {
		case t.Copies(tier, mesh, counts[mesh]):
			item := itemOf(piece)
			filled.Add(&item)
			if copies < 0 || !t.model.Allows(&filled) {
				copies, filled = open(false), item
			}
			into = copies
		case t.meshes[mesh].Sharing == lodtree.Instanced:
			if _, found := instanced[mesh]; !found {
				instanced[mesh] = open(true)
			}
			into = instanced[mesh]
		default:
			into = open(true)
		}
		batches[into].Pieces = append(batches[into].Pieces, piece)
		batches[into].Box.Add(&piece.Box)
	}
	for _, b := range batches {
		slices.SortStableFunc(b.Pieces, classify.BySourceOrder)
	}
	return batches
}
