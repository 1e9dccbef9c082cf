package geometry

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// rightTriangles returns separate triangles with the given legs, each of which
// covers half of the UV square.
func rightTriangles(legs ...[2]float32) (positions, uvs Strided, indices []uint32) {
	positions.Stride, uvs.Stride = 3, 2
	for i, leg := range legs {
		positions.Values = append(positions.Values, 0, 0, 0, leg[0], 0, 0, 0, leg[1], 0)
		uvs.Values = append(uvs.Values, 0, 0, 1, 0, 0, 1)
		indices = append(indices, uint32(3*i), uint32(3*i+1), uint32(3*i+2))
	}
	return positions, uvs, indices
}

func TestUVMetric(t *testing.T) {
	nan := float32(math.NaN())
	for name, test := range map[string]struct {
		legs [][2]float32
		want float32
	}{
		"no triangles":               {nil, 1},
		"even density":               {[][2]float32{{2, 3}, {3, 2}}, 6},
		"mean plus the spread above": {[][2]float32{{0.25, 0.25}, {0.5, 0.5}}, 0.25},
		"slivers do not count":       {[][2]float32{{2, 3}, {30, 1}}, 6},
		"specks do not count":        {[][2]float32{{0.01, 0.01}}, 1},
		"the last tenth is left out": {
			append(slices.Repeat([][2]float32{{0.5, 0.5}}, 9), [2]float32{0.5, 1}), 0.25,
		},
		"a NaN spoils only one triangle": {[][2]float32{{2, 3}, {nan, 1}}, 6},
	} {
		positions, uvs, indices := rightTriangles(test.legs...)
		var metric UVMetric
		metric.SetSurface(positions, indices)
		if got := metric.Of(uvs); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestDropSmallestAgreesWithSorting(t *testing.T) {
	var metric UVMetric
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		values := make([]float32, 1+random.IntN(300))
		for i := range values {
			values[i] = math.Float32frombits(0x3f800000 + random.Uint32N(1<<(seed%28)))
		}
		n := random.IntN(len(values))
		want := slices.Sorted(slices.Values(values))[n:]
		if got := slices.Sorted(slices.Values(metric.dropSmallest(values, n))); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func BenchmarkUVMetric(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	legs := make([][2]float32, 30_000)
	for i := range legs {
		legs[i] = [2]float32{3 * random.Float32(), 3 * random.Float32()}
	}
	positions, uvs, indices := rightTriangles(legs...)
	var metric UVMetric
	for b.Loop() {
		metric.SetSurface(positions, indices)
		metric.Of(uvs)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(legs)), "ns/triangle")
}
