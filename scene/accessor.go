package scene

import (
	"encoding/binary"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// MaxVertices16 is the most vertices that 16-bit indices may address. glTF
// reserves index 65535 for primitive restart, so it is one fewer than the type could.
const MaxVertices16 = 1<<16 - 1

// Accessor is an array of vertex values, indices, keyframes or matrices.
// Its data never changes, and one that is used twice is written once.
type Accessor struct {
	vertexfmt.Array
	Columns int  // 2, 3 or 4 for matrices, whose Format counts the components of all columns
	Sparse  bool // mostly zeros: worth writing in glTF's sparse form
	// Packing is the filter by which a compressing writer may round it. The zero value keeps every bit.
	Packing meshopt.Packing
	Name    string
	Properties
}

// FloatAccessor views values as vectors of a dimension, or as 4×4 matrices for 16.
func FloatAccessor(values []float32, dimension int) *Accessor {
	a := &Accessor{Array: vertexfmt.FloatArray(values, dimension)}
	if dimension == 16 {
		a.Columns = 4
	}
	return a
}

// IndexFormat returns the 16- or 32-bit format that a number of vertices needs.
func IndexFormat(vertices int) vertexfmt.Format {
	if vertices <= MaxVertices16 {
		return vertexfmt.Format{Component: vertexfmt.Uint16, Dimension: 1}
	}
	return vertexfmt.Format{Component: vertexfmt.Uint32, Dimension: 1}
}

// IndexAccessor returns indices in the format that a number of vertices needs.
// If that is 32 bits it keeps the slice, which must not change afterwards.
func IndexAccessor(indices []uint32, vertices int) *Accessor {
	format := IndexFormat(vertices)
	a := &Accessor{Array: vertexfmt.Array{Format: format, Count: len(indices), Stride: format.Size()}}
	if format.Component == vertexfmt.Uint32 {
		a.Data = raw.Bytes(indices)
		return a
	}
	narrow := make([]uint16, len(indices))
	for i, index := range indices {
		narrow[i] = uint16(index)
	}
	a.Data = raw.Bytes(narrow)
	return a
}

// AppendIndices appends the values of a, which holds unsigned scalars, to dst.
func (a *Accessor) AppendIndices(dst []uint32) []uint32 {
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
		vertexfmt.Convert(vertexfmt.Array{Format: a.Format, Count: a.Count, Stride: 4, Data: raw.Bytes(out)}, a.Array)
	}
	return dst
}

// Bounds measures an accessor of positions.
func (a *Accessor) Bounds() aabb.Box { return aabb.Of(a.Floats()) }

// Attribute is an accessor in its role, such as vertexfmt.Position.
type Attribute struct {
	Semantic string
	*Accessor
}

// Attributes is a set of attributes in the order of [vertexfmt.CompareNames].
type Attributes []Attribute

// Get returns an attribute's accessor, or nil.
func (as Attributes) Get(semantic string) *Accessor {
	for _, a := range as {
		if a.Semantic == semantic {
			return a.Accessor
		}
	}
	return nil
}

// Floats returns an attribute's values as [vertexfmt.Array.Floats] does, or nil.
func (as Attributes) Floats(semantic string) []float32 {
	if a := as.Get(semantic); a != nil {
		return a.Floats()
	}
	return nil
}

// With returns a copy of as with an attribute added, replaced or, for a nil accessor, removed.
func (as Attributes) With(semantic string, accessor *Accessor) Attributes {
	out := slices.DeleteFunc(slices.Clone(as), func(a Attribute) bool { return a.Semantic == semantic })
	if accessor == nil {
		return out
	}
	i, _ := slices.BinarySearchFunc(out, semantic, func(a Attribute, name string) int { return vertexfmt.CompareNames(a.Semantic, name) })
	return slices.Insert(out, i, Attribute{semantic, accessor})
}

// Layout returns the names and formats of as.
func (as Attributes) Layout() vertexfmt.Layout {
	layout := make(vertexfmt.Layout, len(as))
	for i, a := range as {
		layout[i] = vertexfmt.Attribute{Name: a.Semantic, Format: a.Format}
	}
	return layout
}
