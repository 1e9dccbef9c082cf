package stats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Budget is the most that a file may cost. What is nil is not limited.
type Budget struct {
	Draws, Triangles *int // in any one view
	Bytes            *int64
	GPUBytes         *int64 // of geometry and textures
}

// Overrun is a limit that a file exceeds.
type Overrun struct {
	File   string `json:"file"`
	Limit  string `json:"limit"` // "draws", "triangles", "size" or "gpu-memory"
	Budget int64  `json:"budget"`
	Value  int64  `json:"value"`
	// Worst is the view that exceeds the limit furthest, with what costs most in it. It is zero for bytes.
	Worst struct {
		View      int     `json:"view"`
		ViewsOver int     `json:"viewsOver"` // this one included
		Materials []Share `json:"materials"`
		Objects   []Share `json:"objects"`
	} `json:"worst,omitzero"`
}

// Share is what a material, a node or a set of nodes that are named alike adds to a view.
type Share struct {
	Name      string `json:"name"`
	Draws     int    `json:"draws"`
	Triangles int    `json:"triangles"`
}

// Check returns the limits that the file at an index of r.Files exceeds.
func (r *Report) Check(file int, budget Budget) (overruns []Overrun) {
	c := &r.Files[file]
	checkViews := func(limit string, most *int) {
		if most == nil {
			return
		}
		over := Overrun{File: c.Name, Limit: limit, Budget: int64(*most)}
		for view, f := range c.Frames {
			value := int64(limited(limit, f.Draws, f.Triangles))
			if value > over.Value {
				over.Worst.View, over.Value = view, value
			}
			if value > over.Budget {
				over.Worst.ViewsOver++
			}
		}
		if over.Worst.ViewsOver > 0 {
			over.Worst.Materials, over.Worst.Objects = r.largestShares(c, over.Worst.View, limit)
			overruns = append(overruns, over)
		}
	}
	checkViews("draws", budget.Draws)
	checkViews("triangles", budget.Triangles)
	checkBytes := func(limit string, most *int64, value int64) {
		if most != nil && value > *most {
			overruns = append(overruns, Overrun{File: c.Name, Limit: limit, Budget: *most, Value: value})
		}
	}
	checkBytes("size", budget.Bytes, c.Bytes)
	checkBytes("gpu-memory", budget.GPUBytes, c.GPUGeometryBytes+c.GPUTextureBytes)
	return overruns
}

// limited picks the figure that a limit applies to.
func limited(limit string, draws, triangles int) int {
	if limit == "draws" {
		return draws
	}
	return triangles
}

func (r *Report) largestShares(c *Column, view int, limit string) (materials, objects []Share) {
	const listed = 5
	loads := r.frusta.Shares(c.draws, r.Culling, view)
	size := func(s Share) int { return limited(limit, s.Draws, s.Triangles) }
	costliest := func(nameOf func(*frame.Draw) string) (shares []Share) {
		for _, group := range partition.Indices(c.draws, nameOf) {
			var sum frame.Load
			for _, i := range group {
				sum.Add(loads[i], 1)
			}
			if share := (Share{nameOf(&c.draws[group[0]]), sum.Draws, sum.Triangles}); size(share) > 0 {
				shares = append(shares, share)
			}
		}
		slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Or(size(b)-size(a), b.Triangles-a.Triangles) })
		return shares[:min(len(shares), listed)]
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
		if limit == "draws" && name != "" { // no single node causes many draws
			return fmt.Sprintf("nodes like %q", marks.Stem(name))
		}
		return refs.Describe(refs.Node, d.Node, name)
	})
}
