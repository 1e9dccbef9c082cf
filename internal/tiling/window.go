// Package tiling brings the UVs of a repeating texture into a window of a few tiles, which an atlas can hold.
// It shifts triangles by whole tiles, and cuts those that are too long without leaving T-junctions.
// It sees plain slices, and UVs in which the texture repeats at every whole number.
package tiling

import "math"

// UV is a texture coordinate, in tiles.
type UV = [2]float64

// Window is the stretch of one axis that an atlas holds.
type Window struct {
	Min, Size float64
	// Repeats says that UVs may be shifted by whole tiles. Otherwise they all lie in the window as they are.
	Repeats bool
}

// Slack is how far UVs may stick out of a window, in tiles. It spares the slivers that rounded UVs would cause.
const Slack = 1.0 / 1024

type interval struct{ min, max float64 }

var emptyInterval = interval{math.Inf(1), math.Inf(-1)}

func (i interval) with(other interval) interval {
	return interval{min(i.min, other.min), max(i.max, other.max)}
}

func (i interval) size() float64 { return i.max - i.min }

// bounds is an interval for each axis.
type bounds [2]interval

func (b bounds) with(other bounds) bounds { return bounds{b[0].with(other[0]), b[1].with(other[1])} }

func boundsOf(uvs []UV, triangle []uint32) (b bounds) {
	p, q, r := uvs[triangle[0]], uvs[triangle[1]], uvs[triangle[2]]
	for axis := range b {
		b[axis] = interval{min(p[axis], q[axis], r[axis]), max(p[axis], q[axis], r[axis])}
	}
	return b
}

// shift returns the tiles to subtract from UVs that start at some value.
func (w Window) shift(start float64) float64 {
	if !w.Repeats {
		return 0
	}
	return math.Floor(start - w.Min + Slack)
}

// holds reports whether an interval can be shifted into w.
func (w Window) holds(i interval) bool {
	return !w.Repeats || i.max-w.shift(i.min) <= w.Min+w.Size+Slack
}

// lines is evenly spaced cuts across one axis.
type lines struct{ first, step, count float64 }

// cuts returns the lines that divide an interval into parts that w holds. They are counted
// from the start of the interval's chart, so that neighbouring triangles are cut alike.
func (w Window) cuts(i interval, chartStart float64) lines {
	if w.holds(i) {
		return lines{}
	}
	step := math.Floor(w.Size)
	first := w.shift(chartStart) + w.Min + w.Size
	first += step * max(0, math.Ceil((i.min+Slack-first)/step))
	return lines{first, step, math.Ceil((i.max - Slack - first) / step)}
}

func (l lines) at(i int) float64 { return l.first + float64(i)*l.step }
