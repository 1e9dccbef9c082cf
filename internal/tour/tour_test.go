package tour

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

var shapes = map[string]func(r *rand.Rand, i int) Point{
	"square":     func(r *rand.Rand, _ int) Point { return Point{r.Float64(), r.Float64()} },
	"hypercube":  func(r *rand.Rand, _ int) Point { return Point{r.Float64(), r.Float64(), r.Float64(), r.Float64()} },
	"grid":       func(_ *rand.Rand, i int) Point { return Point{float64(i % 30), 0, float64(i / 30)} },
	"one place":  func(*rand.Rand, int) Point { return Point{1, 2, 3} },
	"piles":      func(r *rand.Rand, _ int) Point { return Point{float64(r.IntN(5)), float64(r.IntN(5))} },
	"line":       func(_ *rand.Rand, i int) Point { return Point{float64(i) * float64(i)} },
	"no numbers": func(r *rand.Rand, _ int) Point { return Point{math.NaN(), math.Inf(1), 1e300 * r.Float64()} },
	"islands": func(r *rand.Rand, i int) Point {
		return Point{math.Pow(10, float64(i%7)) + r.Float64(), r.Float64()}
	},
}

func scatter(shape string, n int) []Point {
	r, points := rand.New(rand.NewPCG(uint64(n), 0)), make([]Point, n)
	for i := range points {
		points[i] = shapes[shape](r, i)
	}
	return points
}

func length(points []Point, path []int32) (sum float64) {
	for i := 1; i < len(path); i++ {
		sum += points[path[i-1]].distance(&points[path[i]])
	}
	return sum
}

func TestEveryPointIsVisitedOnce(t *testing.T) {
	for shape := range shapes {
		for _, n := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 25, 100, 1000} {
			path := slices.Sorted(slices.Values(Through(scatter(shape, n))))
			if len(path) != n || len(slices.Compact(path)) != n || n > 0 && (path[0] != 0 || int(path[n-1]) != n-1) {
				t.Fatalf("%s of %d: visited %v", shape, n, path)
			}
		}
	}
}

func TestPathsAreNearlyShortest(t *testing.T) {
	for _, test := range []struct {
		shape string
		n     int
		most  float64
	}{
		{"line", 100, 99 * 99},
		{"grid", 900, 899 * 1.01},
		{"piles", 1000, 24 * 1.1},
		// The shortest round trip through n random points of a unit square tends to 0.7124 √n.
		{"square", 10000, 71.24 * 1.045},
	} {
		points := scatter(test.shape, test.n)
		if got := length(points, Through(points)); got > test.most {
			t.Errorf("%s of %d: the path is %v long, want at most %v", test.shape, test.n, got, test.most)
		}
	}
}

func TestRegionsGiveOnePathOnAnyNumberOfCPUs(t *testing.T) {
	points := scatter("square", regionSize+1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := Through(points)
	runtime.GOMAXPROCS(4)
	if !slices.Equal(one, Through(points)) {
		t.Error("the paths differ")
	}
	if visited := len(slices.Compact(slices.Sorted(slices.Values(one)))); visited != len(points) {
		t.Errorf("%d of %d points were visited", visited, len(points))
	}
}

func BenchmarkThrough(b *testing.B) {
	for _, shape := range []string{"square", "hypercube", "grid", "piles", "line", "islands"} {
		for _, n := range []int{4000, 400000} {
			b.Run(fmt.Sprint(shape, "/", n), func(b *testing.B) {
				points := scatter(shape, n)
				for b.Loop() {
					Through(points)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/point")
			})
		}
	}
}
