package meshopt

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// sample is uncompressed data.
type sample struct {
	Stream
	data []byte
}

// samples returns data of every mode, with up to about size elements each.
func samples(seed uint64, size int) []sample {
	random := rand.New(rand.NewPCG(seed, 0))
	var all []sample
	for _, stride := range []int{4, 12, 24, 4 + 4*random.IntN(64)} {
		count := 1 + random.IntN(1+size*24/max(stride, 24))
		all = append(all, sample{Stream{Attributes, NoFilter, count, stride}, walk(random, count, stride)})
	}
	side := 2 + int(math.Sqrt(float64(size/6)))
	for _, indices := range [][]uint32{
		grid(side), slices.Concat(byFirstUse(grid(1)), byFirstUse(grid(side))), soup(random, size/3+1),
		byFirstUse(soup(random, size/3+1)),
	} {
		mode := Triangles
		for _, stride := range []int{2, 4, 2 + 2*random.IntN(2)} {
			all = append(all, sample{Stream{mode, NoFilter, len(indices), stride}, indexBytes(indices, stride)})
			if stride == 4 {
				mode = Indices
			}
		}
	}
	return all
}

// walk returns elements whose channels each wander in a way of their own, so
// that every bit width and channel mode is the best for some.
func walk(random *rand.Rand, count, stride int) []byte {
	width := stride / 4
	values := make([]uint32, count*width)
	for c := range width {
		value, kind, reach := random.Uint32(), random.IntN(4), uint32(2)<<random.IntN(10)
		for i := range count {
			step := random.Uint32N(reach) - reach/2
			switch {
			case random.IntN(40) == 0:
				value = random.Uint32()
			case kind == 0:
				value += step
			case kind == 1:
				value += step + step<<16
			case kind == 2:
				value ^= (step + reach/2) << 5
			}
			values[i*width+c] = value
		}
	}
	return raw.Bytes(values)
}

// grid returns the triangles of side×side squares, in bands that fit the FIFOs.
func grid(side int) []uint32 {
	var indices []uint32
	for band := 0; band < side; band += 4 {
		for y := range side {
			for x := band; x < min(band+4, side); x++ {
				a, b := uint32(y*(side+1)+x), uint32((y+1)*(side+1)+x)
				indices = append(indices, a, b, a+1, a+1, b, b+1)
			}
		}
	}
	return indices
}

// soup returns triangles of mostly nearby vertices, some without area.
func soup(random *rand.Rand, count int) []uint32 {
	indices := make([]uint32, 3*count)
	for i := range indices {
		indices[i] = uint32(i/4+random.IntN(8)) % 60000
		if random.IntN(30) == 0 {
			indices[i] = random.Uint32N(60000)
		}
	}
	return indices
}

func byFirstUse(indices []uint32) []uint32 {
	numbers := map[uint32]uint32{}
	for i, old := range indices {
		if _, seen := numbers[old]; !seen {
			numbers[old] = uint32(len(numbers))
		}
		indices[i] = numbers[old]
	}
	return indices
}

func indexBytes(indices []uint32, stride int) []byte {
	var data []byte
	for index := range slices.Chunk(raw.Bytes(indices), 4) {
		data = append(data, index[:stride]...)
	}
	return data
}

// unitVectors returns count vectors of four floats, of which the first width have length 1.
func unitVectors(random *rand.Rand, count, width int) []float32 {
	values := make([]float32, 4*count)
	for v := range slices.Chunk(values, 4) {
		var squared float32
		v[3] = float32(2*random.IntN(2) - 1)
		for i := range width {
			v[i] = float32(random.NormFloat64())
			squared += v[i] * v[i]
		}
		for i := range width {
			v[i] /= sqrt(squared)
		}
	}
	return values
}

// matches reports whether decoded is the sample, allowing triangles to rotate.
func (s sample) matches(decoded []byte) bool {
	if s.Mode != Triangles || len(decoded) != len(s.data) {
		return slices.Equal(decoded, s.data)
	}
	for at, size := 0, 3*s.Stride; at < len(decoded); at += size {
		got, twice := decoded[at:at+size], slices.Repeat(s.data[at:at+size], 2)
		if !slices.ContainsFunc([]int{0, s.Stride, 2 * s.Stride}, func(turn int) bool {
			return slices.Equal(got, twice[turn:turn+size])
		}) {
			return false
		}
	}
	return true
}
