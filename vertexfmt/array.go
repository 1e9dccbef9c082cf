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
