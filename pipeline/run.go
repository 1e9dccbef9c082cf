package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/guide"
	"github.com/scenebatch/scenebatch/internal/listing"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// run is one file on its way through: read, transformed, written, verified and committed.
type run struct {
	*config
	input  string
	source *importer.Result
	inputs []string       // all files that were read
	output *writer.Output // nil where nothing is written

	scene    *scene.Scene
	report   pass.Report
	size     int64
	verified *verify.Report
	after    *viewset.Mean
	steps    []guide.Step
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

// newRun writes nothing by itself.
func (q *request) newRun(source *importer.Result) *run {
	job := pass.Job{Task: q.task, Source: source.Scene, SourceSize: source.Size, Output: q.output, Progress: q.Progress}
	job.Form, _ = writer.FormOf(q.output) // load has checked it
	return &run{config: q.resolve(job), input: q.input, source: source, inputs: q.filesRead(source)}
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
	c := *r.config
	if r.output != nil {
		c.job.Folder = r.output.Folder
	}
	var err error
	r.scene, r.report, err = c.passes().Run(ctx, r.source.Scene)
	r.report.Messages = slices.Concat(r.source.Messages, r.report.Messages)
	return r.named(err)
}

// named makes sure that an error starts with the input.
func (r *run) named(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), r.input+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", r.input, err)
}

func (r *run) warn(messages ...diag.Message) {
	r.report.Messages = append(r.report.Messages, messages...)
}

// stage makes an output within the size limit, or measures it in a dry run. Call discard when done.
func (r *run) stage(ctx context.Context) error {
	warnings, err := r.fit(func() (*batching.Plan, int64, error) {
		size, err := r.stageOnce(ctx)
		return r.report.Plan, size, err
	})
	if errors.As(err, new(*SizeError)) {
		return r.named(err)
	}
	r.warn(warnings...)
	return err
}

// stageOnce returns the size that a limit applies to.
func (r *run) stageOnce(ctx context.Context) (_ int64, err error) {
	r.discard()
	if !r.DryRun {
		r.output, err = writer.Begin(ctx, r.job.Output, r.inputs)
		if err != nil {
			return 0, err
		}
	}
	if err := r.transform(ctx); err != nil {
		return 0, err
	}
	if r.DryRun {
		r.size, err = r.measure(ctx, r.scene)
		return r.size, err
	}
	err = r.output.Write(ctx, r.scene, r.writing())
	r.size = r.output.Size
	r.warn(r.output.Messages...)
	return r.output.Loaded, err
}

// commit verifies what was staged, adds its companions, and replaces them all together.
func (r *run) commit(ctx context.Context) error {
	if r.DryRun {
		return r.endDryRun(ctx)
	}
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

func (r *run) endDryRun(ctx context.Context) error {
	if r.HTML != "" {
		r.warn(diag.Message{
			ID: "dry-run", Text: "a dry run writes no report", Remedy: "run without --dry-run to get " + r.HTML,
		})
	}
	if !r.Verify {
		return nil
	}
	return r.verifyAgainst(ctx, r.scene, false)
}

// write does all that is left once the source is read.
func (r *run) write(ctx context.Context) error {
	defer r.discard()
	if err := r.stage(ctx); err != nil {
		return err
	}
	return r.commit(ctx)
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
	places := r.report.Plan.Map(r.scene)
	places.Materials = r.report.Materials
	text, err := batchmap.Encode(places)
	if err != nil {
		return err
	}
	return r.output.Add(r.Map, text)
}
