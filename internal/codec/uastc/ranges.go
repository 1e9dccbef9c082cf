package uastc

import (
	"math/bits"
	"slices"
)

// An endpointRange is the values that a mode's endpoints can take. The code of
// one is a digit, to base 1, 3 or 5, above some plain bits.
type endpointRange struct {
	count, base int
	bits        uint
	value       [256]uint8 // by code
	code        [256]uint8 // by value
	// For any byte: the nearest value, and the next ones on either side, as far as there are any.
	nearest, below, above [256]uint8
}

func newEndpointRange(count int) *endpointRange {
	r := &endpointRange{count: count, bits: uint(bits.TrailingZeros(uint(count)))}
	r.base = count >> r.bits
	for code := range count {
		r.value[code] = r.unquantize(code)
		r.code[r.value[code]] = uint8(code)
	}
	sorted := slices.Sorted(slices.Values(r.value[:count]))
	for v := range 256 {
		i, _ := slices.BinarySearch(sorted, uint8(v))
		if i > 0 && v-int(sorted[i-1]) < int(sorted[i])-v {
			i--
		}
		r.nearest[v] = sorted[i]
		r.below[v] = sorted[max(i-1, 0)]
		r.above[v] = sorted[min(i+1, count-1)]
	}
	return r
}

// unquantize follows ASTC's "Endpoint Unquantization".
func (r *endpointRange) unquantize(code int) uint8 {
	digit, x := code>>r.bits, code&(1<<r.bits-1)>>1
	var t int
	switch r.count {
	case 12:
		t = digit*93 + x*0b100010110
	case 40:
		t = digit*26 + (x<<7 | x<<1 | x>>1)
	case 48:
		t = digit*22 + (x<<6 | x)
	case 160:
		t = digit*6 + (x<<5 | x>>3)
	case 192:
		t = digit*5 + (x<<4 | x>>4)
	default:
		return uint8(replicate(code, r.bits, 8))
	}
	if code&1 != 0 {
		return uint8(255 - t>>2)
	}
	return uint8(t >> 2)
}

// group returns how many of the remaining digits are packed into the next number, and its width.
func (r *endpointRange) group(remaining int) (digits int, width uint) {
	if r.base == 5 {
		return 3, 7
	}
	digits = min(remaining, 5)
	return digits, [...]uint{0, 2, 4, 5, 7, 8}[digits]
}

// replicate widens a number by repeating its bits.
func replicate(v int, from, to uint) int {
	for v <<= to - from; from < to; from *= 2 {
		v |= v >> from
	}
	return v
}

// maxWeight is the weight of the high endpoint alone.
const maxWeight = 64

// A weightRange is the points between two endpoints that a texel can take.
type weightRange struct {
	count   int
	bits    uint
	value   [32]uint8              // by index
	nearest [2*maxWeight + 1]uint8 // the index, by twice the weight rounded down
}

func newWeightRange(count int) *weightRange {
	r := &weightRange{count: count, bits: uint(bits.TrailingZeros(uint(count)))}
	for i := range count {
		v := replicate(i, r.bits, 6)
		if v > maxWeight/2 {
			v++
		}
		r.value[i] = uint8(v)
		for twice := v + int(r.value[max(i-1, 0)]); twice < len(r.nearest); twice++ {
			r.nearest[twice] = uint8(i)
		}
	}
	return r
}

// interpolate gives one channel of a texel. It works in 16 bits and keeps the upper 8, so it rounds dark values down.
func interpolate(low, high, weight int32) int32 {
	return ((low*maxWeight+(high-low)*weight)*257 + 32) >> 14
}
