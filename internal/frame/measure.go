package frame

import (
	"math/bits"
	"sync"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Load is what one view draws.
type Load struct{ Draws, Triangles int }

// Cost returns the load in triangles, with each draw counted as drawCost of them.
func (l Load) Cost(drawCost float64) float64 { return drawCost*float64(l.Draws) + float64(l.Triangles) }

// Add adds other to l a number of times.
func (l *Load) Add(other Load, times int) {
	l.Draws += times * other.Draws
	l.Triangles += times * other.Triangles
}

// Measure returns the load of each view.
func (f *Frusta) Measure(draws []Draw, culling Culling) []Load {
	loads := make([]Load, f.count)
	var mu sync.Mutex
	f.inChunks(draws, culling, func(c *culler, lo, hi int) {
		part := make([]Load, f.count)
		for i := lo; i < hi; i++ {
			c.charge(&draws[i], func(views []byte, load Load) {
				eachView(views, func(view int) { part[view].Add(load, 1) })
			})
		}
		mu.Lock()
		defer mu.Unlock()
		for view, load := range part {
			loads[view].Add(load, 1)
		}
	})
	return loads
}

// AllViews asks [Frusta.Shares] for sums over the views.
const AllViews = -1

// Shares returns what each draw adds to the load of one view, or of [AllViews].
func (f *Frusta) Shares(draws []Draw, culling Culling, view int) []Load {
	shares := make([]Load, len(draws))
	f.inChunks(draws, culling, func(c *culler, lo, hi int) {
		for i := lo; i < hi; i++ {
			c.charge(&draws[i], func(views []byte, load Load) {
				if view != AllViews {
					shares[i].Add(load, int(views[view/lanes]>>(view%lanes)&1))
					return
				}
				count := 0
				for _, eight := range views {
					count += bits.OnesCount8(eight)
				}
				shares[i].Add(load, count)
			})
		}
	})
	return shares
}

// Mean returns the draws and triangles of the average view. It equals the mean
// of [Frusta.Measure] and takes a fraction of the time.
func (f *Frusta) Mean(draws []Draw, culling Culling) (meanDraws, meanTriangles float64) {
	var total Load
	for _, share := range f.Shares(draws, culling, AllViews) {
		total.Add(share, 1)
	}
	return float64(total.Draws) / float64(f.count), float64(total.Triangles) / float64(f.count)
}

// Distinct returns for each view how many groups it draws anything of. A group lists indices into draws.
func (f *Frusta) Distinct(draws []Draw, culling Culling, groups [][]int) []int {
	counts, c, seen := make([]int, f.count), f.newCuller(culling, nil), make([]byte, f.MaskSize())
	for _, group := range groups {
		clear(seen)
		for _, i := range group {
			c.charge(&draws[i], func(views []byte, _ Load) { addViews(seen, views) })
		}
		eachView(seen, func(view int) { counts[view]++ })
	}
	return counts
}

// culler is one goroutine's means to cull. Its masks hold a bit for each view.
type culler struct {
	*Frusta
	culling           Culling
	backdrops       []byte // the views that draw opaque things twice, or nil
	visible, before []byte
}

func (f *Frusta) newCuller(culling Culling, backdrops []byte) *culler {
	return &culler{f, culling, backdrops, make([]byte, f.MaskSize()), make([]byte, f.MaskSize())}
}

// inChunks divides draws among goroutines.
func (f *Frusta) inChunks(draws []Draw, culling Culling, work func(c *culler, lo, hi int)) {
	const chunks, least = 16, 16
	var backdrops []byte
	c := f.newCuller(culling, nil)
	for i := 0; i < len(draws) && culling == CullSphere; i++ {
		if draws[i].surface.transmissive {
			if backdrops == nil {
				backdrops = make([]byte, f.MaskSize())
			}
			c.charge(&draws[i], func(views []byte, _ Load) { addViews(backdrops, views) })
		}
	}
	parallel.Ranges(len(draws), max(len(draws)/chunks, least), func(lo, hi int) { work(f.newCuller(culling, backdrops), lo, hi) })
}

// charge calls pay for each load that d puts on some views. It is the one place that knows how engines count.
func (c *culler) charge(d *Draw, pay func(views []byte, load Load)) {
	if d.Ranged {
		c.chargeRanges(d.Parts, pay)
		return
	}
	bounds, passes := &d.Bounds, 1
	if c.culling == CullSphere {
		if passes += int(d.surface.extraPasses); d.sphere != nil {
			bounds = d.sphere
		}
	}
	c.Visible(c.visible, bounds, c.culling)
	pay(c.visible, Load{passes, passes * d.Triangles})
	if c.backdrops != nil && d.surface.opaque {
		for k := range c.visible {
			c.visible[k] &= c.backdrops[k]
		}
		pay(c.visible, Load{1, d.Triangles})
	}
}

// chargeRanges charges a draw wherever a run of visible ranges begins.
func (c *culler) chargeRanges(ranges []Part, pay func(views []byte, load Load)) {
	clear(c.before)
	for i := range ranges {
		c.Visible(c.visible, &ranges[i].Bounds, c.culling)
		pay(c.visible, Load{Triangles: ranges[i].Triangles})
		for k, views := range c.visible {
			c.before[k] = views &^ c.before[k]
		}
		pay(c.before, Load{Draws: 1})
		c.before, c.visible = c.visible, c.before
	}
}

func addViews(mask, more []byte) {
	for k, views := range more {
		mask[k] |= views
	}
}

func eachView(mask []byte, visit func(view int)) {
	for k, views := range mask {
		for ; views != 0; views &= views - 1 {
			visit(k*lanes + bits.TrailingZeros8(views))
		}
	}
}
