package visdiff

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raster"
)

// tally counts pixels.
type tally struct {
	pixels, differing, gross int
	byAspect                 [aspects]int
}

func (t *tally) count(found aspect, gross bool) {
	t.pixels++
	if found == same {
		return
	}
	t.differing++
	t.byAspect[found]++
	if gross {
		t.gross++
	}
}

func (t *tally) add(other *tally) {
	t.pixels += other.pixels
	t.differing += other.differing
	t.gross += other.gross
	for i, count := range other.byAspect {
		t.byAspect[i] += count
	}
}

func (t *tally) percent(count int) float64 { return 100 * float64(count) / float64(max(t.pixels, 1)) }

// commonest returns the way in which most of the differing pixels do.
func (t *tally) commonest() aspect {
	return aspect(slices.Index(t.byAspect[:], slices.Max(t.byAspect[:])))
}

// moments sums a material's channels and their errors. They show a fault that is slight but everywhere.
type moments struct {
	samples  int
	channels [raster.ChannelCount]struct{ sum, squares, errors, errorSquares int64 }
}

func (m *moments) sample(was, is *raster.Channels) {
	m.samples++
	for c := range m.channels {
		to, value := &m.channels[c], int64(was[c])
		change := int64(is[c]) - value
		to.sum += value
		to.squares += value * value
		to.errors += change
		to.errorSquares += change * change
	}
}

func (m *moments) add(other *moments) {
	m.samples += other.samples
	for c, from := range &other.channels {
		to := &m.channels[c]
		to.sum += from.sum
		to.squares += from.squares
		to.errors += from.errors
		to.errorSquares += from.errorSquares
	}
}

// bias returns a channel's mean error.
func (m *moments) bias(channel int) float64 {
	return float64(m.channels[channel].errors) / float64(m.samples)
}

// bumpLength returns the length of the mean of what the source's normal map adds.
func (m *moments) bumpLength() float64 {
	var squared float64
	for _, c := range m.channels[raster.Bump:] {
		mean := float64(c.sum)/float64(m.samples) - 128
		squared += mean * mean
	}
	return math.Sqrt(squared)
}

// spreads returns the standard deviations of three channels from the first on, and of their errors.
func (m *moments) spreads(first int) (pattern, noise float64) {
	variance := func(sum, squares int64) float64 {
		mean := float64(sum) / float64(m.samples)
		return max(float64(squares)/float64(m.samples)-mean*mean, 0)
	}
	for _, c := range m.channels[first : first+3] {
		pattern += variance(c.sum, c.squares) / 3
		noise += variance(c.errors, c.errorSquares) / 3
	}
	return math.Sqrt(pattern), math.Sqrt(noise)
}

// materialTally is what is known of the pixels of one of the source's materials.
type materialTally struct {
	tally
	moments moments
}

// entry returns the value of a key, which it makes if need be.
func entry[Key comparable, Value any](in map[Key]*Value, key Key) *Value {
	value := in[key]
	if value == nil {
		value = new(Value)
		in[key] = value
	}
	return value
}
