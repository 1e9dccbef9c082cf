// Package ktx2 writes two-dimensional textures in the KTX 2.0 container, without
// supercompression, so that each level can go to a GPU as it lies in the file.
//
// See the KTX File Format Specification, version 2.0.
package ktx2

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

const identifier = "\xabKTX 20\xbb\r\n\x1a\n"

const (
	headerBytes     = 80
	levelIndexBytes = 24
)

// Texture is an image with its mip levels.
type Texture struct {
	Format        Format
	Width, Height int
	// Levels holds rows of texels or blocks, top row first, for each level from
	// the largest down. Each level is half the one above, rounded down.
	Levels [][]byte
}

// Encode returns the texture as a file.
func (t Texture) Encode() ([]byte, error) {
	layout, err := t.check()
	if err != nil {
		return nil, err
	}
	descriptor := layout.descriptor()
	metadata := appendKeyValue(nil, "KTXwriter", "scenebatch")
	descriptorAt := headerBytes + levelIndexBytes*len(t.Levels)
	metadataAt := descriptorAt + len(descriptor)

	// The smallest level comes first, so that a stream can be shown early. Every
	// level is whole blocks, so aligning the first aligns them all.
	dataAt := roundUp(metadataAt+len(metadata), layout.blockBytes)
	size := dataAt
	for _, level := range t.Levels {
		size += len(level)
	}

	const typeSize, depth, layers, faces, supercompression = 1, 0, 0, 1, 0
	file := append(make([]byte, 0, size), identifier...)
	file = appendWords(file, int(t.Format), typeSize, t.Width, t.Height, depth, layers,
		faces, len(t.Levels), supercompression)
	file = appendWords(file, descriptorAt, len(descriptor), metadataAt, len(metadata))
	file = appendLongs(file, 0, 0) // no global data for supercompression
	levelAt := size
	for _, level := range t.Levels {
		levelAt -= len(level)
		file = appendLongs(file, levelAt, len(level), len(level))
	}
	file = append(append(file, descriptor...), metadata...)[:dataAt]
	for i := len(t.Levels) - 1; i >= 0; i-- {
		file = append(file, t.Levels[i]...)
	}
	return file, nil
}

func (t Texture) check() (layout, error) {
	l, known := t.Format.layout()
	if !known {
		return l, fmt.Errorf("ktx2: unknown format %d", t.Format)
	}
	if min(t.Width, t.Height) < 1 || len(t.Levels) < 1 || len(t.Levels) > bits.Len(uint(max(t.Width, t.Height))) {
		return l, fmt.Errorf("ktx2: a texture of %d×%d cannot have %d levels", t.Width, t.Height, len(t.Levels))
	}
	for i, level := range t.Levels {
		blocks := func(side int) int { return (max(1, side>>i) + l.blockSide - 1) / l.blockSide }
		if want := blocks(t.Width) * blocks(t.Height) * l.blockBytes; len(level) != want {
			return l, fmt.Errorf("ktx2: level %d has %d bytes, want %d", i, len(level), want)
		}
	}
	return l, nil
}

func appendKeyValue(dst []byte, key, value string) []byte {
	entry := key + "\x00" + value + "\x00"
	dst = append(appendWords(dst, len(entry)), entry...)
	return append(dst, make([]byte, roundUp(len(entry), 4)-len(entry))...)
}

func appendWords(dst []byte, values ...int) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
	}
	return dst
}

func appendLongs(dst []byte, values ...int) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(v))
	}
	return dst
}

func roundUp(n, multiple int) int {
	return (n + multiple - 1) / multiple * multiple
}
