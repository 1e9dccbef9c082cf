package cluster

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

const bins = 24

// Besides by x, y and z, items are told apart in two more ways.
const (
	bySize     = 3 // keeps the ground and the sky from spoiling the boxes of small things
	byDistance = 4 // lifts a dense spot out of a sparse group
)

// binning sorts boxes into bins.
type binning struct {
	by          int
	from, slope float64
	focus       mgl64.Vec3
}

func (s *binning) binOf(b *aabb.Box) int {
	var key float64
	switch s.by {
	case bySize:
		key = math.Sqrt(sideSum(b))
	case byDistance:
		key = max(b.Max[0]-s.focus[0], b.Max[1]-s.focus[1], b.Max[2]-s.focus[2],
			s.focus[0]-b.Min[0], s.focus[1]-b.Min[1], s.focus[2]-b.Min[2])
	default:
		key = b.Min[s.by] + b.Max[s.by]
	}
	return min(max(int((key-s.from)*s.slope), 0), bins-1)
}

// sideSum is the sum of a box's sides. The probability that a view meets a box grows about linearly with it.
func sideSum(b *aabb.Box) float64 {
	return (b.Max[0] - b.Min[0]) + (b.Max[1] - b.Min[1]) + (b.Max[2] - b.Min[2])
}

// cut divides items by their bins.
type cut struct {
	binning
	bin   int // the first on the high side; 0 if nothing tells the items apart
	sides [2]Group
	cost  float64
}

func (p *planner) bestCut(g *Group) cut {
	keys, smallest, largest := aabb.Empty(), math.Inf(1), 0.0
	for _, i := range g.Members {
		box := &p.items[i].Box
		keys.AddPoint(mgl64.Vec3{box.Min[0] + box.Max[0], box.Min[1] + box.Max[1], box.Min[2] + box.Max[2]})
		size := sideSum(box)
		smallest, largest = min(smallest, size), max(largest, size)
	}
	// Binnings that can hardly give the best cut are passed over.
	best := cut{cost: math.Inf(1)}
	for axis, spread := range keys.Size() {
		if 6*spread > keys.Extent() {
			p.sweep(&best, g, binning{by: axis, from: keys.Min[axis], slope: bins / spread})
		}
	}
	if low, high := math.Sqrt(smallest), math.Sqrt(largest); 4*largest > sideSum(&g.Box) && high > low {
		p.sweep(&best, g, binning{by: bySize, from: low, slope: bins / (high - low)})
	}
	if draws := g.Triangles / p.DrawCost; draws > 0.25 && draws < 4 && keys.Extent() > 0 {
		p.sweep(&best, g, binning{by: byDistance, slope: bins / (0.75 * g.Box.Extent()), focus: p.densestSpot(g)})
	}
	return best
}

// densestSpot returns where most triangles of small items lie.
func (p *planner) densestSpot(g *Group) mgl64.Vec3 {
	const side = 6
	var (
		weights [side * side * side]float64
		densest int
		spots   [len(weights)]mgl64.Vec3
	)
	extent := g.Box.Extent()
	for _, i := range g.Members {
		item := &p.items[i]
		centre, cell := item.Box.Centre(), 0
		for axis := range centre {
			cell = cell*side + min(max(int((centre[axis]-g.Box.Min[axis])*side/extent), 0), side-1)
		}
		weight := item.Triangles * (1.01 - item.Box.Extent()/extent)
		weights[cell] += weight
		spots[cell] = spots[cell].Add(centre.Mul(weight))
		if weights[cell] > weights[densest] {
			densest = cell
		}
	}
	return spots[densest].Mul(1 / weights[densest])
}

// sweep finds the cheapest border between bins, and keeps it in best if it beats that.
func (p *planner) sweep(best *cut, g *Group, s binning) {
	var within [bins]Item
	for bin := range within {
		within[bin] = Nothing()
	}
	for _, i := range g.Members {
		within[s.binOf(&p.items[i].Box)].Add(&p.items[i])
	}
	filled := make([]int, 0, bins)
	for bin := range within {
		if !within[bin].Box.IsEmpty() {
			filled = append(filled, bin)
		}
	}
	last := len(filled) - 1
	if last < 1 {
		return
	}
	var above [bins]Item
	above[last] = within[filled[last]]
	for k := last - 1; k > 0; k-- {
		above[k] = above[k+1]
		above[k].Add(&within[filled[k]])
	}
	below := within[filled[0]]
	low, high := p.between(&below.Box, g), p.between(&above[last].Box, g)
	found := cut{binning: s, cost: math.Inf(1)}
	for k := 1; k <= last; k++ {
		cost := p.estimate(&below, low.at(&below.Box)) + p.estimate(&above[k], high.at(&above[k].Box))
		if cost < found.cost {
			found.bin, found.cost = filled[k], cost
			found.sides[0].Item, found.sides[1].Item = below, above[k]
		}
		below.Add(&within[filled[k]])
	}
	const errorMargin = 1.02
	if found.cost > errorMargin*best.cost {
		return
	}
	found.cost = 0
	for k := range found.sides {
		side := &found.sides[k]
		side.VisibleProbability = p.VisibleProbability(side.Box)
		found.cost += p.estimate(&side.Item, side.VisibleProbability)
	}
	if found.cost < best.cost {
		*best = found
	}
}

// line guesses probabilities from side sums, since asking the model is the costly part of planning.
type line struct{ sideSum, probability, slope float64 }

// between returns the line for boxes that hold inner and lie within outer's.
func (p *planner) between(inner *aabb.Box, outer *Group) line {
	l := line{sideSum: sideSum(inner), probability: outer.VisibleProbability}
	if run := sideSum(&outer.Box) - l.sideSum; run > 0 {
		l.probability = p.VisibleProbability(*inner)
		l.slope = (outer.VisibleProbability - l.probability) / run
	}
	return l
}

func (l line) at(box *aabb.Box) float64 { return l.probability + l.slope*(sideSum(box)-l.sideSum) }
