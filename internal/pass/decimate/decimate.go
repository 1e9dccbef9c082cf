// Package decimate is the pass of --simplify: it simplifies each distinct mesh once, to an error in scene units.
// Nodes, meshes and primitives keep their numbers.
package decimate

import (
	"context"
	"fmt"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Simplifying is the options of the pass.
type Simplifying struct {
	Simplify float64 `toml:"simplify" help:"remove the triangles that change a surface by less than 'DISTANCE', in scene units; for CAD and scans"`

	memo *Memo // a pointer, so that options can be compared
}

// Validate reports a distance that is none.
func (o *Simplifying) Validate() error {
	if !frame.IsLength(o.Simplify) {
		return fmt.Errorf("--simplify must be a distance in scene units, such as 0.002, not %v", o.Simplify)
	}
	return nil
}

// Pass is idle without a distance.
func Pass(chosen Simplifying, job *pass.Job) pass.Pass {
	if chosen.Simplify == 0 {
		return pass.Pass{}
	}
	d := decimator{chosen.Simplify, job.Patterns, job.Untouched, chosen.memo}
	return pass.Pass{
		Name: "simplify", Key: pass.KeyOf(d), Run: pass.Interruptible(d.run),
		Allow: func(intended *verify.Options, done pass.Report) error {
			intended.Tolerance.Position += d.Distance
			return pass.Lossy(intended, done)
		},
	}
}

// decimator holds all that shapes the result.
type decimator struct {
	Distance float64
	scene.Patterns
	Untouched bool
	memo      *Memo
}

func (d decimator) run(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
	switch {
	case s.Frozen != nil:
		return s, warning("nothing was simplified: an unknown extension may refer to any vertex"), nil
	case d.Untouched:
		return s, warning("nothing was simplified: Unity's scripts may count on the order of vertices"), nil
	}
	shapes, shapeOf, err := findShapes(s, d.Patterns)
	if err != nil {
		return nil, pass.Report{}, err
	}
	err = parallel.ForWith(ctx, len(shapes), func(w *meshprep.Worker, i int) error {
		shapes[i].join(w, d.Distance)
		return nil
	})
	if err != nil {
		return nil, pass.Report{}, err
	}
	if err := lockSeams(ctx, shapes, d.Distance); err != nil {
		return nil, pass.Report{}, err
	}
	err = parallel.ForWith(ctx, len(shapes), func(w *meshprep.Worker, i int) error {
		return shapes[i].reduce(ctx, w, d.Distance, d.memo)
	})
	if err != nil {
		return nil, pass.Report{}, err
	}
	return s.EditPrimitives(func(mesh, primitive int, p *scene.Primitive) {
		p.Geometry = shapeOf[mesh].primitives[primitive]
	}), reportLeftAlone(s, shapes), nil
}

func warning(text string) pass.Report {
	return pass.Report{Messages: []diag.Message{{ID: "not-simplified", Text: text}}}
}

func reportLeftAlone(s *scene.Scene, shapes []*shape) pass.Report {
	var left []*shape
	for _, shape := range shapes {
		if shape.whyLeft != "" {
			left = append(left, shape)
		}
	}
	if len(left) == 0 {
		return pass.Report{}
	}
	text := fmt.Sprintf("%s was not simplified: %s", left[0].describe(s), left[0].whyLeft)
	if len(left) > 1 {
		text += fmt.Sprintf("; %d of %d meshes were left as they are", len(left), len(shapes))
	}
	return warning(text)
}
