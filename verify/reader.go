package verify

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// reader reads an accessor in place. A decoded copy of a quantized level
// would take several times the memory of the level.
type reader struct {
	vertexfmt.Array
	floats []float32 // the data, if it is float32
	step   int       // the stride within floats
}

// newReader returns nil for nil.
func newReader(a *scene.Accessor) *reader {
	if a == nil {
		return nil
	}
	c := &reader{Array: a.Array}
	if a.Format.Component == vertexfmt.Float32 && a.Stride%4 == 0 {
		c.floats, c.step = raw.As[float32](a.Data), a.Stride/4
	}
	return c
}

// at returns one component of element i, as a shader sees it.
func (c *reader) at(i uint32, component int) float64 {
	if c.floats != nil {
		return float64(c.floats[int(i)*c.step+component])
	}
	return c.decode(i, component)
}

// vec returns the first three components of element i.
func (c *reader) vec(i uint32) vec {
	if c.floats != nil {
		f := c.floats[int(i)*c.step:][:3]
		return vec{float64(f[0]), float64(f[1]), float64(f[2])}
	}
	return vec{c.decode(i, 0), c.decode(i, 1), c.decode(i, 2)}
}

func (c *reader) element(i uint32) []float64 {
	values := make([]float64, c.Format.Dimension)
	for k := range values {
		values[k] = c.at(i, k)
	}
	return values
}

func (c *reader) decode(i uint32, component int) float64 {
	data := c.Data[int(i)*c.Stride:]
	var value, unit float32
	switch le := binary.LittleEndian; c.Format.Component {
	case vertexfmt.Int8:
		value, unit = float32(int8(data[component])), math.MaxInt8
	case vertexfmt.Uint8:
		value, unit = float32(data[component]), math.MaxUint8
	case vertexfmt.Int16:
		value, unit = float32(int16(le.Uint16(data[2*component:]))), math.MaxInt16
	case vertexfmt.Uint16:
		value, unit = float32(le.Uint16(data[2*component:])), math.MaxUint16
	case vertexfmt.Float16:
		return float64(float16.Frombits(le.Uint16(data[2*component:])).Float32())
	case vertexfmt.Uint32:
		return float64(le.Uint32(data[4*component:]))
	case vertexfmt.Float32:
		return float64(math.Float32frombits(le.Uint32(data[4*component:])))
	}
	if c.Format.Normalized {
		value = max(value/unit, -1)
	}
	return float64(value)
}

// sameValues reports whether two accessors, which may be nil, agree in order and within a tolerance.
func sameValues(source, output *scene.Accessor, tolerance float64) bool {
	switch {
	case source == nil || output == nil:
		return source == output
	case source.Count != output.Count || source.Format.Dimension != output.Format.Dimension:
		return false
	case source.Format == output.Format && source.Stride == output.Stride && bytes.Equal(source.Data, output.Data):
		return true
	}
	a, b := newReader(source), newReader(output)
	for i := range uint32(source.Count) {
		for k := range int(source.Format.Dimension) {
			if !agree(a.at(i, k), b.at(i, k), tolerance) {
				return false
			}
		}
	}
	return true
}

// agree reports whether output is within tolerance of source. A source that is not finite matches anything.
func agree(source, output, tolerance float64) bool {
	return math.Abs(source-output) <= tolerance || !(math.Abs(source) <= math.MaxFloat64)
}
