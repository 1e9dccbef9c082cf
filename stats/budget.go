package stats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Budget is the most that a file may cost. What is nil is not limited.
type Budget struct {
	Draws, Triangles *int // in any one view
	Bytes            *int64
}

// Limit is one part of a [Budget].
type Limit string

// The limits.
const (
	MaxDraws     Limit = "draws"
	MaxTriangles Limit = "triangles"
	MaxSize      Limit = "size"
)

// Overrun is a limit that a file exceeds.
type Overrun struct {
	File   string `json:"file"`
	Limit  Limit  `json:"limit"`
	Budget int64  `json:"budget"`
	Value  int64  `json:"value"`
	Worst  *Worst `json:"worst,omitempty"` // nil for MaxSize
}

// Worst is the view that exceeds a limit furthest, with what costs most in it.
type Worst struct {
	View      int       `json:"view"`
	ViewsOver int       `json:"viewsOver"` // this one included
	Materials []Culprit `json:"materials"`
	Objects   []Culprit `json:"objects"`
}

// Culprit is a material, a node or a set of nodes that are named alike, with its share of a view.
type Culprit struct {
	Name      string `json:"name"`
	Draws     int    `json:"draws"`
	Triangles int    `json:"triangles"`
}

const culpritsNamed = 5

// Check returns the limits that the file at an index of r.Files exceeds.
func (r *Report) Check(file int, budget Budget) (overruns []Overrun) {
	c := &r.Files[file]
	for _, limit := range []struct {
		Limit
		most *int
	}{{MaxDraws, budget.Draws}, {MaxTriangles, budget.Triangles}} {
		if limit.most == nil {
			continue
		}
		worst, highest := Worst{}, 0
		for view, f := range c.Frames {
			value := limit.of(f.Draws, f.Triangles)
			if value > highest {
				worst.View, highest = view, value
			}
			if value > *limit.most {
				worst.ViewsOver++
			}
		}
		if worst.ViewsOver > 0 {
			worst.Materials, worst.Objects = r.blame(c, worst.View, limit.Limit)
			overruns = append(overruns, Overrun{c.Name, limit.Limit, int64(*limit.most), int64(highest), &worst})
		}
	}
	if budget.Bytes != nil && c.Bytes > *budget.Bytes {
		overruns = append(overruns, Overrun{File: c.Name, Limit: MaxSize, Budget: *budget.Bytes, Value: c.Bytes})
	}
	return overruns
}

func (l Limit) of(draws, triangles int) int {
	if l == MaxDraws {
		return draws
	}
	return triangles
}

func (r *Report) blame(c *Column, view int, limit Limit) (materials, objects []Culprit) {
	shares := r.gauge.frusta.Shares(c.draws, r.Culling, view)
	costliest := func(nameOf func(*frame.Draw) string) (culprits []Culprit) {
		for _, group := range groupBy(c.draws, nameOf) {
			var sum frame.Load
			for _, i := range group {
				sum.Add(shares[i], 1)
			}
			if limit.of(sum.Draws, sum.Triangles) > 0 {
				culprits = append(culprits, Culprit{nameOf(&c.draws[group[0]]), sum.Draws, sum.Triangles})
			}
		}
		slices.SortStableFunc(culprits, func(a, b Culprit) int {
			return cmp.Or(limit.of(b.Draws, b.Triangles)-limit.of(a.Draws, a.Triangles), b.Triangles-a.Triangles)
		})
		return culprits[:min(len(culprits), culpritsNamed)]
	}
	materials = costliest(func(d *frame.Draw) string {
		material := d.Of(c.scene).Material
		if material == scene.None {
			return "no material"
		}
		return refs.Describe(refs.Material, material, c.scene.Materials[material].Name())
	})
	return materials, costliest(func(d *frame.Draw) string {
		name := c.scene.Nodes[d.Node].Name
		if limit == MaxDraws && name != "" { // no one node is to blame for many draws
			return fmt.Sprintf("nodes like %q", marks.Stem(name))
		}
		return refs.Describe(refs.Node, d.Node, name)
	})
}
