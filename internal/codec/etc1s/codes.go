package etc1s

import (
	"bytes"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/huffman"
)

// A reader takes bits from a stream, lowest first. Once it has failed, what it returns means nothing.
type reader struct {
	data    []byte
	pending uint64
	count   int
	failed  bool
}

func (r *reader) fill() {
	for ; r.count <= 56 && len(r.data) > 0; r.count += 8 {
		r.pending |= uint64(r.data[0]) << r.count
		r.data = r.data[1:]
	}
}

func (r *reader) bits(count int) int {
	r.fill()
	if count > r.count {
		r.failed = true
		return 0
	}
	value := r.pending & (1<<count - 1)
	r.pending >>= count
	r.count -= count
	return int(value)
}

// chunked reads a number in chunks, each followed by a bit that says whether there are more.
func (r *reader) chunked(chunkBits int) (value int) {
	for shift := 0; shift+chunkBits <= 28; shift += chunkBits {
		value |= r.bits(chunkBits) << shift
		if r.bits(1) == 0 {
			return value
		}
	}
	r.failed = true
	return 0
}

// A lookup has, for every value of the next bits, the symbol that they start with.
type lookup []struct{ symbol, length uint16 }

func (r *reader) symbol(l lookup) int {
	r.fill()
	entry := l[r.pending&uint64(len(l)-1)]
	r.failed = r.failed || entry.length == 0
	r.bits(int(entry.length))
	return int(entry.symbol)
}

func (r *reader) lookupFor(lengths []uint8) lookup {
	l := make(lookup, 1<<slices.Max(lengths))
	for symbol, word := range huffman.Canonical(lengths) {
		for i := int(word.Bits); word.Length > 0 && i < len(l); i += 1 << word.Length {
			if l[i].length > 0 { // more codewords than their lengths have room for
				r.failed = true
				return l
			}
			l[i].symbol, l[i].length = uint16(symbol), word.Length
		}
	}
	return l
}

// A code is described by its lengths. Symbols up to 16 are one length, and these four are runs of them.
const (
	fewZeros = 17 + iota
	manyZeros
	fewRepeats
	manyRepeats
	lengthSymbols
)

var (
	lengthRuns = [lengthSymbols]struct{ least, extraBits int }{
		fewZeros: {3, 3}, manyZeros: {11, 7}, fewRepeats: {3, 2}, manyRepeats: {7, 7},
	}
	lengthOrder = [lengthSymbols]int{17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16}
)

// code reads the description of a code.
func (r *reader) code() lookup {
	empty := make(lookup, 1)
	symbols := r.bits(14)
	if symbols == 0 {
		return empty
	}
	described := r.bits(5)
	if described > lengthSymbols {
		r.failed = true
		return empty
	}
	var lengthLengths [lengthSymbols]uint8
	for _, symbol := range lengthOrder[:described] {
		lengthLengths[symbol] = uint8(r.bits(3))
	}
	lengthCode := r.lookupFor(lengthLengths[:])
	var lengths []uint8
	var last uint8
	for len(lengths) < symbols && !r.failed {
		symbol := r.symbol(lengthCode)
		switch {
		case symbol < fewZeros:
			last = uint8(symbol)
		case symbol < fewRepeats:
			last = 0
		case last == 0:
			r.failed = true
		}
		run := lengthRuns[symbol]
		for range max(1, run.least+r.bits(run.extraBits)) {
			lengths = append(lengths, last)
		}
	}
	if len(lengths) != symbols {
		r.failed = true
		return empty
	}
	return r.lookupFor(lengths)
}

// A token is a symbol of one of several codes, or plain bits.
type token struct {
	value uint16
	code  uint8
	bits  uint8 // 0 for a symbol
}

// tokens are a stream whose codes are not made yet.
type tokens []token

func (t *tokens) symbol(code, symbol int) { *t = append(*t, token{uint16(symbol), uint8(code), 0}) }

func (t *tokens) bits(value, count int) { *t = append(*t, token{uint16(value), 0, uint8(count)}) }

func (t *tokens) chunked(value, chunkBits int) {
	more := 1 << chunkBits
	for ; value >= more; value >>= chunkBits {
		t.bits(value%more|more, chunkBits+1)
	}
	t.bits(value, chunkBits+1)
}

// countSymbols returns the counts for codes with the given numbers of symbols.
func countSymbols(streams []tokens, sizes ...int) [][]uint32 {
	counts := make([][]uint32, len(sizes))
	for code, size := range sizes {
		counts[code] = make([]uint32, size)
	}
	for _, stream := range streams {
		for _, t := range stream {
			if t.bits == 0 {
				counts[t.code][t.value]++
			}
		}
	}
	return counts
}

type writer struct{ huffman.Writer }

func (w *writer) tokens(stream tokens, codes ...huffman.Code) {
	for _, t := range stream {
		if t.bits == 0 {
			w.WriteSymbol(codes[t.code], int(t.value))
		} else {
			w.WriteBits(uint32(t.value), uint(t.bits))
		}
	}
}

// codes makes a code for each list of counts, and describes it.
func (w *writer) codes(counts [][]uint32) (codes []huffman.Code) {
	for _, own := range counts {
		lengths := []uint8{1} // transcoders refuse an empty code
		if slices.Max(own) > 0 {
			lengths = bytes.TrimRight(huffman.Lengths(own, huffman.MaxLength), "\x00")
		}
		w.lengths(lengths)
		codes = append(codes, huffman.Canonical(lengths))
	}
	return codes
}

func (w *writer) lengths(lengths []uint8) {
	stream := lengthTokens(lengths)
	lengthLengths := huffman.Lengths(countSymbols([]tokens{stream}, lengthSymbols)[0], 7)
	order := lengthOrder[:]
	for lengthLengths[order[len(order)-1]] == 0 {
		order = order[:len(order)-1]
	}
	w.WriteBits(uint32(len(lengths)), 14)
	w.WriteBits(uint32(len(order)), 5)
	for _, symbol := range order {
		w.WriteBits(uint32(lengthLengths[symbol]), 3)
	}
	w.tokens(stream, huffman.Canonical(lengthLengths))
}

func lengthTokens(lengths []uint8) (stream tokens) {
	for at := 0; at < len(lengths); {
		length, count := lengths[at], 1
		for count < 134 && at+count < len(lengths) && lengths[at+count] == length {
			count++
		}
		symbol := fewRepeats
		if length == 0 {
			symbol = fewZeros
		}
		if count >= lengthRuns[symbol+1].least {
			symbol++
		}
		run := lengthRuns[symbol]
		if count < run.least || length > 0 && (at == 0 || lengths[at-1] != length) {
			stream.symbol(0, int(length))
			at++
			continue
		}
		stream.symbol(0, symbol)
		stream.bits(count-run.least, run.extraBits)
		at += count
	}
	return stream
}
