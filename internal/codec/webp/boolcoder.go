package webp

import (
	"math/bits"
	"sync"
)

// boolWriter is VP8's arithmetic coder (RFC 6386, 7). A probability is that of a zero, in 256ths.
type boolWriter struct {
	out     []byte
	low     uint32 // the start of the interval, less what out holds
	width   uint32 // of the interval, from 128 to 255
	pending uint   // how many bits of low lie above its lowest eight, a carry aside
}

func newBoolWriter() *boolWriter { return &boolWriter{width: 255} }

func (w *boolWriter) write(prob uint8, bit uint32) {
	split, isOne := 1+(w.width-1)*uint32(prob)>>8, -bit
	width := split + (w.width-2*split)&isOne
	shift := uint(bits.LeadingZeros8(uint8(width))) & 7
	w.low, w.width = (w.low+split&isOne)<<shift, width<<shift
	w.pending += shift
	if w.pending >= 8 {
		w.emit()
	}
}

func (w *boolWriter) emit() {
	top := w.low >> w.pending
	for i := len(w.out) - 1; top > 0xff; i-- {
		w.out[i]++
		if w.out[i] != 0 {
			break
		}
	}
	w.out = append(w.out, byte(top))
	w.low &= 1<<w.pending - 1
	w.pending -= 8
}

// writeBits writes a number, highest bit first, at even odds.
func (w *boolWriter) writeBits(value, count int) {
	for i := count - 1; i >= 0; i-- {
		w.write(128, uint32(value>>i&1))
	}
}

// writeOffset writes one of the header's optional signed numbers.
func (w *boolWriter) writeOffset(offset int) {
	w.write(128, bitOf(offset != 0))
	if offset != 0 {
		w.writeBits(max(offset, -offset), 4)
		w.write(128, bitOf(offset < 0))
	}
}

func (w *boolWriter) finish() []byte {
	w.writeBits(0, 24) // pushes out all that is pending, and what decoders read ahead
	return w.out
}

func bitOf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}

// oneBit is the unit of all costs.
const oneBit = 256

// log2 returns the logarithm of a positive number as a cost. Each squaring yields one bit of the fraction.
func log2(n uint32) int32 {
	whole := bits.Len32(n) - 1
	result, mantissa := int32(whole), uint64(n)<<(31-whole)
	for range 8 {
		mantissa = mantissa * mantissa >> 31
		overflow := mantissa >> 32
		result = result<<1 | int32(overflow)
		mantissa >>= overflow
	}
	return result
}

// oddsCosts holds the cost of an event by its probability.
type oddsCosts [256]int32

var odds = sync.OnceValue(func() *oddsCosts {
	costs := new(oddsCosts)
	for p := range costs {
		costs[p] = 8*oneBit - log2(uint32(max(p, 1)))
	}
	return costs
})

func (c *oddsCosts) of(prob uint8, bit uint32) int32 {
	if bit != 0 {
		prob = -prob
	}
	return c[prob]
}

// A branch is one decision on the way through a coding tree.
type branch struct{ node, bit uint8 }

func (w *boolWriter) writePath(path []branch, probs []uint8) {
	for _, b := range path {
		w.write(probs[b.node], uint32(b.bit))
	}
}

func (c *oddsCosts) ofPath(path []branch, probs []uint8) (cost int32) {
	for _, b := range path {
		cost += c.of(probs[b.node], uint32(b.bit))
	}
	return cost
}

// likelihood returns the probability that codes so many zeros and ones best.
func likelihood(counts [2]uint32) uint8 {
	total := uint64(counts[0]) + uint64(counts[1])
	return uint8(min(max((256*uint64(counts[0])+total/2)/max(total, 1), 1), 255))
}
