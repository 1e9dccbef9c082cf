// Package stats measures what scenes cost to draw, over one set of views placed
// in the first of them. It compares candidates and holds them to a budget. Equal
// input gives equal figures on any number of CPUs. docs/stats.md defines each figure.
package stats

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/table"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
)

// File is a valid scene to measure.
type File struct {
	Name  string
	Scene *scene.Scene
	Bytes int64 // on disk
}

// View is a camera in world space: Position, Forward, Up, FOV (vertical, in degrees),
// Aspect, Near and Far (0 is unlimited). Height makes it orthographic.
type View = frame.View

// Options says how scenes are seen and counted. The zero value is the default.
type Options struct {
	// Viewing has the fields of the flags: ViewSource, ViewCount, Seed, FOV, Aspect, Far and PixelError.
	viewset.Viewing
	// Views, if any, are used as they are, whatever Viewing says but for PixelError.
	Views []View
	// Culling is "box", "sphere" or "range". The last divides only primitives that have Ranges.
	Culling  frame.Culling
	DrawCost *float64 // in triangles; nil means 2000

	// AutoInstancing draws all visible nodes of a mesh in one call. UnculledInstances
	// draws every instance of EXT_mesh_gpu_instancing in every view.
	AutoInstancing, UnculledInstances bool
}

// Report compares files.
type Report struct {
	// Engine has the Culling, AutoInstancing and UnculledInstances that were counted by.
	frame.Engine
	DrawCost float64        `json:"drawCost"`
	Files    []Column       `json:"files"`
	Views    []View         `json:"views"`
	Orbit    bool           `json:"orbit,omitempty"` // the views circle the first file
	Messages []diag.Message `json:"-"`               // about the first file, such as that it has strays
	Rows     []table.Row    `json:"-"`               // the figures of Files, in the order in which tables show them

	frusta *frame.Frusta
}

// Column is the figures of one file.
type Column struct {
	Name      string `json:"name"`
	Bytes     int64  `json:"bytes"`
	Draws     int    `json:"draws"`     // at full detail, with nothing culled
	Triangles int    `json:"triangles"` // likewise

	PerView struct {
		Draws     Spread `json:"draws"`
		Triangles Spread `json:"triangles"`
		FrameCost Spread `json:"frameCost"`
		// OutOfView is the triangles drawn beyond those of the first file's objects in view.
		OutOfView Spread `json:"outOfViewTriangles"`
		// The switches are those of an engine that sorts its draws: one for each material or shader in view.
		MaterialSwitches Spread `json:"materialSwitches"`
		ShaderSwitches   Spread `json:"shaderSwitches"`
	} `json:"perView"`

	// IndexWidths counts draws by the size of their indices.
	IndexWidths struct {
		None   int `json:"none"`
		Bits8  int `json:"8"`
		Bits16 int `json:"16"`
		Bits32 int `json:"32"`
	} `json:"indexWidths"`
	VertexBytes int64 `json:"vertexBytes"` // decoded, with what is shared counted once
	IndexBytes  int64 `json:"indexBytes"`
	// GPUGeometryBytes is those two and the attributes of instances. GPUTextureBytes includes mip levels.
	GPUGeometryBytes int64 `json:"gpuGeometryBytes"`
	GPUTextureBytes  int64 `json:"gpuTextureBytes"`
	// CacheMisses is the vertices shaded for each triangle drawn: 3 at worst, and about 0.5 at best.
	CacheMisses float64 `json:"cacheMisses"`

	// Change is each figure over that of the first file, less 1, unless that is 0.
	// The keys are paths in a Column's JSON, such as "perView.draws.mean".
	Change map[string]float64 `json:"change,omitempty"`
	Frames []Frame            `json:"frames"` // one for each view

	scene *scene.Scene
	draws []frame.Draw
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
	set, err := viewset.New(files[0].Scene, viewset.Options(options))
	if err != nil {
		return nil, err
	}
	// What each view would draw if every object of the first file were culled by its own box.
	needed := set.Frusta.Measure(frame.Objects(set.Draws(files[0].Scene)), frame.CullBox)
	columns := make([]Column, len(files))
	err = parallel.For(ctx, len(files), func(i int) error {
		file := &files[i]
		columns[i] = Column{Name: file.Name, Bytes: file.Bytes, scene: file.Scene, draws: set.Draws(file.Scene)}
		if err := columns[i].measureFrames(set, needed); err != nil {
			return err
		}
		return columns[i].measureStorage(ctx)
	})
	if err != nil {
		return nil, err
	}
	r := &Report{Engine: set.Engine, DrawCost: set.DrawCost, Files: columns, Views: set.Views, frusta: set.Frusta}
	r.Orbit, r.Messages = set.Orbit, set.Messages
	r.tabulate()
	return r, nil
}

func (c *Column) measureFrames(set *viewset.Set, needed []frame.Load) error {
	c.Draws = frame.Calls(c.draws)
	for i := range c.draws {
		d := &c.draws[i]
		if !frame.IsLength(d.Radius + d.Box.Centre().Len()) { // no view would see it, and any budget would pass
			return fmt.Errorf("%s: %s: its coordinates exceed what float32 holds; check its scale and its parents'",
				c.Name, refs.Describe(refs.Node, d.Node, c.scene.Nodes[d.Node].Name))
		}
	}
	for _, d := range frame.FullDetail(c.draws) {
		c.Triangles += d.Triangles
	}
	for _, load := range set.Frusta.Measure(c.draws, set.Culling) {
		c.Frames = append(c.Frames, Frame{load.Draws, load.Triangles, load.Cost(set.DrawCost)})
	}
	byMaterial := partition.Indices(c.draws, func(d *frame.Draw) int { return d.Of(c.scene).Material })
	materials := set.Frusta.Distinct(c.draws, set.Culling, byMaterial)
	shaders := set.Frusta.Distinct(c.draws, set.Culling, partition.Indices(c.draws, shaderKeys(c.scene)))

	per, n := &c.PerView, len(c.Frames)
	per.Draws = spreadOf(n, func(view int) int { return c.Frames[view].Draws })
	per.Triangles = spreadOf(n, func(view int) int { return c.Frames[view].Triangles })
	per.OutOfView = spreadOf(n, func(view int) int { return max(c.Frames[view].Triangles-needed[view].Triangles, 0) })
	per.MaterialSwitches = spreadOf(n, func(view int) int { return materials[view] })
	per.ShaderSwitches = spreadOf(n, func(view int) int { return shaders[view] })
	per.FrameCost = spreadOf(n, func(view int) float64 { return c.Frames[view].Cost })
	per.FrameCost.Mean = set.Cost(per.Draws.Mean, per.Triangles.Mean) // rounded as in [viewset.Set.Mean]
	return nil
}

func spreadOf[Number int | float64](n int, figure func(view int) Number) Spread {
	values := make([]float64, n)
	for view := range values {
		values[view] = float64(figure(view))
	}
	slices.Sort(values)
	return Spread{stat.Mean(values, nil), stat.Quantile(0.95, stat.Empirical, values, nil), values[n-1]}
}
