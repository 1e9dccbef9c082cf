package pipeline

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/stats"
)

// addHTML stages the report of a batching with its output.
func (r *run) addHTML(ctx context.Context) error {
	if r.HTML == "" {
		return nil
	}
	views, err := r.viewSet()
	if err != nil {
		return err
	}
	report, err := views.Compare(ctx, []stats.File{
		{Name: r.input, Scene: r.source.Scene, Bytes: r.source.Size},
		{Name: r.job.Output, Scene: r.scene, Bytes: r.size},
	})
	if err != nil {
		return err
	}
	page, err := report.HTML(ctx, r.report.Plan)
	if err != nil {
		return err
	}
	return r.output.Add(r.HTML, page)
}

// writeHTML writes the report of a comparison. Files do not say why an object
// was left alone, so the first is planned again, as [Batch] would with options.
func writeHTML(ctx context.Context, report *stats.Report, sources []*importer.Result, maps []string, options Options) error {
	inputs := slices.Concat(options.Inputs, maps, []string{options.ViewsFile()})
	for _, source := range sources {
		inputs = append(inputs, source.Files...)
	}
	q := request{Options: options, task: pass.Batch, input: report.Files[0].Name, output: ".glb"}
	planned := q.newRun(sources[0], nil)
	_ = planned.transform(ctx) // a level that cannot be batched can still be shown
	page, err := report.HTML(ctx, planned.report.Plan)
	if err != nil {
		return err
	}
	return writeAlone(options.HTML, page, inputs)
}
