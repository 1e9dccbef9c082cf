// Package huffman makes canonical prefix codes and writes them lowest bit first, as Deflate does (RFC 1951, 3.2.2).
package huffman

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// MaxLength is that of the longest codeword that a [Code] can hold.
const MaxLength = 16

// Lengths returns those of a Huffman code for symbols with these counts, of which one at least is positive.
// While the code is deeper than the limit, rare symbols count as more common. A lone symbol takes one bit.
func Lengths(counts []uint32, limit uint8) []uint8 {
	lengths := make([]uint8, len(counts))
	var leaves []int
	for symbol, count := range counts {
		if count > 0 {
			leaves = append(leaves, symbol)
		}
	}
	slices.SortStableFunc(leaves, func(a, b int) int { return int(counts[a]) - int(counts[b]) })
	n := len(leaves)
	weights, parents, depths := make([]uint64, 2*n-1), make([]int, 2*n-1), make([]uint8, 2*n-1)
	for floor := uint32(1); ; floor *= 2 {
		for i, symbol := range leaves {
			weights[i] = uint64(max(counts[symbol], floor))
		}
		// Leaves and inner nodes each come in rising order, so the lightest is at the head of one of the two.
		leaf, inner := 0, n
		for node := n; node < len(weights); node++ {
			weights[node] = 0
			for range 2 {
				lightest := &inner
				if leaf < n && (inner == node || weights[leaf] <= weights[inner]) {
					lightest = &leaf
				}
				weights[node] += weights[*lightest]
				parents[*lightest] = node
				*lightest++
			}
		}
		for node := len(weights) - 2; node >= 0; node-- {
			depths[node] = depths[parents[node]] + 1
		}
		if slices.Max(depths) <= limit {
			break
		}
	}
	for i, symbol := range leaves {
		lengths[symbol] = max(depths[i], 1)
	}
	return lengths
}

// A Codeword has its first bit lowest.
type Codeword struct{ Bits, Length uint16 }

// A Code has a codeword for each symbol.
type Code []Codeword

// Canonical numbers the codewords by length and then by symbol.
func Canonical(lengths []uint8) Code {
	code, next := make(Code, len(lengths)), uint16(0)
	for length := uint16(1); length <= MaxLength; length++ {
		for symbol, own := range lengths {
			if uint16(own) == length {
				code[symbol] = Codeword{bits.Reverse16(next) >> (16 - length), length}
				next++
			}
		}
		next <<= 1
	}
	return code
}

// A Writer collects bits. The zero value is ready for use.
type Writer struct {
	out     []byte
	pending uint64
	count   uint
}

// WriteBits adds a value that fits in count bits, at most 32.
func (w *Writer) WriteBits(value uint32, count uint) {
	w.pending |= uint64(value) << w.count
	w.count += count
	if w.count >= 32 {
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))
		w.pending >>= 32
		w.count -= 32
	}
}

// WriteFlag adds one bit.
func (w *Writer) WriteFlag(set bool) {
	var bit uint32
	if set {
		bit = 1
	}
	w.WriteBits(bit, 1)
}

// WriteSymbol adds the codeword of a symbol.
func (w *Writer) WriteSymbol(code Code, symbol int) {
	w.WriteBits(uint32(code[symbol].Bits), uint(code[symbol].Length))
}

// Finish returns the stream, with zeros up to the end of its last byte.
func (w *Writer) Finish() []byte {
	return binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))[:len(w.out)+int(w.count+7)/8]
}
