package plan

import (
	"cmp"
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

	trees    []*classTree
	rest     *Planner // of the classes in which no stand-in pays
	prepared map[*scene.Geometry]*scene.Geometry
	bytes    map[float64]float64 // by price; searches ask for the same ones
}

// leastGain is the share of its cost that stand-ins must save a class. Batches that follow a tree are a little
// worse than those that are cut freely, and the best of many choices looks about a tenth better than it is.
const leastGain = 0.18

// WithTrees returns nil if no stand-in pays. Limited says that even full detail cannot have every copy.
func (p *Planner) WithTrees(ctx context.Context, limited bool) (*TreePlanner, error) {
	trees, err := p.growTrees(ctx)
	if len(trees) == 0 || err != nil {
		return nil, err
	}
	tp := &TreePlanner{trees: trees, rest: new(*p), prepared: map[*scene.Geometry]*scene.Geometry{}}
	tp.FairPrice = tp.fairPrice()
	priceWithout := tp.FairPrice
	if p.CopiesFreely() && !limited {
		priceWithout = 0
	}
	tp.trees, tp.bytes = nil, map[float64]float64{}
	tp.rest.start = selection{slices.Clone(p.start.classes), slices.Clone(p.start.reasons)}
	for i, with := range chooseAll(trees, tp.FairPrice) {
		t := trees[i]
		hasStandIns := slices.ContainsFunc(with.Cells, func(c lodtree.Cell) bool { return c.StandIns != nil })
		if !hasStandIns || with.Cost > (1-leastGain)*t.ChooseFullDetail(priceWithout).Cost {
			continue
		}
		tp.trees = append(tp.trees, t)
		emptied := *t.Class
		emptied.Objects = nil
		tp.rest.start.classes[t.Index] = class{Class: &emptied, model: t.model}
		for _, o := range t.Objects {
			tp.rest.start.reasons[o.Index] = classify.Reason{}
		}
	}
	if len(tp.trees) == 0 {
		return nil, nil
	}
	return tp, nil
}

// fairPrice returns that at which 1% more bytes must buy a frame that is 0.25% cheaper.
func (tp *TreePlanner) fairPrice() (price float64) {
	const gainPerGrowth, rounds = 0.25, 4
	for range rounds {
		cost, bytes := tp.totals(price)
		price = gainPerGrowth * cost / bytes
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

// PriceFor returns the least price, from some lowest one, at which [TreePlanner.Bytes] is within a number.
func (tp *TreePlanner) PriceFor(bytes, lowest float64) float64 {
	const dearest, closeEnough = 1 << 16, 1.03
	if tp.Bytes(lowest) <= bytes {
		return lowest
	}
	low, high := lowest, lowest*dearest
	for high > closeEnough*low {
		if middle := math.Sqrt(low * high); tp.Bytes(middle) <= bytes {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// Plan returns the plan for a price.
func (tp *TreePlanner) Plan(ctx context.Context, price float64) (*Plan, error) {
	plan, err := tp.planRest(ctx, price)
	if err != nil {
		return nil, err
	}
	batches, owners := make([][]Batch, len(tp.trees)), make([][]*Owner, len(tp.trees))
	err = parallel.For(ctx, len(tp.trees), func(i int) error {
		t := tp.trees[i]
		batches[i], owners[i] = t.carryOut(t.Choose(price), classify.Coplanar{})
		return nil
	})
	if err != nil {
		return nil, err
	}
	added := slices.Concat(batches...)
	plan.Batches, plan.Owners = append(plan.Batches, added...), slices.Concat(owners...)
	plan.Cost += costOf(added)
	slices.SortStableFunc(plan.Batches, func(x, y Batch) int { return cmp.Compare(x.Class.Index, y.Class.Index) })
	return plan, tp.prepare(ctx, plan.Owners)
}

// planRest holds the other classes to a price only if a size limit has raised it.
func (tp *TreePlanner) planRest(ctx context.Context, price float64) (*Plan, error) {
	p := tp.rest
	if price <= tp.FairPrice {
		return p.Plan(ctx)
	}
	candidates, err := p.findCandidates(ctx, p.storage())
	if err != nil {
		return nil, err
	}
	chosen, _ := p.choose(candidates, budget{bytes: math.MaxInt64, minSaving: price})
	return p.cut(ctx, chosen)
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
	results, err := meshprep.All(ctx, jobs, tp.rest.Prepare)
	if err != nil {
		return err
	}
	for i, job := range jobs {
		tp.prepared[job.Geometry] = results[i]
	}
	eachSimplified(func(_ *classify.Class, piece *classify.Piece) { piece.Geometry = tp.prepared[piece.Geometry] })
	return nil
}
