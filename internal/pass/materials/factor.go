package materials

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/atlas"
	"github.com/scenebatch/scenebatch/internal/gamma"
)

// neutralTexels change nothing, each in its slot. 128 is as near to a flat normal as 8 bits come.
var neutralTexels = [slots][4]byte{
	{255, 255, 255, 255}, {255, 255, 255, 255}, {255, 255, 255, 255}, {128, 128, 255, 255}, {255, 255, 255, 255},
}

// times returns the factor that stands for f and a map of one texel, if there is one.
func (f factor) times(s slot, texel [4]byte) (product factor, ok bool) {
	unit := func(c int) float64 { return float64(texel[c]) / 255 }
	switch s {
	case metalRoughness:
		return factor{f[0] * unit(2), f[1] * unit(1)}, true
	case occlusion:
		return factor{}, texel[0] == 255
	case normal:
		level := func(v byte) bool { return v == 127 || v == 128 }
		return factor{}, level(texel[0]) && level(texel[1]) && texel[2] >= 254
	}
	for c := range 3 {
		f[c] *= gamma.Decode(unit(c))
	}
	f[3] *= unit(3)
	return f, true
}

func (f factor) max(other factor) factor {
	for c := range f {
		f[c] = max(f[c], other[c])
	}
	return f
}

func (f factor) peak() float64 { return slices.Max(f[:]) }

// over returns what a larger factor must be multiplied by to give f.
func (f factor) over(larger factor) factor {
	for c := range f {
		if f[c] == larger[c] {
			f[c] = 1
		} else {
			f[c] /= larger[c]
		}
	}
	return f
}

// tone bakes f into the texels of a slot.
func (f factor) tone(s slot, opaque bool) atlas.Tone {
	switch s {
	case metalRoughness:
		return atlas.MetalRoughness(f[0], f[1])
	case occlusion:
		return atlas.Occlusion(f[0])
	case normal:
		return atlas.Normal(f[0])
	}
	return atlas.Color(f, opaque || s == emission)
}
