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
	hashes              []uint64
	table, firsts       []uint32
	numbers             []uint32 // all zero between calls
	corners             buckets  // by vertex
	live, time          []uint32
	deadEnds, reordered []uint32
	emitted             []bool
}

// Weld makes indices refer to the first of each set of equal vertices.
func (s *Scratch) Weld(indices []uint32, streams []vertexfmt.Array) {
	if firsts, duplicates := s.FirstEqual(streams...); duplicates {
		for i, vertex := range indices {
			indices[i] = firsts[vertex]
		}
	}
}

// FirstEqual returns for each vertex the first that has the same bytes in every stream, in memory
// that the next call reuses. The streams must be equally long.
func (s *Scratch) FirstEqual(streams ...vertexfmt.Array) (firsts []uint32, duplicates bool) {
	count := streams[0].Count
	s.hashes = raw.Resize(s.hashes, count)
	parallel.Ranges(count, 1<<15, func(lo, hi int) {
		clear(s.hashes[lo:hi])
		for i := range streams {
			hashStream(s.hashes[lo:hi], new(streams[i].Slice(lo, hi)))
		}
	})

	s.table, s.firsts = raw.Resize(s.table, tableSize(count+count/3)), raw.Resize(s.firsts, count)
	clear(s.table) // holds a vertex plus one, so that zero is a free slot
	table, firsts, hashes := s.table, s.firsts, s.hashes
	shift := bits.LeadingZeros64(uint64(len(table) - 1))
	for vertex, hash := range hashes {
		for slot := int(hash >> (shift & 63)); ; slot = (slot + 1) & (len(table) - 1) {
			first := int(table[slot]) - 1
			if first < 0 {
				table[slot], firsts[vertex] = uint32(vertex+1), uint32(vertex)
				break
			}
			if hashes[first] == hash && equalVertices(streams, first, vertex) {
				firsts[vertex], duplicates = uint32(first), true
				break
			}
		}
	}
	return firsts, duplicates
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
// which is the best order for fetching and for compression. It returns the old number of
// each new vertex, in the memory of order. Unused vertices get none, and take no time.
func (s *Scratch) Renumber(order, indices []uint32, vertices int) []uint32 {
	s.numbers, order = raw.Resize(s.numbers, vertices), order[:0]
	numbers := s.numbers // the new ones plus one
	for i, vertex := range indices {
		if numbers[vertex] == 0 {
			order = append(order, vertex)
			numbers[vertex] = uint32(len(order))
		}
		indices[i] = numbers[vertex] - 1
	}
	if 2*len(order) > vertices {
		clear(numbers)
		return order
	}
	for _, vertex := range order {
		numbers[vertex] = 0
	}
	return order
}
