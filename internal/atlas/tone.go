package atlas

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/gamma"
)

// Tone bakes a material's factor into a row of RGBA texels. It writes only the channels that it is about.
type Tone func(dst, src []byte)

// Color multiplies sRGB colour in linear light. It multiplies alpha too, or leaves it out if it is opaque.
func Color(factor [4]float64, opaque bool) Tone {
	tables := map[int]*[256]byte{}
	for c, f := range factor[:3] {
		tables[c] = tabulate(func(v float64) float64 { return gamma.Encode(f * gamma.Decode(v)) })
	}
	if !opaque {
		tables[3] = tabulate(func(v float64) float64 { return factor[3] * v })
	}
	return lookUp(tables)
}

// MetalRoughness multiplies green and blue.
func MetalRoughness(metal, roughness float64) Tone {
	return lookUp(map[int]*[256]byte{
		1: tabulate(func(v float64) float64 { return roughness * v }),
		2: tabulate(func(v float64) float64 { return metal * v }),
	})
}

// Occlusion applies a strength to red.
func Occlusion(strength float64) Tone {
	return lookUp(map[int]*[256]byte{0: tabulate(func(v float64) float64 { return 1 + strength*(v-1) })})
}

// Normal scales the slope of tangent-space normals.
func Normal(scale float64) Tone {
	if scale == 1 {
		same := tabulate(func(v float64) float64 { return v })
		return lookUp(map[int]*[256]byte{0: same, 1: same, 2: same})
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

// lookUp takes a table for each channel to write.
func lookUp(tables map[int]*[256]byte) Tone {
	return func(dst, src []byte) {
		for channel, table := range tables {
			for i := channel; i < len(src); i += 4 {
				dst[i] = table[src[i]]
			}
		}
	}
}
