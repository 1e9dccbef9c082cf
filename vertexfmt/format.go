// Package vertexfmt describes how vertex attributes are stored, finds the
// smallest layout that holds several others, and converts between formats.
// It works on plain bytes and knows nothing of scenes or files.
package vertexfmt

import "fmt"

// Component is the type of one number.
type Component uint8

// The component types, in order of size.
const (
	Int8 Component = iota
	Uint8
	Int16
	Uint16
	Float16
	Uint32
	Float32
)

var components = [...]struct {
	name      string
	size      int
	low, high float32 // the range of an integer type
}{
	Int8:    {"int8", 1, -1 << 7, 1<<7 - 1},
	Uint8:   {"uint8", 1, 0, 1<<8 - 1},
	Int16:   {"int16", 2, -1 << 15, 1<<15 - 1},
	Uint16:  {"uint16", 2, 0, 1<<16 - 1},
	Float16: {name: "float16", size: 2},
	Uint32:  {"uint32", 4, 0, 1<<32 - 1<<8},
	Float32: {name: "float32", size: 4},
}

// Size returns the bytes in one component.
func (c Component) Size() int { return components[c].size }

// IsFloat reports whether c is a floating-point type.
func (c Component) IsFloat() bool { return c == Float16 || c == Float32 }

// IsSigned reports whether c holds negative numbers.
func (c Component) IsSigned() bool { return c.IsFloat() || components[c].low < 0 }

func (c Component) String() string { return components[c].name }

// Format is the type of one element: a scalar or a vector.
type Format struct {
	Component  Component
	Normalized bool // the integer range stands for [0, 1], or [-1, 1] if signed
	Dimension  uint8
}

// Float returns the float32 format of a dimension.
func Float(dimension int) Format { return Format{Component: Float32, Dimension: uint8(dimension)} }

// Size returns the bytes in one element.
func (f Format) Size() int { return f.Component.Size() * int(f.Dimension) }

// Stride returns Size rounded up to the four bytes that GPUs align attributes to.
func (f Format) Stride() int { return (f.Size() + 3) &^ 3 }

// String gives names such as "float32x3" and "unorm8x4".
func (f Format) String() string {
	name := f.Component.String()
	switch {
	case f.Normalized && f.Component.IsSigned():
		name = fmt.Sprint("snorm", 8*f.Component.Size())
	case f.Normalized:
		name = fmt.Sprint("unorm", 8*f.Component.Size())
	}
	if f.Dimension == 1 {
		return name
	}
	return fmt.Sprintf("%sx%d", name, f.Dimension)
}

// union returns the smallest format that holds every value of f and of other.
func (f Format) union(other Format) Format {
	union := Format{Normalized: f.Normalized && other.Normalized, Dimension: max(f.Dimension, other.Dimension)}
	for union.Component = Int8; union.Component < Float32; union.Component++ {
		if union.holds(f) && union.holds(other) {
			return union
		}
	}
	return Float(int(union.Dimension))
}

// holds reports whether f's components can store all of other's exactly.
func (f Format) holds(other Format) bool {
	switch {
	case f.Normalized != other.Normalized:
		return false
	case f.Component == other.Component:
		return true
	case f.Normalized:
		// 65535 is a multiple of 255, while 32767 is no multiple of 127.
		return f.Component == Uint16 && other.Component == Uint8
	case f.Component.IsFloat() || other.Component.IsFloat() || f.Component == Uint32:
		// glTF has no 32-bit integer attributes, so none is made up.
		return false
	}
	mine, theirs := components[f.Component], components[other.Component]
	return mine.low <= theirs.low && theirs.high <= mine.high
}
