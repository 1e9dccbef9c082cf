// Package viewset places the views by which a level and what is made of it are
// measured: sampled, taken from its cameras or read from a file.
package viewset

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// Options is stats.Options, which describes the fields.
type Options struct {
	Viewing
	Views    []frame.View
	Culling  frame.Culling
	DrawCost *float64

	AutoInstancing, UnculledInstances bool
}

// Set is views in one scene, by which that and others are measured. Nothing changes it after [New].
type Set struct {
	Views    []frame.View
	Frusta   *frame.Frusta
	DrawCost float64
	frame.Engine

	first      *scene.Scene
	firstDraws []frame.Draw
}

// New places views in a valid scene.
func New(first *scene.Scene, options Options) (set *Set, err error) {
	set = &Set{Views: options.Views, DrawCost: frame.DefaultDrawCost}
	set.Engine = frame.Engine{
		Culling:        cmp.Or(options.Culling, frame.CullBox),
		AutoInstancing: options.AutoInstancing, UnculledInstances: options.UnculledInstances,
	}
	if options.DrawCost != nil {
		set.DrawCost = *options.DrawCost
	}
	if !frame.IsLength(set.DrawCost) {
		return nil, fmt.Errorf("--draw-cost must be a number of triangles, not %v", set.DrawCost)
	}
	if err := errors.Join(options.Validate(), enum.Check("culling", set.Culling)); err != nil {
		return nil, err
	}
	set.first, set.firstDraws = first, set.Engine.Draws(first)
	extent := frame.ExtentOf(set.firstDraws)
	if len(set.Views) == 0 {
		set.Views, err = options.place(first, extent)
		if err != nil {
			return nil, err
		}
	}
	if options.ViewSource != "" || len(options.Views) > 0 {
		for i := range set.Views {
			if err := checkView(&set.Views[i]); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", cmp.Or(options.ViewSource, "views"), Describe(set.Views, i), err)
			}
		}
	}
	set.Frusta = frame.NewFrusta(set.Views, extent.Span())
	return set, nil
}

// Draws lists the draws of a scene, which must not be changed.
func (set *Set) Draws(s *scene.Scene) []frame.Draw {
	if s == set.first {
		return set.firstDraws
	}
	return set.Engine.Draws(s)
}

// Mean is a scene's draws with nothing culled, and what its average view costs.
type Mean struct {
	Draws            int     `json:"draws"`
	DrawsPerView     float64 `json:"drawsPerView"`
	TrianglesPerView float64 `json:"trianglesPerView"`
	FrameCost        float64 `json:"frameCost"`
}

// Mean gives the same means as stats.Compare, in a fraction of the time.
func (set *Set) Mean(s *scene.Scene) Mean {
	all := set.Draws(s)
	draws, triangles := set.Frusta.Mean(all, set.Culling)
	return Mean{frame.Calls(all), draws, triangles, set.Cost(draws, triangles)}
}

// Cost returns the cost of a frame.
func (set *Set) Cost(draws, triangles float64) float64 { return set.DrawCost*draws + triangles }
