package tiling

import (
	"math"
	"slices"
)

// point lies in one triangle of the source, with a weight for each corner.
type point struct {
	weights [3]float64
	uv      UV
	vertex  uint32 // its number in the result, once it has one
}

// polygon is a convex part of a triangle. It may have many points along one side.
type polygon []point

func mixUV(a, b UV, share float64) UV {
	return UV{a[0] + (b[0]-a[0])*share, a[1] + (b[1]-a[1])*share}
}

func (p polygon) start(axis int) float64 {
	least := math.Inf(1)
	for _, q := range p {
		least = min(least, q.uv[axis])
	}
	return least
}

// divide cuts polygons along lines across an axis.
func divide(polygons []polygon, axis int, cuts lines, tolerance float64) (pieces []polygon) {
	for _, rest := range polygons {
		for k := range int(cuts.count) {
			if below, above, ok := rest.split(axis, cuts.at(k), tolerance); ok {
				pieces = append(pieces, below)
				rest = above
			}
		}
		pieces = append(pieces, rest)
	}
	return pieces
}

// split reports false unless p reaches beyond the tolerance on both sides of a line.
func (p polygon) split(axis int, line, tolerance float64) (below, above polygon, ok bool) {
	isBelow := func(q point) bool { return q.uv[axis] < line-tolerance }
	isAbove := func(q point) bool { return q.uv[axis] > line+tolerance }
	start := slices.IndexFunc(p, isBelow)
	if start < 0 || !slices.ContainsFunc(p, isAbove) {
		return nil, nil, false
	}
	ring := slices.Concat(p[start:], p[:start+1]) // from below, and back there

	ring, up := ring.meet(slices.IndexFunc(ring, isAbove), axis, line, isBelow)
	peak := up + 1 + slices.IndexFunc(ring[up+1:], isAbove)
	ring, down := ring.meet(peak+slices.IndexFunc(ring[peak:], isBelow), axis, line, isAbove)
	return slices.Concat(ring[:up+1], ring[down:len(ring)-1]), ring[up : down+1], true
}

// meet returns the point at which p crosses a line, on its way from the side behind to point beyond.
// If no point is on the line, it adds one.
func (p polygon) meet(beyond, axis int, line float64, isBehind func(point) bool) (_ polygon, at int) {
	if !isBehind(p[beyond-1]) {
		return p, beyond - 1
	}
	a, b := p[beyond-1], p[beyond]
	if a.uv[axis] > b.uv[axis] { // the polygon across this side must get the same bits
		a, b = b, a
	}
	share := (line - a.uv[axis]) / (b.uv[axis] - a.uv[axis])
	crossing := point{uv: mixUV(a.uv, b.uv, share)}
	for k := range crossing.weights {
		crossing.weights[k] = a.weights[k] + (b.weights[k]-a.weights[k])*share
	}
	return slices.Insert(p, beyond, crossing), beyond
}

// area is the share of the source's triangle that three of its points enclose.
func area(a, b, c point) float64 {
	p, q, r := a.weights, b.weights, c.weights
	return (q[0]-p[0])*(r[1]-p[1]) - (q[1]-p[1])*(r[0]-p[0])
}

// appendTriangles appends the vertices of triangles that use every point of p, and overwrites p.
// It clips the ear with the shortest base, but none that is flat or that would leave only a line.
func (p polygon) appendTriangles(dst []uint32) []uint32 {
	const flat = 1e-13
	left := 0.0
	for i := 2; i < len(p); i++ {
		left += area(p[0], p[i-1], p[i])
	}
	ear := func(i int) (a, b, c point) { return p[(i+len(p)-1)%len(p)], p[i], p[(i+1)%len(p)] }
	for len(p) >= 3 {
		best, shortest := 1, math.Inf(1)
		for i := 0; i < len(p) && len(p) > 3; i++ {
			a, b, c := ear(i)
			x, y := a.weights[0]-c.weights[0], a.weights[1]-c.weights[1]
			size, base := area(a, b, c), x*x+x*y+y*y
			if size > flat && left-size > flat && base < shortest {
				best, shortest = i, base
			}
		}
		a, b, c := ear(best)
		dst = append(dst, a.vertex, b.vertex, c.vertex)
		left -= area(a, b, c)
		p = slices.Delete(p, best, best+1)
	}
	return dst
}
