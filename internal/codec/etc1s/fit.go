package etc1s

import (
	"math"
	"math/bits"
)

// An rgb has its channels in three lanes, so that colours add in one step. Multiplied by
// a colour with its lanes in the other order, it has their dot product in the third lane.
type rgb uint64

const laneBits = 22

func pack(r, g, b uint8) rgb { return rgb(r) | rgb(g)<<laneBits | rgb(b)<<(2*laneBits) }

func (c rgb) channel(i int) int64 { return int64(c >> (laneBits * i) & (1<<laneBits - 1)) }

// A palette has the shades of an endpoint, ready for measuring errors.
type palette struct {
	reversed [4]rgb
	squares  [4]int32
	lumas    [4]int32 // the sums of the channels
}

func (e endpoint) palette() (p palette) {
	for s, modifier := range &modifiers[e.intensity] {
		r, g, b := shadeOf(e.color[0], modifier), shadeOf(e.color[1], modifier), shadeOf(e.color[2], modifier)
		p.reversed[s] = pack(uint8(b), uint8(g), uint8(r)) << 12
		p.squares[s] = r*r + g*g + b*b
		p.lumas[s] = r + g + b
	}
	return p
}

// error is the squared error of a shade for up to 16 texels with the given sum. Like all errors
// here, it leaves out the squares of the texels themselves, which no choice changes.
func (p *palette) error(shade int, sum rgb, count int32) int32 {
	// With that of reversed, the shift brings the third lane to the start of the upper word.
	dot, _ := bits.Mul64(uint64(sum<<8), uint64(p.reversed[shade]))
	return count*p.squares[shade] - 2*int32(dot&(1<<laneBits-1))
}

// A target is the texels of a block, ready for measuring errors.
type target struct {
	colors [16]rgb
	lumas  [16]int32
}

func (t *target) set(from *texels) {
	for i := range from {
		texel := &from[i]
		t.colors[i] = pack(texel[0], texel[1], texel[2])
		t.lumas[i] = int32(texel[0]) + int32(texel[1]) + int32(texel[2])
	}
}

// nearest returns the selector that gives each texel the shade of the nearest brightness.
func (t *target) nearest(lumas *[4]int32) (s selector) {
	low, middle, high := (lumas[0]+lumas[1])>>1, (lumas[1]+lumas[2])>>1, (lumas[2]+lumas[3])>>1
	for _, luma := range &t.lumas {
		shade := uint32(low-luma)>>31 + uint32(middle-luma)>>31 + uint32(high-luma)>>31
		s = s>>2 | selector(shade)<<30
	}
	return s
}

// A tally has the sum and the number of a block's texels for each shade. It is all that
// the error of any endpoint depends on, once the selector is chosen.
type tally struct {
	sums   [4]rgb
	counts [4]int32
}

func (y *tally) set(t *target, s selector) {
	y.sums = [4]rgb{}
	for i, rest := 0, s; i <= 12; i += 4 {
		y.sums[rest&3] += t.colors[i]
		y.sums[rest>>2&3] += t.colors[i+1]
		y.sums[rest>>4&3] += t.colors[i+2]
		y.sums[rest>>6&3] += t.colors[i+3]
		rest >>= 8
	}
	const lowBits = 0x55555555
	low, high := uint32(s)&lowBits, uint32(s)>>1&lowBits
	y.counts[1] = int32(bits.OnesCount32(low &^ high))
	y.counts[2] = int32(bits.OnesCount32(high &^ low))
	y.counts[3] = int32(bits.OnesCount32(high & low))
	y.counts[0] = 16 - y.counts[1] - y.counts[2] - y.counts[3]
}

func (y *tally) error(p *palette) int32 {
	return p.error(0, y.sums[0], y.counts[0]) + p.error(1, y.sums[1], y.counts[1]) +
		p.error(2, y.sums[2], y.counts[2]) + p.error(3, y.sums[3], y.counts[3])
}

// totals are the tallies of any number of blocks.
type totals struct {
	sums   [3][4]int64
	counts [4]int64
}

func (t *totals) add(y *tally) {
	for s, sum := range &y.sums {
		t.sums[0][s] += sum.channel(0)
		t.sums[1][s] += sum.channel(1)
		t.sums[2][s] += sum.channel(2)
		t.counts[s] += int64(y.counts[s])
	}
}

func (t *totals) channelError(c int, value uint8, steps *[4]int32) (sum int64) {
	for s, modifier := range steps {
		shade := int64(shadeOf(value, modifier))
		sum += shade * (shade*t.counts[s] - 2*t.sums[c][s])
	}
	return sum
}

// bestChannel walks downhill from the value that would be best if no shade were clamped.
func (t *totals) bestChannel(c int, steps *[4]int32) (best uint8, least int64) {
	var sum, count int64
	for s, modifier := range steps {
		sum += t.sums[c][s] - t.counts[s]*int64(modifier)
		count += t.counts[s]
	}
	start := uint8(min(max(sum/max(8*count, 1), 0), 31))
	best, least = start, t.channelError(c, start, steps)
	for _, step := range [...]uint8{1, 255} {
		for value := start + step; value < 32; value += step {
			err := t.channelError(c, value, steps)
			if err >= least {
				break
			}
			best, least = value, err
		}
	}
	return best, least
}

// bestEndpoint tries the intensities in [lo, hi). The channels do not affect each other.
func (t *totals) bestEndpoint(lo, hi int) (best endpoint) {
	least := int64(math.MaxInt64)
	for intensity := lo; intensity < hi; intensity++ {
		e, sum := endpoint{intensity: uint8(intensity)}, int64(0)
		for c := range e.color {
			value, err := t.bestChannel(c, &modifiers[intensity])
			e.color[c] = value
			sum += err
		}
		if sum < least {
			least, best = sum, e
		}
	}
	return best
}

// square is what errors leave out.
func (t *texels) square() (sum int32) {
	for i := range t {
		r, g, b := int32(t[i][0]), int32(t[i][1]), int32(t[i][2])
		sum += r*r + g*g + b*b
	}
	return sum
}

// fit returns a good endpoint for one block, and its error.
func (t *target) fit() (best endpoint, least int32) {
	var sum rgb
	darkest, lightest := t.lumas[0], t.lumas[0]
	for i, luma := range &t.lumas {
		sum += t.colors[i]
		darkest, lightest = min(darkest, luma), max(lightest, luma)
	}
	sums := [3]int32{int32(sum.channel(0)), int32(sum.channel(1)), int32(sum.channel(2))}
	mean := (sums[0] + sums[1] + sums[2]) / 16
	// The first row of modifiers that spans the block is a good guess, and so is the one before.
	// Where shades are clamped to black or white, a far wider one can be better.
	widest := 0
	for widest < len(modifiers)-1 && 6*modifiers[widest][3] < lightest-darkest {
		widest++
	}
	narrowest := max(widest-1, 0)
	if darkest < 8 || lightest > 3*255-8 {
		widest = min(widest+1, len(modifiers)-1)
	}
	least = math.MaxInt32
	var bestTally tally
	for intensity := narrowest; intensity <= widest; intensity++ {
		e := t.fitColor(sums, (2*mean+darkest+lightest)/4, intensity)
		p := e.palette()
		var y tally
		y.set(t, t.nearest(&p.lumas))
		err := y.error(&p)
		if err < least {
			least, best, bestTally = err, e, y
		}
	}
	// Clamping bends the line of shades, which can then follow a change of hue.
	if best.clamps() {
		var all totals
		all.add(&bestTally)
		best = all.bestEndpoint(max(int(best.intensity)-1, 0), min(int(best.intensity)+2, len(modifiers)))
		p := best.palette()
		least = bestTally.error(&p)
	}
	return best, least
}

func (e endpoint) clamps() bool {
	reach := modifiers[e.intensity][3]
	lowest, highest := min(e.color[0], e.color[1], e.color[2]), max(e.color[0], e.color[1], e.color[2])
	return shadeOf(lowest, -reach) == 0 || shadeOf(highest, reach) == 255
}

// fitColor gives the texels shades around a brightness, and returns the endpoint that then has their mean.
func (t *target) fitColor(sums [3]int32, middle int32, intensity int) endpoint {
	var lumas [4]int32
	for s, modifier := range &modifiers[intensity] {
		lumas[s] = min(max(middle+3*modifier, 0), 3*255)
	}
	var offset int32
	s := t.nearest(&lumas)
	for i := range 16 {
		offset += lumas[s.shade(i)] - middle
	}
	for c := range sums {
		sums[c] -= offset / 3
	}
	return endpoint{roundColor(sums), uint8(intensity)}
}

// roundColor takes 16 times a colour to five bits. Selectors can make up for brightness and not for
// hue, so the channels are rounded the same way where that keeps the hue better.
func roundColor(sums [3]int32) (best [3]uint8) {
	least := int32(math.MaxInt32)
	for _, bias := range [...]int32{0, -44, 44} {
		var color [3]uint8
		var squares, luma int32
		for c, sum := range sums {
			color[c] = uint8(min(max((sum+bias)*31+16*255/2, 0)/(16*255), 31))
			miss := 16*shadeOf(color[c], 0) - sum
			squares += miss * miss
			luma += miss
		}
		err := squares - luma*luma/4
		if err < least {
			least, best = err, color
		}
	}
	return best
}
