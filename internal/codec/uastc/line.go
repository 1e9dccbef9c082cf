package uastc

import "math"

// A line is two endpoints fitted to some texels, those of a subset or some channels of all, and a weight for each.
type line struct {
	mode   *mode
	count  int
	points [16]color
	sum    color
	lineFit
}

type lineFit struct {
	low, high color
	weights   [16]uint8
	err       int32 // the sum of squares, as decoded
}

// fit spreads the weights along an axis, and then finds endpoints for the weights and weights for the endpoints.
func (l *line) fit(axis color) {
	var along [16]int32
	least, most := int32(math.MaxInt32), int32(math.MinInt32)
	var sum color
	for i, p := range l.points[:l.count] {
		along[i] = p.dot(axis)
		least = min(least, along[i])
		most = max(most, along[i])
		sum = sum.add(p)
	}
	l.sum = sum
	scale := 2 * maxWeight << 32 / int64(max(most-least, 1))
	nearest := &l.mode.weights.nearest
	for i, t := range along[:l.count] {
		l.weights[i] = nearest[int64(t-least)*scale>>32]
	}
	l.solveEndpoints()
	l.chooseWeights()
}

// refit repeats the steps of fit for as long as they help.
func (l *line) refit() {
	for range 2 {
		before := l.lineFit
		l.solveEndpoints()
		if l.low != before.low || l.high != before.high {
			l.chooseWeights()
		}
		if l.err >= before.err {
			l.lineFit = before
			return
		}
	}
}

// solveEndpoints finds them by least squares, and rounds them to the mode's range.
func (l *line) solveEndpoints() {
	var sumW, sumWW int32
	var sumWP color
	values := &l.mode.weights.value
	for i, p := range l.points[:l.count] {
		w := int32(values[l.weights[i]%32])
		sumW += w
		sumWW += w * w
		sumWP = sumWP.add(p.scale(w))
	}
	n := int32(l.count)
	perDeterminant := 1 << 32 / int64(max(n*sumWW-sumW*sumW, 1))
	perTexel := int64(1 << 16 / n)
	nearest := &l.mode.endpoints.nearest
	solve := func(sumP, sumWP int32) (low, high int32) { // in 16 fractional bits
		slope := int64(n*sumWP-sumW*sumP) * perDeterminant >> 16
		start := (int64(sumP)<<16 - slope*int64(sumW)) * perTexel >> 16
		start += 1 << 15 // so that the shifts below round
		end := start + slope*maxWeight
		return int32(nearest[min(max(start>>16, 0), 255)]), int32(nearest[min(max(end>>16, 0), 255)])
	}
	l.low.r, l.high.r = solve(l.sum.r, sumWP.r)
	l.low.g, l.high.g = solve(l.sum.g, sumWP.g)
	l.low.b, l.high.b = solve(l.sum.b, sumWP.b)
	l.low.a, l.high.a = solve(l.sum.a, sumWP.a)
}

func colorAt(low, high color, weight uint8) color {
	w := int32(weight)
	return color{
		interpolate(low.r, high.r, w), interpolate(low.g, high.g, w),
		interpolate(low.b, high.b, w), interpolate(low.a, high.a, w),
	}
}

func (l *line) palette(dst *[32]color) {
	for i, weight := range l.mode.weights.value[:l.mode.weights.count] {
		dst[i] = colorAt(l.low, l.high, weight)
	}
}

// chooseWeights projects each texel onto the line.
func (l *line) chooseWeights() {
	var palette [32]color
	l.palette(&palette)
	direction := l.high.sub(l.low)
	scale := int64(2 * maxWeight << 22 / max(direction.dot(direction), 1))
	// Texels between the ends come out lower than the line, the more so the darker they are.
	start := l.low.dot(direction) + l.low.add(l.high).sub(color{255, 255, 255, 255}).dot(direction)*3>>11
	nearest := &l.mode.weights.nearest
	var err int32
	for i, p := range l.points[:l.count] {
		index := nearest[min(max(int64(p.dot(direction)-start)*scale>>22, 0), 2*maxWeight)]
		l.weights[i] = index
		err += p.distance(palette[index%32])
	}
	l.err = err
}

// polish moves endpoints and weights by single steps, judged by what they decode to. That
// gains most in smooth blocks, where rounding is much of the error.
func (l *line) polish() {
	if l.err > 0 {
		l.nudgeEndpoints()
		l.nudgeWeights()
	}
}

// A tally is the texels that share a weight: their number, and the sum of each channel.
type tally struct {
	weight, count int32
	sums          [4]int32
}

func (l *line) nudgeEndpoints() {
	var slots [32]uint8
	var all [17]tally // the first is spare, so that a slot of 0 means none
	used := uint8(0)
	for i, p := range l.points[:l.count] {
		index := l.weights[i] % 32
		if slots[index] == 0 {
			used++
			slots[index] = used
			all[used].weight = int32(l.mode.weights.value[index])
		}
		t := &all[slots[index]]
		t.count++
		t.sums[0] += p.r
		t.sums[1] += p.g
		t.sums[2] += p.b
		t.sums[3] += p.a
	}
	tallies, r := all[1:used+1], l.mode.endpoints
	l.low.r, l.high.r = nudgePair(l.low.r, l.high.r, tallies, 0, r)
	l.low.g, l.high.g = nudgePair(l.low.g, l.high.g, tallies, 1, r)
	l.low.b, l.high.b = nudgePair(l.low.b, l.high.b, tallies, 2, r)
	l.low.a, l.high.a = nudgePair(l.low.a, l.high.a, tallies, 3, r)
}

// nudgePair returns the best of one channel's endpoints and the pairs that differ from them by a step at one end.
func nudgePair(low, high int32, tallies []tally, channel int, r *endpointRange) (int32, int32) {
	if low == 0 && high == 0 { // as is every channel that the line leaves out
		return 0, 0
	}
	lower, higher := int32(r.below[uint8(low)]), int32(r.above[uint8(high)])
	innerLow, innerHigh := int32(r.above[uint8(low)]), int32(r.below[uint8(high)])
	pairs := [...][2]int32{{low, high}, {lower, high}, {innerLow, high}, {low, innerHigh}, {low, higher}}
	best, least := pairs[0], int32(math.MaxInt32)
	for _, pair := range &pairs {
		var err int32 // but for the squares of the texels, which all share
		for i := range tallies {
			t := &tallies[i]
			v := interpolate(pair[0], pair[1], t.weight)
			err += v * (v*t.count - 2*t.sums[channel%4])
		}
		if err < least {
			best, least = pair, err
		}
	}
	return best[0], best[1]
}

func (l *line) nudgeWeights() {
	var palette [32]color
	l.palette(&palette)
	last := int32(l.mode.weights.count - 1)
	var err int32
	for i, p := range l.points[:l.count] {
		index := int32(l.weights[i])
		down, up := max(index-1, 0)&31, min(index+1, last)&31
		// The index rides in the low bits of the error, below a bit that makes the present one win a tie.
		best := min(p.distance(palette[index&31])<<6|index,
			p.distance(palette[down])<<6|32|down, p.distance(palette[up])<<6|32|up)
		l.weights[i] = uint8(best & 31)
		err += best >> 6
	}
	l.err = err
}
