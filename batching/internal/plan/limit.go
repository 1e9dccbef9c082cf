package plan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
)

// attempt is the outcome of one budget for copies.
type attempt[Result any] struct {
	result      Result
	spent, size int64
}

// Fit searches for the plan whose result best fills a limit in bytes, and returns that result, or else
// the smallest. It goes by secants, since only build knows what a byte of copies comes to in the file.
// If minSaving is above zero, no copy is made that saves less than that for each of its bytes.
func Fit[Result any](
	ctx context.Context, p *Planner, limit int64, minSaving float64, build func(*Plan) (Result, int64, error),
) (none Result, err error) {
	const maxTries, closeEnough = 6, 0.97
	candidates, err := p.findCandidates(ctx, p.storage())
	if err != nil {
		return none, err
	}
	b := budget{bytes: math.MaxInt64, minSaving: math.Inf(-1)}
	if p.Instancing || minSaving > 0 {
		b.minSaving = max(minSaving, math.SmallestNonzeroFloat64) // at equal cost, instances are smaller
	}
	_, most := p.choose(candidates, b)
	clamp := func(bytes float64) int64 { return int64(min(max(bytes, 0), float64(most))) }
	aim := float64(limit) * (1 + closeEnough) / 2
	b.bytes = clamp(0.75 * aim)
	var best, last *attempt[Result] // best is within the limit
	for tries := 1; ; tries++ {
		chosen, spent := p.choose(candidates, b)
		plan, err := p.cut(ctx, chosen)
		if err != nil {
			return none, err
		}
		result, size, err := build(plan)
		if err != nil {
			return none, err
		}
		next, fits := &attempt[Result]{result, spent, size}, size <= limit
		if fits && (best == nil || spent > best.spent) {
			best = next
		}
		impossible := !fits && b.bytes == 0
		full := fits && (float64(size) >= closeEnough*float64(limit) || b.bytes == most)
		stuck := last != nil && spent == last.spent
		if impossible || full || best != nil && (stuck || tries >= maxTries) {
			return cmp.Or(best, next).result, nil
		}
		b.bytes = 0
		if tries < maxTries {
			b.bytes = clamp(next.budgetFor(aim, last))
		}
		last = next
	}
}

// budgetFor returns the budget that would give a size, going by a and any attempt before it.
func (a *attempt[Result]) budgetFor(size float64, before *attempt[Result]) float64 {
	slope := 1.0
	if before != nil && before.spent != a.spent {
		slope = min(max(float64(a.size-before.size)/float64(a.spent-before.spent), 0.02), 2)
	}
	return float64(a.spent) + (size-float64(a.size))/slope
}

// WithInstancing returns a planner like p that may instance.
func (p Planner) WithInstancing(ctx context.Context) (*Planner, error) {
	p.Instancing = true
	return &p, p.selectStart(ctx)
}

// Sketching returns a quicker planner like p, whose plans tell the size and the cost but must not be written.
func (p Planner) Sketching() *Planner {
	p.sketching = true
	return &p
}

// PreferringSize returns a planner like p that instances even where nodes would be drawn more cheaply.
func (p Planner) PreferringSize(ctx context.Context) (*Planner, error) {
	p.AutoInstancing, p.calls = false, nil
	p.prefersSize = true
	return &p, p.selectStart(ctx)
}

// SharingAll returns a planner like p that copies no mesh that has several placements.
func (p Planner) SharingAll() *Planner {
	p.start = selection{slices.Clone(p.start.classes), slices.Clone(p.start.reasons)}
	for i := range p.start.classes {
		c := &p.start.classes[i]
		var shared []*classify.Object
		shared, c.copied = classify.Partition(c.copied, func(o *classify.Object) bool {
			return p.placements[o.Geometry] > 1 && p.canShare(o)
		})
		for _, o := range shared {
			p.start.reasons[o.Index] = overLimit
		}
	}
	return &p
}
