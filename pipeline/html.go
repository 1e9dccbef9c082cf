package pipeline

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/stats"
)

// addHTML stages the report of a batching with its output.
func (j *job) addHTML(ctx context.Context, output *bundle.Output) error {
	if j.HTML == "" {
		return nil
	}
	page, err := j.page(ctx)
	if err != nil {
		return err
	}
	return output.Add(j.HTML, page)
}

func (j *job) page(ctx context.Context) ([]byte, error) {
	gauge, err := j.gauge()
	if err != nil {
		return nil, err
	}
	report, err := gauge.Compare(ctx, []stats.File{
		{Name: j.input, Scene: j.source.Scene, Bytes: j.source.Size}, {Name: j.output, Scene: j.scene, Bytes: j.size},
	})
	if err != nil {
		return nil, err
	}
	return report.HTML(ctx, j.plan)
}

// writeHTML writes the report of a comparison. Files do not say why an object
// was left alone, so the first is planned again, as [Batch] would with options.
func writeHTML(ctx context.Context, report *stats.Report, sources []*importer.Result, maps []string, options Options) error {
	inputs := slices.Concat(options.Inputs, maps, []string{options.ViewsFile()})
	for _, source := range sources {
		inputs = append(inputs, source.Files...)
	}
	var plan *batching.Plan
	if j := newJob(sources[0], report.Files[0].Name, string(bundle.GLB), options); j.transform(ctx) == nil {
		plan = j.plan // a level that cannot be batched can still be shown
	}
	page, err := report.HTML(ctx, plan)
	if err != nil {
		return err
	}
	files := atomicfile.NewSet(inputs)
	defer files.Discard()
	if _, err := files.WriteFile(options.HTML, page); err != nil {
		return err
	}
	return files.Commit()
}
