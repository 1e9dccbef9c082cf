package vertexfmt

import (
	"github.com/scenebatch/scenebatch/internal/raw"
)

// Array is a run of elements in memory. Data need not hold padding after the last one.
type Array struct {
	Format Format
	Count  int
	Stride int // bytes from one element to the next
	Data   []byte
}

// NewArray returns count zero elements, each aligned to four bytes.
func NewArray(format Format, count int) Array {
	return Array{format, count, format.Stride(), make([]byte, count*format.Stride())}
}

// FloatArray views values as vectors of a dimension.
func FloatArray(values []float32, dimension int) Array {
	return Array{Float(dimension), len(values) / dimension, 4 * dimension, raw.Bytes(values)}
}

// Element returns the bytes of element i.
func (a *Array) Element(i int) []byte { return a.Data[i*a.Stride:][:a.Format.Size()] }

// Slice returns the elements in [lo, hi), sharing a's memory.
func (a *Array) Slice(lo, hi int) Array {
	end := min(hi*a.Stride, len(a.Data))
	return Array{a.Format, hi - lo, a.Stride, a.Data[min(lo*a.Stride, end):end]}
}

// Floats returns the values as a shader sees them, tightly packed. Where a
// stores them that way the result shares its memory and must not be changed.
func (a *Array) Floats() []float32 {
	values := a.Count * int(a.Format.Dimension)
	if a.Format.Component == Float32 && a.Stride == a.Format.Size() {
		return raw.As[float32](a.Data)[:values]
	}
	floats := make([]float32, values)
	Convert(FloatArray(floats, int(a.Format.Dimension)), *a)
	return floats
}

// Gather sets element i of dst to element order[i] of src. The formats must be equal.
func Gather(dst, src Array, order []uint32) {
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
func Fill(dst Array, value []float32) {
	if dst.Count == 0 {
		return
	}
	Convert(dst.Slice(0, 1), FloatArray(value, len(value)))
	for i, first := 1, dst.Element(0); i < dst.Count; i++ {
		copy(dst.Data[i*dst.Stride:], first)
	}
}
