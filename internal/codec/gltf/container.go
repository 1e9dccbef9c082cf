// Package gltf turns glTF 2.0 files into scenes and back, losing nothing. It
// opens no files itself: side files come through a [Resolver], and output goes
// to writers.
package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// The glTF 2.0 specification, chapter 4: "GLB File Format Specification".
const (
	glbMagic        = "glTF"
	glbHeaderSize   = 12
	chunkHeaderSize = 8
	chunkJSON       = "JSON"
	chunkBinary     = "BIN\x00"

	// maxGLBSize is the most that a GLB header can state.
	maxGLBSize = math.MaxUint32
)

var errVersion1 = errors.New("this is glTF 1.0, and glTF 2.0 is needed; convert it or export it again")

// Recognize reports whether data starts like a .glb or .gltf file.
func Recognize(data []byte) bool {
	head := usertext.Decode(data[:min(len(data), 4096)])
	return bytes.HasPrefix(data, []byte(glbMagic)) || bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
}

// container is the parts of a file. The binary chunk shares the file's memory.
type container struct {
	json, binary []byte
	otherChunks  int
}

func split(data []byte) (container, error) {
	if !bytes.HasPrefix(data, []byte(glbMagic)) {
		return container{json: usertext.Decode(data)}, nil
	}
	if len(data) < glbHeaderSize {
		return container{}, fmt.Errorf("the file is truncated: it ends after %d bytes, within its header", len(data))
	}
	switch version := binary.LittleEndian.Uint32(data[4:]); version {
	case 1:
		return container{}, errVersion1
	case 2:
	default:
		return container{}, fmt.Errorf("this is GLB version %d, and version 2 is needed", version)
	}
	promised := int64(binary.LittleEndian.Uint32(data[8:]))
	if promised > int64(len(data)) {
		return container{}, fmt.Errorf(
			"the file is truncated: its header promises %d bytes, but it has %d; copy or download it again",
			promised, len(data))
	}
	return splitChunks(data[glbHeaderSize:], int64(len(data))-promised)
}

// splitChunks reads the chunks that start before the last trailing bytes. Some
// exporters leave the headers out of the file's length, so one may reach into those.
func splitChunks(rest []byte, trailing int64) (c container, err error) {
	for int64(len(rest)) >= chunkHeaderSize+trailing {
		size, kind := int64(binary.LittleEndian.Uint32(rest)), string(rest[4:chunkHeaderSize])
		rest = rest[chunkHeaderSize:]
		if size > int64(len(rest)) {
			if kind != chunkJSON && kind != chunkBinary {
				break // padding or junk
			}
			return container{}, fmt.Errorf("the file is truncated: chunk %q promises %d bytes, but %d remain",
				kind, size, len(rest))
		}
		switch {
		case kind == chunkJSON && c.json == nil:
			c.json = bytes.TrimPrefix(bytes.TrimRight(rest[:size], "\x00"), []byte("\ufeff"))
		case kind == chunkBinary && c.binary == nil:
			c.binary = rest[:size:size]
		case size > 0:
			c.otherChunks++
		}
		rest = rest[size:]
	}
	if c.json == nil {
		return container{}, errors.New("the GLB has no JSON chunk")
	}
	return c, nil
}

// glbPrefix returns all of a GLB that comes before its binary data.
func glbPrefix(json []byte, binarySize int64) []byte {
	le := binary.LittleEndian
	prefix := le.AppendUint32(le.AppendUint32([]byte(glbMagic), 2), 0)
	prefix = append(le.AppendUint32(prefix, uint32(align4(len(json)))), chunkJSON...)
	prefix = append(append(prefix, json...), "   "[:align4(len(json))-len(json)]...)
	if binarySize > 0 {
		prefix = append(le.AppendUint32(prefix, uint32(binarySize)), chunkBinary...)
	}
	le.PutUint32(prefix[8:], uint32(int64(len(prefix))+binarySize))
	return prefix
}

func align4(n int) int { return (n + 3) &^ 3 }
