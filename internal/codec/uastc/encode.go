package uastc

import (
	"math"
	"math/bits"
)

// An effort says how far the search for a block goes.
type effort struct {
	// tries is the most candidates that are fitted, and patterns how many partitions are estimated.
	tries, patterns int
	// A candidate is fitted unless its estimate is this many times the least cost so far.
	slack int64
}

// Estimates are poor where alpha varies, as it gathers at both ends of its range.
var opaqueEffort, alphaEffort = effort{3, 8, 2}, effort{12, 16, 8}

const allTexels = 1<<16 - 1

// An encoder estimates the error of each way to encode a block from the moments of
// its texels, fits the few that promise most, and polishes the best of them.
type encoder struct {
	modes      *modeTable
	points     [16]color // alpha is 0 in an opaque block, where it needs no fitting
	effort     effort
	moments    [16]moments
	total      moments
	whole      scatter
	candidates []candidate
	trials     [2]trial
}

// A candidate is a way to encode a block.
type candidate struct {
	mode                   *mode
	pattern, secondChannel int
	estimate               int32
}

// A trial is a fitted candidate. It has a line for each subset or plane.
type trial struct {
	candidate
	all [3]line
}

func (t *trial) lines() []line {
	return t.all[:t.mode.subsets*t.mode.planes]
}

func (e *encoder) encode(dst []byte, src *texels) {
	grey, opaque := true, true
	colors, other := 1, src[0] // counted up to 3
	for _, t := range src {
		if colors < 3 && t != src[0] && t != other {
			colors++
			other = t
		}
		grey = grey && t[0] == t[1] && t[1] == t[2]
		opaque = opaque && t[alphaChannel] == 255
	}
	if colors == 1 {
		packSolid(dst, src[0])
		return
	}
	e.load(src, opaque)
	switch {
	case colors == 2 && opaque: // endpoints of 8 bits hold both exactly
		e.propose(1)
	case colors == 2:
		e.propose(14)
	case opaque && grey:
		e.propose(1, 5, 15, 18, 16)
	case opaque:
		e.propose(1, 5, 0, 18, 6, 4, 2, 7)
	case grey:
		e.propose(14, 15, 17, 16)
	default:
		e.propose(14, 12, 10, 11, 13, 9)
	}
	b := e.search().block(opaque)
	var decoded texels
	b.decode(&decoded)
	b.pack(dst, hints(&decoded, b.mode))
}

func (e *encoder) load(src *texels, opaque bool) {
	e.effort = alphaEffort
	if opaque {
		e.effort = opaqueEffort
	}
	for i, t := range src {
		p := color{int32(t[0]), int32(t[1]), int32(t[2]), int32(t[3])}
		if opaque {
			p.a = 0
		}
		e.points[i] = p
		e.moments[i] = momentsOf(p)
	}
	e.total = sumMoments(&e.moments, allTexels)
	e.whole = e.total.scatter()
}

// search fits candidates in the order of their estimates, until the rest promise too little.
func (e *encoder) search() *trial {
	best, spare := &e.trials[0], &e.trials[1]
	least := int32(math.MaxInt32)
	for range e.effort.tries {
		next := &e.candidates[0]
		for i := range e.candidates {
			if e.candidates[i].estimate < next.estimate {
				next = &e.candidates[i]
			}
		}
		if next.estimate == math.MaxInt32 || int64(next.estimate) > int64(least)*e.effort.slack {
			break
		}
		spare.candidate = *next
		next.estimate = math.MaxInt32
		cost := e.fit(spare) + spare.mode.sizeCost()
		if cost < least {
			least = cost
			best, spare = spare, best
		}
	}
	for i := range best.lines() {
		best.all[i].refit()
		best.all[i].polish()
	}
	return best
}

// fit returns the error of the trial.
func (e *encoder) fit(t *trial) (err int32) {
	m := t.mode
	for i := range t.lines() {
		l := &t.all[i]
		l.mode, l.count = m, 0
		s := e.whole
		switch {
		case m.planes == 2:
			keep := planeChannels(i, t.secondChannel)
			s = s.only(keep)
			for j, p := range &e.points {
				l.points[j] = p.mul(keep)
			}
			l.count = 16
		case m.subsets == 1:
			l.points, l.count = e.points, 16
		default:
			members := m.patterns[t.pattern].members[i]
			sums := sumMoments(&e.moments, members)
			s = sums.scatter()
			for ; members != 0; members &= members - 1 {
				l.points[l.count] = e.points[bits.TrailingZeros16(members)]
				l.count++
			}
		}
		l.fit(s.axis())
		err += l.err
	}
	return err
}

// planeChannels is 1 in the channels that follow a plane, and 0 in the others.
func planeChannels(plane, secondChannel int) color {
	var keep [4]int32
	keep[secondChannel] = 1
	second := color{keep[0], keep[1], keep[2], keep[3]}
	if plane == 1 {
		return second
	}
	return color{1, 1, 1, 1}.sub(second)
}

func (t *trial) block(opaque bool) block {
	b := block{mode: t.mode, pattern: t.pattern, secondChannel: t.secondChannel}
	for i := range t.lines() {
		l := &t.all[i]
		subset, plane := i, 0
		if t.mode.planes == 2 {
			subset, plane = 0, i
		}
		ends := [4][2]int32{{l.low.r, l.high.r}, {l.low.g, l.high.g}, {l.low.b, l.high.b}, {l.low.a, l.high.a}}
		if opaque {
			ends[alphaChannel] = [2]int32{255, 255}
		}
		for c, pair := range &ends {
			if b.planeOf(c) == plane {
				b.endpoints[subset][c] = [2]uint8{uint8(pair[0]), uint8(pair[1])}
			}
		}
		members := t.mode.patterns[t.pattern].members[subset]
		for _, weight := range l.weights[:l.count] {
			b.weights[plane][bits.TrailingZeros16(members)] = weight
			members &= members - 1
		}
	}
	return b
}
