// Package pipeline takes a file to a file: it imports the source, runs the passes that have work, writes the
// result, verifies it and commits it. Nothing is replaced until every step has succeeded. [Options] holds all that
// flags and scenebatch.toml can set.
package pipeline

import (
	"context"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Result is what [Batch] did.
type Result struct {
	Source   *importer.Result
	Scene    *scene.Scene // as it was written, with lazy geometry
	Plan     *batching.Plan
	Summary  Summary
	Verified *verify.Report // or nil without Options.Verify
	Messages []diag.Message

	Explanations []string // with Options.Explain
}

// Batch merges the level at input and writes it to output, whose ending picks the form. By default it is exact.
func Batch(ctx context.Context, input, output string, options Options) (*Result, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	q := request{Options: options, task: pass.Batch, input: input, output: output}
	source, err := q.load(ctx)
	if err != nil {
		return nil, err
	}
	r := q.newRun(source)
	defer r.discard()
	// Measuring the source fills the gaps in which the passes use one core.
	before := parallel.Start(func() (mean viewset.Mean) {
		if views, err := r.viewSet(); err == nil {
			mean = views.Mean(source.Scene)
		}
		return mean
	})
	if err := r.stage(ctx); err != nil {
		return nil, err
	}
	explanations, err := r.explain() // before the commit, so that a malformed pattern replaces nothing
	if err != nil {
		return nil, err
	}
	if _, err := r.nextSteps(ctx); err != nil {
		return nil, err
	}
	if err := r.commit(ctx); err != nil {
		return nil, err
	}
	views, err := r.viewSet()
	if err != nil {
		return nil, err
	}
	summary := r.summarize(before(), r.afterMean(views))
	summary.Orbit = views.Orbit
	if options.optimizing {
		summary.Passes, summary.LoaderNeeds = r.effects(views, summary.After), r.loaderNeeds()
	}
	r.warn(views.Messages...)
	return &Result{
		Source: source, Scene: r.scene, Plan: r.report.Plan, Verified: r.verified, Summary: summary,
		Messages: diag.In(input, r.report.Messages), Explanations: explanations,
	}, nil
}

func (r *run) explain() ([]string, error) {
	if r.Explain == nil {
		return nil, nil
	}
	lines, warnings, err := r.report.Plan.Explain(r.source.Scene, *r.Explain)
	r.warn(warnings...)
	return lines, err
}

// Write stores a scene that a program has made or changed, with its vertices and textures as options say.
// It merges nothing, and returns any warnings.
func Write(ctx context.Context, s *scene.Scene, output string, options Options) ([]diag.Message, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if _, err := writer.FormOf(output); err != nil {
		return nil, err
	}
	q := request{Options: options, task: pass.Store, input: output, output: output}
	r := q.newRun(&importer.Result{Scene: s})
	if err := r.write(ctx); err != nil {
		return nil, err
	}
	return r.report.Messages, nil
}
