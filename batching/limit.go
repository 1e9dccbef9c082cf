package batching

import (
	"cmp"
	"context"

	"github.com/scenebatch/scenebatch/batching/internal/assemble"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/scene"
)

// Limit bounds the size of the output. The copies that save most per byte are
// made first, and the other meshes stay shared. If the output is too large even
// without copies, that is the result, and [Plan.Size] shows that it is over.
type Limit struct {
	// Bytes is filled with copies, unless Most is set. It may then be zero.
	Bytes int64
	// Modest and Most, if set, keep bytes from being spent on little. The output stays within Most,
	// and passes Modest only to save a third of the frame cost.
	Modest, Most int64
	// Estimate returns about the size that a result would have. It is called a few times.
	Estimate func(*scene.Scene) (int64, error)
	// MayInstance turns instancing on if copies alone would pass Bytes.
	MayInstance bool
}

// Withheld describes copies that were not made because of their size.
type Withheld struct {
	Bytes int64 // that all copies would add, without compression
	// InstancedSize is the size that the output would have with [Options.Instancing], or 0 if that would
	// change nothing. InstancedCost is its frame cost then, as a multiple of this plan's.
	InstancedSize int64
	InstancedCost float64
}

// worthMost is the share of the frame cost that justifies [Limit.Most].
const worthMost = 1.0 / 3

// outcome is a plan and the scene made from it.
type outcome struct {
	*assemble.Result
	plan     *plan.Plan
	size     int64
	withheld *Withheld
}

// builder plans and assembles: once, or under a limit until the size is right.
type builder struct {
	*stages
	level *classify.Level
}

func (b *builder) build(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	plain, err := b.withinLimit(ctx, planner)
	if err != nil || !b.lod {
		return plain, err
	}
	built, err := b.withStandIns(ctx, planner, plain.plan)
	if built == nil || err != nil {
		return plain, err
	}
	if len(built.plan.Owners) == 0 || planner.Cost(built.plan) >= planner.Cost(plain.plan) {
		return plain, nil
	}
	return built, nil
}

func (b *builder) withinLimit(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	switch {
	case b.limit == nil:
		return b.once(ctx, planner)
	case b.baking:
		return b.baked(ctx, planner)
	case b.limit.callsForInstancing(planner):
		instancing, err := planner.WithInstancing(ctx)
		if err != nil {
			return nil, err
		}
		return b.thrifty(ctx, instancing)
	case b.limit.Most == 0:
		return b.demanded(ctx, planner)
	}
	built, err := b.ifAffordable(ctx, planner)
	if built != nil || err != nil {
		return built, err
	}
	built, err = b.thrifty(ctx, planner)
	if err != nil || b.limit.Bytes > 0 {
		return built, err
	}
	built.withheld, err = b.describeWithheld(ctx, planner, built)
	return built, err
}

func (b *builder) once(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	p, err := planner.Plan(ctx)
	if err != nil {
		return nil, err
	}
	return b.assembled(p), nil
}

func (b *builder) assembled(p *plan.Plan) *outcome {
	return &outcome{Result: assemble.Scene(b.level, p, b.assemble), plan: p}
}

func (b *builder) baked(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	copied := planner.CopiedBytes()
	if b.limit.Modest == 0 || copied <= b.limit.Modest*3/4 { // the rest is room for the source
		return b.once(ctx, planner)
	}
	built, err := b.once(ctx, planner.SharingAll())
	if err == nil {
		built.withheld = &Withheld{Bytes: copied}
	}
	return built, err
}

// demanded keeps to a limit that the user has set. Instances take less room than nodes, so as a last
// resort they are written even for an engine that draws them worse.
func (b *builder) demanded(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	built, err := b.thrifty(ctx, planner)
	if err != nil || built.size <= b.limit.Bytes || !planner.Instancing {
		return built, err
	}
	frugal, err := planner.PreferringSize(ctx)
	if err != nil {
		return nil, err
	}
	return b.thrifty(ctx, frugal)
}

func (l *Limit) callsForInstancing(planner *plan.Planner) bool {
	return l.MayInstance && !planner.Instancing && planner.CopiedBytes() > l.Bytes
}

// within returns the lesser of a bound and Bytes. No one checks the true size against a bound, so it gets a margin.
func (l *Limit) within(bound int64) int64 {
	bound -= bound / 32
	return min(cmp.Or(l.Bytes, bound), cmp.Or(bound, l.Bytes))
}

// allowance returns the size that a plan has earned.
func (b *builder) allowance(planner *plan.Planner, p *plan.Plan) int64 {
	if planner.Cost(p) <= (1-worthMost)*planner.SourceCost() {
		return b.limit.within(b.limit.Most)
	}
	return b.limit.within(b.limit.Modest)
}

// ifAffordable returns what there would be without a limit, or nil if that is too large.
func (b *builder) ifAffordable(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	// Copies of quantized meshes widen, and the source needs room too.
	const worstGrowth = 4
	copied := planner.CopiedBytes()
	if b.limit.Bytes == 0 && copied*worstGrowth <= b.limit.Modest {
		return b.once(ctx, planner)
	}
	if planner.CopiesFreely() && !planner.Prepare.ForCompression && copied > b.limit.within(b.limit.Most) {
		return nil, nil
	}
	built, err := b.once(ctx, planner)
	if err != nil {
		return nil, err
	}
	built.size, err = b.limit.Estimate(built.Scene)
	if err != nil || !b.hasEarned(planner, built) {
		return nil, err
	}
	return built, nil
}

func (b *builder) hasEarned(planner *plan.Planner, built *outcome) bool {
	return built.size <= b.limit.within(b.limit.Modest) || built.size <= b.allowance(planner, built.plan)
}

// thrifty makes the copies that save most. Under a bound, it makes none at whose rate the whole bound
// would save less than is asked for it.
func (b *builder) thrifty(ctx context.Context, planner *plan.Planner) (*outcome, error) {
	minSaving := 0.0
	if b.limit.Most > 0 {
		minSaving = worthMost * planner.SourceCost() / float64(b.limit.Most)
	}
	fit := func(bytes int64) (*outcome, error) {
		return plan.Fit(ctx, planner, bytes, minSaving, func(p *plan.Plan) (_ *outcome, _ int64, err error) {
			built := b.assembled(p)
			built.size, err = b.limit.Estimate(built.Scene)
			return built, built.size, err
		})
	}
	most, modest := b.limit.within(b.limit.Most), b.limit.within(b.limit.Modest)
	built, err := fit(most)
	if err != nil || modest == most || b.hasEarned(planner, built) {
		return built, err
	}
	return fit(modest)
}

func (b *builder) describeWithheld(ctx context.Context, planner *plan.Planner, built *outcome) (*Withheld, error) {
	withheld := &Withheld{Bytes: planner.CopiedBytes()}
	if !planner.CopiesFreely() || planner.Packed {
		return withheld, nil
	}
	instancing, err := planner.Sketching().WithInstancing(ctx)
	if err != nil {
		return nil, err
	}
	other, err := b.once(ctx, instancing)
	if err != nil {
		return nil, err
	}
	other.size, err = b.limit.Estimate(other.Scene)
	if err == nil && b.hasEarned(instancing, other) {
		withheld.InstancedSize = other.size
		withheld.InstancedCost = instancing.Cost(other.plan) / planner.Cost(built.plan)
	}
	return withheld, err
}
