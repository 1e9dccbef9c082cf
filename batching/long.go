package batching

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// spareLongMeshes leaves alone the objects, such as sky domes, that a limit on
// the length of batches would break into a draw for every triangle or few.
func (b *batcher) spareLongMeshes(c *class) {
	if b.MaxExtent > 0 {
		hopeless := func(o *object) bool {
			return o.world.Extent() > b.MaxExtent && 2*longElements(o.geometry, &b.worlds[o.Node], b.MaxExtent) > float64(o.geometry.Elements())
		}
		for _, o := range c.extract(hopeless) {
			o.leave(TooLong, fmt.Sprintf("made mostly of %s that are longer than --max-extent %v", elementsOf(o.geometry), b.MaxExtent))
		}
	}

	limit, all, count := c.precision.maxExtent(), aabb.Empty(), 0.0
	for _, o := range c.objects {
		if o.box.Extent() > limit {
			all.Add(&o.box)
			count++
		}
	}
	if count == 0 {
		return
	}
	costly := func(o *object) bool {
		if o.box.Extent() <= limit {
			return false
		}
		// The parts of neighbours share their draws, but a long element takes one by itself.
		draws := min(tiles(&o.box, limit), tiles(&all, limit)/count) + longElements(o.geometry, o.matrix, limit)
		return (draws-1)*b.Cost() > float64(o.geometry.Elements())
	}
	for _, o := range c.extract(costly) {
		o.leave(TooLong, "too long for a batch that is as precise as the level's smaller objects need")
	}
}

// tiles returns how many squares of a side cover the largest face of a box.
func tiles(box *aabb.Box, side float64) float64 {
	size := box.Size()
	slices.Sort(size[:])
	return max(math.Ceil(size[1]/side), 1) * math.Ceil(size[2]/side)
}

// longElements estimates from a sample how many triangles or lines of g are longer than a limit under m.
func longElements(g *scene.Geometry, m *mgl64.Mat4, limit float64) float64 {
	const samples = 256
	list, points, corners := meshdata.List(g), raw.Cast[[3]float32](g.Positions()), g.Corners()
	count, long := min(g.Elements(), samples), 0
	for i := range count {
		box := aabb.Empty()
		for _, vertex := range list[i*g.Elements()/count*corners:][:corners] {
			p := points[vertex]
			box.AddPoint(m.Mul4x1(mgl64.Vec4{float64(p[0]), float64(p[1]), float64(p[2]), 1}).Vec3())
		}
		if box.Extent() > limit {
			long++
		}
	}
	return float64(long) * float64(g.Elements()) / float64(count)
}
