package arrays

import (
	"encoding/binary"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

// MaxVertices16 is the most vertices that 16-bit indices may address. glTF
// reserves index 65535 for primitive restart, so it is one fewer than the type could.
const MaxVertices16 = 1<<16 - 1

// IndexFormat returns the 16- or 32-bit format that a number of vertices needs.
func IndexFormat(vertices int) vertexfmt.Format {
	if vertices <= MaxVertices16 {
		return vertexfmt.Format{Component: vertexfmt.Uint16, Dimension: 1}
	}
	return vertexfmt.Format{Component: vertexfmt.Uint32, Dimension: 1}
}

// AppendIndices appends the values of a, which holds unsigned scalars, to dst.
func AppendIndices(dst []uint32, a vertexfmt.Array) []uint32 {
	start := len(dst)
	dst = slices.Grow(dst, a.Count)[:start+a.Count]
	out, data, stride := dst[start:], a.Data, a.Stride
	switch size := a.Format.Size(); {
	case size == 1:
		for i := range out {
			out[i] = uint32(data[i*stride])
		}
	case size == 2 && stride == 2:
		for i, index := range raw.As[uint16](data)[:len(out)] {
			out[i] = uint32(index)
		}
	case size == 2:
		for i := range out {
			out[i] = uint32(binary.LittleEndian.Uint16(data[i*stride:]))
		}
	default:
		vertexfmt.Convert(vertexfmt.Array{Format: a.Format, Count: a.Count, Stride: 4, Data: raw.Bytes(out)}, a)
	}
	return dst
}
