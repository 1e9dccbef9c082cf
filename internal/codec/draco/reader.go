package draco

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// reader takes fields off the front of a stream. After its first error every
// field reads as zero.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(reason string) {
	if r.err == nil {
		r.data, r.err = nil, damaged("%s", reason)
	}
}

// bytes returns the next n bytes, or nil if there are fewer.
func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.fail("it ends early")
		return nil
	}
	field := r.data[:n]
	r.data = r.data[n:]
	return field
}

// fixed reads a little-endian number of up to four bytes.
func (r *reader) fixed(size int) uint32 {
	return littleEndian(r.bytes(size))
}

func littleEndian(field []byte) (value uint32) {
	for i, b := range field {
		value |= uint32(b) << (8 * i)
	}
	return value
}

func (r *reader) uint8() uint8     { return uint8(r.fixed(1)) }
func (r *reader) int32() int32     { return int32(r.fixed(4)) }
func (r *reader) float32() float32 { return math.Float32frombits(r.fixed(4)) }

func (r *reader) varint() uint32 {
	value, size := binary.Uvarint(r.data)
	if size < 0 || value > math.MaxUint32 {
		r.fail("a number is out of range")
		return 0
	}
	r.bytes(max(size, 1))
	return uint32(value)
}

// count reads a varint that fits an int on any processor.
func (r *reader) count() int {
	value := r.varint()
	if value > math.MaxInt32 {
		r.fail("a count is out of range")
		return 0
	}
	return int(value)
}

// block reads bytes that follow their length.
func (r *reader) block() []byte {
	return r.bytes(r.count())
}

// header reads up to the connectivity, and returns the method that codes it.
func (r *reader) header() (method uint8, err error) {
	const triangleMesh, hasMetadata = 1, 0x8000
	if string(r.bytes(5)) != "DRACO" {
		return 0, damaged("it does not begin with DRACO")
	}
	major, minor := r.uint8(), r.uint8()
	if geometry := r.uint8(); geometry != triangleMesh {
		return 0, fmt.Errorf("%w: the Draco stream is not a triangle mesh", errors.ErrUnsupported)
	}
	if major != 2 || minor != 2 {
		return 0, fmt.Errorf("%w: the Draco stream has version %d.%d, and only 2.2 can be read",
			errors.ErrUnsupported, major, minor)
	}
	method = r.uint8()
	if r.fixed(2)&hasMetadata != 0 {
		for n := r.count(); n > 0 && r.err == nil; n-- {
			r.varint() // the attribute that it describes
			r.skipMetadata()
		}
		r.skipMetadata()
	}
	return method, r.err
}

// skipMetadata passes over a tree of named values. Counting the nodes still to
// come, rather than descending, makes any depth safe.
func (r *reader) skipMetadata() {
	skipName := func() { r.bytes(int(r.uint8())) }
	for pending := int64(0); r.err == nil; pending-- {
		for n := r.count(); n > 0 && r.err == nil; n-- {
			skipName()
			r.block() // the specification gives this length one byte
		}
		pending += int64(r.count())
		if pending == 0 {
			return
		}
		skipName()
	}
}

// bitReader reads fields of up to 32 bits, lowest bit first. Past the end of
// its data it reads zeros.
type bitReader struct {
	data []byte
	at   uint64 // in bits
}

func (b *bitReader) read(width uint32) uint32 {
	var window [8]byte
	if first := b.at / 8; first+8 <= uint64(len(b.data)) {
		window = [8]byte(b.data[first:])
	} else if first < uint64(len(b.data)) {
		copy(window[:], b.data[first:])
	}
	value := binary.LittleEndian.Uint64(window[:]) >> (b.at % 8)
	b.at += uint64(width)
	return uint32(value & (1<<(width%64) - 1))
}

// size returns how many bytes the fields read so far reach into.
func (b *bitReader) size() int {
	return int((b.at + 7) / 8)
}
