// Package stats measures what scenes cost to draw, over one set of views placed
// in the first of them. It compares candidates, holds them to a budget, and
// makes a page that shows where the cost lies. Equal input gives equal figures
// on any number of CPUs. docs/stats.md defines each figure.
package stats

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// File is a valid scene to measure.
type File struct {
	Name  string
	Scene *scene.Scene
	Bytes int64 // on disk
}

// Options says how scenes are seen and counted. The zero value is the default.
type Options struct {
	Viewing
	// Views, if any, are used as they are, whatever Viewing says.
	Views []View
	// Culling by range needs batches that know their ranges: see [WithMap].
	Culling  batching.Culling
	DrawCost *float64 // in triangles; nil means 2000
}

// Report compares files.
type Report struct {
	Culling  batching.Culling `json:"culling"`
	DrawCost float64          `json:"drawCost"`
	Files    []Column         `json:"files"`
	Views    []View           `json:"views"`

	gauge *ViewSet
}

// Column is the figures of one file.
type Column struct {
	Name      string `json:"name"`
	Bytes     int64  `json:"bytes"`
	Draws     int    `json:"draws"`     // with nothing culled
	Triangles int    `json:"triangles"` // with nothing culled

	PerView PerView `json:"perView"`
	Storage

	// Change holds, for each [Row.Key] whose figure is not 0 in the first file, this one's over that, less 1.
	Change map[string]float64 `json:"change,omitempty"`
	Frames []Frame            `json:"frames"` // one for each view

	scene *scene.Scene
	draws []frame.Draw
}

// PerView is what frames cost.
type PerView struct {
	Draws     Spread `json:"draws"`
	Triangles Spread `json:"triangles"`
	FrameCost Spread `json:"frameCost"`
	// OutOfView is the triangles drawn beyond those of the first file's objects in view.
	OutOfView Spread `json:"outOfViewTriangles"`
	// The switches are those of an engine that sorts its draws: one for each material or shader in view.
	MaterialSwitches Spread `json:"materialSwitches"`
	ShaderSwitches   Spread `json:"shaderSwitches"`
}

// Spread sums up a figure over the views.
type Spread struct {
	Mean  float64 `json:"mean"`
	P95   float64 `json:"p95"`
	Worst float64 `json:"worst"`
}

// Frame is what one view draws.
type Frame struct {
	Draws     int     `json:"draws"`
	Triangles int     `json:"triangles"`
	Cost      float64 `json:"cost"`
}

// Compare measures files over views placed in the first.
func Compare(ctx context.Context, files []File, options Options) (*Report, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no file to measure")
	}
	gauge, err := NewViewSet(files[0].Scene, options)
	if err != nil {
		return nil, err
	}
	return gauge.Compare(ctx, files)
}

// Compare measures files over g's views.
func (g *ViewSet) Compare(ctx context.Context, files []File) (*Report, error) {
	r := &Report{Culling: g.culling, DrawCost: g.drawCost, Files: make([]Column, len(files)), Views: g.views, gauge: g}
	if err := parallel.For(ctx, len(files), func(i int) (err error) {
		r.Files[i], err = g.column(ctx, files[i])
		return err
	}); err != nil {
		return nil, err
	}
	for _, row := range r.Rows() {
		for i := 1; i < len(files) && row.Values[0] != 0; i++ {
			if r.Files[i].Change == nil {
				r.Files[i].Change = map[string]float64{}
			}
			r.Files[i].Change[row.Key] = row.Values[i]/row.Values[0] - 1
		}
	}
	return r, nil
}

func (g *ViewSet) column(ctx context.Context, file File) (c Column, err error) {
	c = Column{Name: file.Name, Bytes: file.Bytes, scene: file.Scene, draws: g.drawsOf(file.Scene), Frames: make([]Frame, len(g.views))}
	c.Draws = len(c.draws)
	for i := range c.draws {
		d := &c.draws[i]
		if !isLength(d.Radius + d.Box.Centre().Len()) { // no view would see it, and any budget would pass
			return c, fmt.Errorf("%s: %s: its coordinates exceed what float32 holds; check its scale and its parents'",
				file.Name, refs.Describe(refs.Node, d.Node, c.scene.Nodes[d.Node].Name))
		}
		c.Triangles += d.Triangles
	}
	shape, views := g.culling, len(g.views)
	for view, load := range g.frusta.Measure(c.draws, shape) {
		c.Frames[view] = Frame{load.Draws, load.Triangles, load.Cost(g.drawCost)}
	}
	materials := g.frusta.Distinct(c.draws, shape, groupBy(c.draws, func(d *frame.Draw) int { return d.Of(c.scene).Material }))
	shaders, needed := g.frusta.Distinct(c.draws, shape, groupBy(c.draws, shaderKeys(c.scene))), g.needed()
	c.PerView = PerView{
		Draws:            spreadOf(views, func(view int) int { return c.Frames[view].Draws }),
		Triangles:        spreadOf(views, func(view int) int { return c.Frames[view].Triangles }),
		OutOfView:        spreadOf(views, func(view int) int { return max(c.Frames[view].Triangles-needed[view].Triangles, 0) }),
		MaterialSwitches: spreadOf(views, func(view int) int { return materials[view] }),
		ShaderSwitches:   spreadOf(views, func(view int) int { return shaders[view] }),
		FrameCost:        spreadOf(views, func(view int) float64 { return c.Frames[view].Cost }),
	}
	c.PerView.FrameCost.Mean = g.cost(c.PerView.Draws.Mean, c.PerView.Triangles.Mean) // rounded as in [ViewSet.Mean]
	c.Storage, err = measureStorage(ctx, c.scene, c.draws)
	return c, err
}

func spreadOf[Number int | float64](n int, figure func(view int) Number) Spread {
	values, sum := make([]float64, n), 0.0
	for view := range values {
		values[view] = float64(figure(view))
		sum += values[view]
	}
	slices.Sort(values)
	return Spread{Mean: sum / float64(n), P95: values[(95*n+99)/100-1], Worst: values[n-1]}
}

// groupBy returns the indices of the draws that have each key, in order of first use.
func groupBy[Key comparable](draws []frame.Draw, keyOf func(*frame.Draw) Key) (groups [][]int) {
	places := map[Key]int{}
	for i := range draws {
		key := keyOf(&draws[i])
		place, known := places[key]
		if !known {
			place, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], i)
	}
	return groups
}
