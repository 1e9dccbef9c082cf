// Package obj reads Wavefront OBJ geometry and MTL materials from bytes. It
// opens no files and keeps the formats' own conventions, such as texture
// coordinates that start at the bottom left. Equal input gives equal values on
// any number of CPUs, and no value shares memory with the input.
//
// An OBJ file is cut into chunks of whole statements, which three parallel
// passes go over. The first counts lines and vertices, so that each chunk knows
// what lies before it. The second reads vertices into their final places. The
// third reads and triangulates faces, which are then indexed in file order.
package obj

import (
	"bytes"
	"context"
	"io"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Model is the content of an OBJ file.
type Model struct {
	// Primitives has one entry for each object, group, material and mode that
	// occur together, in order of first use. A file of vertices alone is one
	// primitive of points.
	Primitives []Primitive
	// Origin is what positions are relative to. It is zero unless the model is
	// so far out, for its size, that float32 would deform it.
	Origin [3]float64
	// Libraries are the MTL files that the model names, as it spells them.
	Libraries []string
	// FreeForms counts the curves and surfaces, which are not tessellated.
	FreeForms int
}

// Mode is what a primitive's indices list.
type Mode uint8

// The modes.
const (
	Triangles Mode = iota
	Lines
	Points
)

// Part is what the elements of a primitive have in common. A name that the file
// does not give is empty.
type Part struct {
	Object, Group, Material string
	Mode                    Mode
}

// Primitive is indexed geometry. An attribute that none of it has is nil. Where
// only some of it has one, the rest gets flat normals, zero UVs or white.
type Primitive struct {
	Part
	Positions [][3]float32
	Normals   [][3]float32 // of unit length, and only on triangles
	UVs       [][2]float32
	Colors    [][3]float32 // sRGB, from 0 to 1
	Indices   []uint32
}

// chunkSize keeps a chunk's text and what is read from it in a core's own cache.
const chunkSize = 256 << 10

// Decode reads an OBJ file. It passes over statements that it does not know.
// Each pass reads the file anew, which takes less time than faulting in the pages to hold it.
func Decode(ctx context.Context, file *io.SectionReader) (*Model, error) {
	return decode(ctx, file, chunkSize)
}

func decode(ctx context.Context, file *io.SectionReader, chunkSize int) (*Model, error) {
	text, err := plainSource(file)
	if err != nil {
		return nil, err
	}
	chunks, err := split(text, chunkSize)
	if err != nil {
		return nil, err
	}
	total, err := countStatements(ctx, chunks)
	if err != nil {
		return nil, err
	}
	pool, err := readPool(ctx, chunks, total)
	if err != nil {
		return nil, err
	}
	index := newIndexer(pool)
	err = parallel.Ordered(ctx, len(chunks),
		func(e *elements, i int) error { return e.read(&chunks[i], pool) },
		func(e *elements, _ int) error { return index.add(e) })
	if err != nil {
		return nil, err
	}
	return index.finish(), nil
}

// Detect reports whether data looks like an OBJ file. The format has no
// signature, so this looks for a well-formed vertex that nothing but a few
// unknown statements and any number of known ones and comments precede.
func Detect(data []byte) bool {
	const window, maxUnknown = 256 << 10, 8
	text := plainText(data[:min(len(data), window)])
	if bytes.IndexByte(bytes.TrimRight(text, "\x00"), 0) >= 0 {
		return false
	}
	unknown := 0
	for s := (scanner{text: unfold(text)}); s.more() && unknown <= maxUnknown; s.nextLine() {
		switch s.keyword() {
		case positionKeyword:
			var xyz [3]float64
			if n, err := s.numbers(xyz[:]); err == nil && n == len(xyz) {
				return true
			}
			unknown++
		case unknownKeyword:
			unknown++
		}
	}
	return false
}
