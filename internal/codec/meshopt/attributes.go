package meshopt

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// An attribute stream is a run of blocks. A block stores each byte of the
// element as a plane of deltas, and a plane is cut into groups of 16 deltas
// with a bit width each. Four planes make a channel.
const (
	attributesV0 = 0xa0
	attributesV1 = 0xa1

	maxStride   = 256
	maxBlock    = 256
	groupLength = 16

	// The tail is padded to these sizes, so a group never ends the data.
	tailV0 = 32
	tailV1 = 24
)

// The bit widths that a group's two header bits choose from.
var (
	widthsV0     = [4]uint8{0, 2, 4, 8}
	widthsNarrow = [4]uint8{0, 1, 2, 4}
	widthsWide   = [4]uint8{1, 2, 4, 8}
)

// How a block of version 1 stores a plane.
const (
	planeNarrow = iota
	planeWide
	planeZero
	planeLiteral
)

// How a channel's deltas apply. Version 0 has only the first.
const (
	deltaBytes = iota
	deltaPairs
	deltaXOR // the high four bits of the mode hold a rotation
)

type plane [maxBlock]byte

// blockLength returns the number of elements in a full block.
func blockLength(stride int) int {
	return min((8192/stride)&^(groupLength-1), maxBlock)
}

// attributeDecoder reads the blocks of one stream.
type attributeDecoder struct {
	src      []byte // what is left to read, with the tail
	tail     int
	modes    []byte // of each channel; nil in version 0
	previous [maxStride / 4]uint32
	planes   [4]plane
}

func decodeAttributes(dst, src []byte, stride int) error {
	var d attributeDecoder
	if err := d.open(src, stride); err != nil {
		return err
	}
	for size := blockLength(stride) * stride; len(dst) > 0; dst = dst[min(size, len(dst)):] {
		if !d.block(dst[:min(size, len(dst))], stride) {
			return errShort
		}
	}
	if len(d.src) > d.tail {
		return errLong
	}
	return nil
}

// open reads the header and the tail.
func (d *attributeDecoder) open(src []byte, stride int) error {
	modes := 0
	switch src[0] {
	case attributesV0:
		d.tail = max(stride, tailV0)
	case attributesV1:
		modes = stride / 4
		d.tail = max(stride+modes, tailV1)
	default:
		return errHeader(Attributes, src[0])
	}
	d.src = src[1:]
	if len(d.src) < d.tail {
		return errShort
	}
	baseline := src[len(src)-modes-stride:]
	for c := range stride / 4 {
		d.previous[c] = binary.LittleEndian.Uint32(baseline[4*c:])
	}
	if modes > 0 {
		d.modes = baseline[stride:]
	}
	for _, mode := range d.modes {
		if mode > deltaPairs && mode&15 != deltaXOR {
			return fmt.Errorf("the compressed data has the unknown channel mode %#02x", mode)
		}
	}
	return nil
}

// take returns the next n bytes, unless they reach into the tail.
func (d *attributeDecoder) take(n int) (taken []byte, ok bool) {
	if len(d.src)-n < d.tail {
		return nil, false
	}
	taken, d.src = d.src[:n], d.src[n:]
	return taken, true
}

// block fills dst, and reports whether there was enough data.
func (d *attributeDecoder) block(dst []byte, stride int) bool {
	count := len(dst) / stride
	controls, ok := d.take(len(d.modes))
	for c := 0; ok && c < stride/4; c++ {
		mode := byte(deltaBytes)
		for p := 0; ok && p < 4; p++ {
			if d.modes == nil {
				ok = d.groups(&d.planes[p], count, &widthsV0)
			} else {
				mode = d.modes[c]
				ok = d.controlledPlane(&d.planes[p], count, controls[c]>>(2*p)&3)
			}
		}
		d.previous[c] = accumulate(dst[4*c:], stride, &d.planes, count, mode, d.previous[c])
	}
	return ok
}

func (d *attributeDecoder) controlledPlane(dst *plane, count int, control byte) bool {
	switch control {
	case planeNarrow:
		return d.groups(dst, count, &widthsNarrow)
	case planeWide:
		return d.groups(dst, count, &widthsWide)
	case planeZero:
		clear(dst[:])
		return true
	default:
		literal, ok := d.take(count)
		copy(dst[:], literal)
		return ok
	}
}

func (d *attributeDecoder) groups(dst *plane, count int, widths *[4]uint8) bool {
	groups := ceilDiv(count, groupLength)
	header, ok := d.take(ceilDiv(groups, 4))
	for g := 0; ok && g < groups; g++ {
		width := widths[header[g/4]>>(g%4*2)&3]
		_, ok = d.take(unpackGroup((*[groupLength]byte)(dst[g*groupLength:]), d.src, width))
	}
	return ok
}

// unpackGroup reads a group and returns its size, which is at most 24 bytes.
func unpackGroup(dst *[groupLength]byte, src []byte, width uint8) int {
	var low, high uint64
	switch packed := binary.LittleEndian.Uint64(src); width {
	case 0:
		clear(dst[:])
		return 0
	case 1:
		low, high = spread1(packed), spread1(packed>>8)
	case 2:
		low, high = spread2(packed), spread2(packed>>16)
	case 4:
		low, high = spread4(packed), spread4(packed>>32)
	default:
		return copy(dst[:], src[:groupLength])
	}
	binary.LittleEndian.PutUint64(dst[:], low)
	binary.LittleEndian.PutUint64(dst[8:], high)

	// A delta with every bit set stands for a whole byte after the group.
	size, sentinel := 2*int(width), uint64(1)<<width-1
	escapes := laneBits(lanesAtLeast(low, sentinel)) | laneBits(lanesAtLeast(high, sentinel))<<8
	for ; escapes != 0; escapes &= escapes - 1 {
		dst[bits.TrailingZeros32(escapes)%groupLength] = src[size]
		size++
	}
	return size
}

// spread1 gives each of the low 8 bits a lane, the lowest first.
func spread1(w uint64) uint64 {
	return lanesAtLeast((w&0xff)*laneOnes&0x8040201008040201, 1)
}

// spread2 gives each 2-bit field of the low 2 bytes a lane, a byte's highest first.
func spread2(w uint64) uint64 {
	w = w&0xff | w&0xff00<<24
	return (w>>6 | w<<4 | w<<14 | w<<24) & (3 * laneOnes)
}

// spread4 gives each 4-bit field of the low 4 bytes a lane, a byte's highest first.
func spread4(w uint64) uint64 {
	w = w&0xffff | w&0xffff0000<<16
	w = (w | w<<8) & 0x00ff00ff00ff00ff
	return (w>>4 | w<<8) & (15 * laneOnes)
}

// accumulate applies a channel's deltas to value, writes the count results
// stride bytes apart, and returns the last.
func accumulate(dst []byte, stride int, planes *[4]plane, count int, mode byte, value uint32) uint32 {
	for i := range min(count, maxBlock) {
		delta := uint32(planes[0][i]) | uint32(planes[1][i])<<8 | uint32(planes[2][i])<<16 | uint32(planes[3][i])<<24
		switch mode {
		case deltaBytes:
			value = uint32(addLanes(uint64(value), unzigzagLanes(uint64(delta))))
		case deltaPairs:
			value = (value+unzigzag(delta&0xffff))&0xffff | (value>>16+unzigzag(delta>>16))<<16
		default:
			value ^= bits.RotateLeft32(delta, -int(mode>>4))
		}
		binary.LittleEndian.PutUint32(dst[i*stride:], value)
	}
	return value
}
