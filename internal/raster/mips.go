package raster

import (
	"sync"

	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// Mips returns m and its smaller levels down to 1×1, made by plain averages as a GPU's driver makes them.
// [texture.Mips] makes better ones, which would hide the thinning and bleeding that players of a glTF file see.
func Mips(m texture.Image, sRGB bool) []texture.Image {
	fillTables()
	chain := []texture.Image{m}
	for m.Width > 1 || m.Height > 1 {
		m = halve(m, sRGB)
		chain = append(chain, m)
	}
	return chain
}

func halve(m texture.Image, sRGB bool) texture.Image {
	half := texture.Image{Width: max(m.Width/2, 1), Height: max(m.Height/2, 1)}
	half.Pix = make([]byte, 4*half.Width*half.Height)
	texel := func(row []byte, x int) *[4]byte { return (*[4]byte)(row[4*x : 4*x+4]) }
	columns := make([][2]int, half.Width)
	for x := range columns {
		columns[x] = covered(x, half.Width, m.Width)
	}
	for y := range half.Height {
		rows := covered(y, half.Height, m.Height)
		upper, lower := m.Pix[4*rows[0]*m.Width:], m.Pix[4*rows[1]*m.Width:]
		for x, pair := range columns {
			a, b, c, d := texel(upper, pair[0]), texel(upper, pair[1]), texel(lower, pair[0]), texel(lower, pair[1])
			mean := texel(half.Pix, y*half.Width+x)
			if *a == *b && *a == *c && *a == *d {
				*mean = *a
				continue
			}
			for k := range mean {
				if sRGB && k < 3 {
					mean[k] = encodeSRGB((fromSRGB[a[k]] + fromSRGB[b[k]] + fromSRGB[c[k]] + fromSRGB[d[k]]) / 4)
				} else {
					mean[k] = byte((int(a[k]) + int(b[k]) + int(c[k]) + int(d[k]) + 2) / 4)
				}
			}
		}
	}
	return half
}

// covered returns the two texels of a side that lie nearest to the centre of texel i of a shorter one.
func covered(i, shorter, side int) [2]int {
	first := ((2*i+1)*side - shorter) / (2 * shorter)
	return [2]int{first, min(first+1, side-1)}
}

// The tables are filled on first use, so that commands which draw nothing do not wait for them.
var (
	fromUnorm, fromSRGB [256]float32
	toSRGB              [1 << 13]uint8

	fillTables = sync.OnceFunc(func() {
		for i := range fromSRGB {
			fromUnorm[i] = float32(i) / 255
			fromSRGB[i] = float32(gamma.Decode(float64(i) / 255))
		}
		for i := range toSRGB {
			toSRGB[i] = uint8(255*gamma.Encode(float64(i)/float64(len(toSRGB)-1)) + 0.5)
		}
	})
)

func decoding(sRGB bool) *[256]float32 {
	if sRGB {
		return &fromSRGB
	}
	return &fromUnorm
}

// saturate brings a value within 0 and 1, and NaN to 0.
func saturate(value float32) float32 {
	if value > 1 {
		return 1
	}
	if value > 0 {
		return value
	}
	return 0
}

func encodeSRGB(linear float32) uint8 {
	return toSRGB[int(saturate(linear)*float32(len(toSRGB)-1)+0.5)]
}

func encodeUnorm(value float32) uint8 { return uint8(255*saturate(value) + 0.5) }
