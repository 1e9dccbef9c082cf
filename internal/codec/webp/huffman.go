package webp

import (
	"bytes"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/huffman"
)

// bitWriter makes the stream of a lossless image.
type bitWriter struct{ huffman.Writer }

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

const maxCodeLength = 15

// canonicalCode returns the code with these lengths, in which a lone symbol takes no bits.
func canonicalCode(lengths []uint8) huffman.Code {
	code := huffman.Canonical(lengths)
	if bytes.Count(lengths, []byte{0}) == len(lengths)-1 {
		clear(code)
	}
	return code
}

// writeCode makes the code for a histogram and describes it (RFC 9649, 3.7.2.1).
func (w *bitWriter) writeCode(h histogram) huffman.Code {
	symbols := h.used()
	if len(symbols) == 0 {
		h[0] = 1
		symbols = []int{0}
	}
	lengths := huffman.Lengths(h, maxCodeLength)
	simple := len(symbols) <= 2 && slices.Max(symbols) < 256
	w.WriteFlag(simple)
	if !simple {
		w.writeLengths(lengths)
		return canonicalCode(lengths)
	}
	w.WriteFlag(len(symbols) == 2)
	w.WriteFlag(true) // the first has eight bits too
	for _, symbol := range symbols {
		w.WriteBits(uint32(symbol), 8)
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
	runLengths := huffman.Lengths(counts, 7)
	for len(order) > 4 && runLengths[order[len(order)-1]] == 0 {
		order = order[:len(order)-1]
	}
	w.WriteBits(uint32(len(order)-4), 4)
	for _, symbol := range order {
		w.WriteBits(uint32(runLengths[symbol]), 3)
	}
	w.WriteFlag(false) // every symbol's length follows
	code := canonicalCode(runLengths)
	for _, run := range runs {
		w.WriteSymbol(code, run.symbol)
		w.WriteBits(run.extra, run.extraBits)
	}
}
