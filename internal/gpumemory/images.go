package gpumemory

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// Format is how texels are stored: in blocks of some size.
type Format struct{ width, height, bytes int64 }

// The formats of decoded images.
var (
	RGBA8 = Format{1, 1, 4}
	BC7   = Format{4, 4, 16}
)

// chain returns the bytes of some mip levels, or for 0 of all down to one texel.
func (f Format) chain(width, height, levels int64) (size int64) {
	const longest = 1 << 20 // keeps the sum for a damaged header in range
	if min(width, height) == 0 || max(width, height) > longest {
		return 0
	}
	if all := int64(bits.Len64(uint64(max(width, height)))); levels == 0 || levels > all {
		levels = all
	}
	for level := range levels {
		across, down := max(width>>level, 1), max(height>>level, 1)
		size += (across + f.width - 1) / f.width * ((down + f.height - 1) / f.height) * f.bytes
	}
	return size
}

func ofImage(file []byte, decoded Format) int64 {
	switch imagetype.Of(file) {
	case "image/ktx2":
		return ofKTX2(file)
	case "image/vnd-ms.dds":
		const header = 128
		return int64(max(len(file)-header, 0)) // its levels are uploaded as they lie
	case "image/avif":
		return ofAVIF(file, decoded)
	}
	width, height, _ := texture.Size(file) // 0 if it is unreadable
	return decoded.chain(int64(width), int64(height), 0)
}

// ofKTX2 goes by the header and the data format descriptor: KTX 2.0, sections 3 and 3.10.
func ofKTX2(file []byte) int64 {
	const (
		headerSize, descriptorSize, sampleSize = 80, 28, 16
		etc1s, uastc                           = 163, 166 // colour models
	)
	if len(file) < headerSize {
		return 0
	}
	field := func(offset int) int64 { return int64(binary.LittleEndian.Uint32(file[offset:])) }
	width, height, levels := field(20), max(field(24), 1), field(40)
	descriptor := file[min(field(48), int64(len(file))):]
	if len(descriptor) < descriptorSize {
		return 0
	}
	format := Format{int64(descriptor[16]) + 1, int64(descriptor[17]) + 1, int64(descriptor[20])}
	switch model := descriptor[12]; {
	case model == etc1s: // each slice, of colour or of alpha, is transcoded to 8 bytes a block
		format.bytes = 8 * min(max((field(52)-descriptorSize)/sampleSize, 1), 2)
	case model == uastc, format.bytes == 0 && format.width > 1:
		format.bytes = 16
	case format.bytes == 0: // older writers leave it out under supercompression
		format.bytes = RGBA8.bytes
	}
	return format.chain(width, height, levels)
}

// ofAVIF goes by the first property of spatial extents: ISO 23008-12, section 6.5.3.
func ofAVIF(file []byte, decoded Format) int64 {
	_, extents, _ := bytes.Cut(file, []byte("\x00\x00\x00\x14ispe\x00\x00\x00\x00"))
	if len(extents) < 8 {
		return 0
	}
	return decoded.chain(int64(binary.BigEndian.Uint32(extents)), int64(binary.BigEndian.Uint32(extents[4:])), 0)
}
