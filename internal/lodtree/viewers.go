package lodtree

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// Viewers is the views that levels are planned for, and the distance at which each level starts.
type Viewers struct {
	views   []frame.View
	frusta  *frame.Frusta
	culling frame.Culling
	starts  [Levels]float64 // each √2 times the one before, but for the first, which is 0
	slope   float64         // the error that is one pixel at a distance of 1
}

// NewViewers takes at least one view, and the farthest that any of them is from anything.
func NewViewers(views []frame.View, culling frame.Culling, span, farthest float64) *Viewers {
	v := &Viewers{views: views, frusta: frame.NewFrusta(views, span), culling: culling}
	for level := 1; level < Levels; level++ {
		v.starts[level] = farthest * math.Pow(math.Sqrt2, float64(level-Levels))
	}
	for _, view := range views {
		fov := view.FOV
		if view.Height > 0 || fov == 0 {
			fov = frame.DefaultFOV
		}
		v.slope += detail.Perspective(view.Position, fov, 1.0/detail.DefaultHeight).Slope / float64(len(views))
	}
	return v
}

// Error returns the error of a level, in world units.
func (v *Viewers) Error(level int) float64 { return v.slope * v.starts[level] }

// exposure holds for each level the probability that a view sees a box from nearer than where that level starts.
// The last entry is for any distance.
type exposure [Levels + 1]float32

func (v *Viewers) exposureOf(bounds *frame.Bounds, radius float64) (e exposure) {
	const (
		reliable = 12  // views; a count below this is mostly chance
		unseen   = 0.5 // views; no sample proves that something is never seen
	)
	var counts [Levels + 1]float64
	for i := range v.frusta.Seeing(bounds, v.culling) {
		ratio := detail.Distance(v.views[i].Position, &bounds.Box) / v.starts[1]
		_, doublings := math.Frexp(max(ratio*ratio, 0.5))
		counts[min(1+doublings, Levels)]++
	}
	known := Levels - 1 // the nearest level whose count is reliable, or else complete
	for level := 1; level <= Levels; level++ {
		counts[level] += counts[level-1]
	}
	for known > 1 && counts[known-1] >= min(reliable, max(counts[Levels], 1)) {
		known--
	}
	// Nearer than that, viewers are taken to be spread evenly over the ground.
	for level := 1; level < known; level++ {
		share := (v.starts[level] + radius) / (v.starts[known] + radius)
		counts[level] = min(counts[known], 2*reliable) * share * share
	}
	counts[Levels] += unseen
	for level, count := range counts {
		e[level] = float32(count / float64(len(v.views)))
	}
	return e
}
