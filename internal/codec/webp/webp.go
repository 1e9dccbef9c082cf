// Package webp writes WebP images: lossy ones as RFC 6386 describes them, and the container, alpha and lossless
// ones as RFC 9649 does. All arithmetic is in integers, so the bytes are the same on any computer.
package webp

import (
	"context"
	"encoding/binary"
	"errors"
	"image"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

const (
	// MaxSide is the most texels that an image can have in a row or column.
	MaxSide = 1<<14 - 1
	// MaxQuantizer is the coarsest that [Lossy] takes. The finest is 0.
	MaxQuantizer = 127
)

// ErrSize says that an image is empty, or too large for the format.
var ErrSize = errors.New("WebP cannot hold an image of this size")

// Lossy encodes the colour of m with half its resolution in chroma, and its alpha exactly.
// Colour under zero alpha is kept like any other, since a GPU's filters read it.
func Lossy(ctx context.Context, m *image.NRGBA, quantizer int) ([]byte, error) {
	if !fits(m) {
		return nil, ErrSize
	}
	waitForAlpha := parallel.Start(func() []byte { return alphaChunk(m) })
	frame, err := encodeFrame(ctx, toPlanes(m), min(max(quantizer, 0), MaxQuantizer))
	alpha := waitForAlpha()
	if err != nil {
		return nil, err
	}
	if alpha == nil {
		return container(chunk{"VP8 ", frame}), nil
	}
	const hasAlpha = 1 << 4
	features := appendUint24(appendUint24([]byte{hasAlpha, 0, 0, 0}, m.Rect.Dx()-1), m.Rect.Dy()-1)
	return container(chunk{"VP8X", features}, chunk{"ALPH", alpha}, chunk{"VP8 ", frame}), nil
}

// Lossless encodes m at full resolution. Red, green and blue may each be off by the tolerance, which
// makes a noisy image much smaller. Alpha is exact, and with a tolerance of 0 so is all else.
func Lossless(m *image.NRGBA, tolerance int) ([]byte, error) {
	if !fits(m) {
		return nil, ErrSize
	}
	const signature, version = 0x2f, 0
	var w bitWriter
	w.WriteBits(signature, 8)
	w.WriteBits(uint32(m.Rect.Dx()-1), 14)
	w.WriteBits(uint32(m.Rect.Dy()-1), 14)
	w.WriteFlag(!m.Opaque())
	w.WriteBits(version, 3)
	w.writeImage(toRaster(m, func(p []byte) argb { return pack(p[3], p[0], p[1], p[2]) }), tolerance)
	return container(chunk{"VP8L", w.Finish()}), nil
}

// IsLossy reports whether a file is a WebP with a lossy image.
func IsLossy(file []byte) bool {
	const headerSize, chunkHeaderSize = 12, 8
	if len(file) < headerSize || string(file[:4]) != "RIFF" || string(file[8:12]) != "WEBP" {
		return false
	}
	for at := int64(headerSize); at+chunkHeaderSize <= int64(len(file)); {
		if string(file[at:at+4]) == "VP8 " {
			return true
		}
		at += chunkHeaderSize + (int64(binary.LittleEndian.Uint32(file[at+4:]))+1)&^1
	}
	return false
}

func fits(m *image.NRGBA) bool {
	return !m.Rect.Empty() && max(m.Rect.Dx(), m.Rect.Dy()) <= MaxSide
}

// alphaChunk returns nil for an opaque image. Alpha is stored as the green of a lossless one.
func alphaChunk(m *image.NRGBA) []byte {
	if m.Opaque() {
		return nil
	}
	const compressedUnfiltered = 1
	var w bitWriter
	w.WriteBits(compressedUnfiltered, 8)
	w.writeImage(toRaster(m, func(p []byte) argb { return pack(255, 0, p[3], 0) }), 0)
	return w.Finish()
}

type chunk struct {
	name string
	data []byte
}

func container(chunks ...chunk) []byte {
	file := []byte("RIFF....WEBP")
	for _, c := range chunks {
		file = binary.LittleEndian.AppendUint32(append(file, c.name...), uint32(len(c.data)))
		file = append(file, c.data...)
		if len(c.data)%2 == 1 {
			file = append(file, 0)
		}
	}
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	return file
}

func appendUint24(dst []byte, v int) []byte { return append(dst, byte(v), byte(v>>8), byte(v>>16)) }

func clamp(v int32) uint8 { return uint8(min(max(v, 0), 255)) }

func abs(v int32) int32 { return max(v, -v) }
