package plan

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Strategy is a way of dividing a class into batches.
type Strategy struct {
	divide     func(*cutter) []Batch
	copiesAll  bool // no mesh stays shared for the sake of culling
	fixedOrder bool // divide orders the pieces, so none may join a batch later
}

// The strategies.
var (
	// Clustered makes compact batches, for engines that cull each batch as a whole.
	Clustered = Strategy{divide: (*cutter).clusters}
	// Ranged is for engines that cull each object. There a copy costs no triangles, and always saves draws.
	Ranged = Strategy{divide: (*cutter).ranges, copiesAll: true, fixedOrder: true}
	// Baked leaves nothing of a model on its nodes.
	Baked = Strategy{divide: (*cutter).clusters, copiesAll: true}
)

// cutter divides one class.
type cutter struct {
	*class
	*scratch
	planner *Planner
}

// scratch is the memory that one goroutine reuses from class to class.
type scratch struct {
	coplanar classify.Coplanar
	splitter split.Splitter
	points   [][3]float32
	elements []uint32
}

// cut makes the plan for a selection.
func (p *Planner) cut(ctx context.Context, s selection) (*Plan, error) {
	plan := &Plan{Reasons: slices.Clone(s.reasons), Meshes: p.meshes, draws: make([][]Batch, len(s.classes))}
	batches := make([][]Batch, len(s.classes))
	err := s.eachClass(ctx, func(memory *scratch, c *class) {
		if memory.coplanar == nil {
			memory.coplanar = classify.Coplanar{}
		}
		own := append(p.divide(&cutter{c, memory, p}), c.instanced...)
		own = alongCurve(c.Region, own, func(b *Batch) aabb.Box { return frame.BoundsOf(&b.Box, c.ToWorld).Box })
		if !p.sketching {
			own = orderDecals(own, memory.coplanar, &c.model, !p.fixedOrder)
		}
		if ctx.Err() != nil {
			return
		}
		own = p.leaveSingles(own, plan.Reasons)
		batches[c.Index] = p.leaveLosses(own, c.Objects, plan.Reasons)
		plan.draws[c.Index] = slices.Concat(batches[c.Index], c.singleDraws(plan.Reasons))
	})
	if err != nil {
		return nil, err
	}
	plan.Batches = slices.Concat(batches...)
	for _, draws := range plan.draws {
		plan.Cost += costOf(draws)
	}
	p.leaveUnchanged(plan)
	return plan, nil
}

// clusters returns the batches that cost least when each is culled as a whole. The
// objects in each keep the source's order, which decides between surfaces in one plane.
func (cu *cutter) clusters() []Batch {
	chunks := cu.chunks(cu.chunkWidth())
	items, splitElements := make([]cluster.Item, len(chunks)), 0
	for i := range chunks {
		items[i] = chunks[i].Item
		splitElements += len(chunks[i].elements)
	}
	groups := cu.planner.group(items, cu.model)
	batches := make([]Batch, len(groups))
	fill := func(memory *scratch, i int) error {
		pieces := (&cutter{cu.class, memory, cu.planner}).join(chunks, groups[i].Members)
		slices.SortFunc(pieces, classify.BySourceOrder)
		batches[i] = Batch{Class: cu.Class, Pieces: pieces, Box: groups[i].Box, cost: cu.model.Cost(&groups[i])}
		return nil
	}
	const worthAllCores = 350_000
	if splitElements >= worthAllCores {
		_ = parallel.ForWith(context.Background(), len(groups), fill) // nothing fails
		return batches
	}
	for i := range groups {
		_ = fill(cu.scratch, i)
	}
	return batches
}

func (p *Planner) group(items []cluster.Item, model cluster.Model) []cluster.Group {
	if p.sketching {
		return cluster.Sketch(items, model)
	}
	return cluster.Split(items, model)
}

func itemOf(p classify.Piece) cluster.Item {
	return cluster.Item{Box: p.Box, Triangles: float64(p.Geometry.Elements()), Vertices: p.Geometry.VertexCount()}
}

func itemsOf(objects []*classify.Object) []cluster.Item {
	items := make([]cluster.Item, len(objects))
	for i, o := range objects {
		items[i] = itemOf(o.Whole())
	}
	return items
}

func sumOf(pieces ...classify.Piece) cluster.Item {
	sum := cluster.Nothing()
	for _, p := range pieces {
		sum.Add(new(itemOf(p)))
	}
	return sum
}
