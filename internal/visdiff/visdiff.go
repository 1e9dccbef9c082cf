// Package visdiff judges whether two levels look the same, by drawing both.
//
// Views that players might have give the share of pixels that differ. A small fault is lost in that share, so each
// material is also drawn from close by, and so is each place where one level has a surface that the other lacks.
// Views pick levels of detail, and close-ups are of the full detail.
// The result is the same on any number of CPUs.
package visdiff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/render"
)

// DefaultTolerance is the percentage of pixels that may differ.
const DefaultTolerance = 2.5

// DefaultViews is how many views to sample.
const DefaultViews = 12

// Options says where to look, and how strictly.
type Options struct {
	Views     []frame.View
	ViewsOnly bool       // draw no close-ups
	StandIns  bool       // draw the output's where they first replace their owners
	Changed   []aabb.Box // more places to draw from close by
	// Tolerance is the percentage of pixels that may differ, or 0 for the default. The limits for one object or
	// material grow with it.
	Tolerance float64
	// Movement is how far surfaces may have moved. No close-up makes that more than a pixel.
	Movement float64
}

// Result is how two levels differ.
type Result struct {
	Differing float64 // the percentage of the pixels that either level draws in the views
	Tolerance float64
	Closeups  int
	// Worst is the shot of the first fault, or else the view that differs most. Both are nil if nothing was drawn.
	Worst, Typical *Shot
	Culprits       []Culprit // behind most of Differing, the worst first
	Faults         []Fault   // what is past the tolerance
}

// Culprit is an object in a material.
type Culprit struct {
	Object    string  `json:"object"`
	Material  string  `json:"material"`
	Differing float64 `json:"differing"` // its part of [Result.Differing]
}

// Fault is a difference past the tolerance.
type Fault struct {
	Subject string // an object or a material, of the source unless it starts with "output"
	Aspect  string // such as "colour" or "shape"
	Text    string
	Shot    *Shot
}

// comparison is the state of one call to [Compare].
type comparison struct {
	Options
	levels [2]*render.Level

	extent      *frame.Extent
	detail      float64 // the radius of a close-up of a small triangle in a large object
	leastRadius float64 // of any close-up
	slack       float32 // the change of depth that never counts
}

// The places of the two levels in a pair.
const source, output = 0, 1

// ErrTooManyTexels says that a picture is past [raster.MaxTexels].
var ErrTooManyTexels = errors.New("the level cannot be drawn: one picture would read more than 4 GiB of decoded images")

// Compare draws two levels. It fails only with [ErrTooManyTexels], or if ctx is cancelled.
func Compare(ctx context.Context, sourceLevel, outputLevel *render.Level, options Options) (*Result, error) {
	options.Tolerance = cmp.Or(options.Tolerance, DefaultTolerance)
	c := &comparison{Options: options, levels: [2]*render.Level{sourceLevel, outputLevel}}
	// One shot of a dense level can take seconds.
	return parallel.Await(ctx, func() (*Result, error) { return c.run(ctx) })
}

func (c *comparison) run(ctx context.Context) (*Result, error) {
	c.setScale()
	var shots []*Shot
	for i, view := range c.Views {
		shots = append(shots, c.playerShot(i, view))
	}
	if err := c.checkTexels(ctx, shots); err != nil { // choosing close-ups decodes images too
		return nil, err
	}
	if !c.ViewsOnly {
		closeups, err := c.closeups(ctx)
		if err != nil {
			return nil, err
		}
		shots = append(shots, closeups...)
	}
	ordinary := len(shots)
	if c.StandIns {
		shots = append(shots, c.switchShots()...)
	}
	err := parallel.ForWith(ctx, len(shots), func(pictures *pair, i int) error {
		if err := c.draw(pictures, shots[i]); err != nil {
			return err
		}
		shots[i].count(pictures, c.levels[source])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.judge(shots[:len(c.Views)], shots[:ordinary], shots[ordinary:]), nil
}

func (c *comparison) draw(pictures *pair, shot *Shot) error {
	shot.slack = c.slack
	shot.draw(pictures, c.levels, shot.height, comparingBias)
	if pictures.of[source].Incomplete || pictures.of[output].Incomplete {
		return ErrTooManyTexels
	}
	return nil
}

// checkTexels draws shots without images, so that one which needs too many is refused before any is decoded.
func (c *comparison) checkTexels(ctx context.Context, shots []*Shot) error {
	if max(c.levels[source].Texels, c.levels[output].Texels) <= raster.MaxTexels {
		return nil
	}
	return parallel.ForWith(ctx, len(shots), func(pictures *pair, i int) error {
		pictures.noImages = true
		return c.draw(pictures, shots[i])
	})
}

func (c *comparison) judge(views, all, switches []*Shot) *Result {
	r := &Result{Tolerance: c.Tolerance, Closeups: len(all) - len(views)}
	var total tally
	for _, shot := range views {
		total.add(&shot.total)
	}
	r.Differing = total.percent(total.differing)
	r.Culprits = c.culprits(views, &total)

	ranked := drawnByDifference(views)
	if len(ranked) == 0 {
		ranked = drawnByDifference(all)
	}
	if len(ranked) > 0 {
		r.Worst, r.Typical = ranked[0], ranked[len(ranked)/2]
	}
	r.Faults = slices.Concat(c.overallFaults(r, &total), c.materialFaults(all), c.objectFaults(all),
		c.switchFaults(switches))
	if len(r.Faults) > 0 {
		r.Worst = r.Faults[0].Shot
	}
	return r
}

// drawnByDifference returns the shots that show anything, the one with the most differing pixels first.
func drawnByDifference(shots []*Shot) []*Shot {
	shots = slices.DeleteFunc(slices.Clone(shots), func(s *Shot) bool { return s.total.pixels == 0 })
	slices.SortStableFunc(shots, func(a, b *Shot) int {
		return cmp.Or(b.total.differing-a.total.differing, len(b.objects)-len(a.objects))
	})
	return shots
}
