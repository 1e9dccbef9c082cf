package meshopt

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// words is a plane in lanes.
type words [maxBlock / 8]uint64

// maxPlaneSize is the size of a plane whose groups are all stored whole.
const maxPlaneSize = maxBlock/groupLength/4 + maxBlock

// appendAttributes writes version 0, the only one in EXT_meshopt_compression.
func appendAttributes(dst, data []byte, stride int) []byte {
	var baseline [maxStride]byte
	copy(baseline[:stride], data)
	previous := baseline[:stride]

	dst = append(dst, attributesV0)
	for block := range slices.Chunk(data, blockLength(stride)*stride) {
		dst = appendBlock(dst, block, previous)
		previous = block[len(block)-stride:]
	}
	dst = append(dst, make([]byte, max(tailV0-stride, 0))...)
	return append(dst, baseline[:stride]...)
}

func appendBlock(dst, block, previous []byte) []byte {
	stride := len(previous)
	if ragged := len(block) % (groupLength * stride); ragged != 0 {
		// Repeating the last element fills its group with deltas that cost nothing.
		block = slices.Concat(block, slices.Repeat(block[len(block)-stride:], groupLength-ragged/stride))
	}
	groups := len(block) / stride / groupLength
	dst = slices.Grow(dst, stride*maxPlaneSize)
	var planes [4]words
	for c := 0; c < stride; c += 4 {
		splitPlanes(&planes, block[c:], stride, groups)
		for p := range planes {
			free := (*[maxPlaneSize]byte)(dst[len(dst):cap(dst)])
			dst = dst[:len(dst)+packPlane(free, planes[p][:2*groups], previous[c+p])]
		}
	}
	return dst
}

// splitPlanes gathers a channel whose values lie stride bytes apart in src.
func splitPlanes(dst *[4]words, src []byte, stride, groups int) {
	for w := range min(2*groups, len(dst[0])) {
		at := 8 * w * stride
		pair := func(i int) uint64 {
			low, high := at+i*stride, at+(i+4)*stride
			return uint64(binary.LittleEndian.Uint32(src[low:low+4:low+4])) |
				uint64(binary.LittleEndian.Uint32(src[high:high+4:high+4]))<<32
		}
		dst[0][w], dst[1][w], dst[2][w], dst[3][w] = transpose(pair(0), pair(1), pair(2), pair(3))
	}
}

// packPlane writes the deltas of a plane, each group at the width that makes
// it smallest, and returns their size.
func packPlane(dst *[maxPlaneSize]byte, values []uint64, previous byte) int {
	headerSize := ceilDiv(len(values)/2, 4)
	size, header, carry := headerSize, uint32(0), uint64(previous)
	for w := 0; w+1 < len(values); w += 2 {
		low, high := values[w], values[w+1]
		if same := carry * laneOnes; low == same && high == same {
			continue
		}
		lowDeltas := zigzagLanes(subtractLanes(low, low<<8|carry))
		highDeltas := zigzagLanes(subtractLanes(high, high<<8|low>>56))
		carry = high >> 56
		choice, n := packGroup((*[groupLength]byte)(dst[size:]), lowDeltas, highDeltas)
		header |= choice << (w & 31)
		size += n
	}
	for i := range headerSize {
		dst[i] = byte(header >> (8 * i))
	}
	return size
}

// packGroup writes 16 deltas that are not all zero. It returns the index of
// their width in widthsV0, and their size.
func packGroup(dst *[groupLength]byte, low, high uint64) (choice uint32, size int) {
	low2, high2 := lanesAtLeast(low, 3), lanesAtLeast(high, 3)
	low4, high4 := lanesAtLeast(low, 15), lanesAtLeast(high, 15)
	size2, size4 := 4+sumLanes(low2+high2), 8+sumLanes(low4+high4)

	var escapes uint32
	switch {
	case min(size2, size4) >= groupLength:
		binary.LittleEndian.PutUint64(dst[:], low)
		binary.LittleEndian.PutUint64(dst[8:], high)
		return 3, groupLength
	case size2 <= size4:
		binary.LittleEndian.PutUint32(dst[:], squeeze2(low|low2*3)|squeeze2(high|high2*3)<<16)
		choice, size, escapes = 1, 4, laneBits(low2)|laneBits(high2)<<8
	default:
		binary.LittleEndian.PutUint64(dst[:], squeeze4(low|low4*15)|squeeze4(high|high4*15)<<32)
		choice, size, escapes = 2, 8, laneBits(low4)|laneBits(high4)<<8
	}
	var deltas [groupLength]byte
	binary.LittleEndian.PutUint64(deltas[:], low)
	binary.LittleEndian.PutUint64(deltas[8:], high)
	for ; escapes != 0; escapes &= escapes - 1 {
		dst[size%groupLength] = deltas[bits.TrailingZeros32(escapes)%groupLength]
		size++
	}
	return choice, size
}

// squeeze2 undoes spread2, ignoring the other bits of each lane.
func squeeze2(w uint64) uint32 {
	w = w & (3 * laneOnes) * (1<<30 | 1<<20 | 1<<10 | 1)
	return uint32(w>>24&0xff | w>>48&0xff00)
}

// squeeze4 undoes spread4, ignoring the other bits of each lane.
func squeeze4(w uint64) uint64 {
	w &= 15 * laneOnes
	w = (w<<4 | w>>8) & 0x00ff00ff00ff00ff
	w |= w >> 8
	return w&0xffff | w>>16&0xffff0000
}
