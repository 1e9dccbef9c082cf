package stats

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// measureStorage fills in how a file's geometry lies in a GPU's memory.
func (c *Column) measureStorage(ctx context.Context) error {
	counted := map[*scene.Accessor]bool{}
	isNew := func(a *scene.Accessor) bool {
		seen := counted[a]
		counted[a] = true
		return a != nil && !seen
	}
	for _, g := range c.scene.Geometries() {
		if isNew(g.Indices) {
			c.IndexBytes += int64(g.Indices.Count * g.Indices.Format.Size())
		}
		for _, a := range slices.Concat(g.Attributes, slices.Concat(g.Targets...)) {
			if isNew(a.Accessor) {
				c.VertexBytes += int64(a.Count * a.Format.Stride())
			}
		}
	}
	widths := &c.IndexWidths
	bySize := [...]*int{0: &widths.None, 1: &widths.Bits8, 2: &widths.Bits16, 4: &widths.Bits32}
	for i := range c.draws {
		*bySize[c.draws[i].IndexSize(c.scene)]++
	}
	return c.measureCacheMisses(ctx)
}

func (c *Column) measureCacheMisses(ctx context.Context) error {
	type scratch struct {
		geometry.Scratch
		loaded  []byte
		indices []uint32
	}
	groups := groupBy(c.draws, func(d *frame.Draw) *scene.Geometry { return d.Of(c.scene).Geometry })
	var shaded atomic.Int64
	err := parallel.ForWith(ctx, len(groups), func(w *scratch, i int) error {
		g := c.draws[groups[i][0]].Of(c.scene).Geometry
		if g.Triangles() == 0 {
			return nil
		}
		w.indices = g.Load(&w.loaded).AppendList(w.indices[:0])
		misses, _ := w.CacheMisses(w.indices, g.VertexCount())
		for _, k := range groups[i] {
			copies := c.draws[k].Triangles / g.Triangles()
			shaded.Add(int64(copies * misses))
		}
		return nil
	})
	c.CacheMisses = float64(shaded.Load()) / float64(max(c.Triangles, 1))
	return err
}
