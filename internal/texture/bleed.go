package texture

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// bleed gives each texel that fails the cutoff the colour of the nearest one
// that passes, so that a sampler blends no hidden colour into an edge.
//
// It is an exact Euclidean distance transform in linear time, after Felzenszwalb
// and Huttenlocher, "Distance Transforms of Sampled Functions": first the nearest
// texel within each column, then the best column for each texel. Only Repeat
// brings texels nearer; a mirror image is never nearer than its original.
func bleed(m Image, usage Usage) {
	offsets := make([]int16, m.Width*m.Height)
	parallel.Ranges(m.Width, max(512, rowGrain(m.Height)), func(lo, hi int) {
		findInColumns(offsets, m, lo, hi, usage)
	})
	parallel.Ranges(m.Height, 4*rowGrain(m.Width), func(lo, hi int) {
		envelope := make([]site, 0, m.Width+1)
		for y := lo; y < hi; y++ {
			bleedRow(m, y, offsets[y*m.Width:][:m.Width], usage.WrapS, envelope)
		}
	})
}

// emptyColumn is the offset in a column where no texel passes.
const emptyColumn = math.MaxInt16

// findInColumns stores, for each texel of the columns from lo to hi, how many
// rows below it the column's nearest passing texel lies. It walks along rows,
// as memory does.
func findInColumns(offsets []int16, m Image, lo, hi int, usage Usage) {
	const none = 1 << 20
	// The distance to the last passing texel that a sweep has seen.
	above, below := slices.Repeat([]int32{none}, hi-lo), slices.Repeat([]int32{none}, hi-lo)
	advance := func(distances []int32, y int) {
		pix := m.row(y)[4*lo : 4*hi]
		for x, distance := range distances {
			fails := (int32(pix[4*x+3]) - int32(usage.Cutoff)) >> 31
			distances[x] = (distance + 1) & fails
		}
	}
	if usage.WrapT == Repeat {
		// Across the seam, anything beyond half the height is nearer the direct way.
		for y := m.Height / 2; y < m.Height; y++ {
			advance(above, y)
			advance(below, m.Height-1-y)
		}
	}
	for y := range m.Height {
		advance(above, y)
		row := offsets[y*m.Width+lo:][:len(above)]
		for x, distance := range above {
			row[x] = int16(-min(distance, emptyColumn))
		}
	}
	for y := m.Height - 1; y >= 0; y-- {
		advance(below, y)
		row := offsets[y*m.Width+lo:][:len(below)]
		for x, distance := range below {
			offset := row[x]
			if nearest := int16(min(distance, emptyColumn)); nearest <= -offset {
				offset = nearest
			}
			row[x] = offset
		}
	}
}

// A site is the nearest passing texel of a column, as seen from one row.
type site struct {
	x      int32
	offset int32
	// The squared distance from column c is c² - 2cx + height.
	height int64
}

// hidden reports whether b is nowhere nearer than both of its neighbours.
func hidden(a, b, c site) bool {
	return (b.height-a.height)*int64(c.x-b.x) >= (c.height-b.height)*int64(b.x-a.x)
}

// bleedRow colours the failing texels of row y. It writes no passing texel and
// reads no other row's failing ones, so rows are independent.
func bleedRow(m Image, y int, offsets []int16, wrap Wrap, envelope []site) {
	first, last := 0, m.Width-1
	if wrap == Repeat {
		// No texel looks past the column with the least offset, so the ring is cut there.
		for x, offset := range offsets {
			if best := offsets[first]; max(offset, -offset) < max(best, -best) {
				first = x
			}
		}
		last = first + m.Width
	}
	column := func(x int) int {
		if x >= m.Width {
			return x - m.Width
		}
		return x
	}

	for x := first; x <= last; x++ {
		offset := int64(offsets[column(x)])
		if offset == emptyColumn {
			continue
		}
		next := site{int32(x), int32(offset), int64(x)*int64(x) + offset*offset}
		n := len(envelope)
		for n >= 2 && hidden(envelope[n-2], envelope[n-1], next) {
			n--
		}
		envelope = append(envelope[:n], next)
	}
	if len(envelope) == 0 {
		return
	}

	const alphaBits = 0xff << 24
	texels := raw.As[uint32](m.Pix)
	row := texels[y*m.Width:][:m.Width]
	for x := first; x < first+m.Width; x++ {
		for len(envelope) > 1 && envelope[1].height-envelope[0].height < 2*int64(x)*int64(envelope[1].x-envelope[0].x) {
			envelope = envelope[1:]
		}
		if at := column(x); offsets[at] != 0 {
			from := y + int(envelope[0].offset)
			if from < 0 || from >= m.Height {
				from = Repeat.Index(from, m.Height)
			}
			row[at] = row[at]&alphaBits | texels[from*m.Width+column(int(envelope[0].x))]&^alphaBits
		}
	}
}
