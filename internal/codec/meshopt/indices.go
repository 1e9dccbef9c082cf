package meshopt

import (
	"encoding/binary"
	"errors"
)

const (
	indicesV1   = 0xd1
	indicesTail = 4
)

var errNumber = errors.New("the compressed data holds a number of more than five bytes")

// reader takes bytes and numbers from a stream. Past its first error it gives zeros.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) byte() byte {
	if len(r.data) == 0 {
		r.fail(errShort)
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// number reads unsigned LEB128, dropping bits beyond 32 as the format asks.
func (r *reader) number() uint32 {
	var value uint32
	for shift := 0; shift < 35; shift += 7 {
		b := r.byte()
		value |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
	r.fail(errNumber)
	return 0
}

// close returns the first error, counting unread bytes as one.
func (r *reader) close() error {
	if len(r.data) > 0 {
		r.fail(errLong)
	}
	return r.err
}

func zigzag(delta uint32) uint32 { return delta<<1 ^ -(delta >> 31) }

func unzigzag(v uint32) uint32 { return v>>1 ^ -(v & 1) }

func decodeIndices[I index](dst []I, src []byte) error {
	if src[0] != indicesV1 {
		return errHeader(Indices, src[0])
	}
	if len(src) < 1+indicesTail {
		return errShort
	}
	r := reader{data: src[1 : len(src)-indicesTail]}
	var baselines [2]uint32
	for i := range dst {
		v := r.number()
		baselines[v&1] += unzigzag(v >> 1)
		dst[i] = I(baselines[v&1])
	}
	return r.close()
}

func appendIndices[I index](dst []byte, indices []I) []byte {
	const oneByte = 1 << 6 // deltas below this, zigzagged, take one byte
	dst = append(dst, indicesV1)
	var baselines [2]uint32
	var current uint32
	for _, i := range indices {
		// A jump moves the other baseline, so that coming back is cheap.
		if zigzag(uint32(i)-baselines[current]) >= oneByte {
			current ^= 1
		}
		dst = binary.AppendUvarint(dst, uint64(zigzag(uint32(i)-baselines[current])<<1|current))
		baselines[current] = uint32(i)
	}
	return append(dst, make([]byte, indicesTail)...)
}
