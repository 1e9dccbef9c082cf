package batching

import (
	"context"

	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/diag"
)

var noStandIns = diag.Message{
	ID: "lod-unused", Text: "no levels of detail were added, since none would make a frame cheaper and fit the size",
	Remedy: "the game needs no script to switch them; leave out --lod to save time",
}

// withStandIns returns a level with levels of detail, or nil if none can be had or fit.
func (b *builder) withStandIns(ctx context.Context, planner *plan.Planner, plain *plan.Plan) (_ *outcome, err error) {
	if b.limit != nil && b.limit.callsForInstancing(planner) {
		planner, err = planner.WithInstancing(ctx)
		if err != nil {
			return nil, err
		}
	}
	trees, err := planner.WithTrees(ctx, plain)
	if trees == nil || err != nil {
		return nil, err
	}
	if b.limit == nil {
		p, err := trees.PlanAt(ctx, trees.FairPrice)
		if err != nil {
			return nil, err
		}
		return b.assembled(p), nil
	}
	b = b.withDoubledBounds()
	most, modest := b.limit.within(b.limit.Most), b.limit.within(b.limit.Modest)
	built, err := b.fitStandIns(ctx, trees, most)
	if built == nil || err != nil || modest == most || b.hasEarned(planner, built) {
		return built, err
	}
	return b.fitStandIns(ctx, trees, modest)
}

// withDoubledBounds makes room for stand-ins that take as much as full detail.
func (b *builder) withDoubledBounds() *builder {
	stages, limit := *b.stages, *b.limit
	limit.Modest, limit.Most = 2*limit.Modest, 2*limit.Most
	stages.limit = &limit
	return &builder{&stages, b.level}
}

// fitStandIns searches for the price of a byte at which the output just fits, and returns nil if it never does.
// Only a limit that the user has set is filled with bytes that save less than the fair price.
func (b *builder) fitStandIns(ctx context.Context, trees *plan.TreePlanner, limit int64) (best *outcome, _ error) {
	const maxTries, closeEnough = 6, 0.98
	lowest := trees.FairPrice
	if b.limit.Most == 0 {
		lowest = trees.LeastPrice
	}
	aim := float64(limit) * (1 + closeEnough) / 2
	price := trees.PriceFor(aim, lowest)
	var lastBytes, lastSize float64
	for try := 1; try <= maxTries; try++ {
		p, err := trees.PlanAt(ctx, price)
		if err != nil {
			return nil, err
		}
		built := b.assembled(p)
		built.size, err = b.limit.Estimate(built.Scene)
		if err != nil {
			return nil, err
		}
		if built.size <= limit && (best == nil || built.size > best.size) {
			best = built
		}
		if best != nil && (float64(best.size) >= closeEnough*float64(limit) || price == lowest) {
			break
		}
		bytes, size := trees.Bytes(price), float64(built.size)
		slope := size / bytes
		if try > 1 && bytes != lastBytes { // some of the size, such as the textures', follows no price
			slope = min(max((size-lastSize)/(bytes-lastBytes), slope/8), slope*4)
		}
		lastBytes, lastSize = bytes, size
		next := trees.PriceFor(bytes+(aim-size)/slope, lowest)
		if next == price {
			break
		}
		price = next
	}
	return best, nil
}
