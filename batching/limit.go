package batching

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// Limit bounds the size of the output. The copies that save most per byte are
// made first, and the other meshes stay shared. If even none is too many, the
// result is the smallest there is, and [Plan.Size] shows that it is over.
type Limit struct {
	Bytes int64
	// Estimate returns about the size that a result would have. It is called a few times.
	Estimate func(*scene.Scene) (int64, error)
	// MayInstance turns instancing on if copies alone would pass the limit.
	MayInstance bool
}

// attempt is the result under one budget for copies.
type attempt struct {
	scene *scene.Scene
	plan  *Plan
	spent int64
}

// fit searches for the budget that fills the limit, by secants: only the estimate
// knows what a byte of copies comes to in the file.
func (b *batcher) fit(ctx context.Context) (*scene.Scene, *Plan, error) {
	const maxTries, closeEnough = 6, 0.97
	limit := b.Limit.Bytes
	b.Instancing = b.Instancing || b.Limit.MayInstance && b.copiesPass(limit)
	m, err := b.weigh(ctx)
	if err != nil {
		return nil, nil, err
	}
	aim := float64(limit) * (1 + closeEnough) / 2
	budget, restore := m.clamp(0.75*aim), b.checkpoint()
	var best, last *attempt // best is within the limit
	for tries := 1; ; tries++ {
		restore()
		next, err := b.try(ctx, m, budget)
		if err != nil {
			return nil, nil, err
		}
		fits := next.plan.Size <= limit
		if fits && (best == nil || next.spent > best.spent) {
			best = next
		}
		impossible := !fits && budget == 0
		full := fits && (float64(next.plan.Size) >= closeEnough*float64(limit) || budget == m.bytes)
		stuck := last != nil && next.spent == last.spent
		if impossible || full || best != nil && (stuck || tries >= maxTries) {
			best = cmp.Or(best, next)
			return best.scene, best.plan, nil
		}
		if last, budget = next, m.clamp(next.budgetFor(aim, last)); tries >= maxTries {
			budget = 0
		}
	}
}

// budgetFor returns the budget that would give a size, going by a and any attempt before it.
func (a *attempt) budgetFor(size float64, before *attempt) float64 {
	slope := 1.0
	if before != nil && before.spent != a.spent {
		slope = min(max(float64(a.plan.Size-before.plan.Size)/float64(a.spent-before.spent), 0.02), 2)
	}
	return float64(a.spent) + (size-float64(a.plan.Size))/slope
}

// clamp returns a budget between nothing and the price of every offer.
func (m *market) clamp(budget float64) int64 { return int64(min(max(budget, 0), float64(m.bytes))) }

func (b *batcher) try(ctx context.Context, m *market, budget int64) (a *attempt, err error) {
	price := math.Inf(-1)
	if b.Instancing {
		price = math.SmallestNonzeroFloat64 // at equal cost, instances are smaller
	}
	a = &attempt{spent: b.spend(m, price, budget), plan: b.plan}
	if a.scene, err = b.finish(ctx); err == nil {
		a.plan.Size, err = b.Limit.Estimate(a.scene)
	}
	return a, err
}

func (b *batcher) copiesPass(bytes int64) bool {
	for _, c := range b.classes {
		for _, o := range c.objects {
			bytes -= int64(o.geometry.Size())
		}
	}
	return bytes < 0
}

// checkpoint returns a function that undoes spending and finishing, and starts a plan of its own each time.
func (b *batcher) checkpoint() (restore func()) {
	plan, classes := *b.plan, make([]class, len(b.classes))
	for i, c := range b.classes {
		c.instanced = slices.Clip(c.instanced)
		classes[i] = *c
	}
	return func() {
		b.plan = new(plan)
		b.plan.Objects, b.plan.Messages = slices.Clone(plan.Objects), slices.Clip(plan.Messages)
		for i := range b.objects {
			b.objects[i].Object = &b.plan.Objects[i]
		}
		for i, c := range b.classes {
			*c = classes[i]
		}
	}
}
