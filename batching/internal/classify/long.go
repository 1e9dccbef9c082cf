package classify

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
)

// leaveLongMeshes leaves alone the objects, such as sky domes, that a limit on
// the length of batches would break into a draw for every triangle or few.
func (a *analysis) leaveLongMeshes() {
	for _, c := range a.Classes {
		for _, o := range c.extract(a.mostlyOverMaxExtent) {
			const detail = "made mostly of %s that are longer than --max-extent %v"
			a.Reasons[o.Index] = Reason{tooLong, fmt.Sprintf(detail, ElementsOf(o.Geometry), a.MaxExtent)}
		}
		a.leaveTooLongForPrecision(c)
	}
}

func (a *analysis) mostlyOverMaxExtent(o *Object) bool {
	return a.MaxExtent > 0 && o.World.Extent() > a.MaxExtent &&
		2*longElements(o.Geometry, &a.worlds[o.Node], a.MaxExtent) > float64(o.Geometry.Elements())
}

func (a *analysis) leaveTooLongForPrecision(c *Class) {
	limit, all, count := c.Precision.MaxExtent(), aabb.Empty(), 0.0
	for _, o := range c.Objects {
		if o.Box.Extent() > limit {
			all.Add(&o.Box)
			count++
		}
	}
	if count == 0 {
		return
	}
	costly := func(o *Object) bool {
		if o.Box.Extent() <= limit {
			return false
		}
		// The parts of neighbours share their draws, but a long element takes one by itself.
		draws := min(tiles(&o.Box, limit), tiles(&all, limit)/count) + longElements(o.Geometry, o.Matrix, limit)
		return (draws-1)*a.DrawCost > float64(o.Geometry.Elements())
	}
	const detail = "too long for a batch that is as precise as the level's smaller objects need"
	a.leave(c.extract(costly), Reason{tooLong, detail})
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
	list, points, corners := meshdata.List(g), split.Points(g), g.Corners()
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
