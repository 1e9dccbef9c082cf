package etc1s

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

var (
	errGlobal = errors.New("etc1s: the codebooks are damaged or cut short")
	errSlice  = errors.New("etc1s: the blocks are damaged or cut short")
	errVideo  = errors.New("etc1s: the texture is a video, which is not supported")
)

// Decode returns one level of a 2D texture, given the global data and the level's own bytes and size.
// It allocates the image only once all blocks have proved sound.
func Decode(global []byte, levelCount, level int, data []byte, width, height int) (*image.NRGBA, error) {
	if err := pixels.Check(width, height); err != nil {
		return nil, fmt.Errorf("etc1s: %w", err)
	}
	if level < 0 || level >= levelCount {
		return nil, fmt.Errorf("etc1s: there is no level %d among %d", level, levelCount)
	}
	d, err := newDecoder(global, levelCount)
	if err != nil {
		return nil, err
	}
	var planes [2][]block
	for i, slice := range d.images[level].Slices {
		if i > 0 && slice.Length == 0 {
			break
		}
		if uint64(slice.Offset)+uint64(slice.Length) > uint64(len(data)) {
			return nil, errSlice
		}
		planes[i], err = d.readSlice(data[slice.Offset:][:slice.Length], blocksAlong(width), blocksAlong(height))
		if err != nil {
			return nil, err
		}
	}
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	across := blocksAlong(width)
	parallel.Ranges(len(planes[0]), 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t := paint(&d.shades[planes[0][i].endpoint], d.selectors[planes[0][i].selector])
			if planes[1] != nil {
				t.setAlpha(paint(&d.shades[planes[1][i].endpoint], d.selectors[planes[1][i].selector]))
			}
			t.store(m, i%across, i/across)
		}
	})
	return m, nil
}

// A decoder holds the global data.
type decoder struct {
	images      []imageDesc
	shades      [][4][4]uint8 // of each endpoint
	selectors   []selector
	codes       [sliceCodes]lookup
	historySize int
}

func newDecoder(global []byte, levelCount int) (*decoder, error) {
	var h header
	at, err := binary.Decode(global, binary.LittleEndian, &h)
	if err != nil || h.EndpointCount == 0 || h.SelectorCount == 0 {
		return nil, errGlobal
	}
	streamBytes := int64(h.EndpointBytes) + int64(h.SelectorBytes) + int64(h.TableBytes) + int64(h.ExtendedBytes)
	imageBytes := int64(levelCount) * int64(binary.Size(imageDesc{}))
	if levelCount > len(global) || int64(at)+imageBytes+streamBytes > int64(len(global)) {
		return nil, errGlobal
	}
	d := &decoder{images: make([]imageDesc, levelCount)}
	if _, err := binary.Decode(global[at:], binary.LittleEndian, d.images); err != nil {
		return nil, errGlobal
	}
	for _, desc := range d.images {
		const isPFrame = 2
		if desc.Flags&isPFrame != 0 {
			return nil, errVideo
		}
	}
	streams := global[at+int(imageBytes):]
	endpoints := reader{data: streams[:h.EndpointBytes]}
	selectors := reader{data: streams[h.EndpointBytes:][:h.SelectorBytes]}
	tables := reader{data: streams[h.EndpointBytes:][h.SelectorBytes:][:h.TableBytes]}
	d.shades = endpoints.endpointShades(int(h.EndpointCount))
	d.selectors = selectors.selectors(int(h.SelectorCount))
	for i := range d.codes {
		d.codes[i] = tables.code()
	}
	d.historySize = tables.bits(13)
	if endpoints.failed || selectors.failed || tables.failed {
		return nil, errGlobal
	}
	return d, nil
}

func (r *reader) endpointShades(count int) (shades [][4][4]uint8) {
	codes := [...]lookup{r.code(), r.code(), r.code(), r.code()}
	gray := r.bits(1) == 1
	for e := endpointBeforeFirst; len(shades) < count && !r.failed; {
		e.intensity = (e.intensity + uint8(r.symbol(codes[intensityCode]))) & 7
		for c, before := range e.color {
			if gray && c > 0 {
				e.color[c] = e.color[0]
			} else {
				e.color[c] = (before + uint8(r.symbol(codes[colorCodeAfter(before)]))) & 31
			}
		}
		shades = append(shades, e.shades())
	}
	return shades
}

func (r *reader) selectors(count int) (selectors []selector) {
	if r.bits(2) != 0 { // reserved
		r.failed = true
	}
	raw := r.bits(1) == 1
	var changes lookup
	if !raw {
		changes = r.code()
	}
	for s := selector(0); len(selectors) < count && !r.failed; {
		if raw || len(selectors) == 0 {
			s = selector(r.bits(32))
		} else {
			for row := range 4 {
				s ^= selector(uint8(r.symbol(changes))) << (8 * row)
			}
		}
		selectors = append(selectors, s)
	}
	return selectors
}

// A sliceReader holds what one block of a slice leaves to the next.
type sliceReader struct {
	*decoder
	reader
	history                    history
	lastPredictions            uint8
	predictionRun, selectorRun int
}

func (d *decoder) readSlice(data []byte, across, down int) ([]block, error) {
	r := sliceReader{decoder: d, reader: reader{data: data}, history: newHistory(d.historySize)}
	predictions := make([]uint8, (across+1)/2)
	var blocks []block
	var index int
	for y := range down {
		for x := range across {
			if x%2 == 0 && y%2 == 0 {
				predictions[x/2] = r.nextPredictions()
			}
			switch from := predictions[x/2] >> (y%2*4 + x%2*2) & 3; {
			case from == fromLeft && x > 0:
			case from == fromAbove && y > 0:
				index = int(blocks[len(blocks)-across].endpoint)
			case from == fromAboveLeft && x > 0 && y > 0:
				index = int(blocks[len(blocks)-across-1].endpoint)
			case from == fromDelta:
				index += r.symbol(d.codes[deltaCode])
				if index >= len(d.shades) {
					index -= len(d.shades)
				}
			default:
				return nil, errSlice
			}
			blocks = append(blocks, block{uint16(index), r.nextSelector()})
			if r.failed || index >= len(d.shades) {
				return nil, errSlice
			}
		}
	}
	return blocks, nil
}

// nextPredictions returns two bits for each of 2×2 blocks.
func (r *sliceReader) nextPredictions() uint8 {
	if r.predictionRun > 0 {
		r.predictionRun--
		return r.lastPredictions
	}
	switch symbol := r.symbol(r.codes[predictionCode]); {
	case symbol < repeatPrediction:
		r.lastPredictions = uint8(symbol)
	case symbol == repeatPrediction:
		r.predictionRun = r.chunked(predictionChunkBits) + minRun - 1
	default:
		r.failed = true
	}
	return r.lastPredictions
}

// nextSelector reads an index into the codebook, a place in the history, or a run of the history's first place.
func (r *sliceReader) nextSelector() uint16 {
	if r.selectorRun > 0 {
		r.selectorRun--
		return r.history.use(0)
	}
	symbol := r.symbol(r.codes[selectorCode])
	switch place := symbol - len(r.decoder.selectors); {
	case place < 0:
		if r.historySize > 0 {
			r.history.add(uint16(symbol))
		}
		return uint16(symbol)
	case place < r.historySize:
		return r.history.use(place)
	case place == r.historySize && place > 0:
		run := r.symbol(r.codes[runCode])
		if run == longRun {
			run = r.chunked(runChunkBits)
		}
		r.selectorRun = run + minRun - 1
		return r.history.use(0)
	}
	r.failed = true
	return 0
}
