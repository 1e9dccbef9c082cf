package scene

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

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

// IndexAccessor returns indices in the format that a number of vertices needs.
// If that is 32 bits it keeps the slice, which must not change afterwards.
func IndexAccessor(indices []uint32, vertices int) *Accessor {
	format := arrays.IndexFormat(vertices)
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

// Attribute is an accessor in its role, such as "POSITION".
type Attribute struct {
	Semantic string
	*Accessor
}

// Attributes is a set of attributes in the order of a [vertexfmt.Layout], which [Attributes.With] keeps.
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
	compare := func(a Attribute, name string) int { return attrib.Compare(a.Semantic, name) }
	i, _ := slices.BinarySearchFunc(out, semantic, compare)
	return slices.Insert(out, i, Attribute{semantic, accessor})
}
