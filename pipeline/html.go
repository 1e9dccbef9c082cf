package pipeline

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/report"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/stats"
)

// addHTML stages the report of a batching with its output.
func (r *run) addHTML(ctx context.Context) error {
	if r.HTML == "" {
		return nil
	}
	set, err := r.viewSet()
	if err != nil {
		return err
	}
	options := stats.Options(r.measuring())
	if !r.Sampled() {
		options.Views = set.Views // the file may be a pipe, which cannot be read again
	}
	comparison, err := stats.Compare(ctx, []stats.File{
		{Name: r.input, Scene: r.source.Scene, Bytes: r.source.Size},
		{Name: r.job.Output, Scene: r.scene, Bytes: r.size},
	}, options)
	if err != nil {
		return err
	}
	files := []report.File{{Scene: r.source.Scene}, report.Planned(r.scene, r.report.Plan)}
	summary := r.summarize(viewset.Mean{}, r.afterMean(set)) // its advice needs none of the source's figures
	made := &report.Batching{Hints: summary.Hints, Steps: summary.NextSteps}
	for _, group := range summary.LeftAlone {
		made.LeftAlone = append(made.LeftAlone, group.Objects)
	}
	page, err := report.HTML(ctx, comparison, files, made)
	if err != nil {
		return err
	}
	return r.output.Add(r.HTML, page)
}
