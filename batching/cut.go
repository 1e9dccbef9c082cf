package batching

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// cut divides each class into batches.
func (b *batcher) cut(ctx context.Context) error {
	rates := sync.OnceValue(func() mgl64.Vec3 { return b.frusta.VisibilityGradient(b.extent) })
	return b.eachClass(ctx, func(cutter *cutter, c *class) {
		model := b.model(c)
		cutter.overlays.start(b.source.Material(c.Material))
		shards := cutter.shatter(b, c, &model)
		if b.cutsRanges() {
			c.batches = cutter.fillRanges(b, c, shards, &model, rates())
		} else {
			c.batches = cutter.batchesOf(cluster.Split(itemsOf(shards), model), shards, &model, b.keepsOrder(c))
		}
		c.batches = append(c.batches, c.instanced...)
		b.arrange(c)
		c.batches = cutter.overlays.settleInlays(c.batches, &model, !b.cutsRanges())
		c.batches = slices.DeleteFunc(c.batches, func(batch batch) bool { return b.spareLoneCopy(&batch) })
	})
}

func (b *batcher) cutsRanges() bool { return b.Culling == CullRange && !b.Bake }

// eachClass runs work in parallel, the largest classes first so that none is left to run alone at the end.
func (b *batcher) eachClass(ctx context.Context, work func(*cutter, *class)) error {
	classes := slices.Clone(b.classes)
	slices.SortStableFunc(classes, func(x, y *class) int { return len(y.objects) - len(x.objects) })
	return parallel.ForWith(ctx, len(classes), func(cutter *cutter, i int) error {
		work(cutter, classes[i])
		return nil
	})
}

// model returns what a batch of c costs, and how large it may be.
func (b *batcher) model(c *class) cluster.Model {
	model := cluster.Model{DrawCost: b.Cost(), MaxVertices: b.vertexLimit(c.Large), VisibleProbability: func(box aabb.Box) float64 {
		bounds := frame.BoundsOf(&box, c.toWorld)
		// No sample proves that something is never seen.
		return b.frusta.VisibleProbability(&bounds, b.Culling) + 1.0/1024
	}}
	if b.Bake {
		model.DrawCost = 1e15
	}
	if precise := c.precision.maxExtent(); b.MaxExtent > 0 || !math.IsInf(precise, 1) {
		model.Fits = func(box aabb.Box) bool {
			bounds := frame.BoundsOf(&box, c.toWorld)
			return box.Extent() <= precise && (b.MaxExtent == 0 || bounds.Box.Extent() <= b.MaxExtent)
		}
	}
	return model
}

func (o *object) item() cluster.Item {
	return cluster.Item{Box: o.box, Triangles: float64(o.geometry.Elements()), Vertices: o.geometry.VertexCount()}
}

// arrange puts the batches of c in the order of a Hilbert curve through their
// volume or the level. The objects in each keep the source's order, which decides
// between surfaces in one plane. Ranges have an order of their own.
func (b *batcher) arrange(c *class) {
	curve := hilbert.Through(b.extent.Bounds)
	if c.Volume != scene.None {
		curve = hilbert.Through(b.volumes.list[c.Volume].bounds)
	}
	centre := func(box *aabb.Box) mgl64.Vec3 {
		bounds := frame.BoundsOf(box, c.toWorld)
		return bounds.Box.Centre()
	}
	for i := range c.batches {
		if batch := &c.batches[i]; !b.cutsRanges() || batch.instanced {
			slices.SortFunc(batch.pieces, bySourceOrder)
		}
	}
	c.batches = alongCurve(curve, c.batches, func(batch *batch) mgl64.Vec3 { return centre(&batch.box) })
}

func alongCurve[T any](curve hilbert.Curve, things []T, centre func(*T) mgl64.Vec3) []T {
	if len(things) < 2 {
		return things
	}
	centres := make([]mgl64.Vec3, len(things))
	for i := range things {
		centres[i] = centre(&things[i])
	}
	sorted := make([]T, len(things))
	for i, from := range curve.Order(centres) {
		sorted[i] = things[from]
	}
	return sorted
}
