package frame

import (
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// PartingRates returns for each axis how fast a step along it takes an object
// of a level into or out of views. Where views are level, a step upwards does
// so least. The rates times the level's span are between 0 and 1.
func (f *Frusta) PartingRates(level *Survey) (rates mgl64.Vec3) {
	const enough, steps = 256, 64
	here, there := make([]byte, f.MaskSize()), make([]byte, f.MaskSize())
	half := mgl64.Vec3{1, 1, 1}.Mul(level.ObjectSize / 4)
	rates = mgl64.Vec3{1, 1, 1} // no sample proves that an axis never matters
	for i := 0; i < len(level.places); i += len(level.places)/enough + 1 {
		box := aabb.Box{Min: level.places[i].Sub(half), Max: level.places[i].Add(half)}
		f.Visible(here, &Bounds{Box: box}, Box)
		for axis := range rates {
			var step mgl64.Vec3
			step[axis] = level.Span() / steps
			f.Visible(there, &Bounds{Box: aabb.Box{Min: box.Min.Add(step), Max: box.Max.Add(step)}}, Box)
			for k := range here {
				rates[axis] += float64(bits.OnesCount8(here[k] ^ there[k]))
			}
		}
	}
	return rates.Mul(1 / (rates.Len() * level.Span()))
}

// SeenWithPrevious returns for each of a row of boxes how many views see both it and the one before.
func (f *Frusta) SeenWithPrevious(row []Bounds) []int {
	counts := make([]int, len(row))
	f.along(len(row), func(i int) *Bounds { return &row[i] }, func(i, _, together int) { counts[i] = together })
	return counts
}

// MeanRuns is [Frusta.Mean] for rows of ranges, in which visible neighbours share a draw.
func (f *Frusta) MeanRuns(rows [][]Draw) (meanDraws, meanTriangles float64) {
	loads := make([]Load, len(rows))
	parallel.Ranges(len(rows), 1, func(r, _ int) {
		row := rows[r]
		f.along(len(row), func(i int) *Bounds { return &row[i].Bounds }, func(i, seen, together int) {
			loads[r].Draws += seen - together
			loads[r].Triangles += seen * row[i].Triangles
		})
	})
	for _, load := range loads {
		meanDraws += float64(load.Draws)
		meanTriangles += float64(load.Triangles)
	}
	return meanDraws / float64(f.count), meanTriangles / float64(f.count)
}

// along reports how many views see each box of a row, and how many of those also see the one before.
func (f *Frusta) along(n int, bounds func(i int) *Bounds, report func(i, seen, together int)) {
	mask, previous := make([]byte, f.MaskSize()), make([]byte, f.MaskSize())
	for i := range n {
		f.Visible(mask, bounds(i), Box)
		seen, together := 0, 0
		for k := range mask {
			seen += bits.OnesCount8(mask[k])
			together += bits.OnesCount8(mask[k] & previous[k])
		}
		report(i, seen, together)
		mask, previous = previous, mask
	}
}
