// Package arrays holds the kernels that reorder, fill and check arrays of vertex values and indices.
package arrays

import (
	"encoding/binary"

	"github.com/scenebatch/scenebatch/internal/raw"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Gather sets element i of dst to element order[i] of src. The formats must be equal.
func Gather(dst, src vertexfmt.Array, order []uint32) {
	size := src.Format.Size()
	if dst.Stride == size && src.Stride == size {
		switch size {
		case 4:
			gather(raw.As[uint32](dst.Data), raw.As[uint32](src.Data), order)
			return
		case 8:
			gather(raw.As[[2]uint32](dst.Data), raw.As[[2]uint32](src.Data), order)
			return
		case 12:
			gather(raw.As[[3]uint32](dst.Data), raw.As[[3]uint32](src.Data), order)
			return
		case 16:
			gather(raw.As[[4]uint32](dst.Data), raw.As[[4]uint32](src.Data), order)
			return
		}
	}
	for i, from := range order {
		copy(dst.Data[i*dst.Stride:][:size], src.Data[int(from)*src.Stride:])
	}
}

func gather[T raw.Element](dst, src []T, order []uint32) {
	dst = dst[:len(order)]
	for i, from := range order {
		dst[i] = src[from]
	}
}

// Fill sets every element of dst to value, which has at least dst's dimension.
func Fill(dst vertexfmt.Array, value []float32) {
	if dst.Count == 0 {
		return
	}
	vertexfmt.Convert(dst.Slice(0, 1), vertexfmt.FloatArray(value, len(value)))
	for i, first := 1, dst.Element(0); i < dst.Count; i++ {
		copy(dst.Data[i*dst.Stride:], first)
	}
}

// Finite reports whether a holds neither NaN nor infinity.
func Finite(a vertexfmt.Array) bool {
	switch size := a.Format.Size(); {
	case !a.Format.Component.IsFloat():
		return true
	case a.Format.Component != vertexfmt.Float32:
		return finite(raw.Bytes(a.Floats()))
	case a.Stride == size:
		return finite(a.Data[:a.Count*size])
	}
	for i := range a.Count {
		if !finite(a.Element(i)) {
			return false
		}
	}
	return true
}

// finite tests float32 values two at a time: adding one to an exponent carries
// into the sign bit only where it is all ones.
func finite(data []byte) bool {
	const exponents, ones, signs = 0x7f8000007f800000, 0x0080000000800000, 0x8000000080000000
	var carries uint64
	for le := binary.LittleEndian; len(data) >= 32; data = data[32:] {
		carries |= (le.Uint64(data)&exponents + ones) | (le.Uint64(data[8:])&exponents + ones) |
			(le.Uint64(data[16:])&exponents + ones) | (le.Uint64(data[24:])&exponents + ones)
	}
	for ; len(data) >= 4; data = data[4:] {
		carries |= uint64(binary.LittleEndian.Uint32(data))&exponents + ones
	}
	return carries&signs == 0
}
