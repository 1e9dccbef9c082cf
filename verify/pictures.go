package verify

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"iter"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/render"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/internal/visdiff"
)

// Pictures is what drawing both scenes found.
type Pictures struct {
	Views     int       `json:"views"`
	Closeups  int       `json:"closeups"`
	Differing float64   `json:"differing"` // the percentage of the pixels that are drawn in the views
	Tolerance float64   `json:"tolerance"` // the most that it may be
	Worst     []Culprit `json:"worst"`     // the objects behind most of it

	levels [2]*render.Level
	result *visdiff.Result
}

// Culprit is an Object in a Material, and the part of [Pictures.Differing] that is on it.
type Culprit = visdiff.Culprit

// comparePictures draws the default scene of both files.
func (c *comparison) comparePictures(ctx context.Context) error {
	var levels [2]*render.Level
	images := render.NewImages()
	if err := parallel.For(ctx, len(levels), func(i int) error {
		marked, err := marks.Find(c.drawn[i], c.drawn[i].Tree(), c.Patterns)
		if err != nil {
			return err
		}
		levels[i], err = render.New(ctx, c.drawn[i], images, marked)
		return err
	}); err != nil {
		return err
	}
	views := c.Views
	if len(views) == 0 {
		sampled := viewset.Viewing{ViewCount: visdiff.DefaultViews}
		set, err := viewset.New(c.source.Scene, viewset.Options{Viewing: sampled})
		if err != nil {
			return err
		}
		views = set.Views
	}
	result, err := visdiff.Compare(ctx, levels[0], levels[1], visdiff.Options{
		Views: views, Changed: c.Changed, Tolerance: c.PictureTolerance, Movement: c.Tolerance.Position,
		StandIns:  len(c.gainedOwners) > 0,
		ViewsOnly: !c.Pictures, // close-ups are of the full detail, which was paired
	})
	if err != nil {
		return err
	}
	c.report.Pictures = &Pictures{
		Views: len(views), Closeups: result.Closeups, Differing: result.Differing, Tolerance: result.Tolerance,
		Worst: append([]Culprit{}, result.Culprits...), levels: levels, result: result,
	}
	c.remaining = maxListed
	for _, fault := range result.Faults {
		c.differ(fault.Subject, fault.Aspect, "%s", fault.Text)
	}
	return nil
}

// Images draws the source, the output and their difference for the worst view, a typical one and the first faults.
// Their names are such as "worst-source", "typical-output" and "fault2-difference".
func (p *Pictures) Images() iter.Seq2[string, image.Image] {
	const viewWidth, closeupWidth, drawnFaults = 960, 540, 5
	names, shots := []string{"worst", "typical"}, []*visdiff.Shot{p.result.Worst, p.result.Typical}
	for i := 1; i < min(len(p.result.Faults), drawnFaults); i++ { // the first is the worst
		names = append(names, fmt.Sprint("fault", i+1))
		shots = append(shots, p.result.Faults[i].Shot)
	}
	return func(yield func(string, image.Image) bool) {
		for i, shot := range shots {
			if shot == nil {
				continue
			}
			width := min(viewWidth, int(closeupWidth*cmp.Or(shot.View.Aspect, 1)+0.5))
			before, after, difference := shot.Pictures(p.levels[0], p.levels[1], width)
			if !yield(names[i]+"-source", before) || !yield(names[i]+"-output", after) ||
				!yield(names[i]+"-difference", difference) {
				return
			}
		}
	}
}
