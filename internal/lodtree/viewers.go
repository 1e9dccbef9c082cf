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

// byLevel holds a value for where each level starts, and last one for any distance.
type byLevel [Levels + 1]float32

// at takes a level with a fraction.
func (b *byLevel) at(level float32) float32 {
	lower := int(level)
	return b[lower] + (level-float32(lower))*(b[min(lower+1, Levels)]-b[lower])
}

// exposureOf returns the probability that a view sees some bounds from nearer than each distance.
func (v *Viewers) exposureOf(bounds *frame.Bounds, radius float64) (e byLevel) {
	const (
		reliable = 32  // views; a count below this is mostly chance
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

// reaches returns for each level the one, with a fraction, that starts some distance farther out.
func (v *Viewers) reaches(farther float64) (reaches byLevel) {
	lower := 1
	for level := 1; level < Levels; level++ {
		distance := v.starts[level] + max(farther, 0)
		for lower < Levels-1 && v.starts[lower+1] <= distance {
			lower++
		}
		ratio := distance / v.starts[lower]
		reaches[level] = float32(float64(lower) + min(ratio*ratio-1, 1))
	}
	reaches[Levels] = Levels
	return reaches
}
