package webp

import "encoding/binary"

// A mode predicts samples from those above and to the left (RFC 6386, 12). The first four serve whole macroblocks too.
type mode uint8

const (
	average mode = iota
	trueMotion
	vertical
	horizontal
	leftDown
	rightDown
	verticalRight
	verticalLeft
	horizontalDown
	horizontalUp

	wholeModes    = 4
	subblockModes = 10
)

// A border is the decoded samples around one plane of a macroblock.
type border struct {
	above, left []uint8
	corner      uint8
	// At the edge of the image, the samples are stand-ins that an average leaves out.
	hasAbove, hasLeft bool
}

func (e *border) average() uint8 {
	sum, count := 0, 0
	add := func(samples []uint8) {
		for _, sample := range samples {
			sum += int(sample)
		}
		count += len(samples)
	}
	if e.hasAbove {
		add(e.above)
	}
	if e.hasLeft {
		add(e.left)
	}
	if count == 0 {
		return 128
	}
	return uint8((sum + count/2) / count)
}

// predict fills all the blocks within the border.
func (e *border) predict(blocks []block, m mode) {
	if m == average {
		fill(&blocks[0], e.average())
		for i := range blocks {
			blocks[i] = blocks[0]
		}
		return
	}
	across := len(e.above) / 4
	for y := range across {
		for x := range across {
			b, above, left := &blocks[y*across+x], [4]uint8(e.above[4*x:]), [4]uint8(e.left[4*y:])
			switch m {
			case vertical:
				setRows(b, above[:], above[:], above[:], above[:])
			case horizontal:
				fillRows(b, left)
			default:
				predictTrueMotion(b, above, left, e.corner)
			}
		}
	}
}

// advance makes the last row and column of decoded blocks the border of the macroblocks below and to the right.
func (e *border) advance(blocks []block) {
	across := len(e.above) / 4
	for i := range across {
		copy(e.above[4*i:], blocks[len(blocks)-across+i][12:])
		last := &blocks[i*across+across-1]
		*(*[4]uint8)(e.left[4*i:]) = [4]uint8{last[3], last[7], last[11], last[15]}
	}
}

func fill(b *block, v uint8) { fillRows(b, [4]uint8{v, v, v, v}) }

func fillRows(b *block, values [4]uint8) {
	for y, v := range values {
		binary.LittleEndian.PutUint32(b[4*y:], uint32(v)*0x01010101)
	}
}

func setRows(b *block, first, second, third, fourth []uint8) {
	*(*[4]uint8)(b[0:]), *(*[4]uint8)(b[4:]) = [4]uint8(first), [4]uint8(second)
	*(*[4]uint8)(b[8:]), *(*[4]uint8)(b[12:]) = [4]uint8(third), [4]uint8(fourth)
}

func predictTrueMotion(b *block, above, left [4]uint8, corner uint8) {
	for y, start := range left {
		rise, row := int32(start)-int32(corner), b[4*y:4*y+4]
		row[0], row[1] = clamp(rise+int32(above[0])), clamp(rise+int32(above[1]))
		row[2], row[3] = clamp(rise+int32(above[2])), clamp(rise+int32(above[3]))
	}
}

// An edge runs around a subblock: four samples up its left side, the corner, and eight along the top.
type edge = [13]uint8

// predictSubblock gives the prediction of every mode.
func predictSubblock(out *[subblockModes]block, e *edge) {
	var s, h edge // s is the edge smoothed, and h[i] lies halfway from e[i] to e[i+1]
	before := uint32(e[0])
	for i := range 12 {
		at, after := uint32(e[i]), uint32(e[i+1])
		s[i], h[i] = uint8((before+2*at+after+2)>>2), uint8((at+after+1)>>1)
		before = at
	}
	s[12] = uint8((before + 3*uint32(e[12]) + 2) >> 2)

	sum := 4
	for i := range 4 {
		sum += int(e[i]) + int(e[5+i])
	}
	fill(&out[average], uint8(sum>>3))
	predictTrueMotion(&out[trueMotion], [4]uint8(e[5:]), [4]uint8{e[3], e[2], e[1], e[0]}, e[4])
	setRows(&out[vertical], s[5:], s[5:], s[5:], s[5:])
	fillRows(&out[horizontal], [4]uint8{s[3], s[2], s[1], s[0]})
	setRows(&out[leftDown], s[6:], s[7:], s[8:], s[9:])
	setRows(&out[rightDown], s[4:], s[3:], s[2:], s[1:])
	setRows(&out[verticalRight], h[4:], s[4:], []uint8{s[3], h[4], h[5], h[6]}, []uint8{s[2], s[4], s[5], s[6]})
	setRows(&out[verticalLeft], h[5:], s[6:], []uint8{h[6], h[7], h[8], s[10]}, []uint8{s[7], s[8], s[9], s[11]})
	down := [10]uint8{h[0], s[1], h[1], s[2], h[2], s[3], h[3], s[4], s[5], s[6]}
	setRows(&out[horizontalDown], down[6:], down[4:], down[2:], down[0:])
	up := [10]uint8{h[2], s[2], h[1], s[1], h[0], s[0], e[0], e[0], e[0], e[0]}
	setRows(&out[horizontalUp], up[0:], up[2:], up[4:], up[6:])
}

// mismatch ranks predictions without a transform. It is the sum of absolute differences, four samples to a word.
func mismatch(a, b *block) int32 {
	const even = 0x00ff00ff00ff00ff
	a0, a1 := binary.LittleEndian.Uint64(a[:]), binary.LittleEndian.Uint64(a[8:])
	b0, b1 := binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])
	sums := distances(a0&even, b0&even) + distances(a0>>8&even, b0>>8&even) +
		distances(a1&even, b1&even) + distances(a1>>8&even, b1>>8&even)
	return int32(sums * lanes >> 48)
}

// lanes has the lowest bit of each quarter of a word.
const lanes = 0x0001000100010001

// distances returns |a - b| in each lane.
func distances(a, b uint64) uint64 {
	biased := (a | lanes<<8) - b
	negative := ^biased >> 8 & lanes
	return (biased&(lanes*0xff) ^ negative*0xff) + negative
}
