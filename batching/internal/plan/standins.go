package plan

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/lodtree"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// TreePlanner makes plans with levels of detail. One number steers it: the price of a byte, in the triangles that it
// must save in the mean frame.
type TreePlanner struct {
	// FairPrice is the price where no size limit sets another.
	FairPrice float64
	// LeastPrice is that below which more bytes buy next to nothing.
	LeastPrice float64

	*Planner
	plain    *Plan
	trees    []*classTree
	prepared map[*scene.Geometry]*scene.Geometry
	bytes    map[float64]float64 // by price; searches ask for the same ones
}

// WithTrees takes the plan that there would be without stand-ins. It returns nil if no class can have any.
func (p *Planner) WithTrees(ctx context.Context, plain *Plan) (*TreePlanner, error) {
	trees, err := p.growTrees(ctx)
	if len(trees) == 0 || err != nil {
		return nil, err
	}
	batches := plain.byClass(len(p.level.Classes))
	isLeft := func(o *classify.Object) bool { return plain.Reasons[o.Index].Code != "" }
	for _, t := range trees {
		left, _ := classify.Partition(t.Objects, isLeft)
		t.plainCost = costOf(batches[t.Index]) + p.costIfLeft(left)
		t.plainBytes = p.bytesOf(batches[t.Index]) + p.bytesOnNodes(left)
	}
	tp := &TreePlanner{
		Planner: p, plain: plain, trees: trees,
		prepared: map[*scene.Geometry]*scene.Geometry{}, bytes: map[float64]float64{},
	}
	const gainPerGrowth, leastShare = 0.1, 1.0 / 8
	worthwhile := tp.priceOfGain(gainPerGrowth)
	tp.FairPrice = tp.PriceFor(tp.allowance(), worthwhile)
	tp.LeastPrice = leastShare * worthwhile
	return tp, nil
}

// allowance returns the bytes that the classes with trees may take: twice what they do in the source or without
// stand-ins. Where nothing says that size matters, a small file may grow by more.
func (tp *TreePlanner) allowance() float64 {
	const small = 16e6
	var planned, unplanned float64
	for _, t := range tp.trees {
		planned += t.plainBytes
		unplanned += tp.bytesOnNodes(t.Objects)
	}
	bytes := max(planned, unplanned)
	if tp.Instancing || tp.Prepare.ForCompression {
		return 2 * bytes
	}
	return bytes + max(bytes, small)
}

// priceOfGain returns the price at which 1% more bytes must make a frame cheaper by some percentage.
func (tp *TreePlanner) priceOfGain(percent float64) (price float64) {
	const rounds = 3
	for range rounds {
		cost, bytes := tp.totals(price)
		price = percent * cost / bytes
	}
	return max(price, 1e-12)
}

func chooseAll(trees []*classTree, price float64) []lodtree.Choice {
	choices := make([]lodtree.Choice, len(trees))
	parallel.Ranges(len(trees), 1, func(i, _ int) { choices[i] = trees[i].Choose(price) })
	return choices
}

func (tp *TreePlanner) totals(price float64) (cost, bytes float64) {
	for _, choice := range chooseAll(tp.trees, price) {
		cost += choice.Cost
		bytes += choice.Bytes
	}
	return cost, bytes
}

// Bytes returns roughly what the classes with stand-ins take at a price.
func (tp *TreePlanner) Bytes(price float64) float64 {
	if _, known := tp.bytes[price]; !known {
		_, tp.bytes[price] = tp.totals(price)
	}
	return tp.bytes[price]
}

// PriceFor returns about the least price, from some lowest one, at which [TreePlanner.Bytes] is within a number.
func (tp *TreePlanner) PriceFor(bytes, lowest float64) float64 {
	const dearest, stride, closeEnough = 1 << 16, 8, 1.01
	low, high := lowest, lowest
	for ; tp.Bytes(high) > bytes && high < dearest*lowest; high *= stride {
		low = high
	}
	// Bytes follow roughly a power of the price. The margin keeps the search from creeping up on one end.
	for high > closeEnough*low && closeEnough*tp.Bytes(high) < bytes {
		share := math.Log(tp.Bytes(low)/bytes*math.Sqrt(closeEnough)) / math.Log(tp.Bytes(low)/tp.Bytes(high))
		if middle := low * math.Pow(high/low, min(max(share, 0.1), 0.9)); tp.Bytes(middle) <= bytes {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// PlanAt returns the plan for a price.
func (tp *TreePlanner) PlanAt(ctx context.Context, price float64) (*Plan, error) {
	planned, owners := make([][]Batch, len(tp.trees)), make([][]*Owner, len(tp.trees))
	err := parallel.For(ctx, len(tp.trees), func(i int) error {
		t := tp.trees[i]
		if choice := t.Choose(price); t.gainsBy(&choice, price) {
			planned[i], owners[i] = t.carryOut(choice, classify.Coplanar{})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	plan, err := tp.planOthers(ctx, price, planned)
	if err != nil {
		return nil, err
	}
	batches := plan.byClass(len(tp.level.Classes))
	for i, t := range tp.trees {
		if planned[i] == nil {
			continue
		}
		plan.Cost += costOf(planned[i]) - costOf(plan.draws[t.Index])
		batches[t.Index], plan.draws[t.Index] = planned[i], planned[i]
		for _, o := range t.Objects {
			plan.Reasons[o.Index] = classify.Reason{}
		}
	}
	plan.Batches, plan.Owners = slices.Concat(batches...), slices.Concat(owners...)
	return plan, tp.prepare(ctx, plan.Owners)
}

// gainsBy reports whether a choice is clearly better than the plain plan, with bytes at a price.
func (t *classTree) gainsBy(choice *lodtree.Choice, price float64) bool {
	const optimism = 1.06 // the best of many choices looks better in the planner's views than it is
	return choice.HasStandIns() && optimism*choice.Cost+price*choice.Bytes < t.plainCost+price*t.plainBytes
}

// planOthers returns a plan for the classes whose trees gave no batches. It gives up
// copies of the plain one only if a size limit has raised the price.
func (tp *TreePlanner) planOthers(ctx context.Context, price float64, planned [][]Batch) (*Plan, error) {
	if price <= tp.FairPrice {
		plan := *tp.plain
		plan.Reasons, plan.draws = slices.Clone(plan.Reasons), slices.Clone(plan.draws)
		return &plan, nil
	}
	others := *tp.Planner
	others.start.classes = slices.Clone(others.start.classes)
	for i, t := range tp.trees {
		if planned[i] != nil {
			emptied := *t.Class
			emptied.Objects = nil
			others.start.classes[t.Index] = class{Class: &emptied, model: t.model}
		}
	}
	candidates, err := others.findCandidates(ctx, others.storage())
	if err != nil {
		return nil, err
	}
	chosen, _ := others.choose(candidates, budget{bytes: math.MaxInt64, minSaving: price})
	return others.cut(ctx, chosen)
}

// prepare welds and orders the simplified meshes that stand-ins use.
func (tp *TreePlanner) prepare(ctx context.Context, owners []*Owner) error {
	var jobs []meshprep.Job
	eachSimplified := func(visit func(*classify.Class, *classify.Piece)) {
		for _, o := range owners {
			for _, standIn := range o.StandIns {
				for _, b := range standIn.Batches {
					for i := range b.Pieces {
						if piece := &b.Pieces[i]; piece.Geometry != piece.Object.Geometry {
							visit(b.Class, piece)
						}
					}
				}
			}
		}
	}
	eachSimplified(func(c *classify.Class, piece *classify.Piece) {
		if tp.prepared[piece.Geometry] == nil {
			tp.prepared[piece.Geometry] = piece.Geometry
			jobs = append(jobs, meshprep.Job{Geometry: piece.Geometry, Needs: meshprep.Needs{KeepOrder: c.Blended}})
		}
	})
	results, err := meshprep.All(ctx, jobs, tp.Prepare)
	if err != nil {
		return err
	}
	for i, job := range jobs {
		tp.prepared[job.Geometry] = results[i]
	}
	eachSimplified(func(_ *classify.Class, piece *classify.Piece) { piece.Geometry = tp.prepared[piece.Geometry] })
	return nil
}
