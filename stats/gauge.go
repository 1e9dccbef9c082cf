package stats

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// ViewSet is a set of views in one scene, by which that and others are measured.
// It is safe for concurrent use.
type ViewSet struct {
	culling  batching.Culling
	drawCost float64
	views    []View
	frusta   *frame.Frusta

	first      *scene.Scene
	firstDraws []frame.Draw
	extent     *frame.Extent
	needed     func() []frame.Load // what each view would draw if each of first's objects were culled by its box
}

// NewViewSet places views in a valid scene.
func NewViewSet(first *scene.Scene, options Options) (g *ViewSet, err error) {
	counting := batching.Options{Culling: options.Culling, DrawCost: options.DrawCost}
	if err := errors.Join(options.Validate(), counting.Validate()); err != nil {
		return nil, err
	}
	g = &ViewSet{culling: cmp.Or(options.Culling, frame.CullBox), drawCost: counting.Cost(), views: options.Views}
	g.firstDraws = g.drawsOf(first)
	g.first, g.extent = first, frame.ExtentOf(g.firstDraws)
	if len(g.views) == 0 {
		if g.views, err = options.place(first, g.extent); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(g.views) && (options.ViewSource != "" || len(options.Views) > 0); i++ {
		if err := checkView(&g.views[i]); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", cmp.Or(options.ViewSource, "views"), DescribeView(g.views, i), err)
		}
	}
	g.frusta = frame.NewFrusta(g.views, g.extent.Span())
	g.needed = sync.OnceValue(func() []frame.Load { return g.frusta.Measure(frame.Objects(g.firstDraws), frame.CullBox) })
	return g, nil
}

// Views returns the views, which must not be changed.
func (g *ViewSet) Views() []View { return g.views }

func (g *ViewSet) drawsOf(s *scene.Scene) []frame.Draw {
	switch {
	case s == g.first:
		return g.firstDraws
	case g.culling == frame.CullRange:
		return frame.RangedDraws(s)
	}
	return frame.Draws(s)
}

// Mean is a scene's draws with nothing culled, and what its average view costs.
type Mean struct {
	Draws            int     `json:"draws"`
	DrawsPerView     float64 `json:"drawsPerView"`
	TrianglesPerView float64 `json:"trianglesPerView"`
	FrameCost        float64 `json:"frameCost"`
}

// Mean gives the same means as [ViewSet.Compare], in a fraction of the time.
func (g *ViewSet) Mean(s *scene.Scene) Mean {
	draws := g.drawsOf(s)
	mean := Mean{Draws: len(draws)}
	mean.DrawsPerView, mean.TrianglesPerView = g.frusta.Mean(draws, g.culling)
	mean.FrameCost = g.cost(mean.DrawsPerView, mean.TrianglesPerView)
	return mean
}

func (g *ViewSet) cost(draws, triangles float64) float64 { return g.drawCost*draws + triangles }
