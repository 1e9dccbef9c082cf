package tour

import "math"

// neighbourCount is how many of the nearest stops a stop may be joined to.
const neighbourCount = 8

// neighbours lists the stops nearest to one, nearest first. In a very small set
// the last places stay infinitely far away.
type neighbours [neighbourCount]struct {
	stop     int32
	distance float32
}

// tree is a k-d tree without nodes: each range of stops is halved at its middle.
type tree struct {
	stops  []stop
	planes []plane // by the middle of the range that each divides
}

type plane struct {
	axis int
	at   float64
}

const leafSize = 12

// findNeighbours reorders stops so that near ones are mostly near in memory, and returns the neighbours of each.
func findNeighbours(stops []stop) []neighbours {
	t := tree{stops, make([]plane, len(stops))}
	t.build(0, len(stops))
	near := make([]neighbours, len(stops))
	for i := range near {
		q := query{tree: &t, from: i}
		for k := range q.squares {
			q.squares[k] = math.Inf(1)
		}
		q.search(0, len(stops))
		for k := range near[i] {
			near[i][k].stop, near[i][k].distance = q.found[k], float32(math.Sqrt(q.squares[k]))
		}
	}
	return near
}

func (t *tree) build(lo, hi int) {
	if middle := (lo + hi) / 2; hi-lo > leafSize {
		t.planes[middle] = halve(t.stops[lo:hi])
		t.build(lo, middle)
		t.build(middle, hi)
	}
}

// halve moves the lower half of stops, along the axis on which they spread most, to the front.
func halve(stops []stop) plane {
	axis, middle := widestAxis(stops), len(stops)/2
	for lo, hi := 0, len(stops)-1; lo < hi; {
		a, b, c := stops[lo].Point[axis], stops[middle].Point[axis], stops[hi].Point[axis]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), lo, hi
		for i <= j {
			for stops[i].Point[axis] < pivot {
				i++
			}
			for stops[j].Point[axis] > pivot {
				j--
			}
			if i <= j {
				stops[i], stops[j] = stops[j], stops[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			lo = i
		}
		if middle < i {
			hi = j
		}
	}
	return plane{axis, stops[middle].Point[axis]}
}

func widestAxis(stops []stop) (widest int) {
	low, high := stops[0].Point, stops[0].Point
	for i := range stops {
		for axis, x := range &stops[i].Point {
			if x < low[axis] {
				low[axis] = x
			} else if x > high[axis] {
				high[axis] = x
			}
		}
	}
	for axis := range low {
		if high[axis]-low[axis] > high[widest]-low[widest] {
			widest = axis
		}
	}
	return widest
}

type query struct {
	*tree
	from    int
	found   [neighbourCount]int32
	squares [neighbourCount]float64
}

// search begins in the stop's own leaf, so that stops in one place do not all choose the same neighbours.
func (q *query) search(lo, hi int) {
	const last = neighbourCount - 1
	p := &q.stops[q.from].Point
	if hi-lo <= leafSize {
		for i := lo; i < hi; i++ {
			if square := p.squaredDistance(&q.stops[i].Point); square < q.squares[last] && i != q.from {
				k := last
				for ; k > 0 && q.squares[k-1] > square; k-- {
					q.found[k], q.squares[k] = q.found[k-1], q.squares[k-1]
				}
				q.found[k], q.squares[k] = int32(i), square
			}
		}
		return
	}
	middle := (lo + hi) / 2
	beyond := p[q.planes[middle].axis] - q.planes[middle].at
	if beyond < 0 || beyond == 0 && q.from < middle {
		q.search(lo, middle)
		lo = middle
	} else {
		q.search(middle, hi)
		hi = middle
	}
	if beyond*beyond < q.squares[last] {
		q.search(lo, hi)
	}
}
