package texture

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// fit returns the largest size of the same shape with no side above limit.
// A limit of 0 is none.
func fit(width, height, limit int) (int, int) {
	longest := max(width, height)
	if limit <= 0 || longest <= limit {
		return width, height
	}
	return max(1, (width*limit+longest/2)/longest), max(1, (height*limit+longest/2)/longest)
}

// Mips returns the mip chain of m down to 1×1, largest level first. That level
// is m itself, or m reduced until no side is above a sizeLimit other than 0.
//
// Under [Mask], the same share of texels passes the cutoff at every level, and
// texels that fail take the colour of the nearest that passes. That changes the
// colours of m, but never its alpha.
func Mips(m Image, usage Usage, sizeLimit int) []Image {
	return firstLevels(m, usage, tentFilter, sizeLimit, math.MaxInt)
}

// BoxMips returns the chain that a GPU would make for m: each level is the mean of the one
// above, and alpha is one more channel. With it, leaves and fences look from afar as they did.
func BoxMips(m Image, usage Usage) []Image {
	usage.Alpha = Opaque
	return firstLevels(m, usage, boxFilter, 0, math.MaxInt)
}

// Reduce returns the largest level of [Mips] alone.
func Reduce(m Image, usage Usage, sizeLimit int) Image {
	return firstLevels(m, usage, tentFilter, sizeLimit, 1)[0]
}

func firstLevels(m Image, usage Usage, f filter, sizeLimit, count int) []Image {
	var share float64
	if usage.Alpha == Mask {
		share = coverage(m, usage.Cutoff)
		bleed(m, usage)
	}
	var levels []Image
	width, height := fit(m.Width, m.Height, sizeLimit)
	if width == m.Width && height == m.Height {
		levels = append(levels, m)
		if width*height == 1 || count == 1 {
			return levels
		}
		width, height = max(1, width/2), max(1, height/2)
	}
	// Each level comes from the unrounded one above, so that neither rounding
	// nor the corrections to alpha and normals build up.
	var above source = newLinearized(m, usage)
	for ; ; width, height = max(1, width/2), max(1, height/2) {
		filtered := resample(above, width, height, usage, f)
		level := filtered.quantize(usage)
		if usage.Alpha == Mask {
			restoreCoverage(level, filtered, share, usage.Cutoff)
			bleed(level, usage)
		}
		levels = append(levels, level)
		if width*height == 1 || len(levels) == count {
			return levels
		}
		above = filtered
	}
}

// A source is an image that can be filtered.
type source interface {
	size() (width, height int)
	// addRow adds row y, times weight, to sum.
	addRow(sum []texel, y int, weight float32)
}

// A filter returns the taps for each of to texels that cover from texels.
type filter func(from, to int, wrap Wrap) [][]tap

func resample(src source, width, height int, usage Usage, f filter) *plane {
	srcWidth, srcHeight := src.size()
	across, down := f(srcWidth, width, usage.WrapS), f(srcHeight, height, usage.WrapT)
	dst := &plane{width, height, make([]texel, width*height)}
	parallel.Ranges(height, 2*rowGrain(width), func(lo, hi int) {
		row := make([]texel, srcWidth)
		for y := lo; y < hi; y++ {
			clear(row)
			for _, t := range down[y] {
				src.addRow(row, int(t.index), t.weight)
			}
			out := dst.row(y)
			for x, taps := range across {
				var sum texel
				for _, t := range taps {
					sum = sum.plus(row[t.index], t.weight)
				}
				out[x] = sum
			}
		}
	})
	return dst
}

// A tap is one source texel's part in a filtered one.
type tap struct {
	index  int32
	weight float32
}

// boxFilter weighs each texel by how much of it lies under the result.
func boxFilter(from, to int, _ Wrap) [][]tap {
	filter := make([][]tap, to)
	for i := range filter {
		for j := i * from / to; j*to < (i+1)*from; j++ {
			overlap := min((j+1)*to, (i+1)*from) - max(j*to, i*from)
			filter[i] = append(filter[i], tap{int32(j), float32(overlap) / float32(from)})
		}
	}
	return filter
}

// tentFilter only reduces. It reaches to the centres of the neighbouring results: 1, 3, 3, 1
// when halving. It aliases less than a box, and has no negative lobes to ring.
func tentFilter(from, to int, wrap Wrap) [][]tap {
	filter := make([][]tap, to)
	taps := make([]tap, 0, 2*from+to)
	for i := range filter {
		// A source texel is 2×to units wide, which puts every centre on an integer.
		centre, radius := (2*i+1)*from, 2*from
		first, total := len(taps), 0
		for j := int(math.Floor(float64(centre-radius) / float64(2*to))); (2*j+1)*to < centre+radius; j++ {
			offset := (2*j+1)*to - centre
			if weight := radius - max(offset, -offset); weight > 0 {
				taps = append(taps, tap{int32(wrap.Index(j, from)), float32(weight)})
				total += weight
			}
		}
		filter[i] = taps[first:]
		for j := range filter[i] {
			filter[i][j].weight /= float32(total)
		}
	}
	return filter
}
