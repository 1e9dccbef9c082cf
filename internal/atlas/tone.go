package atlas

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/gamma"
)

// Tone bakes a material's factor into a row of RGBA texels. It writes only the channels that it is about.
type Tone func(dst, src []byte)

// Color multiplies sRGB colour in linear light. It multiplies alpha too, or leaves it out if it is opaque.
func Color(factor [4]float64, opaque bool) Tone {
	var t tables
	for c, f := range factor[:3] {
		t[c] = identity
		if f != 1 {
			t[c] = tabulate(func(v float64) float64 { return gamma.Encode(f * gamma.Decode(v)) })
		}
	}
	if !opaque {
		t[3] = times(factor[3])
	}
	return t.apply
}

// MetalRoughness multiplies green and blue.
func MetalRoughness(metal, roughness float64) Tone {
	return tables{1: times(roughness), 2: times(metal)}.apply
}

// Occlusion applies a strength to red.
func Occlusion(strength float64) Tone {
	return tables{0: tabulate(func(v float64) float64 { return 1 + strength*(v-1) })}.apply
}

// Normal scales the slope of tangent-space normals.
func Normal(scale float64) Tone {
	if scale == 1 {
		return tables{identity, identity, identity}.apply
	}
	return func(dst, src []byte) {
		for i := 0; i < len(src); i += 4 {
			x, y, z := scale*(float64(src[i])-127.5), scale*(float64(src[i+1])-127.5), float64(src[i+2])-127.5
			half := 0.5 / math.Sqrt(x*x+y*y+z*z)
			dst[i], dst[i+1], dst[i+2] = toByte(0.5+x*half), toByte(0.5+y*half), toByte(0.5+z*half)
		}
	}
}

func toByte(v float64) byte { return byte(255*min(max(v, 0), 1) + 0.5) }

func tabulate(curve func(float64) float64) *[256]byte {
	var table [256]byte
	for i := range table {
		table[i] = toByte(curve(float64(i) / 255))
	}
	return &table
}

func times(factor float64) *[256]byte { return tabulate(func(v float64) float64 { return factor * v }) }

var identity = times(1)

// tables has one for each channel to write.
type tables [4]*[256]byte

func (t tables) apply(dst, src []byte) {
	for channel, table := range t {
		for i := channel; table != nil && i < len(src); i += 4 {
			dst[i] = table[src[i]]
		}
	}
}
