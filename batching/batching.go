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
	// Bake treats the scene as one model: nothing is cut for culling, and the batches become the primitives
	// of one mesh. Meshes stay shared only if their copies would pass the limit's Modest; the rest of it is ignored.
	Bake bool
	// Pack puts consecutive batches into combined meshes of at most 65,535
	// vertices, for Unity, which culls the parts of a mesh apart.
	Pack bool
	// Prepare applies where a mesh must gain an attribute that its batch has.
	Prepare meshprep.Options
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
	built, err := (&builder{stages, level}).build(ctx, planner)
	if err != nil {
		return nil, nil, err
	}
	report := newPlan(level, built, options)
	report.Alternatives = planner.Alternatives(built.plan)
	if stages.lod && len(built.plan.Owners) == 0 {
		report.Messages = append(report.Messages, noStandIns)
	}
	return built.Scene, report, ctx.Err()
}
