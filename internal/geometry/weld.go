// Package geometry holds kernels over plain slices of vertices and indices.
// They know nothing of scenes or files, and trust their callers' indices.
package geometry

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Scratch is working memory for the kernels, so that a worker which goes
// through thousands of meshes allocates only for the largest. Its zero value is ready.
type Scratch struct {
	hashes                        []uint64
	table, remap                  []uint32
	offsets, adjacent, live, time []uint32
	deadEnds, reordered           []uint32
	emitted                       []bool
}

// Weld makes indices refer to the first of each set of vertices that have the
// same bytes in every stream. The streams must be equally long.
func (s *Scratch) Weld(indices []uint32, streams []vertexfmt.Array) {
	count := streams[0].Count
	s.hashes = raw.Resize(s.hashes, count)
	parallel.Ranges(count, 1<<15, func(lo, hi int) {
		clear(s.hashes[lo:hi])
		for i := range streams {
			hashStream(s.hashes[lo:hi], new(streams[i].Slice(lo, hi)))
		}
	})

	shift := 64 - bits.Len(uint(2*count))
	s.table, s.remap = raw.Resize(s.table, 1<<(64-shift)), raw.Resize(s.remap, count)
	clear(s.table) // holds a vertex plus one, so that zero is a free slot
	table, remap, hashes, duplicates := s.table, s.remap, s.hashes, false
	for vertex, hash := range hashes {
		for slot := int(hash >> shift); ; slot = (slot + 1) & (len(table) - 1) {
			first := int(table[slot]) - 1
			if first < 0 {
				table[slot], remap[vertex] = uint32(vertex+1), uint32(vertex)
				break
			}
			if hashes[first] == hash && equalVertices(streams, first, vertex) {
				remap[vertex], duplicates = uint32(first), true
				break
			}
		}
	}
	if duplicates {
		for i, vertex := range indices {
			indices[i] = remap[vertex]
		}
	}
}

func equalVertices(streams []vertexfmt.Array, a, b int) bool {
	for i := range streams {
		if !bytes.Equal(streams[i].Element(a), streams[i].Element(b)) {
			return false
		}
	}
	return true
}

// hashStream mixes each element of stream into its vertex's hash.
func hashStream(hashes []uint64, stream *vertexfmt.Array) {
	le, size, stride := binary.LittleEndian, stream.Format.Size(), stream.Stride
	if size >= 8 && size <= 16 { // nearly every attribute: two loads that may overlap
		for i := range hashes {
			element := stream.Data[i*stride:][:size]
			hashes[i] = mix(hashes[i], le.Uint64(element), le.Uint64(element[size-8:]))
		}
		return
	}
	for i := range hashes {
		for element := stream.Element(i); len(element) > 0; {
			var word [8]byte
			element = element[copy(word[:], element):]
			hashes[i] = mix(hashes[i], le.Uint64(word[:]), 0)
		}
	}
}

func mix(hash, a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^hash^0xd6e8feb86659fd93)
	return high ^ low
}

// Renumber numbers the vertices in the order in which indices first use them,
// which is the best order for fetching and for compression. It appends the old
// number of each new vertex to order. Unused vertices get none.
func (s *Scratch) Renumber(order, indices []uint32, vertices int) []uint32 {
	s.remap = raw.Resize(s.remap, vertices)
	clear(s.remap) // holds the new number plus one
	remap, start := s.remap, len(order)
	for i, vertex := range indices {
		if remap[vertex] == 0 {
			order = append(order, vertex)
			remap[vertex] = uint32(len(order) - start)
		}
		indices[i] = remap[vertex] - 1
	}
	return order
}
