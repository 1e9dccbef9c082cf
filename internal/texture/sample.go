package texture

import (
	"cmp"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

const (
	tileSide = 32 // a multiple of every codec's blocks
	// Errors are weighed in windows. Those of a tile keep clear of its edges, where unrelated tiles meet.
	windowSide = 8
	tileMargin = windowSide / 2
)

// A Sample is a small image that stands for a large one, so that many ways to encode it can be tried.
type Sample struct {
	Image
	// Whole says that it is the image itself. Otherwise it is a column of tiles.
	Whole bool
}

// NewSample takes about a sixteenth of m, evenly from its calmest tiles to its busiest. Tiles of
// one colour say little about a codec, and would only hide the errors of the others.
func NewSample(m Image, usage Usage) Sample {
	const fewest, most = 16, 64
	if min(m.Width, m.Height) < tileSide || m.Width*m.Height <= fewest*tileSide*tileSide {
		return Sample{m, true}
	}
	type tile struct{ left, top, activity int }
	var tiles []tile
	for y := 0; y < m.Height; y += tileSide {
		for x := 0; x < m.Width; x += tileSide {
			t := tile{left: min(x, m.Width-tileSide), top: min(y, m.Height-tileSide)}
			t.activity = m.activity(t.left, t.top, usage)
			tiles = append(tiles, t)
		}
	}
	count := min(max(len(tiles)/16, fewest), most)
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(b.activity, a.activity) })
	if flat := slices.IndexFunc(tiles, func(t tile) bool { return t.activity == 0 }); flat >= 0 {
		tiles = tiles[:max(flat, 1)]
	}
	count = min(count, len(tiles))
	column := newImage(tileSide, count*tileSide)
	for i := range count {
		t := tiles[(2*i+1)*len(tiles)/(2*count)]
		for y := range tileSide {
			copy(column.row(i*tileSide+y), m.row(t.top + y)[4*t.left:])
		}
	}
	return Sample{Image: column}
}

// activity sums the differences between some of a tile's texels. It is 0 if none of them is seen.
func (m Image) activity(left, top int, usage Usage) int {
	sum, seen := 0, !usage.hidesColor()
	previous := m.row(top)[4*left:][:4]
	for y := top; y < top+tileSide; y += 3 {
		row := m.row(y)[4*left:][:4*tileSide]
		for x := y % 2 * 4; x < len(row); x += 8 {
			texel := row[x : x+4]
			for c := range 3 {
				sum += int(max(texel[c], previous[c]) - min(texel[c], previous[c]))
			}
			previous, seen = texel, seen || texel[3] > 0
		}
	}
	if !seen {
		return 0
	}
	return sum
}

// A tolerance is the error that a window may have, squared and in 8-bit levels.
type tolerance struct {
	calm, busy int64 // where it is flat, and the most that detail can hide
	// worstChannel judges each channel alone, since each is a quantity of its own.
	worstChannel bool
}

var tolerances = [...]tolerance{
	Color:  {calm: 3 * 3, busy: 9 * 9},
	Data:   {calm: 2 * 2, busy: 3 * 3, worstChannel: true},
	Normal: {calm: 2 * 2, busy: 3 * 3, worstChannel: true}, // a level turns a normal by about 0.45°
}

const (
	smallImage    = 128 * 128 // texels
	tolerablePeak = 6         // levels
)

// Error compares the sample with what a codec made of it, in percent of what is tolerable for a usage.
// It is a mean over windows in which the worst count most. A small image is seen texel by texel, so there the worst
// texel counts too. Alpha is left out.
func (s Sample) Error(decoded Image, usage Usage) int {
	var sum, count int64
	var peak int32
	add := func(left, top int) {
		w, seen := compareWindow(s.Image, decoded, left, top)
		if seen || !usage.hidesColor() {
			share := w.share(tolerances[usage.Kind])
			sum += share * share
			peak = max(peak, w.peak)
			// A flat window that came out well counts for little, or an empty background would excuse all else.
			count += min(1+share+w.variance[0]+w.variance[1]+w.variance[2], 16)
		}
	}
	for top := 0; top < s.Height; top += windowSide {
		for left := 0; left < s.Width; left += windowSide {
			if s.Whole {
				add(left, top)
			} else if left+windowSide < tileSide && top%tileSide+windowSide < tileSide {
				add(left+tileMargin, top+tileMargin)
			}
		}
	}
	// Square roots are rounded alike on every processor.
	mean := int(10 * math.Sqrt(math.Sqrt(float64(16*sum/max(count, 1)))))
	if s.Whole && s.Width*s.Height <= smallImage {
		return max(mean, 100*int(peak)/tolerablePeak)
	}
	return mean
}

type window struct {
	// These are means over its texels for each channel, in sixteenths. The variance is that around the plane that
	// fits best, since a gradient hides no error.
	squaredError, squaredShift, variance [3]int64
	peak                                 int32 // the largest error
}

func compareWindow(original, decoded Image, left, top int) (w window, seen bool) {
	var values, squares, errors, squaredErrors, alongX, alongY [3]int32
	width, height := min(windowSide, original.Width-left), min(windowSide, original.Height-top)
	for y := range height {
		want, got := original.row(top + y)[4*left:], decoded.row(top + y)[4*left:]
		for x := range width {
			for c := range 3 {
				v := int32(want[4*x+c])
				e := int32(got[4*x+c]) - v
				values[c] += v
				squares[c] += v * v
				alongX[c] += v * int32(2*x+1-width)
				alongY[c] += v * int32(2*y+1-height)
				errors[c] += e
				squaredErrors[c] += e * e
				w.peak = max(w.peak, e, -e)
			}
			seen = seen || want[4*x+3] > 0
		}
	}
	n, square := int64(width*height), func(x int32) int64 { return int64(x) * int64(x) }
	ofSlope := func(moment int32, side int) int64 { return 3 * square(moment) / int64(max(side*side-1, 1)) }
	for c := range 3 {
		ofPlane := square(values[c]) + ofSlope(alongX[c], width) + ofSlope(alongY[c], height)
		w.squaredError[c] = 16 * int64(squaredErrors[c]) / n
		w.squaredShift[c] = 16 * square(errors[c]) / (n * n)
		w.variance[c] = 16 * (n*int64(squares[c]) - ofPlane) / (n * n)
	}
	return w, seen
}

// share is the window's squared error in percent of what is tolerable. Detail hides errors, but not a shift of
// the mean, which mip levels keep.
func (w *window) share(t tolerance) int64 {
	of := func(squaredError, squaredShift, variance int64) int64 {
		return 100*squaredError/min(16*t.calm+variance/2, 16*t.busy) + 100*squaredShift/(16*t.calm)
	}
	if t.worstChannel {
		var worst int64
		for c := range 3 {
			worst = max(worst, of(w.squaredError[c], w.squaredShift[c], w.variance[c]))
		}
		return worst
	}
	mean := func(v [3]int64) int64 { return (v[0] + v[1] + v[2]) / 3 }
	return of(mean(w.squaredError), mean(w.squaredShift), mean(w.variance))
}

// Repetition is the percentage of texels that equal the one to their left or above. It is high in drawn art.
func (m Image) Repetition() int {
	texels, repeated, count := raw.As[uint32](m.Pix), 0, 1
	for i := m.Width; i < len(texels); i += 7 {
		count++
		if texels[i] == texels[i-1] || texels[i] == texels[i-m.Width] {
			repeated++
		}
	}
	return 100 * repeated / count
}
