package pipeline

import (
	"context"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/scene"
)

// Work is a model on its way through, for a caller that chooses the steps itself.
// It writes no map or other companion, and is not verified.
type Work struct {
	// Scene is the model so far. The caller may replace it between steps.
	Scene *scene.Scene

	job *job
}

// Begin reads the model at input.
func Begin(ctx context.Context, input, output string, options Options) (*Work, error) {
	options.Map, options.HTML, options.Depfile, options.Verify = "", "", "", false
	j, err := load(ctx, input, output, options)
	if err != nil {
		return nil, err
	}
	return &Work{j.source.Scene, j}, nil
}

// Prepare is the first step. If all meshes will be compressed, it welds and orders them for that.
func (w *Work) Prepare(ctx context.Context, compressed bool) error {
	w.job.ForCompression = compressed
	w.job.Prepare = w.job.Preparing
	return w.run(ctx, w.job.prepare)
}

func (w *Work) run(ctx context.Context, step func(context.Context) error) error {
	w.job.scene = w.Scene
	err := step(ctx)
	w.Scene = w.job.scene
	return err
}

// Batch does what [Batch] does, to all roots but the spared ones.
func (w *Work) Batch(ctx context.Context, spared []int) error {
	if err := w.job.planForViews(); err != nil {
		return err
	}
	w.job.SpareRoots = spared
	return w.run(ctx, w.job.batch)
}

// Bake does what [Import] does with [BakeAlways], to all roots but the spared ones.
func (w *Work) Bake(ctx context.Context, spared []int) error {
	j := w.job
	defer func(options Options) { j.Options = options }(j.Options)
	j.Options = j.forImport(j.output)
	j.Bake, j.SpareRoots, j.Prepare = true, spared, j.Preparing
	err := w.run(ctx, j.batch)
	if err == nil {
		w.Scene = withoutWaste(w.Scene)
	}
	return err
}

// Write stores the model as treat says, and returns [bundle.Output.Redone].
func (w *Work) Write(ctx context.Context, treat func(bundle.SubAsset) bundle.Treatment) (redone []string, err error) {
	w.job.Treat = treat
	err = w.run(ctx, w.job.write)
	return w.job.redone, err
}

// Messages returns the warnings so far.
func (w *Work) Messages() []diag.Message { return diag.In(w.job.input, w.job.messages) }
