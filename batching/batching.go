// Package batching merges the static objects of a level into compact batches
// that minimize the cost of a frame: a cost for each draw, plus the triangles
// that culling leaves. It changes nothing that is seen or that a game's code may
// rely on. Equal input gives equal output on any number of CPUs.
//
// There are three stages, each a package below this one: classify finds what may
// merge, plan decides what pays, and assemble builds the scene. Combined geometry
// is lazy: it is made when it is written.
package batching

import (
	"context"

	"github.com/scenebatch/scenebatch/batching/internal/assemble"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// Input is what a run takes besides the user's settings. The zero value is the default.
type Input struct {
	// SkipRoots lists the roots whose nodes are left alone.
	SkipRoots []int
	// Views, if any, are what players see. Otherwise views are sampled all over the level.
	Views []frame.View
	// Limit, if set, bounds the size of the output.
	Limit *Limit
	// Bake treats the scene as one model: nothing is cut for culling or stays
	// shared, whatever the limit, and the batches become the primitives of one mesh.
	Bake bool
	// Pack puts consecutive batches into combined meshes of at most 65,535
	// vertices, for Unity, which culls the parts of a mesh apart.
	Pack bool
	// Prepare applies where a mesh must gain an attribute that its batch has.
	Prepare meshprep.Options
}

// Limit bounds the size of the output. The copies that save most per byte are
// made first, and the other meshes stay shared. If the output is too large even
// without copies, that is the result, and [Plan.Size] shows that it is over.
type Limit struct {
	Bytes int64
	// Estimate returns about the size that a result would have. It is called a few times.
	Estimate func(*scene.Scene) (int64, error)
	// MayInstance turns instancing on if copies alone would pass the limit.
	MayInstance bool
}

// Run returns s with its static objects merged, and the plan that it followed.
// The scene must be valid, and gains most if it has been prepared.
func Run(ctx context.Context, s *scene.Scene, options Options) (*scene.Scene, *Plan, error) {
	return RunWith(ctx, s, options, Input{})
}

// RunWith is [Run] with more to go by.
func RunWith(ctx context.Context, s *scene.Scene, options Options, input Input) (*scene.Scene, *Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	stages := configure(&options, &input)
	level, err := classify.Analyse(ctx, s, stages.classify)
	if err != nil {
		return nil, nil, err
	}
	planner, err := plan.New(ctx, level, stages.plan)
	if err != nil {
		return nil, nil, err
	}
	built, err := stages.build(ctx, level, planner)
	if err != nil {
		return nil, nil, err
	}
	report := newPlan(level, built, options)
	report.Alternatives = planner.Alternatives(built.plan)
	return built.Scene, report, ctx.Err()
}

// outcome is a plan and the scene made from it.
type outcome struct {
	*assemble.Result
	plan *plan.Plan
	size int64
}

// build plans and assembles: once, or under a limit until the size is right.
func (s *stages) build(ctx context.Context, level *classify.Level, planner *plan.Planner) (*outcome, error) {
	if s.limit == nil {
		p, err := planner.Plan(ctx)
		if err != nil {
			return nil, err
		}
		return &outcome{assemble.Scene(level, p, s.assemble), p, 0}, nil
	}
	if s.limit.MayInstance {
		planner = planner.InstancingAbove(s.limit.Bytes)
	}
	return plan.Fit(ctx, planner, s.limit.Bytes, func(p *plan.Plan) (*outcome, int64, error) {
		result := assemble.Scene(level, p, s.assemble)
		size, err := s.limit.Estimate(result.Scene)
		return &outcome{result, p, size}, size, err
	})
}
