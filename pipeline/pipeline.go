// Package pipeline runs the steps from a file to a file: import, prepare, batch,
// write, verify, commit. It holds the options of them all, which flags and
// scenebatch.toml both fill. Nothing is replaced until every step has succeeded.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goccy/go-json"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/prepare"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
	"github.com/scenebatch/scenebatch/verify"
)

// Result is what a run did.
type Result struct {
	Source   *importer.Result
	Scene    *scene.Scene // as it was written, with lazy geometry
	Plan     *batching.Plan
	Summary  Summary
	Verified *verify.Report // or nil without Options.Verify
	Messages []diag.Message

	Explanations []string // with Options.Explain
}

// job is one file on its way through.
type job struct {
	Options
	input, output string
	softLimit     bool

	source   *importer.Result
	gauge    func() (*stats.Gauge, error) // made when it is first needed
	scene    *scene.Scene
	plan     *batching.Plan
	size     int64
	verified *verify.Report
	rounding *bundle.Rounding
	redone   []string
	messages []diag.Message
}

// Batch optimizes the level at input and writes it to output, whose ending picks the form.
func Batch(ctx context.Context, input, output string, options Options) (*Result, error) {
	j, err := load(ctx, input, output, options)
	if err != nil {
		return nil, err
	}
	// Measuring the source fills the gaps in which the other steps use one core.
	before := parallel.Start(func() (mean stats.Mean) {
		if gauge, err := j.gauge(); err == nil {
			mean = gauge.Mean(j.source.Scene)
		}
		return mean
	})
	if err := j.transform(ctx); err != nil {
		return nil, err
	}
	explanations, err := j.explain()
	if err != nil {
		return nil, err
	}
	if err := j.write(ctx); err != nil {
		return nil, err
	}
	gauge, err := j.gauge()
	if err != nil {
		return nil, err
	}
	after := gauge.Mean(j.scene)
	return &Result{
		Source: j.source, Scene: j.scene, Plan: j.plan, Verified: j.verified, Summary: j.summarize(before(), after),
		Messages: diag.In(input, j.messages), Explanations: explanations,
	}, nil
}

// explain comes before writing, so that a malformed pattern replaces nothing.
func (j *job) explain() ([]string, error) {
	if j.Explain == nil {
		return nil, nil
	}
	lines, warnings, err := j.plan.Explain(j.source.Scene, *j.Explain)
	j.messages = append(j.messages, warnings...)
	return lines, err
}

func load(ctx context.Context, input, output string, options Options) (*job, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if _, err := bundle.FormOf(output); err != nil {
		return nil, err
	}
	source, err := importer.Load(ctx, input, options.Reading)
	if err != nil {
		return nil, err
	}
	return newJob(source, input, output, options), nil
}

func newJob(source *importer.Result, input, output string, options Options) *job {
	j := &job{Options: options, input: input, output: output, source: source}
	if hasForm(output, bundle.Unity) {
		j.suitUnity(j.source.Scene)
	}
	j.softLimit = j.Target.apply(&j.Options)
	j.ForCompression = j.Compress
	j.Prepare, j.Static = j.Preparing, bundle.Selection{Keep: j.Keep, Only: j.Only, Merge: j.Merge}
	j.Inputs, j.messages = slices.Concat(j.source.Files, j.Inputs), slices.Clone(j.source.Messages)
	j.setGauge()
	return j
}

// transform prepares and batches the source.
func (j *job) transform(ctx context.Context) error {
	if err := j.planForViews(); err != nil {
		return err
	}
	j.scene = j.source.Scene
	for _, step := range []func(context.Context) error{j.prepare, j.batch} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%s: %w", j.input, err)
		}
	}
	return nil
}

func (j *job) prepare(ctx context.Context) error {
	if j.Target.preset().coreOnly {
		j.suitCoreOnly()
	}
	prepared, messages, err := prepare.Scene(ctx, j.scene, j.Preparing)
	j.scene, j.messages = prepared, append(j.messages, messages...)
	return err
}

func (j *job) batch(ctx context.Context) (err error) {
	options := j.Batching
	options.Limit = cmp.Or(j.sizeLimit(ctx), options.Limit)
	if j.scene, j.plan, err = batching.Run(ctx, j.scene, options); err != nil {
		return err
	}
	j.messages = append(j.messages, j.plan.Messages...)
	return j.checkSize()
}

// write stages the output and its companions, and then commits them together.
func (j *job) write(ctx context.Context) (err error) {
	if j.DryRun {
		if j.HTML != "" {
			j.messages = append(j.messages, diag.Message{ID: "dry-run", Text: "a dry run writes no report", Remedy: "run without --dry-run to get " + j.HTML})
		}
		if j.size, err = bundle.Measure(ctx, j.scene, j.output, j.Writing); err != nil {
			return err
		}
		return j.verifyUnwritten(ctx)
	}
	output, err := bundle.Stage(ctx, j.scene, j.output, j.Writing)
	if err != nil {
		return err
	}
	defer output.Discard()
	j.redone = output.Redone
	j.scene, j.size, j.rounding, j.messages = output.Scene, output.Size, output.Rounding, append(j.messages, output.Messages...)
	for _, step := range []func(context.Context, *bundle.Output) error{j.verifyStaged, j.addMap, j.addHTML, j.addDepfile} {
		if err := step(ctx, output); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return output.Commit()
}

func (j *job) addMap(_ context.Context, output *bundle.Output) error {
	if j.Map == "" {
		return nil
	}
	text, err := json.Marshal(j.plan.Map(j.scene))
	if err != nil {
		return err
	}
	return output.Add(j.Map, append(text, '\n'))
}
