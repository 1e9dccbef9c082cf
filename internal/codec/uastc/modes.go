package uastc

import (
	"math/bits"
	"sync"
)

// channels says which endpoints a mode stores.
type channels uint8

const (
	lumaAlpha channels = 2
	rgb       channels = 3
	rgba      channels = 4
)

// stored returns the channel of a texel that the ith stored pair of endpoints is for.
func (c channels) stored(i int) int {
	if c == lumaAlpha {
		return 3 * i
	}
	return i
}

// A mode is a layout of the 128 bits of a block.
type mode struct {
	index           int
	code            uint64
	codeBits        uint
	channels        channels
	subsets, planes int
	patterns        []pattern
	endpoints       *endpointRange
	weights         *weightRange
}

const (
	solidMode            = 8
	solidCode, solidBits = 0x17, 5
	longestCode          = 7
	alphaChannel         = 3
)

// hasBias is false for the modes that need the bits of ETCBI and BC1H1 for other things.
func (m *mode) hasBias() bool {
	return m.index < 10 || m.index > 12
}

func (m *mode) hintBits() uint {
	count := uint(9)
	if m.hasBias() {
		count += 6
	}
	if m.channels != rgb {
		count += 8
	}
	return count
}

func (m *mode) patternBits() uint {
	return uint(bits.Len(uint(len(m.patterns) - 1)))
}

// choosesChannel reports whether blocks say which channel follows the second plane. Otherwise it is alpha.
func (m *mode) choosesChannel() bool {
	return m.planes == 2 && m.channels != lumaAlpha
}

func (m *mode) endpointCount() int {
	return 2 * int(m.channels) * m.subsets
}

type modeTable struct {
	byIndex [19]mode
	// byCode goes by the first bits of a block. It is nil for the reserved mode.
	byCode [1 << longestCode]*mode
}

var modes = sync.OnceValue(func() *modeTable {
	t := new(modeTable)
	for index, row := range [...]struct {
		code               uint64
		codeBits           uint
		channels           channels
		subsets, planes    int
		patterns           string
		endpoints, weights int // the number of values of each
	}{
		0:  {0x01, 4, rgb, 1, 1, oneSubset, 192, 16},
		1:  {0x35, 6, rgb, 1, 1, oneSubset, 256, 4},
		2:  {0x1d, 5, rgb, 2, 1, twoSubsets, 16, 8},
		3:  {0x03, 5, rgb, 3, 1, threeSubsets, 12, 4},
		4:  {0x13, 5, rgb, 2, 1, twoSubsets, 40, 4},
		5:  {0x0b, 5, rgb, 1, 1, oneSubset, 256, 8},
		6:  {0x1b, 5, rgb, 1, 2, oneSubset, 160, 4},
		7:  {0x07, 5, rgb, 2, 1, twoSubsetsOfMode7, 40, 4},
		8:  {solidCode, solidBits, rgba, 1, 1, oneSubset, 256, 2},
		9:  {0x0f, 5, rgba, 2, 1, twoSubsets, 16, 4},
		10: {0x02, 3, rgba, 1, 1, oneSubset, 48, 16},
		11: {0x00, 2, rgba, 1, 2, oneSubset, 48, 4},
		12: {0x06, 3, rgba, 1, 1, oneSubset, 192, 8},
		13: {0x1f, 5, rgba, 1, 2, oneSubset, 256, 2},
		14: {0x0d, 5, rgba, 1, 1, oneSubset, 256, 4},
		15: {0x05, 7, lumaAlpha, 1, 1, oneSubset, 256, 16},
		16: {0x15, 6, lumaAlpha, 2, 1, twoSubsets, 256, 4},
		17: {0x25, 6, lumaAlpha, 1, 2, oneSubset, 256, 4},
		18: {0x09, 4, rgb, 1, 1, oneSubset, 32, 32},
	} {
		t.byIndex[index] = mode{
			index, row.code, row.codeBits, row.channels, row.subsets, row.planes,
			parsePatterns(row.patterns), newEndpointRange(row.endpoints), newWeightRange(row.weights),
		}
		for code := int(row.code); code < len(t.byCode); code += 1 << row.codeBits {
			t.byCode[code] = &t.byIndex[index]
		}
	}
	return t
})
