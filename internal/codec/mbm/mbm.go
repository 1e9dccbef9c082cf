// Package mbm reads the uncompressed textures of Kerbal Space Program.
package mbm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
)

// The header is the magic, then width, height, kind and bits per pixel.
const (
	magic      = "\x03KSP"
	headerSize = 20
)

// Detect reports whether data starts as an .mbm file does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Decode returns the picture upright; the file has its bottom row first.
func Decode(data []byte) (*image.NRGBA, error) {
	if !Detect(data) || len(data) < headerSize {
		return nil, errors.New("not an .mbm image")
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }
	layout := pixels.Layout{Bytes: 3, Masks: [4]uint32{0xff, 0xff00, 0xff0000}}
	switch depth := word(16); depth {
	case 24:
	case 32:
		layout.Bytes, layout.Masks[3] = 4, 0xff000000
	default:
		return nil, fmt.Errorf("%d bits a pixel are not supported, only 24 and 32", depth)
	}
	img, err := layout.Unpack(data[headerSize:], word(4), word(8))
	if err == nil {
		pixels.FlipRows(img)
	}
	return img, err
}
