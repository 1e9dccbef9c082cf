package frame

import (
	"math/bits"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// Draw is one primitive on one node, with all its instances.
type Draw struct {
	Bounds
	Node, Primitive int
	Triangles       int
}

// Draws lists what the default scene draws at rest, in the order of its nodes.
func Draws(s *scene.Scene) []Draw {
	tree := s.Tree()
	worlds, boxes := s.Worlds(tree), s.Bounds()
	hidden := make([]bool, len(s.Nodes))
	shown := s.Shown()
	draws := make([]Draw, 0, len(shown))
	for _, i := range shown {
		node, parent := &s.Nodes[i], tree.Parents[i]
		if hidden[i] = node.Hidden() || parent != scene.None && hidden[parent]; hidden[i] || node.Mesh == scene.None {
			continue
		}
		instances := node.InstanceMatrices()
		for k, p := range s.Meshes[node.Mesh].Primitives {
			if p.Elements() == 0 {
				continue
			}
			box, triangles := boxes[p.Geometry], p.Triangles()
			if instances != nil {
				box, triangles = instancesBox(&box, instances), triangles*len(instances)
			}
			draws = append(draws, Draw{BoundsOf(&box, &worlds[i]), i, k, triangles})
		}
	}
	return draws
}

func instancesBox(box *aabb.Box, instances []mgl64.Mat4) aabb.Box {
	all := aabb.Empty()
	for i := range instances {
		one := box.Transformed(&instances[i])
		all.Add(&one)
	}
	return all
}

// SurveyDraws surveys the level that draws make up.
func SurveyDraws(draws []Draw) *Survey {
	return NewSurvey(len(draws), func(i int) *aabb.Box { return &draws[i].Box })
}

// Load is what one view draws.
type Load struct{ Draws, Triangles int }

// Cost returns the load in triangles, with each draw counted as drawCost of them.
func (l Load) Cost(drawCost float64) float64 { return drawCost*float64(l.Draws) + float64(l.Triangles) }

// Measure returns the load of each view.
func (f *Frusta) Measure(draws []Draw, shape Shape) []Load {
	loads := make([]Load, f.count)
	var mu sync.Mutex
	parallel.Ranges(len(draws), 4096, func(lo, hi int) {
		part, mask := make([]Load, f.count), make([]byte, f.MaskSize())
		for i := lo; i < hi; i++ {
			f.Visible(mask, &draws[i].Bounds, shape)
			for k, seen := range mask {
				for ; seen != 0; seen &= seen - 1 {
					load := &part[k*lanes+bits.TrailingZeros8(seen)]
					load.Draws++
					load.Triangles += draws[i].Triangles
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for view, load := range part {
			loads[view].Draws += load.Draws
			loads[view].Triangles += load.Triangles
		}
	})
	return loads
}

// Mean returns the draws and triangles of the average view. It equals the mean
// of [Frusta.Measure] and takes a fraction of the time.
func (f *Frusta) Mean(draws []Draw, shape Shape) (meanDraws, meanTriangles float64) {
	var (
		mu    sync.Mutex
		total Load
	)
	parallel.Ranges(len(draws), 4096, func(lo, hi int) {
		var part Load
		mask := make([]byte, f.MaskSize())
		for i := lo; i < hi; i++ {
			f.Visible(mask, &draws[i].Bounds, shape)
			views := 0
			for _, seen := range mask {
				views += bits.OnesCount8(seen)
			}
			part.Draws += views
			part.Triangles += views * draws[i].Triangles
		}
		mu.Lock()
		defer mu.Unlock()
		total.Draws += part.Draws
		total.Triangles += part.Triangles
	})
	return float64(total.Draws) / float64(f.count), float64(total.Triangles) / float64(f.count)
}
