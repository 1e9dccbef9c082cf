package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/report"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

func (o *Options) checkBudget() error {
	switch {
	case o.MaxDraws != nil && *o.MaxDraws < 0:
		return fmt.Errorf("--max-draws must be 0 or more, not %d", *o.MaxDraws)
	case o.MaxTriangles != nil && *o.MaxTriangles < 0:
		return fmt.Errorf("--max-triangles must be 0 or more, not %d", *o.MaxTriangles)
	}
	return nil
}

func (o *Options) budget(first *stats.Column) stats.Budget {
	budget := stats.Budget{Draws: o.MaxDraws, Triangles: o.MaxTriangles}
	if o.MaxSize != (sizing.Size{}) {
		budget.Bytes = new(o.MaxSize.Of(first.Bytes))
	}
	if o.MaxGPUMemory != (sizing.Size{}) {
		budget.GPUBytes = new(o.MaxGPUMemory.Of(first.GPUGeometryBytes + first.GPUTextureBytes))
	}
	return budget
}

// Comparison is what [Stats] found.
type Comparison struct {
	// Checked names the files that were held to a budget: the only one, or all but the first, which is the baseline.
	Checked  []string        `json:"checked"`
	Overruns []stats.Overrun `json:"overruns"`
	Messages []diag.Message  `json:"warnings"`
	*stats.Report
}

// Stats measures files over views placed in the first. Each of maps applies to the files that it
// describes. If any file then knows the objects of its batches, culling is by range unless options say otherwise.
func Stats(ctx context.Context, paths, maps []string, options Options) (*Comparison, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	sources := make([]*importer.Result, len(paths))
	if err := parallel.For(ctx, len(paths), func(i int) (err error) {
		sources[i], err = importer.Load(ctx, paths[i], options.Reading)
		return err
	}); err != nil {
		return nil, err
	}
	c := &Comparison{Checked: []string{}, Overruns: []stats.Overrun{}, Messages: []diag.Message{}}
	files := make([]report.File, len(paths))
	inputs := slices.Concat(options.Inputs, maps, []string{options.ViewsFile()})
	for i, source := range sources {
		files[i].Scene = source.Scene
		c.Messages = append(c.Messages, source.Messages...)
		inputs = append(inputs, source.Files...)
	}
	// A Unity bundle has ranges of its own, and its meshes are not numbered as in its map.
	bundled := slices.ContainsFunc(files, hasRanges)
	for _, path := range maps {
		if err := applyMap(ctx, path, files, paths); err != nil && (!bundled || !errors.Is(err, errWrongMap)) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	measured := make([]stats.File, len(paths))
	for i := range measured {
		measured[i] = stats.File{Name: paths[i], Scene: files[i].Scene, Bytes: sources[i].Size}
	}
	var err error
	c.Report, err = stats.Compare(ctx, measured, c.measuring(options, files))
	if err != nil {
		return nil, err
	}
	c.Messages = append(c.Messages, diag.In(paths[0], c.Report.Messages)...)
	c.holdTo(options)
	if options.HTML == "" {
		return c, nil
	}
	page, err := report.HTML(ctx, c.Report, files, nil)
	if err != nil {
		return nil, err
	}
	return c, writeAlone(options.HTML, page, inputs)
}

// holdTo checks the only file, or all but the first.
func (c *Comparison) holdTo(o Options) {
	needsBaseline := func(limit *sizing.Size, what, key string) {
		if len(c.Files) > 1 || limit.Factor == 0 {
			return
		}
		*limit = sizing.Size{}
		c.Messages = append(c.Messages, diag.Message{
			ID:     "baseline-missing",
			Text:   what + " was not checked, as " + key + " is a multiple of the first file and there is no second",
			Remedy: "name the source before the output",
		})
	}
	needsBaseline(&o.MaxSize, "the size", "max-size")
	needsBaseline(&o.MaxGPUMemory, "GPU memory", "max-gpu-memory")
	budget := o.budget(&c.Files[0])
	if budget == (stats.Budget{}) {
		return
	}
	for i := min(1, len(c.Files)-1); i < len(c.Files); i++ {
		c.Checked = append(c.Checked, c.Files[i].Name)
		c.Overruns = append(c.Overruns, c.Check(i, budget)...)
	}
}

func (c *Comparison) measuring(options Options, files []report.File) stats.Options {
	switch ranged := slices.ContainsFunc(files, hasRanges); {
	case ranged && options.Culling == "":
		options.Culling = frame.CullRange
	case !ranged && options.Culling == frame.CullRange && len(files) > 1:
		c.Messages = append(c.Messages, diag.Message{
			ID: "map-missing", Text: "no file says which objects its batches hold, so each is culled whole",
			Remedy: "pass what `batch --map` wrote to --map",
		})
	}
	return stats.Options(new(options.withTargetDefaults()).measuring())
}

func hasRanges(file report.File) bool {
	return slices.ContainsFunc(file.Scene.Meshes, func(mesh scene.Mesh) bool {
		return slices.ContainsFunc(mesh.Primitives, func(p scene.Primitive) bool { return len(p.Ranges) > 0 })
	})
}

var errWrongMap = errors.New("it is the map of none of the files")

func applyMap(ctx context.Context, path string, files []report.File, names []string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	m, err := batchmap.Decode(text)
	if err != nil {
		return err
	}
	var mismatch error
	applied := false
	for i := range files {
		mapped, err := m.Apply(ctx, files[i].Scene)
		if err != nil {
			mismatch = fmt.Errorf("%w; as for %s, %w", errWrongMap, names[i], err)
			continue
		}
		files[i] = report.Mapped(mapped, m)
		applied = true
	}
	if applied {
		return ctx.Err()
	}
	return mismatch
}
