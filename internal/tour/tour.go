// Package tour finds a short path through points. It joins the shortest edges
// first, and then exchanges up to five edges at a time for shorter ones, after
// Lin and Kernighan, "An effective heuristic algorithm for the traveling-salesman
// problem" (1973). Equal input gives an equal path on any number of CPUs.
package tour

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Point is a place in up to four dimensions.
type Point [4]float64

func (p *Point) squaredDistance(q *Point) float64 {
	x, y, z, w := p[0]-q[0], p[1]-q[1], p[2]-q[2], p[3]-q[3]
	return x*x + y*y + z*z + w*w
}

func (p *Point) distance(q *Point) float64 { return math.Sqrt(p.squaredDistance(q)) }

// stop is a point that remembers its number while it is moved about.
type stop struct {
	Point
	id int32
}

// regionSize is the most points that are routed together. An exchange takes time
// in proportion to them, so this keeps the whole near-linear.
const regionSize = 1 << 14

// Through returns the index of each point once, in the order of a short path.
// A coordinate that is no number, or too large to measure with, counts as 0.
func Through(points []Point) []int32 {
	stops := make([]stop, len(points))
	for i, p := range points {
		for axis, x := range p {
			if math.Abs(x) < 1e30 {
				stops[i].Point[axis] = x
			}
		}
		stops[i].id = int32(i)
	}
	regions := appendRegions(nil, stops)
	paths := make([][]int32, len(regions))
	parallel.Ranges(len(regions), 1, func(i, _ int) { paths[i] = route(regions[i]) })
	return slices.Concat(paths...)
}

func appendRegions(regions [][]stop, stops []stop) [][]stop {
	if len(stops) <= regionSize {
		return append(regions, stops)
	}
	halve(stops)
	return appendRegions(appendRegions(regions, stops[:len(stops)/2]), stops[len(stops)/2:])
}

// route returns the ids of stops along a short round trip, without its longest edge.
func route(stops []stop) []int32 {
	if len(stops) == 0 {
		return nil
	}
	near := findNeighbours(stops)
	ring := joinGreedily(stops, near)
	shorten(ring, stops, near)
	start, longest := 0, 0.0
	for i, previous := 0, ring[len(ring)-1]; i < len(ring); i, previous = i+1, ring[i] {
		if length := stops[previous].distance(&stops[ring[i]].Point); length > longest {
			start, longest = i, length
		}
	}
	path := slices.Concat(ring[start:], ring[:start])
	for i, at := range path {
		path[i] = stops[at].id
	}
	return path
}
