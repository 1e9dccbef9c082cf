package webp

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// bitWriter makes the stream of a lossless image, lowest bit first.
type bitWriter struct {
	out     []byte
	pending uint64
	count   uint
}

func (w *bitWriter) write(value uint32, count uint) {
	w.pending |= uint64(value) << w.count
	w.count += count
	if w.count >= 32 {
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))
		w.pending >>= 32
		w.count -= 32
	}
}

func (w *bitWriter) writeFlag(set bool) { w.write(bitOf(set), 1) }

func (w *bitWriter) finish() []byte {
	return binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))[:len(w.out)+int(w.count+7)/8]
}

// A histogram counts each symbol of an alphabet.
type histogram []uint32

// cost is about what the symbols and their code will take.
func (h histogram) cost() (cost int64) {
	const perSymbol = 3 * oneBit
	var total uint32
	for _, count := range h {
		if count > 0 {
			total += count
			cost += perSymbol - int64(count)*int64(log2(count))
		}
	}
	return cost + int64(total)*int64(log2(max(total, 1)))
}

func (h histogram) used() (symbols []int) {
	for symbol, count := range h {
		if count > 0 {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// codeLengths returns those of a Huffman code. While it is deeper than the limit, rare symbols count as more common.
func (h histogram) codeLengths(limit uint8) []uint8 {
	lengths, leaves := make([]uint8, len(h)), h.used()
	slices.SortStableFunc(leaves, func(a, b int) int { return int(h[a]) - int(h[b]) })
	n := len(leaves)
	weights, parents, depths := make([]uint64, 2*n-1), make([]int, 2*n-1), make([]uint8, 2*n-1)
	for floor := uint32(1); ; floor *= 2 {
		for i, symbol := range leaves {
			weights[i] = uint64(max(h[symbol], floor))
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

type codeword struct{ bits, length uint16 }

// A prefixCode has a codeword for each symbol.
type prefixCode []codeword

func (w *bitWriter) writeSymbol(code prefixCode, symbol int) {
	w.write(uint32(code[symbol].bits), uint(code[symbol].length))
}

const maxCodeLength = 15

// canonicalCode numbers the codewords by length and then by symbol. A lone symbol takes no bits.
func canonicalCode(lengths []uint8) prefixCode {
	code, next, used := make(prefixCode, len(lengths)), uint16(0), 0
	for length := uint16(1); length <= maxCodeLength; length++ {
		for symbol, own := range lengths {
			if uint16(own) == length {
				code[symbol] = codeword{bits.Reverse16(next) >> (16 - length), length}
				next++
				used++
			}
		}
		next <<= 1
	}
	if used == 1 {
		clear(code)
	}
	return code
}

// writeCode makes the code for a histogram and describes it (RFC 9649, 3.7.2.1).
func (w *bitWriter) writeCode(h histogram) prefixCode {
	symbols := h.used()
	if len(symbols) == 0 {
		h[0] = 1
		symbols = []int{0}
	}
	lengths := h.codeLengths(maxCodeLength)
	simple := len(symbols) <= 2 && slices.Max(symbols) < 256
	w.writeFlag(simple)
	if !simple {
		w.writeLengths(lengths)
		return canonicalCode(lengths)
	}
	w.writeFlag(len(symbols) == 2)
	w.writeFlag(true) // the first has eight bits too
	for _, symbol := range symbols {
		w.write(uint32(symbol), 8)
	}
	return canonicalCode(lengths)
}

// A lengthRun is a code length, or one of the three symbols that repeat one.
type lengthRun struct {
	symbol    int
	extra     uint32
	extraBits uint
}

func runsOf(lengths []uint8) (runs []lengthRun) {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	last := uint8(8)
	for len(lengths) > 0 {
		length, count := lengths[0], 1
		for count < min(len(lengths), 138) && lengths[count] == length {
			count++
		}
		switch {
		case length == 0 && count >= 11:
			runs = append(runs, lengthRun{manyZeros, uint32(count - 11), 7})
		case length == 0 && count >= 3:
			runs = append(runs, lengthRun{fewZeros, uint32(count - 3), 3})
		case length == last && count >= 3:
			count = min(count, 6)
			runs = append(runs, lengthRun{repeatLast, uint32(count - 3), 2})
		default:
			count = 1
			runs = append(runs, lengthRun{symbol: int(length)})
		}
		if length != 0 {
			last = length
		}
		lengths = lengths[count:]
	}
	return runs
}

func (w *bitWriter) writeLengths(lengths []uint8) {
	order := []int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	runs, counts := runsOf(lengths), make(histogram, len(order))
	for _, run := range runs {
		counts[run.symbol]++
	}
	runLengths := counts.codeLengths(7)
	for len(order) > 4 && runLengths[order[len(order)-1]] == 0 {
		order = order[:len(order)-1]
	}
	w.write(uint32(len(order)-4), 4)
	for _, symbol := range order {
		w.write(uint32(runLengths[symbol]), 3)
	}
	w.writeFlag(false) // every symbol's length follows
	code := canonicalCode(runLengths)
	for _, run := range runs {
		w.writeSymbol(code, run.symbol)
		w.write(run.extra, run.extraBits)
	}
}
