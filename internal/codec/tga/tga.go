// Package tga reads Truevision TGA images: true colour, grey or colour-mapped,
// plain or run-length encoded. The format has no signature to detect.
package tga

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
)

type header struct {
	IDLength, HasMap, Type uint8
	MapFirst, MapLength    uint16
	MapBits                uint8
	_                      [2]uint16
	Width, Height          uint16
	Bits, Descriptor       uint8
}

// Image types, and the bit that marks run-length encoding.
const (
	colorMapped = 1
	trueColor   = 2
	grey        = 3
	runLength   = 8
)

// Bits of the descriptor.
const (
	alphaBits   = 0x0f
	rightToLeft = 0x10
	topToBottom = 0x20
)

// ErrFormat is the error for data that does not start as a TGA file could.
var ErrFormat = errors.New("not a .tga image")

var errShort = errors.New("the file ends before its pixels do")

// Decode returns the picture upright, whichever corner the file starts in.
func Decode(data []byte) (*image.NRGBA, error) {
	var h header
	size, err := binary.Decode(data, binary.LittleEndian, &h)
	if kind := h.Type &^ runLength; err != nil || h.HasMap > 1 || kind < colorMapped || kind > grey {
		return nil, ErrFormat
	}
	mapStart := size + int(h.IDLength)
	mapEnd := mapStart + int(h.HasMap)*int(h.MapLength)*byteCount(h.MapBits)
	if len(data) < mapEnd {
		return nil, errShort
	}
	img, err := h.decode(data[mapStart:mapEnd], data[mapEnd:])
	if err != nil {
		return nil, err
	}
	if h.Descriptor&topToBottom == 0 {
		pixels.FlipRows(img)
	}
	if h.Descriptor&rightToLeft != 0 {
		mirror(img)
	}
	return img, nil
}

func (h header) decode(colorMap, data []byte) (*image.NRGBA, error) {
	width, height := int(h.Width), int(h.Height)
	if err := pixels.Check(width, height); err != nil {
		return nil, err
	}
	layout, err := h.layout()
	if err == nil && h.Type&runLength != 0 {
		data, err = expand(data, width*height, byteCount(h.Bits))
	}
	if err == nil && h.Type&^runLength == colorMapped {
		data, err = h.lookUp(colorMap, data, width*height)
	}
	if err != nil {
		return nil, err
	}
	return layout.Unpack(data, width, height)
}

func byteCount(bits uint8) int { return (int(bits) + 7) / 8 }

// layout describes a pixel, or an entry of the colour map.
func (h header) layout() (pixels.Layout, error) {
	kind, bits := h.Type&^runLength, h.Bits
	if kind == colorMapped && bits == 8 {
		kind, bits = trueColor, h.MapBits
	}
	l := pixels.Layout{Bytes: byteCount(bits)}
	switch {
	case kind == grey && bits == 8:
		l.Masks = [4]uint32{0xff, 0xff, 0xff}
	case kind == grey && bits == 16:
		l.Masks = [4]uint32{0xff, 0xff, 0xff, 0xff00}
	case kind == trueColor && bits == 16 && h.Descriptor&alphaBits == 1:
		l.Masks = [4]uint32{0x7c00, 0x3e0, 0x1f, 0x8000}
	case kind == trueColor && (bits == 15 || bits == 16):
		l.Masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case kind == trueColor && bits == 24:
		l.Masks = [4]uint32{0xff0000, 0xff00, 0xff}
	case kind == trueColor && bits == 32:
		// Real files have alpha here even where the descriptor counts no bits of it.
		l.Masks = [4]uint32{0xff0000, 0xff00, 0xff, 0xff000000}
	default:
		return l, fmt.Errorf("%d bits a pixel are not supported in image type %d", bits, h.Type)
	}
	return l, nil
}

// expand undoes run-length encoding. Packets may cross rows.
func expand(data []byte, count, size int) ([]byte, error) {
	const longestRun = 128
	if len(data)/(1+size) < count/longestRun {
		return nil, errShort
	}
	out := make([]byte, 0, (count+longestRun)*size)
	for len(out) < count*size {
		if len(data) == 0 {
			return nil, errShort
		}
		n := int(data[0]%longestRun) + 1
		stored, repeats := n*size, 1
		if data[0] >= longestRun {
			stored, repeats = size, n
		}
		if len(data) <= stored {
			return nil, errShort
		}
		for range repeats {
			out = append(out, data[1:1+stored]...)
		}
		data = data[1+stored:]
	}
	return out, nil
}

// lookUp replaces each index by its entry of the colour map.
func (h header) lookUp(colorMap, indices []byte, count int) ([]byte, error) {
	if len(indices) < count {
		return nil, errShort
	}
	size := byteCount(h.MapBits)
	out := make([]byte, 0, count*size)
	for _, index := range indices[:count] {
		at := (int(index) - int(h.MapFirst)) * size
		if at < 0 || at >= len(colorMap) {
			return nil, fmt.Errorf("colour %d is not in the colour map", index)
		}
		out = append(out, colorMap[at:at+size]...)
	}
	return out, nil
}

func mirror(img *image.NRGBA) {
	for row := range slices.Chunk(img.Pix, img.Stride) {
		slices.Reverse(row)
		for pixel := range slices.Chunk(row, 4) {
			slices.Reverse(pixel)
		}
	}
}
