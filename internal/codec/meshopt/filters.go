package meshopt

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

func (s Stream) checkFilter() error {
	fits := s.Mode == Attributes
	switch s.Filter {
	case NoFilter, "NONE":
		return nil
	case Octahedral, Color:
		fits = fits && s.Stride <= 8
	case Quaternion:
		fits = fits && s.Stride == 8
	case Exponential:
	default:
		return fmt.Errorf("unknown filter %q", s.Filter)
	}
	if !fits {
		return fmt.Errorf("filter %s does not go with mode %s and byteStride %d", s.Filter, s.Mode, s.Stride)
	}
	return nil
}

// apply turns the filter's input into its output, in place. The stride must
// suit the filter, and data must be aligned to 4 bytes.
//
// Products are converted to float32 before they are added, here and below,
// which keeps Go from fusing the two on some processors and not on others.
func (f Filter) apply(data []byte, stride int) {
	switch {
	case f == Octahedral && stride == 4:
		unpackOctahedral(raw.As[int8](data), math.MaxInt8)
	case f == Octahedral:
		unpackOctahedral(raw.As[int16](data), math.MaxInt16)
	case f == Quaternion:
		unpackQuaternions(raw.As[int16](data))
	case f == Exponential:
		unpackExponential(raw.As[uint32](data))
	case f == Color && stride == 4:
		unpackColors(raw.As[int8](data), math.MaxUint8)
	case f == Color:
		unpackColors(raw.As[int16](data), math.MaxUint16)
	}
}

func unpackOctahedral[T int8 | int16](data []T, unit float32) {
	for ; len(data) >= 4; data = data[4:] {
		// The scale that the third component gives cancels in normalizing.
		x, y := float32(data[0]), float32(data[1])
		z := float32(data[2]) - abs(x) - abs(y)
		fold := (abs(z) - z) / 2
		x, y = x-copySign(fold, x), y-copySign(fold, y)
		scale := unit / sqrt(max(float32(x*x)+float32(y*y)+float32(z*z), 1))
		data[0], data[1], data[2] = T(round(x*scale)), T(round(y*scale)), T(round(z*scale))
	}
}

func unpackQuaternions(data []int16) {
	for ; len(data) >= 4; data = data[4:] {
		scale := math.Sqrt2 / 2 / float32(data[3]|3)
		x, y, z := float32(data[0])*scale, float32(data[1])*scale, float32(data[2])*scale
		w := sqrt(max(0, 1-float32(x*x)-float32(y*y)-float32(z*z)))
		largest := int(data[3] & 3)
		for i, value := range [4]float32{w, x, y, z} {
			data[(largest+i)%4] = int16(round(value * math.MaxInt16))
		}
	}
}

func unpackExponential(data []uint32) {
	for i, packed := range data {
		power := math.Float32frombits(uint32(int32(packed)>>24+127) << 23)
		data[i] = math.Float32bits(power * float32(int32(packed<<8)>>8))
	}
}

// unpackColors turns YCoCg into RGB. Luma and alpha are unsigned, up to unit.
func unpackColors[T int8 | int16](data []T, unit int32) {
	for ; len(data) >= 4; data = data[4:] {
		y, co, cg, alpha := int32(data[0])&unit, int32(data[1]), int32(data[2]), int32(data[3])&unit
		// Alpha gives up its highest bit to mark the precision of all four.
		one := int32(1)<<bits.Len32(uint32(alpha|1)) - 1
		alpha = alpha<<1&one | alpha&1
		scale := float32(unit) / float32(one)
		for i, value := range [4]int32{y + co - cg, y + cg, y - co - cg, alpha} {
			data[i] = T(round(float32(value) * scale))
		}
	}
}

// PackOctahedral writes the [Octahedral] filter's input, four components a
// vector, with a precision of 2 bits up to the size of T. The vectors in src
// have width 3, or 4 for tangents, of whose w the sign is kept. They need not
// have unit length; one of no length becomes +Z.
func PackOctahedral[T int8 | int16](dst []T, src []float32, width, precision int) {
	one := float32(int(1)<<(precision-1) - 1)
	unit := T(math.MaxInt8)
	if _, wide := any(unit).(int16); wide {
		unit = T(int16(unit)<<8 | 0xff)
	}
	for ; len(src) >= width && len(dst) >= 4; src, dst = src[width:], dst[4:] {
		x, y, z := src[0], src[1], src[2]
		scale := one / (abs(x) + abs(y) + abs(z) + 1e-30)
		u, v := float32(x*scale), float32(y*scale)
		if z < 0 {
			u, v = copySign(one-abs(v), u), copySign(one-abs(u), v)
		}
		dst[0], dst[1], dst[2], dst[3] = T(round(u)), T(round(v)), T(one), 0
		if width == 4 {
			dst[3] = unit * T(copySign(1, src[3]))
		}
	}
}

// MaxMantissa is the largest multiple of a power of two that the [Exponential]
// filter holds.
const MaxMantissa = 1<<23 - 1

// PackExponential writes the [Exponential] filter's input for the multiples of
// 2^exponent nearest to src, with exponent between -100 and 100. A multiple
// beyond [MaxMantissa] keeps its 22 highest bits, and what the filter cannot
// hold at all, such as NaN, becomes zero. The slices may share their memory.
func PackExponential(dst []uint32, src []float32, exponent int) {
	scale := math.Ldexp(1, -exponent)
	dst = dst[:len(src)]
	for i, value := range src {
		// Adding 1.5 × 2⁵² leaves the nearest integer in the low bits of a float64.
		const shift = 3 << 51
		mantissa := math.Float64bits(float64(value)*scale+shift) - math.Float64bits(shift)
		if mantissa+MaxMantissa <= 2*MaxMantissa {
			dst[i] = uint32(exponent)<<24 | uint32(mantissa)&0xffffff
		} else {
			dst[i] = packLarge(value)
		}
	}
}

func packLarge(value float32) uint32 {
	if !(abs(value) < 0x1p122) {
		return 0
	}
	fraction, exponent := math.Frexp(float64(value))
	return uint32(exponent-22)<<24 | uint32(int32(math.Round(fraction*(1<<22))))&0xffffff
}

const signBit = 1 << 31

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

func copySign(magnitude, sign float32) float32 {
	return math.Float32frombits(math.Float32bits(magnitude)&^signBit | math.Float32bits(sign)&signBit)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// round rounds halves away from zero.
func round(x float32) int32 { return int32(float32(x) + copySign(0.5, x)) }
