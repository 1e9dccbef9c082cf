package quantize

import (
	"context"
	"math"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Pass gives vertices the formats that a user asks for. It also runs for
// a second stream alone, to report an attribute that no mesh has.
func Pass(chosen bundle.Vertices, job *pass.Job) pass.Pass {
	options := Options{
		Storage: chosen.Storage, Allow: gltf.CheckEncoding,
		Auto:      chosen.Quantize || chosen.Compress || chosen.Precision > 0,
		Precision: chosen.Precision, Grid: chosen.Grid,
		Filters:  chosen.Compress && chosen.Arrangement(vertexstore.Separate) == vertexstore.Separate,
		Patterns: job.Patterns, KeepTransforms: job.Form != bundle.GLB && job.Form != bundle.GLTF, Only: job.Only,
	}
	options.IgnoreGaps = job.Estimating && options.Filters // compressed, the finer places add little
	if job.Form == bundle.Unity {
		options.Allow = unity.CheckEncoding
	}
	lossy := options.Auto || options.Grid > 0 || len(chosen.Formats) > 0
	if !lossy && len(chosen.SecondStream) == 0 {
		return pass.Pass{}
	}
	return pass.Pass{
		Name: "quantize", Scope: pass.Meshes,
		Key: pass.KeyOf(struct {
			Vertices bundle.Vertices
			Patterns scene.Patterns
		}{chosen, job.Patterns}),
		Run: func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			result, err := Apply(ctx, s, options)
			if err != nil {
				return nil, pass.Report{}, err
			}
			report := pass.Report{Messages: result.Messages}
			if lossy {
				report.Rounding = result.rounding
			}
			return result.Scene, report, nil
		},
		Allow: func(intended *verify.Options, done pass.Report) (err error) {
			moved := intended.Tolerance.Position // by earlier passes
			intended.Tolerance, err = options.tolerance(job, done)
			intended.Tolerance.Position += moved
			return err
		},
	}
}

func (r *Result) rounding() bundle.Rounding {
	return bundle.Rounding{Precision: r.Precision, WorstError: r.WorstError()}
}

// tolerance returns the error that o brings. Without a report, a default precision is taken at its coarsest.
func (o *Options) tolerance(job *pass.Job, done pass.Report) (t verify.Tolerance, err error) {
	precision := o.Precision
	if done.Rounding != nil {
		precision = done.Rounding().Precision
	}
	if o.Auto {
		// Directions, colours and weights get 8 bits, and UVs 12.
		t = verify.Tolerance{
			Position: precision, Direction: 0.03, TexCoord: 0x1p-12, Color: 1.0 / 255, Weight: 2.0 / 255,
		}
	}
	if o.Grid > 0 {
		t.Position = o.Grid * halfDiagonal // the grid of a shared mesh turns with it
	} else if o.Auto && precision == 0 {
		t.Position, err = coarsestDefault(job.Source)
	}
	for _, choice := range o.Storage.Formats {
		step := stepOf(choice.Encoding())
		switch attrib.Family(choice.Semantic()) {
		case attrib.Position:
			t.Coordinate = max(t.Coordinate, step/2)
		case attrib.Normal, attrib.Tangent:
			t.Direction = max(t.Direction, step)
		case "TEXCOORD":
			if job.Form == bundle.Unity && choice.Encoding() == vertexstore.AsFloat16 {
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
func stepOf(encoding vertexstore.Encoding) float64 {
	return map[vertexstore.Encoding]float64{
		vertexstore.AsFloat16: 0x1p-10,
		vertexstore.AsSnorm16: 1.0 / math.MaxInt16, vertexstore.AsUnorm16: 1.0 / math.MaxUint16,
		vertexstore.AsSnorm8: 1.0 / math.MaxInt8, vertexstore.AsUnorm8: 1.0 / math.MaxUint8,
	}[encoding]
}
