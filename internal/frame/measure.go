package frame

import (
	"math/bits"
	"sync"

	"github.com/scenebatch/scenebatch/internal/detail"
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
		c.submitCalls(draws, lo, hi, func(_ int, views []byte, load Load) {
			eachView(views, func(view int) { part[view].Add(load, 1) })
		})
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
// A call that draws share counts for the first of them that is in view.
func (f *Frusta) Shares(draws []Draw, culling Culling, view int) []Load {
	shares := make([]Load, len(draws))
	f.inChunks(draws, culling, func(c *culler, lo, hi int) {
		c.submitCalls(draws, lo, hi, func(i int, views []byte, load Load) {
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
	counts, c, seen := make([]int, f.count), f.newCuller(culling, nil), f.newMask()
	for _, group := range groups {
		clear(seen)
		for _, i := range group {
			c.submit(&draws[i], func(views []byte, _ Load) { addViews(seen, views) })
		}
		eachView(seen, func(view int) { counts[view]++ })
	}
	return counts
}

// culler holds the masks of one goroutine.
type culler struct {
	*Frusta
	culling           Culling
	transmitting      []byte // the views with a transmission pass, which draws opaque things again, or nil
	current, previous []byte

	hierarchy  *detail.Hierarchy // of the last draw that was in a level of detail
	levelMasks [][]byte
}

func (f *Frusta) newCuller(culling Culling, transmitting []byte) *culler {
	return &culler{Frusta: f, culling: culling, transmitting: transmitting, current: f.newMask(), previous: f.newMask()}
}

// inChunks divides draws among goroutines.
func (f *Frusta) inChunks(draws []Draw, culling Culling, work func(c *culler, lo, hi int)) {
	const chunks, least = 16, 16
	var transmitting []byte
	c := f.newCuller(culling, nil)
	for i := 0; i < len(draws) && culling == CullSphere; i++ {
		if draws[i].surface.transmissive {
			if transmitting == nil {
				transmitting = f.newMask()
			}
			c.submit(&draws[i], func(views []byte, _ Load) { addViews(transmitting, views) })
		}
	}
	size := max(len(draws)/chunks, least)
	parallel.Ranges(len(draws), size, func(lo, hi int) { work(f.newCuller(culling, transmitting), lo, hi) })
}

// submitCalls submits the calls that begin with draws[lo:hi], and tells emit which draw each load is of.
func (c *culler) submitCalls(draws []Draw, lo, hi int, emit func(draw int, views []byte, load Load)) {
	// For the main pass and the transmission pass, the views that have the current call already.
	called, fresh := [2][]byte{c.newMask(), c.newMask()}, c.newMask()
	for first := lo; first < hi; first++ {
		if draws[first].joinsCall {
			continue
		}
		if draws[first].nextInCall == 0 {
			c.submit(&draws[first], func(views []byte, load Load) { emit(first, views, load) })
			continue
		}
		clear(called[0])
		clear(called[1])
		for i, more := first, true; more; i = draws[i].nextInCall {
			pass := 0
			c.submit(&draws[i], func(views []byte, load Load) {
				for k := range views {
					fresh[k] = views[k] &^ called[pass][k]
				}
				addViews(called[pass], views)
				emit(i, fresh, Load{Draws: load.Draws})
				emit(i, views, Load{Triangles: load.Triangles})
				pass++
			})
			more = draws[i].nextInCall != 0
		}
	}
}

// submit calls emit for each load that d alone puts on some views.
func (c *culler) submit(d *Draw, emit func(views []byte, load Load)) {
	if d.Ranged {
		c.submitRanges(d.Parts, d.level, emit)
		return
	}
	bounds, passes := &d.Bounds, 1
	if c.culling == CullSphere {
		passes += int(d.surface.extraPasses)
		if d.sphere != nil {
			bounds = d.sphere
		}
	}
	if d.unculled {
		c.everyView(c.current)
	} else {
		c.visible(c.current, bounds, c.culling)
	}
	c.keepChoosing(c.current, d.level)
	emit(c.current, Load{passes, passes * d.Triangles})
	switch {
	case c.transmitting == nil:
	case d.surface.backdrop:
		copy(c.current, c.transmitting)
		c.keepChoosing(c.current, d.level)
		emit(c.current, Load{1, d.Triangles})
	case d.surface.opaque:
		for k := range c.current {
			c.current[k] &= c.transmitting[k]
		}
		emit(c.current, Load{1, d.Triangles})
	}
}

// submitRanges emits a draw wherever a run of visible ranges begins.
func (c *culler) submitRanges(ranges []Part, level *detail.Level, emit func(views []byte, load Load)) {
	clear(c.previous)
	for i := range ranges {
		c.visible(c.current, &ranges[i].Bounds, c.culling)
		c.keepChoosing(c.current, level)
		emit(c.current, Load{Triangles: ranges[i].Triangles})
		for k, views := range c.current {
			c.previous[k] = views &^ c.previous[k]
		}
		emit(c.previous, Load{Draws: 1})
		c.previous, c.current = c.current, c.previous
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
