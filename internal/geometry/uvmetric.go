package geometry

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/branchless"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// Strided is a run of vectors: vector i starts at Values[i*Stride].
type Strided struct {
	Values []float32
	Stride int
}

// A UVMetric finds Unity's UV distribution metric: the surface area that one
// unit of UV area covers, erring on the high side. Texture streaming picks mip
// levels by it. The rule and its limits are those that reproduce the values in
// bundles from Unity 2019.4. The zero value is ready, and reuses its memory.
//
// Products are rounded by conversions, so that no processor fuses them with
// sums and results are the same everywhere.
type UVMetric struct {
	indices   []uint32
	areas     []float32
	fit       []float32 // the areas of the triangles that count, negative for slivers
	threshold float32
	scratch   []float32
}

const (
	leastSineSquare = 0.0075961235 // of a corner of 5°
	leastArea       = 0.001
	leastAreaSpread = 0.1
	leastUVArea     = 1e-9
	leastAreaRatio  = 0.001
)

// SetSurface measures a triangle list, for any number of calls to [UVMetric.Of].
func (m *UVMetric) SetSurface(positions Strided, indices []uint32) {
	count := len(indices) / 3
	m.areas, m.fit = raw.Resize(m.areas, count), raw.Resize(m.fit, count)
	total := measureTriangles(m.areas, m.fit, positions, indices)

	// A tenth is left out twice: the smallest from the threshold, the last from the ratios.
	kept := count - count/10
	m.indices, m.fit, m.threshold = indices[:3*kept], m.fit[:kept], leastArea
	if total < leastAreaSpread*float64(kept) || count == 0 {
		return // The spread below the mean cannot exceed the mean.
	}
	largest := m.dropSmallest(m.areas, count-kept)
	mean := meanOf(largest)
	if spread := spreadBeyond(largest, mean, -1); spread >= leastAreaSpread {
		m.threshold = max(leastArea, float32(mean-spread))
	}
}

// Of returns the metric of one UV set, or 1 if no triangle tells anything.
func (m *UVMetric) Of(uvs Strided) float32 {
	m.scratch = raw.Resize(m.scratch, len(m.fit))
	ratios, n := m.scratch, 0
	for i, area := range m.fit {
		if !(area >= m.threshold) {
			continue
		}
		corners := m.indices[3*i:][:3]
		a := (*[2]float32)(uvs.Values[int(corners[0])*uvs.Stride:])
		b := (*[2]float32)(uvs.Values[int(corners[1])*uvs.Stride:])
		c := (*[2]float32)(uvs.Values[int(corners[2])*uvs.Stride:])
		twice := determinant(b[0]-a[0], b[1]-a[1], c[0]-a[0], c[1]-a[1])
		uvArea := math.Float32frombits(math.Float32bits(twice)&^(1<<31)) / 2
		if ratio := area / uvArea; uvArea >= leastUVArea && ratio > leastAreaRatio {
			ratios[n] = ratio
			n++
		}
	}
	mean := meanOf(ratios[:n])
	if metric := mean + spreadBeyond(ratios[:n], mean, 1); metric > leastAreaRatio && metric <= math.MaxFloat32 {
		return float32(metric)
	}
	return 1
}

func measureTriangles(areas, fit []float32, positions Strided, indices []uint32) (total float64) {
	fit = fit[:len(areas)]
	for i := range areas {
		corners := indices[3*i:][:3]
		a := (*[3]float32)(positions.Values[int(corners[0])*positions.Stride:])
		b := (*[3]float32)(positions.Values[int(corners[1])*positions.Stride:])
		c := (*[3]float32)(positions.Values[int(corners[2])*positions.Stride:])
		ux, uy, uz := b[0]-a[0], b[1]-a[1], b[2]-a[2]
		vx, vy, vz := c[0]-a[0], c[1]-a[1], c[2]-a[2]
		ab, ac, bc := sumOfSquares(ux, uy, uz), sumOfSquares(vx, vy, vz), sumOfSquares(vx-ux, vy-uy, vz-uz)
		cross := sumOfSquares(determinant(uy, uz, vy, vz), determinant(uz, ux, vz, vx), determinant(ux, uy, vx, vy))
		area := float32(math.Sqrt(float64(cross))) / 2
		areas[i], fit[i] = area, area
		total += float64(area)

		// The sine of a corner is the length of the cross product over those of
		// its edges. An obtuse corner fails only where a sharp one does. Edges
		// need no test: a triangle this stout and of leastArea has no short one.
		if limit := cross * (1 / leastSineSquare); ab*ac > limit || ab*bc > limit || ac*bc > limit {
			fit[i] = -1
		}
	}
	return total
}

func sumOfSquares(x, y, z float32) float32   { return float32(x*x) + float32(y*y) + float32(z*z) }
func determinant(a, b, c, d float32) float32 { return float32(a*d) - float32(b*c) }

// dropSmallest removes the n smallest of some values that are not negative, and
// reorders the rest. Such floats sort as their bits do, so it selects by bytes.
func (m *UVMetric) dropSmallest(values []float32, n int) []float32 {
	m.scratch = raw.Resize(m.scratch, len(values))
	kept, undecided := raw.Cast[uint32](values), raw.Cast[uint32](m.scratch)
	candidates, size := kept, 0
	for _, shift := range [...]uint{23, 15, 7, 0} {
		var counts [256]int
		for _, bits := range candidates {
			counts[uint8(bits>>shift)]++
		}
		pivot := 0
		for ; n >= counts[pivot]; pivot++ {
			n -= counts[pivot]
		}
		ties := 0
		for _, bits := range candidates {
			digit := int(uint8(bits >> shift))
			kept[size], undecided[ties] = bits, bits
			size += branchless.OneIf(digit > pivot)
			ties += branchless.OneIf(digit == pivot)
		}
		candidates = undecided[:ties]
	}
	return values[:size+copy(kept[size:], candidates[n:])]
}

func meanOf(values []float32) float64 {
	var sum float64
	for _, value := range values {
		sum += float64(value)
	}
	return sum / float64(max(1, len(values)))
}

// spreadBeyond returns the root mean square distance from the mean of the
// values above it (side 1) or below it (side -1).
func spreadBeyond(values []float32, mean, side float64) float64 {
	var sum float64
	n := 0
	for _, value := range values {
		distance := (float64(value) - mean) * side
		beyond := branchless.OneIf(distance > 0)
		sum += math.Float64frombits(math.Float64bits(distance*distance) & -uint64(beyond))
		n += beyond
	}
	return math.Sqrt(sum / float64(max(1, n)))
}
