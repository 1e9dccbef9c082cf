package uastc

import (
	"encoding/binary"
	"math"
	"sync"
)

// hints returns the bits that tell a transcoder how to turn the decoded texels into ETC. Those
// for BC1 stay clear, which asks the transcoder for its slower and better way.
func hints(decoded *texels, m *mode) uint64 {
	var s bitString
	s.write(0, 1)
	if m.hasBias() {
		s.write(0, 1)
	}
	etc := chooseETC1(decoded, m.hasBias())
	s.write(uint64(etc.flip), 1)
	s.write(uint64(etc.differential), 1)
	s.write(uint64(etc.tables[0]), 3)
	s.write(uint64(etc.tables[1]), 3)
	if m.hasBias() {
		s.write(uint64(etc.bias), 5)
	}
	if m.channels != rgb {
		table, multiplier := chooseEAC(decoded)
		s.write(uint64(table), 4)
		s.write(uint64(multiplier), 4)
	}
	return s.low
}

// etc1Modifiers are the small and the large step in brightness of each table of ETC1.
var etc1Modifiers = [8][2]int32{{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}

// etc1Halves lists the texels of the two halves of a block: side by side, and when flipped.
var etc1Halves = [2][2][8]uint8{
	{{0, 1, 4, 5, 8, 9, 12, 13}, {2, 3, 6, 7, 10, 11, 14, 15}},
	{{0, 1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 12, 13, 14, 15}},
}

type etc1Hints struct {
	flip, differential, bias int
	tables                   [2]int
}

// halfColors are three channels for each half of a block.
type halfColors [2][3]int32

func chooseETC1(t *texels, biased bool) etc1Hints {
	var h etc1Hints
	var sums halfColors
	h.flip, sums = chooseFlip(t)
	bases := quantizeHalves(&sums, 31)
	h.differential = 1
	for c := range 3 {
		if delta := bases[1][c] - bases[0][c]; delta < -4 || delta > 3 {
			h.differential = 0
		}
	}
	limit := int32(15 + 16*h.differential)
	if h.differential == 0 {
		bases = quantizeHalves(&sums, limit)
	}
	if biased {
		h.bias = applyBestBias(&bases, &sums, limit)
	}
	for half := range 2 {
		var base [3]int32
		for c, v := range bases[half] {
			if h.differential == 1 {
				v = min(max(v, bases[0][c]-4), bases[0][c]+3)
			}
			base[c] = expandBase(v, limit)
		}
		h.tables[half] = chooseTable(t, &etc1Halves[h.flip][half], base)
	}
	return h
}

// chooseFlip divides the block so that the halves differ most, above all in hue, which ETC1 cannot vary within one.
func chooseFlip(t *texels) (flip int, sums halfColors) {
	var quarters [4][3]int32
	for i, texel := range t {
		q := &quarters[i>>1&1|i>>2&2]
		q[0] += int32(texel[0])
		q[1] += int32(texel[1])
		q[2] += int32(texel[2])
	}
	most := int32(-1)
	for f := range 2 {
		var halves halfColors
		var squares, brightness int32
		for c := range 3 {
			halves[0][c] = quarters[0][c] + quarters[2-f][c]
			halves[1][c] = quarters[3][c] + quarters[1+f][c]
			d := halves[0][c] - halves[1][c]
			squares += d * d
			brightness += d
		}
		if difference := 10*squares - 3*brightness*brightness; difference > most {
			flip, sums, most = f, halves, difference
		}
	}
	return flip, sums
}

func quantizeHalves(sums *halfColors, limit int32) (bases halfColors) {
	for half := range sums {
		for c, sum := range sums[half] {
			bases[half][c] = (sum*limit + 4*255) / (8 * 255)
		}
	}
	return bases
}

func expandBase(v, limit int32) int32 {
	if limit == 15 {
		return v * 17
	}
	return v<<3 | v>>2
}

// biasSteps gives what each value of ETCBI adds to the base colours.
var biasSteps = sync.OnceValue(func() *[32]halfColors {
	steps := [32]halfColors{
		2: {{-1, 0, 0}}, 5: {{0, -1, 0}}, 6: {{0, 0, -1}}, 7: {{1, 0, 0}}, 11: {{0, 1, 0}}, 15: {{0, 0, 1}},
		18: {1: {-1, 0, 0}}, 19: {1: {0, -1, 0}}, 20: {1: {0, 0, -1}},
		21: {1: {1, 0, 0}}, 24: {1: {0, 1, 0}}, 8: {1: {0, 0, 1}},
		10: {{-2, -2, -2}, {-2, -2, -2}}, 28: {{1, 1, 1}, {-1, -1, -1}},
		27: {{-1, -1, -1}}, 31: {{1, 1, 1}}, 29: {1: {1, 1, 1}}, 30: {1: {-1, -1, -1}},
	}
	for bias := range int32(len(steps)) {
		if steps[bias] == (halfColors{}) {
			both := [3]int32{bias%3 - 1, bias/3%3 - 1, bias/9%3 - 1}
			steps[bias] = halfColors{both, both}
		}
	}
	return &steps
})

// stepBase follows "Applying ETCBI", by which even a step of 0 moves a value away from the ends of its range.
func stepBase(v, step, limit int32) int32 {
	switch {
	case v == 0 && step == -2:
		return 3
	case v == 0:
		return step + 1
	case v == limit:
		return v + step - 1
	case v+step < 0:
		return v - step
	}
	return v + step
}

// applyBestBias brings the base colours nearest to the means, in hue more than in brightness.
func applyBestBias(bases, sums *halfColors, limit int32) (best int) {
	// By step: the square of the error, above the error itself.
	var errs [2][3][4]int64
	for half := range 2 {
		for c := range 3 {
			for step := range int32(4) {
				d := int64(8*expandBase(stepBase(bases[half][c], step-2, limit), limit) - sums[half][c])
				errs[half][c][step] = d*d<<16 + d
			}
		}
	}
	steps, least := biasSteps(), int64(math.MaxInt64)
	for bias := range steps {
		var err int64
		for half := range 2 {
			step, e := &steps[bias][half], &errs[half]
			sum := e[0][(step[0]+2)&3] + e[1][(step[1]+2)&3] + e[2][(step[2]+2)&3]
			brightness := int64(int16(sum))
			err += sum>>16 - brightness*brightness>>2
		}
		least = min(least, err<<5|int64(bias))
	}
	best = int(least & 31)
	for half := range 2 {
		for c, step := range steps[best][half] {
			bases[half][c] = stepBase(bases[half][c], step, limit)
		}
	}
	return best
}

// chooseTable finds the steps in brightness that suit half a block.
func chooseTable(t *texels, members *[8]uint8, base [3]int32) (best int) {
	var offsets [8]int32 // three times the brightness above the base
	var reach int32
	for i, member := range members {
		texel := &t[member%16]
		offsets[i] = int32(texel[0]) + int32(texel[1]) + int32(texel[2]) - base[0] - base[1] - base[2]
		reach = max(reach, offsets[i], -offsets[i])
	}
	moved := func(step int32) int32 { // channels stop at 0 and 255
		return min(max(step, -base[0]), 255-base[0]) + min(max(step, -base[1]), 255-base[1]) +
			min(max(step, -base[2]), 255-base[2])
	}
	least := int32(math.MaxInt32)
	for table, steps := range &etc1Modifiers {
		if table < len(etc1Modifiers)-2 && 6*steps[1] < reach {
			continue
		}
		a, b, c, d := moved(-steps[1]), moved(-steps[0]), moved(steps[0]), moved(steps[1])
		var err int32
		for _, v := range &offsets {
			err += min((v-a)*(v-a), (v-b)*(v-b), (v-c)*(v-c), (v-d)*(v-d))
		}
		if err < least {
			best, least = table, err
		}
		if 3*steps[1] > 2*reach {
			break
		}
	}
	return best
}

// eacModifiers are the positive steps of each table of EAC. For each step s there is also -s-1.
var eacModifiers = [16][4]int32{
	{2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10}, {3, 6, 7, 10},
	{2, 4, 7, 10}, {1, 5, 7, 9}, {1, 4, 7, 9}, {1, 3, 7, 9}, {1, 4, 6, 9}, {2, 3, 6, 9}, {0, 1, 2, 9},
	{3, 5, 7, 8}, {2, 4, 6, 8},
}

// chooseEAC finds the table and multiplier for the alpha of ETC2.
func chooseEAC(t *texels) (table, multiplier int32) {
	low, high := int32(255), int32(0)
	for _, texel := range t {
		low = min(low, int32(texel[alphaChannel]))
		high = max(high, int32(texel[alphaChannel]))
	}
	table, multiplier = 13, 1 // as the specification demands for constant alpha
	least := int32(math.MaxInt32)
	for i := 0; i < len(eacModifiers) && low < high && least > 0; i++ {
		steps := &eacModifiers[i]
		span := 2*steps[3] + 1
		base := low + ((high-low)*(steps[3]+1)*2+span)/(2*span)
		k := min(max((high-low+span/2)/span, 1), 15)
		var err int32
		for _, texel := range t {
			// Twice the distance from the middle, about which the steps are symmetric.
			v := 2*(int32(texel[alphaChannel])-base) + k
			v = max(v, -v) - k
			a, b, c, d := v-2*k*steps[0], v-2*k*steps[1], v-2*k*steps[2], v-2*k*steps[3]
			if alpha := texel[alphaChannel]; d < 0 && (alpha == 0 || alpha == 255) {
				continue // clamping makes it exact
			}
			err += min(a*a, b*b, c*c, d*d)
		}
		if err < least {
			table, multiplier, least = int32(i), k, err
		}
	}
	return table, multiplier
}

// packSolid writes a block of one colour, with the differential block of ETC1 that is nearest to it.
func packSolid(dst []byte, texel [4]uint8) {
	var best uint64
	least := int32(math.MaxInt32)
	for table, steps := range &etc1Modifiers {
		for selector, step := range [4]int32{-steps[1], -steps[0], steps[0], steps[1]} {
			hint, err := uint64(1|table<<1|selector<<4), int32(0)
			for c, v := range texel[:3] {
				base := (min(max(int32(v)-step, 0), 255)*31 + 127) / 255
				d := min(max(expandBase(base, 31)+step, 0), 255) - int32(v)
				hint |= uint64(base) << (6 + 5*c)
				err += d * d
			}
			if err < least {
				best, least = hint, err
			}
		}
	}
	var s bitString
	s.write(solidCode, solidBits)
	s.write(uint64(binary.LittleEndian.Uint32(texel[:])), 32)
	s.write(best, 21)
	s.store(dst)
}
