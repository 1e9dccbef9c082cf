package webp

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
)

const (
	maxModeBytes  = 1<<19 - 1 // the first partition's size has 19 bits
	maxTokenBytes = 1<<24 - 1

	// What a decoder takes for the samples outside the image.
	outsideAbove, outsideLeft = 127, 129
)

// A neighbour is what a macroblock leaves along one side for the next.
type neighbour struct {
	luma   [16]uint8
	chroma [2][8]uint8
	modes  [4]mode
	coded  codedFlags
}

// codedFlags is 1 for each block along a side that has levels.
type codedFlags struct {
	luma   [4]uint8
	chroma [2][2]uint8
	means  uint8
}

func outside(sample uint8) neighbour {
	samples := bytes.Repeat([]byte{sample}, 16)
	return neighbour{luma: [16]uint8(samples), chroma: [2][8]uint8{[8]uint8(samples), [8]uint8(samples)}}
}

// A frameEncoder makes a VP8 key frame.
type frameEncoder struct {
	*planes
	index, chromaIndex int // of the quantizer
	quantizers         [blockKinds]quantizer
	modeCosts          *modeCosts
	// mismatchPrice is that of a bit in terms of [mismatch], in sixteenths.
	mismatchPrice int32
	// modeBudget is the cost that subblock modes may still have, if the first partition is to fit.
	modeBudget int64

	log   tokenLog
	modes []macroblockModes
}

func newFrameEncoder(p *planes, index int) *frameEncoder {
	e := &frameEncoder{planes: p, index: index, chromaIndex: index, modeCosts: costsOfModes()}
	// An error in chroma shows in four texels, so it gets a finer step.
	for e.chromaIndex > max(index-15, 0) && 5*acSteps[e.chromaIndex] > 3*acSteps[index] {
		e.chromaIndex--
	}
	// At the best trade, the price of a bit goes with the square of the step.
	price := func(index int) score { return max(1, score(acSteps[index]*acSteps[index])/14) }
	dc, ac := dcSteps[index], acSteps[index]
	e.quantizers[lumaDetail].setSteps(dc, ac, price(index))
	e.quantizers[lumaSubblock].setSteps(dc, ac, price(index))
	e.quantizers[lumaMeans].setSteps(2*dc, max(ac*155/100, 8), meansScale*price(index))
	e.quantizers[chromaBlock].setSteps(min(dcSteps[e.chromaIndex], 132), acSteps[e.chromaIndex], price(e.chromaIndex))
	e.mismatchPrice = 4 * ac
	for kind := range blockKinds {
		e.quantizers[kind].kind = kind
	}
	return e
}

func encodeFrame(ctx context.Context, p *planes, index int) ([]byte, error) {
	e := newFrameEncoder(p, index)
	e.modes = make([]macroblockModes, 0, p.across*p.down)
	// Some bits are set aside for the header, and for each macroblock's other modes.
	allowance := (maxModeBytes-2048)*8*oneBit/int64(cap(e.modes)) - 8*oneBit
	above := slices.Repeat([]neighbour{outside(outsideAbove)}, p.across)
	m, nextUpdate := &macroblock{frameEncoder: e}, 0
	for y := range p.down {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.startRow(y)
		for x := range p.across {
			if len(e.modes) == nextUpdate {
				e.updateCosts()
				nextUpdate += min(max(nextUpdate, 8), 256)
			}
			e.modeBudget += allowance
			m.encode(x, y, above)
		}
	}
	return e.write()
}

func (e *frameEncoder) updateCosts() {
	probs := e.log.expectedProbs()
	for kind := range e.quantizers {
		e.quantizers[kind].setCosts(probs)
	}
}

// filterLevel is the strength of the decoder's loop filter. Prediction reads samples from before that
// filter, so the encoder need not run it.
func (e *frameEncoder) filterLevel() int { return min(int(acSteps[e.index])/3, 63) }

// write follows RFC 6386, 19.
func (e *frameEncoder) write() ([]byte, error) {
	w := newBoolWriter()
	w.writeBits(0, 4) // the usual colour space, clamping, no segments, the normal loop filter
	w.writeBits(e.filterLevel(), 6)
	w.writeBits(0, 3+1+2) // no sharpness, no filter adjustments, one partition of tokens
	w.writeBits(e.index, 7)
	for _, offset := range []int{0, 0, 0, e.chromaIndex - e.index, e.chromaIndex - e.index} {
		w.writeOffset(offset)
	}
	w.writeBits(0, 1) // no later frame needs the probabilities
	tokens := e.log.write(w)
	writeModes(w, e.modes, e.across)
	first := w.finish()
	if len(first) > maxModeBytes || len(tokens) > maxTokenBytes {
		return nil, ErrSize
	}
	const shownKeyFrame, startCode = 1 << 4, "\x9d\x01\x2a"
	header := append(appendUint24(nil, len(first)<<5|shownKeyFrame), startCode...)
	header = binary.LittleEndian.AppendUint32(header, uint32(e.height<<16|e.width))
	return slices.Concat(header, first, tokens), nil
}
