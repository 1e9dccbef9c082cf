package uastc

import (
	"encoding/binary"
	"math/bits"
)

// texels are the RGBA values of a block, row by row.
type texels [16][4]uint8

// A block is an interpolated block, unpacked.
type block struct {
	mode    *mode
	pattern int
	// secondChannel follows the second plane of weights, in the modes that have one.
	secondChannel int
	endpoints     [3][4][2]uint8 // unquantized: by subset, by channel, low and high
	weights       [2][16]uint8   // indices: by plane, by texel
}

func (b *block) planeOf(channel int) int {
	if b.mode.planes == 2 && channel == b.secondChannel {
		return 1
	}
	return 0
}

func (b *block) decode(dst *texels) {
	subsets, values := &b.mode.patterns[b.pattern].subset, &b.mode.weights.value
	for c := range 4 {
		for i, index := range &b.weights[b.planeOf(c)] {
			pair := &b.endpoints[subsets[i]][c]
			dst[i][c] = uint8(interpolate(int32(pair[0]), int32(pair[1]), int32(values[index%32])))
		}
	}
}

// A bitString is the 128 bits of a block, read or written from the least significant on.
type bitString struct {
	low, high uint64
	written   uint
}

func (s *bitString) read(width uint) int {
	v := s.low & (1<<width - 1)
	s.low = s.low>>width | s.high<<(64-width)
	s.high >>= width
	return int(v)
}

func (s *bitString) write(v uint64, width uint) {
	if s.written < 64 {
		s.low |= v << s.written
		s.high |= v >> (64 - s.written)
	} else {
		s.high |= v << (s.written - 64)
	}
	s.written += width
}

func (s *bitString) store(dst []byte) {
	binary.LittleEndian.PutUint64(dst, s.low)
	binary.LittleEndian.PutUint64(dst[8:], s.high)
}

// decodeBlock reports whether the block is valid.
func decodeBlock(dst *texels, src []byte, table *modeTable) bool {
	m := table.byCode[src[0]%(1<<longestCode)]
	if m == nil {
		return false
	}
	s := bitString{low: binary.LittleEndian.Uint64(src), high: binary.LittleEndian.Uint64(src[8:])}
	s.read(m.codeBits)
	if m.index == solidMode {
		for i := range dst {
			binary.LittleEndian.PutUint32(dst[i][:], uint32(s.low))
		}
		return true
	}
	s.read(m.hintBits())
	b := block{mode: m, pattern: s.read(m.patternBits()), secondChannel: alphaChannel}
	if b.pattern >= len(m.patterns) {
		return false
	}
	if m.choosesChannel() {
		b.secondChannel = s.read(2)
	}
	b.readEndpoints(&s)
	anchors := uint(m.patterns[b.pattern].anchors)
	for i := range 16 {
		for plane := range m.planes {
			b.weights[plane][i] = uint8(s.read(m.weights.bits - anchors>>i&1))
		}
	}
	b.decode(dst)
	return true
}

const maxEndpoints = 18

func (b *block) readEndpoints(s *bitString) {
	m, r := b.mode, b.mode.endpoints
	var digits [maxEndpoints]int
	for i := 0; r.base > 1 && i < m.endpointCount(); {
		count, width := r.group(m.endpointCount() - i)
		packed := s.read(width)
		for range count {
			digits[i] = packed % r.base
			packed /= r.base
			i++
		}
	}
	next := digits[:]
	for subset := range m.subsets {
		pairs := &b.endpoints[subset]
		pairs[alphaChannel] = [2]uint8{255, 255}
		for i := range int(m.channels) {
			for end := range 2 {
				pairs[m.channels.stored(i)][end] = r.value[next[end]<<r.bits|s.read(r.bits)]
			}
			next = next[2:]
		}
		if m.channels == lumaAlpha {
			pairs[1], pairs[2] = pairs[0], pairs[0]
		}
	}
}

// pack writes the block with its hints, of which there are [mode.hintBits].
func (b *block) pack(dst []byte, hints uint64) {
	b.clearAnchorBits()
	m := b.mode
	var s bitString
	s.write(m.code, m.codeBits)
	s.write(hints, m.hintBits())
	s.write(uint64(b.pattern), m.patternBits())
	if m.choosesChannel() {
		s.write(uint64(b.secondChannel), 2)
	}
	b.writeEndpoints(&s)
	anchors := uint(m.patterns[b.pattern].anchors)
	for i := range 16 {
		for plane := range m.planes {
			s.write(uint64(b.weights[plane][i]), m.weights.bits-anchors>>i&1)
		}
	}
	s.store(dst)
}

// clearAnchorBits reverses each line whose first texel has a weight with its top bit set, as that bit is not stored.
func (b *block) clearAnchorBits() {
	m, last := b.mode, uint8(b.mode.weights.count-1)
	for subset, members := range m.patterns[b.pattern].members[:m.subsets] {
		for plane := range m.planes {
			if b.weights[plane][bits.TrailingZeros16(members)] <= last/2 {
				continue
			}
			for rest := members; rest != 0; rest &= rest - 1 {
				b.weights[plane][bits.TrailingZeros16(rest)] ^= last
			}
			for c, pair := range b.endpoints[subset] {
				if b.planeOf(c) == plane {
					b.endpoints[subset][c] = [2]uint8{pair[1], pair[0]}
				}
			}
		}
	}
}

func (b *block) writeEndpoints(s *bitString) {
	m, r := b.mode, b.mode.endpoints
	codes := make([]uint8, 0, maxEndpoints)
	for subset := range m.subsets {
		for i := range int(m.channels) {
			pair := b.endpoints[subset][m.channels.stored(i)]
			codes = append(codes, r.code[pair[0]], r.code[pair[1]])
		}
	}
	for rest := codes; r.base > 1 && len(rest) > 0; {
		count, width := r.group(len(rest))
		packed := 0
		for i := count - 1; i >= 0; i-- {
			packed = packed*r.base + int(rest[i]>>r.bits)
		}
		s.write(uint64(packed), width)
		rest = rest[count:]
	}
	for _, code := range codes {
		s.write(uint64(code)&(1<<r.bits-1), r.bits)
	}
}
