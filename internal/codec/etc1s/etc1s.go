// Package etc1s encodes and decodes ETC1S with BasisLZ, the small form of Basis
// Universal. Each block of 4×4 texels is an endpoint (a colour and a contrast)
// and a selector (one of four shades for each texel), both from codebooks that
// all mip levels share. The package knows nothing of containers. The encoder
// works in integers, and equal input gives equal bytes on any machine and any
// number of CPUs.
//
// See the appendices "BasisLZ Global Data" and "BasisLZ/ETC1S Bitstream
// Specification" of KTX 2.0, and "ETC1S" in the Khronos Data Format Specification.
package etc1s

// An endpoint is a colour of five bits a channel, and the number of a row of modifiers.
type endpoint struct {
	color     [3]uint8
	intensity uint8
}

// modifiers are what each shade adds to all channels of an endpoint's colour.
var modifiers = [8][4]int32{
	{-8, -2, 2, 8}, {-17, -5, 5, 17}, {-29, -9, 9, 29}, {-42, -13, 13, 42},
	{-60, -18, 18, 60}, {-80, -24, 24, 80}, {-106, -33, 33, 106}, {-183, -47, 47, 183},
}

func shadeOf(channel uint8, modifier int32) int32 {
	return min(max(int32(channel<<3|channel>>2)+modifier, 0), 255)
}

// shades returns the four opaque colours of an endpoint, from dark to light.
func (e endpoint) shades() (shades [4][4]uint8) {
	for s, modifier := range &modifiers[e.intensity] {
		for c, channel := range e.color {
			shades[s][c] = uint8(shadeOf(channel, modifier))
		}
		shades[s][3] = 255
	}
	return shades
}

// A selector has two bits for each texel, in rows from the lowest bits up.
type selector uint32

func (s selector) shade(texel int) int { return int(s >> (2 * texel & 31) & 3) }

// A block is two indices into the codebooks.
type block struct{ endpoint, selector uint16 }

func blocksAlong(side int) int { return (side + 3) / 4 }

// Where a block's endpoint comes from.
const (
	fromLeft = iota
	fromAbove
	fromAboveLeft
	fromDelta
)

// The four codes that all slices share, in the order of the file.
const (
	predictionCode = iota
	deltaCode
	selectorCode
	runCode
	sliceCodes
)

const (
	repeatPrediction = 256 // the symbol after those for the predictions of 2×2 blocks
	longRun          = 63  // the last symbol of runCode, after which the length follows in chunks
	minRun           = 3   // of predictions and of selectors

	predictionChunkBits = 4
	runChunkBits        = 7
)

// header starts the global data.
type header struct {
	EndpointCount, SelectorCount                            uint16
	EndpointBytes, SelectorBytes, TableBytes, ExtendedBytes uint32
}

// imageDesc says where the slices for colour and alpha lie in a level.
type imageDesc struct {
	Flags  uint32
	Slices [2]struct{ Offset, Length uint32 }
}

// colorCodeAfter says which of three codes holds the step from a channel of one endpoint to that of the next.
func colorCodeAfter(channel uint8) int {
	switch {
	case channel <= 9:
		return 0
	case channel <= 21:
		return 1
	}
	return 2
}

// intensityCode follows the three codes for colours.
const intensityCode = 3

// endpointBeforeFirst is what the codebook's first step starts from.
var endpointBeforeFirst = endpoint{color: [3]uint8{16, 16, 16}}

// history holds recent selectors. New ones enter its second half in turn, and each use halves the way to the front.
type history struct {
	selectors []uint16
	next      int
}

func newHistory(size int) history { return history{make([]uint16, size), size / 2} }

func (h *history) add(selector uint16) {
	h.selectors[h.next] = selector
	h.next++
	if h.next == len(h.selectors) {
		h.next /= 2
	}
}

func (h *history) use(place int) uint16 {
	h.selectors[place], h.selectors[place/2] = h.selectors[place/2], h.selectors[place]
	return h.selectors[place/2]
}
