// Package viewset places the views by which a level and what is made of it are
// measured: sampled, taken from its cameras or read from a file.
package viewset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/refs"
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
	Orbit    bool           // the views circle the scene
	Messages []diag.Message // about the scene that they were placed in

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
	extent := frame.ExtentOf(first, set.firstDraws)
	if len(set.Views) == 0 {
		set.Views, err = options.place(first, extent)
		if err != nil {
			return nil, err
		}
		if options.Sampled() {
			set.Orbit = extent.Orbit
			set.reportStrays(extent.Strays)
		}
	}
	if !options.Sampled() || len(options.Views) > 0 {
		for i := range set.Views {
			if err := checkView(&set.Views[i]); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", cmp.Or(options.ViewSource, "views"), Describe(set.Views, i), err)
			}
		}
	}
	if options.PixelError != nil {
		set.Views = slices.Clone(set.Views)
		for i := range set.Views {
			set.Views[i].PixelError = options.PixelError
		}
	}
	set.Frusta = frame.NewFrusta(set.Views, extent.Span())
	return set, nil
}

func (set *Set) reportStrays(strays []int) {
	const named = 5
	if len(strays) == 0 {
		return
	}
	objects := frame.Objects(set.firstDraws)
	strays = slices.CompactFunc(strays, func(a, b int) bool { return objects[a].Node == objects[b].Node })
	var names []string
	for _, i := range strays[:min(len(strays), named)] {
		name := refs.Describe(refs.Node, objects[i].Node, set.first.Nodes[objects[i].Node].Name)
		names = append(names, fmt.Sprintf("%s at %.4g", name, objects[i].Box.Centre()))
	}
	if len(strays) > named {
		names = append(names, fmt.Sprintf("and %d more", len(strays)-named))
	}
	set.Messages = append(set.Messages, diag.Message{
		ID:     "stray-objects",
		Text:   "no views were placed at what lies far from the rest of the level: " + strings.Join(names, ", "),
		Remedy: "move or delete what is there by mistake; if players go there, list views in a file for --views",
	})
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
