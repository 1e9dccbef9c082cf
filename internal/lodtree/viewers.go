package lodtree

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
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

	perSquaredStart float64 // of level 1
}

// NewViewers takes at least one view, and the farthest that any of them is from anything.
func NewViewers(views []frame.View, culling frame.Culling, span, farthest float64) *Viewers {
	v := &Viewers{views: views, frusta: frame.NewFrusta(views, span), culling: culling}
	for level := 1; level < Levels; level++ {
		v.starts[level] = farthest * math.Pow(math.Sqrt2, float64(level-Levels))
	}
	v.perSquaredStart = 1 / (v.starts[1] * v.starts[1])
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

// reaching is the inverse of at, for values that never fall. It returns a level from 1 on.
func (b *byLevel) reaching(value float32) float32 {
	upper, _ := slices.BinarySearch(b[:Levels], value)
	if upper <= 1 {
		return 1
	}
	return float32(upper) - (b[upper]-value)/(b[upper]-b[upper-1])
}

// count sets the shares of views that see a node while they are nearer than each level starts, to it or its parent.
func (v *Viewers) count(n, parent *node) {
	var own, ofParent [Levels + 1]int32
	for i := range v.frusta.Seeing(&n.bounds, v.culling) {
		own[v.firstBeyond(&v.views[i], &n.bounds.Box)]++
		ofParent[v.firstBeyond(&v.views[i], &parent.bounds.Box)]++
	}
	for level := 1; level <= Levels; level++ {
		own[level] += own[level-1]
		ofParent[level] += ofParent[level-1]
		n.exposure[level] = float32(own[level]) * v.oneView()
		n.nearParent[level] = float32(ofParent[level]) * v.oneView()
	}
}

// firstBeyond returns the first level that starts farther from a box than a view is.
func (v *Viewers) firstBeyond(view *frame.View, box *aabb.Box) int {
	// Each level starts at twice the squared distance of the one before, so the exponent counts them.
	ratio := detail.SquaredDistance(&view.Position, box) * v.perSquaredStart
	exponent := int(math.Float64bits(ratio)>>52) - 1023
	return min(max(exponent+2, 1), Levels)
}

func (v *Viewers) oneView() float32 { return 1 / float32(len(v.views)) }

// extrapolate replaces the exposures of a node that rest on too few views.
func (v *Viewers) extrapolate(n *node) {
	const (
		reliable = 32  // views; a count below this is mostly chance
		unseen   = 0.5 // views; no sample proves that something is never seen
	)
	n.counted = Levels - 1
	enough := min(reliable*v.oneView(), max(n.exposure[Levels], v.oneView()))
	for n.counted > 1 && n.exposure[n.counted-1] >= enough {
		n.counted--
	}
	// Nearer than that, viewers are taken to be spread evenly over the ground.
	for level := 1; level < n.counted; level++ {
		share := float32((v.starts[level] + n.radius()) / (v.starts[n.counted] + n.radius()))
		n.exposure[level] = min(n.exposure[n.counted], 2*reliable*v.oneView()) * share * share
	}
	n.exposure[Levels] += unseen * v.oneView()
}

// reaches returns a node's reach for each reach of its parent. Where there are views enough, it is the one that takes
// in as many of them. Elsewhere it lies farther out by the difference of their sizes.
func (v *Viewers) reaches(n, parent *node) (reaches byLevel) {
	lower := 1
	for level := 1; level < parent.counted; level++ {
		distance := v.starts[level] + max(parent.radius()-n.radius(), 0)
		for lower < Levels-1 && v.starts[lower+1] <= distance {
			lower++
		}
		ratio := distance / v.starts[lower]
		reaches[level] = float32(float64(lower) + min(ratio*ratio-1, 1))
	}
	for level := parent.counted; level < Levels; level++ {
		reaches[level] = max(n.exposure.reaching(n.nearParent[level]), float32(level), reaches[level-1])
	}
	reaches[Levels] = Levels
	return reaches
}
