// Package meshopt reads and writes the streams of the glTF extensions
// EXT_meshopt_compression and KHR_meshopt_compression. It decodes everything
// that either allows and encodes only what both do. It knows nothing of glTF.
//
// The bitstream and the filters are defined in appendices A and B of
// https://github.com/KhronosGroup/glTF/tree/main/extensions/2.0/Khronos/KHR_meshopt_compression
package meshopt

import (
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// Mode is the bitstream of a stream, spelled as in glTF.
type Mode string

// The modes.
const (
	Attributes Mode = "ATTRIBUTES" // elements of 4 to 256 bytes
	Triangles  Mode = "TRIANGLES"  // a triangle list; each triangle may come back rotated
	Indices    Mode = "INDICES"    // any indices
)

// Filter is the transform that follows decoding, spelled as in glTF.
type Filter string

// Packing is a filter for a float32 attribute in a stream of its own. It may round the values.
type Packing struct {
	Filter Filter
	// Precision is the bits of the octahedral filter, or the power of two whose multiples the exponential one keeps.
	Precision int
}

// The filters. glTF's "NONE" is accepted for NoFilter.
const (
	NoFilter    Filter = ""
	Octahedral  Filter = "OCTAHEDRAL"
	Quaternion  Filter = "QUATERNION"
	Exponential Filter = "EXPONENTIAL"
	Color       Filter = "COLOR"
)

// Stream describes compressed data, which does not describe itself.
type Stream struct {
	Mode   Mode   `json:"mode"`
	Filter Filter `json:"filter,omitempty"`
	Count  int    `json:"count"`      // elements, or indices
	Stride int    `json:"byteStride"` // bytes in each, once decoded
}

var (
	errShort = errors.New("the compressed data ends early")
	errLong  = errors.New("the compressed data is longer than its count says")
)

// Check reports whether the description is valid and size compressed bytes are
// enough for it. If so, Count×Stride is at most 1,024 times size.
func (s Stream) Check(size int) error {
	if s.Count < 0 || s.Count > math.MaxInt/maxStride {
		return fmt.Errorf("invalid count %d", s.Count)
	}
	least := s.Count
	switch s.Mode {
	case Attributes:
		if s.Stride < 4 || s.Stride > maxStride || s.Stride%4 != 0 {
			return fmt.Errorf("byteStride is %d, but mode %s needs a multiple of 4 up to %d",
				s.Stride, s.Mode, maxStride)
		}
		least = ceilDiv(s.Count, blockLength(s.Stride)) * s.Stride / 4
	case Triangles:
		if s.Count%3 != 0 {
			return fmt.Errorf("count is %d, but mode %s needs a multiple of 3", s.Count, s.Mode)
		}
		least /= 3
		fallthrough
	case Indices:
		if s.Stride != 2 && s.Stride != 4 {
			return fmt.Errorf("byteStride is %d, but mode %s needs 2 or 4", s.Stride, s.Mode)
		}
	default:
		return fmt.Errorf("unknown mode %q", s.Mode)
	}
	if size <= least {
		return fmt.Errorf("%d compressed bytes cannot hold %d elements", size, s.Count)
	}
	return s.checkFilter()
}

// Decode returns the Count×Stride bytes that src holds. Time and memory are
// proportional to len(src), whatever the description claims.
func (s Stream) Decode(src []byte) ([]byte, error) {
	if err := s.Check(len(src)); err != nil {
		return nil, err
	}
	// Whole words keep the bytes aligned for every view of them.
	size := s.Count * s.Stride
	dst := raw.Bytes(make([]uint32, ceilDiv(size, 4)))[:size]
	var err error
	switch {
	case s.Mode == Attributes:
		err = decodeAttributes(dst, src, s.Stride)
	case s.Stride == 2:
		err = decodeIndexMode(s.Mode, raw.As[uint16](dst), src)
	default:
		err = decodeIndexMode(s.Mode, raw.As[uint32](dst), src)
	}
	if err != nil {
		return nil, err
	}
	s.Filter.apply(dst, s.Stride)
	return dst, nil
}

// Append appends the compressed form of data to dst. The description must be
// valid, and data must hold Count×Stride bytes of the filter's input, as
// [PackOctahedral] and [PackExponential] make it. In mode Indices, every index
// must be below 2³⁰.
func (s Stream) Append(dst, data []byte) []byte {
	switch {
	case s.Mode == Attributes:
		return appendAttributes(dst, data, s.Stride)
	case s.Stride == 2:
		return appendIndexMode(s.Mode, dst, raw.As[uint16](data))
	default:
		return appendIndexMode(s.Mode, dst, raw.As[uint32](data))
	}
}

type index interface{ uint16 | uint32 }

func decodeIndexMode[I index](mode Mode, dst []I, src []byte) error {
	if mode == Triangles {
		return decodeTriangles(dst, src)
	}
	return decodeIndices(dst, src)
}

func appendIndexMode[I index](mode Mode, dst []byte, indices []I) []byte {
	if mode == Triangles {
		return appendTriangles(dst, indices)
	}
	return appendIndices(dst, indices)
}

func errHeader(mode Mode, header byte) error {
	return fmt.Errorf("the compressed data starts with %#02x, which is no known version of mode %s", header, mode)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
