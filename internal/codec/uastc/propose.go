package uastc

import (
	"math"
	"math/bits"
)

// sizeCost is the squared error that is worth the bits of a mode's weights. Those are what Zstandard
// cannot shrink, while it makes short work of the zeros that follow them in the smaller modes.
func (m *mode) sizeCost() int32 {
	return int32(m.weights.bits) * int32(m.planes) * 4
}

// estimate predicts the cost of texels with the given spread.
func (m *mode) estimate(s spread) int32 {
	// Of the spread along a line, weights lose this many 1024ths, by their number of bits.
	lost := [...]int64{1: 256, 2: 52, 3: 12, 4: 3, 5: 1}[m.weights.bits]
	// Rounding endpoints costs about 2.6 squared steps of their range, over all texels and channels.
	rounding := 170_000 / int32(m.endpoints.count*m.endpoints.count)
	return s.across + int32(int64(s.along)*lost>>10) + rounding + m.sizeCost()
}

// propose lists candidates in the given modes, of which those with one line must come first.
func (e *encoder) propose(indices ...int) {
	e.candidates = e.candidates[:0]
	whole := e.whole.spread()
	least := int32(math.MaxInt32)
	var split partition
	for _, index := range indices {
		m := &e.modes.byIndex[index]
		switch {
		case m.subsets*m.planes == 1:
			e.candidates = append(e.candidates, candidate{mode: m, estimate: m.estimate(whole)})
			least = min(least, m.estimate(whole))
		case m.estimate(spread{}) >= least:
			// Even a perfect fit would not pay for its coarser endpoints.
		case m.planes == 2:
			e.proposePlanes(m)
		default:
			if len(m.patterns) != split.among {
				split = e.bestPartition(m)
			}
			e.candidates = append(e.candidates, candidate{m, split.pattern, 0, m.estimate(split.spread)})
		}
	}
}

func (e *encoder) proposePlanes(m *mode) {
	first := 0
	if !m.choosesChannel() {
		first = alphaChannel
	}
	variances := [4]int64{e.whole.rr, e.whole.gg, e.whole.bb, e.whole.aa}
	for channel := first; channel < 4; channel++ {
		if variances[channel] == 0 && m.choosesChannel() {
			continue
		}
		others := e.whole.only(planeChannels(0, channel))
		s := others.spread().add(spread{along: int32(variances[channel] / 16)})
		e.candidates = append(e.candidates, candidate{m, 0, channel, m.estimate(s)})
	}
}

// A partition is the best pattern among a number of them, and the spread of its subsets.
type partition struct {
	pattern, among int
	spread         spread
}

// bestPartition weighs the patterns of two subsets that are most like the ways in which the texels
// fall apart by themselves: along their line, and across it.
func (e *encoder) bestPartition(m *mode) partition {
	along, across := e.halves()
	best, least := partition{among: len(m.patterns)}, int32(math.MaxInt32)
	var byDistance [9]uint32 // a bit for each pattern
	for i := range m.patterns {
		members := m.patterns[i].members[0]
		a, b := bits.OnesCount16(members^along), bits.OnesCount16(members^across)
		byDistance[min(a, 16-a, b, 16-b)] |= 1 << i
	}
	left := e.effort.patterns
	for _, set := range byDistance {
		for ; set != 0 && left > 0; set &= set - 1 {
			left--
			i := bits.TrailingZeros32(set)
			s := e.spreadOfHalves(m.patterns[i].members[0])
			if estimate := m.estimate(s); estimate < least {
				least = estimate
				best.pattern, best.spread = i, s
			}
		}
	}
	return best
}

func (e *encoder) spreadOfHalves(members uint16) spread {
	inside := sumMoments(&e.moments, members)
	outside := e.total
	for i := range outside {
		outside[i] -= inside[i]
	}
	first, second := inside.scatter(), outside.scatter()
	return first.spread().add(second.spread())
}

// halves returns the texels that lie beyond the mean on the principal axis, and those
// that lie on the same side of that axis as the one that is farthest from it.
func (e *encoder) halves() (along, across uint16) {
	axis := e.whole.axis()
	var sum color
	for _, p := range &e.points {
		sum = sum.add(p)
	}
	perLength := 1 << 40 / int64(max(axis.dot(axis), 1))
	var offsets [16]color
	var farthest color
	var distance int32
	for i, p := range &e.points {
		centred := p.scale(16).sub(sum)
		t := centred.dot(axis)
		along |= uint16(uint32(t)>>31) << i
		onAxis := axis.scale(int32(int64(t) * perLength >> 30))
		offsets[i] = centred.sub(color{onAxis.r >> 10, onAxis.g >> 10, onAxis.b >> 10, onAxis.a >> 10})
		if d := offsets[i].dot(offsets[i]); d > distance {
			farthest, distance = offsets[i], d
		}
	}
	for i, offset := range &offsets {
		across |= uint16(uint32(offset.dot(farthest))>>31) << i
	}
	return along, across
}
