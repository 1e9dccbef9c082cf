package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/internal/visdiff"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Verify compares two files. It allows the changes that options ask of [Batch] or [Import], and no others.
func Verify(ctx context.Context, source, output string, options Options) (*verify.Report, []diag.Message, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	var files [2]*importer.Result
	if err := parallel.For(ctx, len(files), func(i int) (err error) {
		files[i], err = importer.Load(ctx, []string{source, output}[i], options.Reading)
		return err
	}); err != nil {
		return nil, nil, err
	}
	job := pass.Job{Task: pass.Batch, Source: files[0].Scene, Form: bundle.GLB}
	if options.Baking != "" && options.Baking.AppliesTo(&job) {
		job.Task = pass.Import
	}
	if form, _ := writer.FormOf(output); form == bundle.Unity { // other tools' files may have any ending
		job.Form = bundle.Unity
	}
	report, err := options.resolve(job).compare(ctx, files[1].Scene, job.Form == bundle.Unity, pass.Report{})
	if err != nil {
		return nil, nil, fmt.Errorf("comparing %s with %s: %w", output, source, err)
	}
	return report, slices.Concat(files[0].Messages, files[1].Messages), nil
}

// compare allows the changes that the passes declare. The output may have been read from a Unity bundle.
func (c *config) compare(
	ctx context.Context, output *scene.Scene, bundled bool, done pass.Report,
) (*verify.Report, error) {
	source, intended := c.job.Source, verify.Options{Patterns: c.Patterns, Pictures: c.Pictures}
	if bundled {
		source = asInBundle(source)
	}
	if err := c.passes().Allow(&intended, done); err != nil {
		return nil, err
	}
	if intended.Pictures || len(detail.Owners(output)) > 0 {
		if err := c.aimPictures(&intended); err != nil {
			return nil, err
		}
	}
	return verify.Scenes(ctx, source, output, intended)
}

// Picturing says how outputs are verified by pictures.
type Picturing struct {
	Pictures         bool     `toml:"pictures" help:"verify by drawing both files, so that materials, textures and triangles may differ (default: only after a lossy option)"`
	PictureTolerance *float64 `toml:"picture-tolerance" help:"when pictures are compared, 'PERCENT' of their pixels may differ (default: 2.5)"`
}

func (p *Picturing) checkPicturing() error {
	if percent := p.PictureTolerance; percent != nil && !(*percent > 0 && *percent <= 100) {
		return fmt.Errorf("--picture-tolerance must be above 0 and at most 100, not %v", *percent)
	}
	return nil
}

// aimPictures takes all of the user's own views, but samples only a few: drawing one costs far more than culling.
func (c *config) aimPictures(intended *verify.Options) error {
	if c.PictureTolerance != nil {
		intended.PictureTolerance = *c.PictureTolerance
	}
	options := c.measuring()
	options.ViewCount = cmp.Or(options.ViewCount, visdiff.DefaultViews)
	set, err := viewset.New(c.job.Source, options)
	if err != nil {
		return err
	}
	intended.Views = set.Views
	return nil
}

// VerifyError says that an output failed [Options.Verify], and so replaced nothing.
type VerifyError struct {
	Input  string
	Report *verify.Report
}

func (e *VerifyError) Error() string {
	return fmt.Sprintf("%s: the output would differ from it, so nothing was written\n%v", e.Input, e.Report)
}

// verifyStaged reads the staged bytes again, so that the writer is checked too.
func (r *run) verifyStaged(ctx context.Context) error {
	if !r.Verify {
		return nil
	}
	staged, err := importer.Loader{Steps: r.output.StagedSteps}.Load(ctx, r.output.Staged)
	if err != nil {
		return fmt.Errorf("%s cannot be read back, so it was not written: %w", r.job.Output, err)
	}
	return r.verifyAgainst(ctx, staged.Scene, r.job.Form == bundle.Unity)
}

func (r *run) verifyAgainst(ctx context.Context, output *scene.Scene, bundled bool) (err error) {
	r.verified, err = r.compare(ctx, output, bundled, r.report)
	if err == nil && !r.verified.Same() {
		return &VerifyError{r.input, r.verified}
	}
	return err
}

// asInBundle returns s as a Unity bundle has it, which holds components themselves and not what shows them in glTF.
func asInBundle(s *scene.Scene) *scene.Scene {
	s = s.Clone()
	s.SingleRoot = false // which speaks only to loaders of glTF
	s.Animations = slices.DeleteFunc(s.Animations, func(a scene.Animation) bool { return marks.IsProxy(a.Extras) })
	for i := range s.Nodes {
		if node := &s.Nodes[i]; marks.IsProxy(node.Extras) {
			node.Camera, node.Extensions = scene.None, ""
		}
	}
	return s
}
