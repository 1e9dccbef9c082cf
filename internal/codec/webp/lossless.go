package webp

import (
	"image"
	"slices"
)

// argb is a texel of a lossless image, with alpha in its highest byte.
type argb = uint32

const opaqueBlack argb = 0xff << 24

func pack(a, r, g, b uint8) argb { return argb(a)<<24 | argb(r)<<16 | argb(g)<<8 | argb(b) }

// subtract works on each channel, modulo 256.
func subtract(a, b argb) argb {
	const high = 0x80808080
	return ((a | high) - b&^high) ^ (a^^b)&high
}

// A raster is an image, or the data of one of its transforms.
type raster struct {
	width, height int
	texels        []argb
}

func newRaster(width, height int) raster { return raster{width, height, make([]argb, width*height)} }

func (r raster) row(y int) []argb { return r.texels[y*r.width:][:r.width] }

// tiled returns a raster with a texel for each square of r whose side has so many bits.
func (r raster) tiled(bits int) raster { return newRaster((r.width-1)>>bits+1, (r.height-1)>>bits+1) }

func toRaster(m *image.NRGBA, convert func(rgba []byte) argb) raster {
	r := newRaster(m.Rect.Dx(), m.Rect.Dy())
	for y := range r.height {
		from, row := m.Pix[y*m.Stride:], r.row(y)
		for x := range row {
			row[x] = convert(from[4*x : 4*x+4])
		}
	}
	return r
}

// The transforms (RFC 9649, 3.5).
const (
	predictorTransform = iota
	colorTransform
	subtractGreenTransform
	paletteTransform
)

func (w *bitWriter) startTransform(kind uint32) {
	w.WriteFlag(true)
	w.WriteBits(kind, 2)
}

// writeImage chooses transforms, and writes them and what they leave. It uses up r.
func (w *bitWriter) writeImage(r raster, tolerance int) {
	const alwaysIndexed = 16 // so few colours share a texel
	palette, e := paletteOf(r), estimate(r)
	if palette != nil && (len(palette) <= alwaysIndexed || tolerance == 0 && e.indexed <= e.predicted) {
		r = w.writePalette(r, palette)
	} else {
		if e.lessGreen {
			w.startTransform(subtractGreenTransform)
			for i, texel := range r.texels {
				r.texels[i] = lessGreen(texel)
			}
		}
		if tolerance > 0 || e.predicted < e.plain {
			r = w.writePredictors(r, tolerance, e.lessGreen)
		}
		if tolerance == 0 { // residuals in steps would lose their pattern
			w.writeColorTransform(r)
		}
	}
	w.WriteFlag(false)
	w.writeTexels(r, true)
}

func lessGreen(texel argb) argb { return subtract(texel, (texel>>8&0xff)*0x010001) }

// channelCounts is a histogram for each byte of a texel.
type channelCounts [4][256]uint32

func (c *channelCounts) add(texel argb) {
	c[0][uint8(texel)]++
	c[1][uint8(texel>>8)]++
	c[2][uint8(texel>>16)]++
	c[3][texel>>24]++
}

func (c *channelCounts) cost() (cost int64) {
	for i := range c {
		cost += histogram(c[i][:]).cost()
	}
	return cost
}

// estimates holds the costs of some rows under each kind of transform.
type estimates struct {
	indexed, plain, predicted int64
	lessGreen                 bool // makes plain and predicted less, and is part of them
}

func estimate(r raster) estimates {
	var plain, predicted [2]channelCounts // as they are, and less green
	indices := make(histogram, 1<<10)
	for y := 1; y < r.height; y += 1 + r.height/128 {
		row, above := r.row(y), r.row(y-1)
		for x := 1; x < r.width; x++ {
			texel := row[x]
			if texel == row[x-1] || texel == above[x] {
				continue // a copy will cover it under any transform
			}
			residual := subtract(texel, nearerOf(row[x-1], above[x], above[x-1]))
			indices[cacheSlot(texel, 10)]++
			plain[0].add(texel)
			plain[1].add(lessGreen(texel))
			predicted[0].add(residual)
			predicted[1].add(lessGreen(residual))
		}
	}
	green := bitOf(predicted[1].cost() < predicted[0].cost())
	return estimates{indices.cost(), plain[green].cost(), predicted[green].cost(), green == 1}
}

// paletteOf returns the colours in rising order, or nil if there are more than a palette holds.
func paletteOf(r raster) []argb {
	palette, index := []argb{r.texels[0]}, new(colorIndex)
	index.add(r.texels[0], 0)
	for i, texel := range r.texels[1:] {
		if texel == r.texels[i] || index.find(texel).used {
			continue
		}
		if len(palette) == 256 {
			return nil
		}
		index.add(texel, len(palette))
		palette = append(palette, texel)
	}
	slices.Sort(palette)
	return palette
}

// A colorIndex is a hash table for the colours of a palette, several times as fast as a map.
type colorIndex [1 << 11]colorEntry

type colorEntry struct {
	color argb
	index uint8
	used  bool
}

func (c *colorIndex) find(color argb) *colorEntry {
	slot := cacheSlot(color, 11)
	for c[slot].used && c[slot].color != color {
		slot = (slot + 1) % uint32(len(c))
	}
	return &c[slot]
}

func (c *colorIndex) add(color argb, index int) {
	*c.find(color) = colorEntry{color, uint8(index), true}
}

// writePalette returns the indices, with as many in the green of one texel as fit.
func (w *bitWriter) writePalette(r raster, palette []argb) raster {
	w.startTransform(paletteTransform)
	w.WriteBits(uint32(len(palette)-1), 8)
	steps, index := newRaster(len(palette), 1), new(colorIndex)
	var previous argb
	for i, color := range palette {
		index.add(color, i)
		steps.texels[i] = subtract(color, previous)
		previous = color
	}
	w.writeTexels(steps, false)

	shift := bitOf(len(palette) <= 16) + bitOf(len(palette) <= 4) + bitOf(len(palette) <= 2)
	indices := newRaster((r.width-1)>>shift+1, r.height)
	for y := range r.height {
		out := indices.row(y)
		for x, texel := range r.row(y) {
			out[x>>shift] |= opaqueBlack | argb(index.find(texel).index)<<(8+(x&(1<<shift-1))*(8>>shift))
		}
	}
	return indices
}

// writeColorTransform takes from red and blue what green and red tell of them, if that makes r cheaper.
// One least-squares fit serves the whole image.
func (w *bitWriter) writeColorTransform(r raster) {
	signed := func(texel argb) (red, green, blue int64) {
		return int64(int8(texel >> 16)), int64(int8(texel >> 8)), int64(int8(texel))
	}
	stride := 1 + len(r.texels)>>15*2
	var gg, gr, gb, rr, rb int64
	for i := 0; i < len(r.texels); i += stride {
		if red, green, blue := signed(r.texels[i]); red*red+green*green+blue*blue < 32*32 { // edges would dominate
			gg += green * green
			gr += green * red
			gb += green * blue
			rr += red * red
			rb += red * blue
		}
	}
	factor := func(product, square int64) int64 { return min(max(32*product/(square+1), -128), 127) }
	greenToRed, greenToBlue, redToBlue := factor(gr, gg), factor(gb, gg), int64(0)
	if determinant := gg*rr - gr*gr; determinant > gg*rr/64 {
		greenToBlue, redToBlue = factor(gb*rr-rb*gr, determinant), factor(rb*gg-gb*gr, determinant)
	}
	apply := func(texel argb) argb {
		red, green, _ := signed(texel)
		return subtract(texel, pack(0, uint8(green*greenToRed>>5), 0, uint8(green*greenToBlue>>5+red*redToBlue>>5)))
	}
	var before, after channelCounts
	for i := 0; i < len(r.texels); i += stride {
		before.add(r.texels[i])
		after.add(apply(r.texels[i]))
	}
	const tileBits, overhead = 9, 80 * oneBit
	if after.cost()+overhead >= before.cost() {
		return
	}
	for i, texel := range r.texels {
		r.texels[i] = apply(texel)
	}
	factors := r.tiled(tileBits)
	for i := range factors.texels {
		factors.texels[i] = pack(255, uint8(redToBlue), uint8(greenToBlue), uint8(greenToRed))
	}
	w.startTransform(colorTransform)
	w.WriteBits(tileBits-2, 3)
	w.writeTexels(factors, false)
}
