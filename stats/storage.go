package stats

import (
	"context"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gpumemory"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/scene"
)

// measureStorage fills in how a file lies in a GPU's memory.
func (c *Column) measureStorage(ctx context.Context) error {
	buffers := gpumemory.OfGeometry(c.scene)
	c.VertexBytes, c.IndexBytes = buffers.Vertices, buffers.Indices
	c.GPUGeometryBytes, c.GPUTextureBytes = buffers.Total(), gpumemory.OfTextures(c.scene, gpumemory.RGBA8)
	widths := &c.IndexWidths
	bySize := [...]*int{0: &widths.None, 1: &widths.Bits8, 2: &widths.Bits16, 4: &widths.Bits32}
	for i := range frame.FullDetail(c.draws) {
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
	geometryOf := func(d *frame.Draw) *scene.Geometry { return d.Of(c.scene).Geometry }
	groups := partition.Indices(frame.FullDetail(c.draws), geometryOf)
	var shaded, triangles atomic.Int64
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
			triangles.Add(int64(c.draws[k].Triangles))
		}
		return nil
	})
	c.CacheMisses = float64(shaded.Load()) / float64(max(triangles.Load(), 1))
	return err
}
