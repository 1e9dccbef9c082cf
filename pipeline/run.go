package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/listing"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// run is one file on its way through: read, transformed, written, verified and committed.
type run struct {
	*config
	input  string
	source *importer.Result
	output *writer.Output // nil where nothing is written

	scene    *scene.Scene
	report   pass.Report
	size     int64
	verified *verify.Report
}

// request is what a caller asks for. Its options have been validated.
type request struct {
	Options
	task          pass.Task
	input, output string
	listings      *listing.Cache // of folders, if other requests search the same ones
}

// load reads the input.
func (q *request) load(ctx context.Context) (*importer.Result, error) {
	form, err := writer.FormOf(q.output)
	if err != nil {
		return nil, err
	}
	loader := importer.Loader{Options: q.Reading, Listings: q.listings, ForUnity: q.staysInUnity(q.task, form)}
	return loader.Load(ctx, q.input)
}

// begin claims the output, unless it is a dry run. Call the run's discard when done.
func (q *request) begin(ctx context.Context, source *importer.Result) (*run, error) {
	if q.DryRun {
		return q.newRun(source, nil), nil
	}
	output, err := writer.Begin(ctx, q.output, q.filesRead(source))
	if err != nil {
		return nil, err
	}
	return q.newRun(source, output), nil
}

func (q *request) newRun(source *importer.Result, output *writer.Output) *run {
	job := pass.Job{Task: q.task, Source: source.Scene, SourceSize: source.Size, Output: q.output, Progress: q.Progress}
	job.Form, _ = writer.FormOf(q.output) // load has checked it
	if output != nil {
		job.Folder = output.Folder
	}
	return &run{
		config: q.resolve(job), input: q.input, source: source, output: output,
		report: pass.Report{Messages: slices.Clone(source.Messages)},
	}
}

// filesRead lists all that an output of source depends on.
func (o *Options) filesRead(source *importer.Result) []string {
	files := slices.Concat(source.Files, o.Inputs)
	if path := o.ViewsFile(); path != "" {
		files = append(files, path)
	}
	return files
}

func (r *run) discard() {
	if r.output != nil {
		r.output.Discard()
	}
}

// transform takes the source through the passes.
func (r *run) transform(ctx context.Context) error {
	s, report, err := r.passes().Run(ctx, r.source.Scene)
	if err != nil {
		return fmt.Errorf("%s: %w", r.input, err)
	}
	r.scene = s
	r.report.Add(report)
	return nil
}

func (r *run) warn(messages ...diag.Message) {
	r.report.Messages = append(r.report.Messages, messages...)
}

// write stages the output and its companions, and then commits them together.
func (r *run) write(ctx context.Context) error {
	if r.output == nil {
		return r.measure(ctx)
	}
	if err := r.output.Write(ctx, r.scene, r.writing()); err != nil {
		return err
	}
	r.size = r.output.Size
	r.warn(r.output.Messages...)
	for _, step := range []func(context.Context) error{r.verifyStaged, r.addMap, r.addHTML, r.addDepfile} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.output.Commit()
}

// measure is write for a dry run.
func (r *run) measure(ctx context.Context) (err error) {
	if r.HTML != "" {
		r.warn(diag.Message{
			ID: "dry-run", Text: "a dry run writes no report", Remedy: "run without --dry-run to get " + r.HTML,
		})
	}
	r.size, err = writer.Measure(ctx, r.scene, r.job.Output, r.writing())
	if err != nil || !r.Verify {
		return err
	}
	return r.verifyAgainst(ctx, r.scene, false)
}

// rounding is known only once lazy geometry has been made, which a dry run need not do.
func (r *run) rounding() *bundle.Rounding {
	if r.report.Rounding == nil || r.output == nil {
		return nil
	}
	return new(r.report.Rounding())
}

func (r *run) addMap(context.Context) error {
	if r.Map == "" {
		return nil
	}
	text, err := batchmap.Encode(r.report.Plan.Map(r.scene))
	if err != nil {
		return err
	}
	return r.output.Add(r.Map, text)
}
