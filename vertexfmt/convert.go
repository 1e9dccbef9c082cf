package vertexfmt

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// Convert writes the values of src to dst, which has room for as many. Values
// are rounded to nearest and clamped to dst's range. Components that src lacks
// become what a GPU would supply: 0, but 1 for the fourth. Bytes between the
// elements of dst are left alone.
func Convert(dst, src Array) {
	if size := src.Format.Size(); dst.Format == src.Format {
		if dst.Stride == size && src.Stride == size {
			copy(dst.Data, src.Data[:src.Count*size])
			return
		}
		for i := range src.Count {
			copy(dst.Data[i*dst.Stride:][:size], src.Data[i*src.Stride:])
		}
		return
	}
	// One component of a few hundred elements at a time keeps the type switches out of the loops.
	var buffer [256]float32
	for lo := 0; lo < src.Count; lo += len(buffer) {
		column := buffer[:min(len(buffer), src.Count-lo)]
		for c := range int(dst.Format.Dimension) {
			if c < int(src.Format.Dimension) {
				load(column, src.Data[lo*src.Stride+c*src.Format.Component.Size():], src.Stride, src.Format)
			} else {
				for i := range column {
					column[i] = float32(c / 3)
				}
			}
			store(dst.Data[lo*dst.Stride+c*dst.Format.Component.Size():], dst.Stride, dst.Format, column)
		}
	}
}

func load(column []float32, src []byte, stride int, format Format) {
	le := binary.LittleEndian
	switch format.Component {
	case Int8:
		for i := range column {
			column[i] = float32(int8(src[i*stride]))
		}
	case Uint8:
		for i := range column {
			column[i] = float32(src[i*stride])
		}
	case Int16:
		for i := range column {
			column[i] = float32(int16(le.Uint16(src[i*stride:])))
		}
	case Uint16:
		for i := range column {
			column[i] = float32(le.Uint16(src[i*stride:]))
		}
	case Float16:
		for i := range column {
			column[i] = float16.Frombits(le.Uint16(src[i*stride:])).Float32()
		}
	case Uint32:
		for i := range column {
			column[i] = float32(le.Uint32(src[i*stride:]))
		}
	case Float32:
		for i := range column {
			column[i] = math.Float32frombits(le.Uint32(src[i*stride:]))
		}
	}
	if format.Normalized {
		unit := components[format.Component].high
		for i, value := range column {
			column[i] = max(value/unit, -1)
		}
	}
}

func store(dst []byte, stride int, format Format, column []float32) {
	le := binary.LittleEndian
	switch format.Component {
	case Float32:
		for i, value := range column {
			le.PutUint32(dst[i*stride:], math.Float32bits(value))
		}
		return
	case Float16:
		for i, value := range column {
			le.PutUint16(dst[i*stride:], float16.Fromfloat32(value).Bits())
		}
		return
	}
	low, high, unit := float64(components[format.Component].low), float64(components[format.Component].high), 1.0
	if format.Normalized {
		low, unit = max(low, -high), high
	}
	size := format.Component.Size()
	for i, value := range column {
		whole := int64(math.RoundToEven(min(max(float64(value)*unit, low), high)))
		switch size {
		case 1:
			dst[i*stride] = byte(whole)
		case 2:
			le.PutUint16(dst[i*stride:], uint16(whole))
		default:
			le.PutUint32(dst[i*stride:], uint32(whole))
		}
	}
}
