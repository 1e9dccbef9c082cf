package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/quantize"
	"github.com/scenebatch/scenebatch/prepare"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Verify compares two files. It allows the changes that options ask of [Batch] or [Import], and no others.
func Verify(ctx context.Context, source, output string, options Options) (*verify.Report, []diag.Message, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	options.ForUnity = hasForm(output, bundle.Unity)
	var files [2]*importer.Result
	if err := parallel.For(ctx, len(files), func(i int) (err error) {
		files[i], err = importer.Load(ctx, []string{source, output}[i], options.Reading)
		return err
	}); err != nil {
		return nil, nil, err
	}
	options.Bake = options.Baking != "" && options.Baking.appliesTo(files[0].Scene)
	report, err := options.compare(ctx, files[0].Scene, files[1].Scene)
	if err != nil {
		return nil, nil, fmt.Errorf("comparing %s with %s: %w", output, source, err)
	}
	return report, slices.Concat(files[0].Messages, files[1].Messages), nil
}

// compare allows the changes that o asks for.
func (o *Options) compare(ctx context.Context, source, output *scene.Scene) (*verify.Report, error) {
	if o.ForUnity {
		source = withoutStandIns(source)
	}
	tolerance, err := o.tolerance(source)
	if err != nil {
		return nil, err
	}
	return verify.Scenes(ctx, source, output, verify.Options{
		Keep: o.Keep, Only: o.Only, Merge: o.Merge, Tolerance: tolerance, NewTangents: o.Tangents == prepare.AllTangents,
		MergeBlended: o.MergeBlended, Baked: o.Bake, Materials: verify.Materials(o.MergeMaterials),
	})
}

// tolerance returns the error that o's way of storing vertices brings.
func (o *Options) tolerance(source *scene.Scene) (t verify.Tolerance, err error) {
	if o.Quantizes() {
		t = verify.Quantized(o.Precision)
	}
	if o.Grid > 0 {
		t.Position = o.Grid * math.Sqrt(3) / 2 // the grid of a shared mesh turns with it
	} else if o.Quantizes() && o.Precision == 0 {
		t.Position, err = quantize.CoarsestDefault(source)
	}
	for _, choice := range o.Formats {
		step := stepOf(choice.Encoding)
		switch family, _, _ := strings.Cut(choice.Semantic(), "_"); family {
		case vertexfmt.Position:
			t.Coordinate = max(t.Coordinate, step/2)
		case vertexfmt.Normal, vertexfmt.Tangent:
			t.Direction = max(t.Direction, step)
		case "TEXCOORD":
			if o.ForUnity && choice.Encoding == vertexfmt.AsFloat16 {
				step *= 3 // v is rounded again as 1 - v, which may be twice as large
			}
			t.TexCoord = max(t.TexCoord, step/2)
		case "COLOR":
			t.Color = max(t.Color, step/2)
		case "WEIGHTS":
			t.Weight = max(t.Weight, 2*step) // one of four takes up the errors of all
		default:
			t.Custom = max(t.Custom, step)
		}
	}
	return t, err
}

// stepOf returns the distance between an encoding's numbers, next to 1.
func stepOf(encoding vertexfmt.Encoding) float64 {
	return map[vertexfmt.Encoding]float64{
		vertexfmt.AsFloat16: 0x1p-10,
		vertexfmt.AsSnorm16: 1.0 / math.MaxInt16, vertexfmt.AsUnorm16: 1.0 / math.MaxUint16,
		vertexfmt.AsSnorm8: 1.0 / math.MaxInt8, vertexfmt.AsUnorm8: 1.0 / math.MaxUint8,
	}[encoding]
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
func (j *job) verifyStaged(ctx context.Context, output *bundle.Output) error {
	if !j.Verify {
		return nil
	}
	staged, err := importer.Load(ctx, output.Staged, importer.Options{Steps: output.StagedSteps})
	if err != nil {
		return fmt.Errorf("%s cannot be read back, so it was not written: %w", j.output, err)
	}
	j.ForUnity = output.StagedSteps != ""
	intended := j.Options
	if j.Quantizes() && j.Grid == 0 && output.Rounding != nil {
		intended.Precision = output.Rounding.Precision
	}
	return j.verifyAgainst(ctx, staged.Scene, &intended)
}

// verifyUnwritten checks all of a dry run but the writer.
func (j *job) verifyUnwritten(ctx context.Context) error {
	if !j.Verify {
		return nil
	}
	intended := j.Options
	intended.ForUnity = false
	return j.verifyAgainst(ctx, j.scene, &intended)
}

func (j *job) verifyAgainst(ctx context.Context, output *scene.Scene, intended *Options) (err error) {
	if j.verified, err = intended.compare(ctx, j.source.Scene, output); err == nil && !j.verified.Same() {
		return &VerifyError{j.input, j.verified}
	}
	return err
}

// withoutStandIns returns s as a bundle has it, which holds the components themselves.
func withoutStandIns(s *scene.Scene) *scene.Scene {
	s = s.Clone()
	s.SingleRoot = false // which speaks only to loaders of glTF
	s.Animations = slices.DeleteFunc(s.Animations, func(a scene.Animation) bool { return a.IsStandIn() })
	for i := range s.Nodes {
		if node := &s.Nodes[i]; node.IsStandIn() {
			node.Camera, node.Extensions = scene.None, ""
		}
	}
	return s
}
