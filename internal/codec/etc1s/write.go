package etc1s

import (
	"encoding/binary"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

const historySize = 64

// A slice is the colour or the alpha of one level, as a range of the encoder's blocks.
type slice struct{ first, across, down int }

func (s slice) of(blocks []block) []block { return blocks[s.first:][:s.across*s.down] }

// predict says where the endpoint of a slice's block can come from.
func (s slice) predict(blocks []block, x, y int) int {
	i := s.first + y*s.across + x
	switch own := blocks[i].endpoint; {
	case x > 0 && blocks[i-1].endpoint == own:
		return fromLeft
	case y > 0 && blocks[i-s.across].endpoint == own:
		return fromAbove
	case x > 0 && y > 0 && blocks[i-s.across-1].endpoint == own:
		return fromAboveLeft
	}
	return fromDelta
}

// groupPredictions returns the symbol for each group of 2×2 blocks.
func (s slice) groupPredictions(blocks []block) []uint8 {
	across := (s.across + 1) / 2
	groups := make([]uint8, across*((s.down+1)/2))
	for y := range s.down {
		for x := range s.across {
			groups[y/2*across+x/2] |= uint8(s.predict(blocks, x, y)) << (y%2*4 + x%2*2)
		}
	}
	return groups
}

// record notes that a block has a selector, and returns the place that it had in the history, or -1.
func (h *history) record(selector uint16) int {
	place := slices.Index(h.selectors, selector)
	if place < 0 {
		h.add(selector)
	} else {
		h.use(place)
	}
	return place
}

// runOf counts the items at the start of a list that pass a test.
func runOf[T any](list []T, passes func(T) bool) (run int) {
	for run < len(list) && passes(list[run]) {
		run++
	}
	return run
}

// A sliceWriter holds what one block of a slice leaves to the next.
type sliceWriter struct {
	tokens
	history                    history
	lastPredictions            int
	predictionRun, selectorRun int
}

// addPredictions adds the first of the groups that remain.
func (w *sliceWriter) addPredictions(groups []uint8) {
	if w.predictionRun > 0 {
		w.predictionRun--
		return
	}
	run := runOf(groups, func(group uint8) bool { return int(group) == w.lastPredictions })
	if run < minRun {
		w.lastPredictions = int(groups[0])
		w.symbol(predictionCode, w.lastPredictions)
		return
	}
	w.symbol(predictionCode, repeatPrediction)
	w.chunked(run-minRun, predictionChunkBits)
	w.predictionRun = run - 1
}

// addSelector adds that of the first of the blocks that remain.
func (w *sliceWriter) addSelector(blocks []block, selectorCount int) {
	if w.selectorRun > 0 {
		w.selectorRun--
		return
	}
	run := runOf(blocks, func(b block) bool { return b.selector == w.history.selectors[0] })
	if run < minRun {
		symbol := int(blocks[0].selector)
		place := w.history.record(blocks[0].selector)
		if place >= 0 {
			symbol = selectorCount + place
		}
		w.symbol(selectorCode, symbol)
		return
	}
	w.symbol(selectorCode, selectorCount+historySize)
	w.symbol(runCode, min(run-minRun, longRun))
	if run-minRun >= longRun {
		w.chunked(run-minRun, runChunkBits)
	}
	w.selectorRun = run - 1
}

// delta is the symbol that leads from one index into the endpoints to another.
func (e *encoder) delta(from, to uint16) int {
	if to < from {
		return int(to) + len(e.endpoints) - int(from)
	}
	return int(to - from)
}

func (e *encoder) sliceTokens(s slice) tokens {
	blocks, groups := s.of(e.blocks), s.groupPredictions(e.blocks)
	w := sliceWriter{tokens: make(tokens, 0, 2*len(blocks)), history: newHistory(historySize), lastPredictions: -1}
	var last uint16
	for y := range s.down {
		for x := range s.across {
			group := y/2*((s.across+1)/2) + x/2
			if x%2 == 0 && y%2 == 0 {
				w.addPredictions(groups[group:])
			}
			if groups[group]>>(y%2*4+x%2*2)&3 == fromDelta {
				w.symbol(deltaCode, e.delta(last, blocks[0].endpoint))
			}
			w.addSelector(blocks, len(e.selectors))
			last = blocks[0].endpoint
			blocks = blocks[1:]
		}
	}
	return w.tokens
}

// tokenize returns the tokens of each of the slices, and the counts for their codes.
func (e *encoder) tokenize(all []slice) (streams []tokens, counts [][]uint32) {
	streams = make([]tokens, len(all))
	each(len(all), 1, func(i int) { streams[i] = e.sliceTokens(all[i]) })
	selectorSymbols := len(e.selectors) + historySize + 1
	return streams, countSymbols(streams, repeatPrediction+1, len(e.endpoints), selectorSymbols, longRun+1)
}

// each calls work for every i in [0, n), on all CPUs.
func each(n, grain int, work func(i int)) {
	parallel.Ranges(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			work(i)
		}
	})
}

func (e *encoder) write(levelCount int) (global []byte, levels [][]byte) {
	streams, counts := e.tokenize(e.slices)
	var w writer
	codes := w.codes(counts)
	w.WriteBits(historySize, 13)
	endpoints, selectors, tables := writeEndpoints(e.endpoints), writeSelectors(e.selectors), w.Finish()

	levels = make([][]byte, levelCount)
	images := make([]imageDesc, levelCount)
	planes := len(streams) / levelCount
	each(levelCount, 1, func(level int) {
		for plane := range planes {
			var w writer
			w.tokens(streams[level*planes+plane], codes...)
			data, place := w.Finish(), &images[level].Slices[plane]
			place.Offset, place.Length = uint32(len(levels[level])), uint32(len(data))
			levels[level] = append(levels[level], data...)
		}
	})
	// Append fails only on types of no fixed size.
	global, _ = binary.Append(nil, binary.LittleEndian, header{
		EndpointCount: uint16(len(e.endpoints)), EndpointBytes: uint32(len(endpoints)),
		SelectorCount: uint16(len(e.selectors)), SelectorBytes: uint32(len(selectors)),
		TableBytes: uint32(len(tables)),
	})
	global, _ = binary.Append(global, binary.LittleEndian, images)
	return slices.Concat(global, endpoints, selectors, tables), levels
}

func writeEndpoints(endpoints []endpoint) []byte {
	gray := !slices.ContainsFunc(endpoints, func(e endpoint) bool {
		return e.color[0] != e.color[1] || e.color[0] != e.color[2]
	})
	var stream tokens
	last := endpointBeforeFirst
	for _, e := range endpoints {
		stream.symbol(intensityCode, int((e.intensity-last.intensity)&7))
		for c, before := range last.color {
			if c == 0 || !gray {
				stream.symbol(colorCodeAfter(before), int((e.color[c]-before)&31))
			}
		}
		last = e
	}
	var w writer
	codes := w.codes(countSymbols([]tokens{stream}, 32, 32, 32, 8))
	w.WriteFlag(gray)
	w.tokens(stream, codes...)
	return w.Finish()
}

// writeSelectors stores each row as its change from the selector before, unless plain bits are shorter.
func writeSelectors(selectors []selector) []byte {
	var raw, coded writer
	var changes tokens
	raw.WriteBits(0b100, 3)
	for i, s := range selectors {
		raw.WriteBits(uint32(s), 32)
		for row := 0; i > 0 && row < 4; row++ {
			changes.symbol(0, int(uint8((s^selectors[i-1])>>(8*row))))
		}
	}
	coded.WriteBits(0b000, 3)
	codes := coded.codes(countSymbols([]tokens{changes}, 256))
	coded.WriteBits(uint32(selectors[0]), 32)
	coded.tokens(changes, codes...)
	return slices.MinFunc([][]byte{raw.Finish(), coded.Finish()}, func(a, b []byte) int { return len(a) - len(b) })
}
