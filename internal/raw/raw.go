//go:build 386 || amd64 || arm || arm64 || loong64 || ppc64le || riscv64 || wasm

// Package raw views numbers as little-endian bytes and back without copying.
// It builds only for little-endian processors.
package raw

import "unsafe"

// Number is a type that vertex and index buffers hold.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Element is a number or a short vector of them.
type Element interface {
	Number | ~[2]float32 | ~[3]float32 | ~[4]float32 | ~[3]uint16 | ~[2]uint32 | ~[3]uint32 | ~[4]uint32
}

// Bytes returns the memory of values.
func Bytes[T Element](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// As returns data as whole values of T. They share its memory unless data is
// not aligned for T, in which case they are a copy.
func As[T Element](data []byte) []T {
	var one T
	count := len(data) / int(unsafe.Sizeof(one))
	if count == 0 {
		return nil
	}
	start := unsafe.Pointer(unsafe.SliceData(data))
	if uintptr(start)%unsafe.Alignof(one) != 0 {
		values := make([]T, count)
		copy(Bytes(values), data)
		return values
	}
	return unsafe.Slice((*T)(start), count)
}

// Cast returns the memory of values as another element type, as [As] does.
func Cast[To, From Element](values []From) []To {
	return As[To](Bytes(values))
}

// Resize returns a slice of length n with unspecified content, reusing the
// memory of scratch where it is large enough.
func Resize[T any](scratch []T, n int) []T {
	if cap(scratch) < n {
		return make([]T, n, max(n, cap(scratch)*3/2))
	}
	return scratch[:n]
}
