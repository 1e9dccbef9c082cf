// Package draco decodes triangle meshes in version 2.2 of the Draco bitstream,
// which is the version that glTF embeds. Vertices come in the order, and with
// the bits, that the reference decoder gives them. It knows nothing of glTF.
//
// The format is specified at https://google.github.io/draco/spec/. Comments
// point out where real streams differ from that text.
package draco

import (
	"errors"
	"fmt"
)

// Mesh is a decoded triangle list. It shares no memory with its stream or its
// [Decoder].
type Mesh struct {
	Vertices   int
	Indices    []uint32 // three for each triangle, all below Vertices
	Attributes []Attribute
}

// Attribute returns the attribute with a unique ID, or nil.
func (m *Mesh) Attribute(id uint32) *Attribute {
	for i := range m.Attributes {
		if m.Attributes[i].ID == id {
			return &m.Attributes[i]
		}
	}
	return nil
}

// Attribute holds one value for each vertex.
type Attribute struct {
	ID         uint32
	Type       Type
	Components int
	Normalized bool   // whether the encoder was told so; it changes no value
	Data       []byte // little-endian, tightly packed
}

// Type is the type of an attribute's components.
type Type uint8

// The types, numbered as in the stream.
const (
	Int8 Type = iota + 1
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Bool
)

// Size returns the bytes in one component, or 0 for an unknown type.
func (t Type) Size() int {
	switch t {
	case Int8, Uint8, Bool:
		return 1
	case Int16, Uint16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// Limits are what a caller knows of a mesh beforehand. A stream that states
// more is refused before memory is spent on it. Zero sets no limit.
type Limits struct {
	Triangles int
	// Numbers bounds indices, attribute components and working tables
	// together, and so bounds time and memory.
	Numbers int
}

// A predictable mesh costs almost no bits, so a count cannot be checked against
// the bytes behind it. These bounds hold whatever the caller's are.
const (
	maxNumbersPerByte = 1 << 14
	maxNumbers        = 1 << 28
)

// ErrDamaged is wrapped by the error for a stream that contradicts itself.
var ErrDamaged = errors.New("damaged Draco stream")

// ErrTooLarge is wrapped by the error for a stream that exceeds a limit.
var ErrTooLarge = errors.New("oversized Draco stream")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// A Decoder keeps its working memory from one mesh to the next. The zero value
// is ready. It serves one goroutine at a time.
type Decoder struct {
	in      reader
	limits  Limits
	spent   int64 // numbers, against limits.Numbers
	scratch scratch

	surface   surface
	orders    []order
	positions portable // those that predict normals and texture coordinates

	alphabet alphabet
	fans     []fan
	visited  []bool
	normals  []vector
}

// Decode decodes the mesh that stream begins with.
func (d *Decoder) Decode(stream []byte, limits Limits) (Mesh, error) {
	d.reset(stream, limits)
	var mesh Mesh
	err := d.decode(&mesh)
	if d.in.err != nil {
		err = d.in.err // whatever else went wrong followed from this
	}
	if err != nil {
		return Mesh{}, err
	}
	return mesh, nil
}

func (d *Decoder) reset(stream []byte, limits Limits) {
	most := int(min(int64(len(stream))*maxNumbersPerByte, maxNumbers))
	if limits.Numbers == 0 || limits.Numbers > most {
		limits.Numbers = most
	}
	d.in = reader{data: stream}
	d.limits, d.spent = limits, 0
	d.scratch.used = 0
	d.surface = surface{seamed: d.surface.seamed[:0]}
	d.orders, d.positions = d.orders[:0], portable{}
}

func (d *Decoder) decode(mesh *Mesh) error {
	const sequential, edgebreaker = 0, 1
	method, err := d.in.header()
	switch {
	case err != nil:
	case method == sequential:
		err = d.sequential(mesh)
	case method == edgebreaker:
		err = d.edgebreaker(mesh)
	default:
		err = damaged("unknown connectivity method %d", method)
	}
	if err != nil {
		return err
	}
	return d.attributes(mesh)
}

// spend accounts for count values of some width before they are allocated.
func (d *Decoder) spend(count, width int) error {
	d.spent += int64(count) * int64(width)
	if d.spent > int64(d.limits.Numbers) {
		return fmt.Errorf("%w: it unpacks to more than %d numbers", ErrTooLarge, d.limits.Numbers)
	}
	return d.in.err
}

// triangles reads the number of triangles and accounts for their indices.
func (d *Decoder) triangles() (int, error) {
	count := d.in.count()
	if d.limits.Triangles > 0 && count > d.limits.Triangles {
		return 0, fmt.Errorf("%w: it has %d triangles, not the %d expected", ErrTooLarge, count, d.limits.Triangles)
	}
	return count, d.spend(count, cornersPerFace)
}
