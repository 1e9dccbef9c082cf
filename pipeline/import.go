package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/bake"
)

// The values of [Options.Baking] besides the default, which bakes a model unless it has a skin or an animation.
// What batching would leave alone stays under each of them.
const (
	BakeAlways = bake.Always
	BakeNever  = bake.Never
)

func (o *Options) checkImporting() error {
	if o.GroupSize != nil && *o.GroupSize < 1 {
		return fmt.Errorf("--group-size must be at least 1, not %d", *o.GroupSize)
	}
	return errors.Join(enum.Check("bake", o.Baking), enum.Check("format", o.Format))
}

// Imported is what became of one model.
type Imported struct {
	Input  string `json:"input"`
	Output string `json:"output,omitempty"`
	// Baked says that some of the hierarchy was baked.
	Baked      bool `json:"baked"`
	Nodes      int  `json:"nodes"`
	Meshes     int  `json:"meshes"`
	Primitives int  `json:"primitives"`
	Triangles  int  `json:"triangles"` // stored, however often they are drawn
	Materials  int  `json:"materials"`
	Images     int  `json:"images"`
	Animations int  `json:"animations"`

	// MergedMaterials is as [Summary.Materials].
	MergedMaterials []batchmap.Material `json:"mergedMaterials,omitempty"`

	Rounding *bundle.Rounding `json:"rounding,omitempty"`
	Messages []diag.Message   `json:"warnings,omitempty"`
	// Skipped says why [ImportAll] passed over a file that is not at fault.
	Skipped string `json:"skipped,omitempty"`
	// Err is why [ImportAll] could not import it.
	Err error `json:"-"`

	files, missing []string // that it read, and the side files that it lacks
	size           int64
}

// Import converts the model at input and writes it to output, whose ending picks the form.
func Import(ctx context.Context, input, output string, options Options) (*Imported, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	q := request{Options: options, task: pass.Import, input: input, output: output}
	source, err := q.load(ctx)
	if err != nil {
		return nil, err
	}
	return q.importModel(ctx, source)
}

// importModel names the model in any failure, since it may be one of thousands.
func (q *request) importModel(ctx context.Context, source *importer.Result) (*Imported, error) {
	r := q.newRun(source)
	if err := r.write(ctx); err != nil {
		return nil, r.named(err)
	}
	return r.imported(), nil
}

func (r *run) imported() *Imported {
	s, plan := r.scene, r.report.Plan
	m := &Imported{
		Input: r.input, Output: r.job.Output, Baked: plan != nil && len(plan.Batches) > 0,
		Nodes: len(s.Nodes), Meshes: len(s.Meshes), Materials: len(s.Materials),
		Images: len(s.Images), Animations: len(s.Animations),
		Rounding: r.rounding(), Messages: diag.In(r.input, r.report.Messages), size: r.size,
		files: r.source.Files, missing: r.source.Missing, MergedMaterials: r.report.Materials,
	}
	for _, mesh := range s.Meshes {
		m.Primitives += len(mesh.Primitives)
		for _, p := range mesh.Primitives {
			m.Triangles += p.Triangles()
		}
	}
	return m
}
