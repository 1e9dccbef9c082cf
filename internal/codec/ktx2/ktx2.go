// Package ktx2 is the KTX 2.0 container for two-dimensional textures. It writes
// GPU formats, whose levels can go to a GPU as they lie in the file, and it
// writes and reads Basis Universal, without looking into the blocks.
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
	c := container{
		format: t.Format, width: t.Width, height: t.Height,
		descriptor: layout.descriptor(), alignment: layout.blockBytes,
	}
	for _, data := range t.Levels {
		c.levels = append(c.levels, level{data, len(data)})
	}
	return c.encode(), nil
}

// A scheme is a kind of supercompression.
type scheme int

const (
	schemeNone scheme = iota
	schemeBasisLZ
	schemeZstandard
)

type level struct {
	data          []byte // as stored
	inflatedBytes int
}

// A container holds the parts of a file.
type container struct {
	format             Format
	width, height      int
	scheme             scheme
	descriptor, global []byte
	levels             []level
	alignment          int // of the levels
}

func (c container) encode() []byte {
	metadata := appendKeyValue(nil, "KTXwriter", "scenebatch")
	descriptorAt := headerBytes + levelIndexBytes*len(c.levels)
	metadataAt := descriptorAt + len(c.descriptor)
	globalAt, end := 0, metadataAt+len(metadata)
	if len(c.global) > 0 {
		globalAt = roundUp(end, 8)
		end = globalAt + len(c.global)
	}

	// The smallest level comes first, so that a stream can be shown early. Every
	// level that needs it is whole blocks, so aligning the first aligns them all.
	size := roundUp(end, c.alignment)
	for _, level := range c.levels {
		size += len(level.data)
	}

	const typeSize, depth, layers, faces = 1, 0, 0, 1
	file := append(make([]byte, 0, size), identifier...)
	file = appendWords(file, int(c.format), typeSize, c.width, c.height, depth, layers,
		faces, len(c.levels), int(c.scheme))
	file = appendWords(file, descriptorAt, len(c.descriptor), metadataAt, len(metadata))
	file = appendLongs(file, globalAt, len(c.global))
	levelAt := size
	for _, level := range c.levels {
		levelAt -= len(level.data)
		file = appendLongs(file, levelAt, len(level.data), level.inflatedBytes)
		copy(file[levelAt:size], level.data)
	}
	file = append(append(file, c.descriptor...), metadata...)[:size]
	copy(file[globalAt:], c.global)
	return file
}

func (t Texture) check() (layout, error) {
	l, known := t.Format.layout()
	if !known {
		return l, fmt.Errorf("ktx2: unknown format %d", t.Format)
	}
	if err := checkLevelCount(t.Width, t.Height, len(t.Levels)); err != nil {
		return l, err
	}
	return l, l.checkLevels(t.Width, t.Height, t.Levels)
}

func checkLevelCount(width, height, count int) error {
	if min(width, height) < 1 || count < 1 || count > bits.Len(uint(max(width, height))) {
		return fmt.Errorf("ktx2: a texture of %d×%d cannot have %d levels", width, height, count)
	}
	return nil
}

func (l layout) checkLevels(width, height int, levels [][]byte) error {
	for i, level := range levels {
		if want := l.levelBytes(width, height, i); len(level) != want {
			return fmt.Errorf("ktx2: level %d has %d bytes, want %d", i, len(level), want)
		}
	}
	return nil
}

func (l layout) levelBytes(width, height, level int) int {
	blocks := func(side int) int { return (max(1, side>>level) + l.blockSide - 1) / l.blockSide }
	return blocks(width) * blocks(height) * l.blockBytes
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
