// Package dds reads the largest level of a DirectDraw Surface: BC1 to BC5, BC7,
// and uncompressed pixels of up to 32 bits.
package dds

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"github.com/woozymasta/bcn"

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
)

const magic = "DDS "

// header is DDS_HEADER with its DDS_PIXELFORMAT, behind the magic.
type header struct {
	_             [3]uint32
	Height, Width uint32
	_             [15]uint32
	Flags         uint32
	FourCC        [4]byte
	Bits          uint32
	Masks         [4]uint32
	_             [5]uint32
}

// Flags of the pixel format.
const (
	hasAlpha  = 0x1 | 0x2
	hasFourCC = 0x4
	luminance = 0x20000
)

// Detect reports whether data starts as a .dds file does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Decode returns the rows in the order of the file, which Kerbal Space Program
// and other OpenGL-minded programs take to start at the bottom.
func Decode(data []byte) (*image.NRGBA, error) {
	var h header
	size, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil || !Detect(data) {
		return nil, errors.New("not a .dds image")
	}
	data = data[size:]
	if h.Flags&hasFourCC == 0 {
		return h.unpack(data)
	}
	code := string(h.FourCC[:])
	const dx10HeaderSize = 20
	if code == "DX10" && len(data) >= dx10HeaderSize {
		code, data = fmt.Sprint("DXGI ", binary.LittleEndian.Uint32(data)), data[dx10HeaderSize:]
	}
	switch code {
	case "DXT1", "DXGI 70", "DXGI 71", "DXGI 72":
		return h.decompress(data, bcn.FormatBC1, 8)
	case "DXT3", "DXGI 73", "DXGI 74", "DXGI 75":
		return h.decompress(data, bcn.FormatBC2, 16)
	case "DXT5", "DXGI 76", "DXGI 77", "DXGI 78":
		return h.decompress(data, bcn.FormatBC3, 16)
	case "ATI1", "BC4U", "DXGI 79", "DXGI 80":
		return h.decompress(data, bcn.FormatBC4, 8)
	case "ATI2", "BC5U", "DXGI 82", "DXGI 83":
		return h.decompress(data, bcn.FormatBC5, 16)
	case "DXGI 97", "DXGI 98", "DXGI 99":
		return h.decompress(data, bcn.FormatBC7, 16)
	case "DXGI 27", "DXGI 28", "DXGI 29":
		h.Flags, h.Bits, h.Masks = hasAlpha, 32, [4]uint32{0xff, 0xff00, 0xff0000, 0xff000000}
	case "DXGI 87", "DXGI 90", "DXGI 91":
		h.Flags, h.Bits, h.Masks = hasAlpha, 32, [4]uint32{0xff0000, 0xff00, 0xff, 0xff000000}
	default:
		return nil, fmt.Errorf("the pixel format %q is not supported", code)
	}
	return h.unpack(data)
}

func (h header) unpack(data []byte) (*image.NRGBA, error) {
	if h.Bits == 0 || h.Bits > 32 || h.Bits%8 != 0 {
		return nil, fmt.Errorf("%d bits a pixel are not supported", h.Bits)
	}
	if h.Flags&hasAlpha == 0 {
		h.Masks[3] = 0
	}
	if h.Flags&luminance != 0 {
		h.Masks[1], h.Masks[2] = h.Masks[0], h.Masks[0]
	}
	return pixels.Layout{Bytes: int(h.Bits / 8), Masks: h.Masks}.Unpack(data, int(h.Width), int(h.Height))
}

func (h header) decompress(data []byte, format bcn.Format, blockSize int) (*image.NRGBA, error) {
	width, height := int(h.Width), int(h.Height)
	if err := pixels.Check(width, height); err != nil {
		return nil, err
	}
	size := (width + 3) / 4 * ((height + 3) / 4) * blockSize
	if len(data) < size {
		return nil, fmt.Errorf("the file ends before its %d×%d pixels do", width, height)
	}
	// Callers decode images side by side, and the library's workers never end.
	return bcn.DecodeImageWithOptions(data[:size], width, height, format, &bcn.DecodeOptions{Workers: 1})
}
