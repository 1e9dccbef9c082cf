package tangents_test

import (
	"math"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/tangents"
)

const half = math.Sqrt2 / 2

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func generate(t *testing.T, m testmesh.Mesh, options tangents.Options) []float32 {
	t.Helper()
	corners, err := tangents.Generate(nil, tangents.Mesh(m), options)
	if err != nil {
		t.Fatal(err)
	}
	return corners
}

func near(got, want []float32, tolerance float64) bool {
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			return false
		}
	}
	return true
}

// point is x, y, u, v.
type point [4]float64

// star returns a triangle in the XY plane for every two points. The first corner
// of each is at the origin, with UV (0, 0).
func star(points ...point) testmesh.Mesh {
	var m testmesh.Mesh
	for i, p := range points {
		if i%2 == 0 {
			m.Add([3]float64{}, [3]float64{0, 0, 1}, 0, 0)
		}
		m.Add([3]float64{p[0], p[1], 0}, [3]float64{0, 0, 1}, p[2], p[3])
	}
	return m
}

func TestTangentsAtOneVertex(t *testing.T) {
	var (
		east, north = point{1, 0, 1, 0}, point{0, 1, 0, 1} // their triangle's tangent is (1, 0)
		west        = point{-1, 0, -1, 1}                  // with north: (1, 1)
		alone       = [4]float32{1, 0, 0, 1}
		skewed      = [4]float32{half, half, 0, 1}
		shared      = [4]float32{0.92388, 0.38268, 0, 1}
		fallback    = [4]float32{1, 0, 0, -1}
	)
	for name, c := range map[string]struct {
		points  []point
		options tangents.Options
		want    [][4]float32 // at the origin, for each triangle
	}{
		"upright": {points: []point{east, north}, want: [][4]float32{alone}},
		"V down": {
			points: []point{east, north}, options: tangents.Options{VDown: true}, want: [][4]float32{{1, 0, 0, -1}},
		},
		"joined by an edge":  {points: []point{east, north, north, west}, want: [][4]float32{shared, shared}},
		"joined by a vertex": {points: []point{east, north, {0, 2, 0, 2}, west}, want: [][4]float32{alone, skewed}},
		"minus zero": {
			points: []point{east, north, {math.Copysign(0, -1), 1, 0, 1}, west}, want: [][4]float32{shared, shared},
		},
		"mirror seam": {
			points: []point{east, north, north, {-1, 0, 1, 0}}, want: [][4]float32{alone, {-1, 0, 0, -1}},
		},
		"no UV area": {points: []point{{0, 1, 0, 0}, {-1, 0, 0, 0}}, want: [][4]float32{fallback}},
		"no UV area joins": {
			points: []point{north, west, west, {0, -1, 0, 0}}, want: [][4]float32{skewed, skewed},
		},
		"collapsed borrows": {
			points: []point{{5, 5, 1, 0}, {5, 5, 0, 1}, north, west}, want: [][4]float32{skewed, skewed},
		},
		"not finite borrows": {
			points: []point{north, west, west, {math.NaN(), 0, 0, -1}}, want: [][4]float32{skewed, skewed},
		},
		"collapsed": {points: []point{{5, 5, 1, 0}, {5, 5, 0, 1}}, want: [][4]float32{fallback}},
		"weighted by the angle": {
			points: []point{east, north, north, {-1, 1, -1, 2}}, want: [][4]float32{{0.96753, 0.25273, 0, 1}},
		},
		"three at an edge": {
			points: []point{east, north, north, west, north, {-2, 0, -2, 2}},
			want:   [][4]float32{{0.86286, 0.50545, 0, 1}, {0.86286, 0.50545, 0, 1}, {0.86286, 0.50545, 0, 1}},
		},
		"no bridge over no UV area": {
			points: []point{east, north, north, {-1, 0, 0, 2}, {-1, 0, 0, 2}, {0, -1, 1, 0}},
			want:   [][4]float32{alone, alone, {0, -1, 0, -1}},
		},
		"a bevel bends a face": {
			points: []point{east, north, north, {-1e-4, 0, -1e-4, 1e-4}}, want: [][4]float32{shared},
		},
		"but not weighted by area": {
			points:  []point{east, north, north, {-1e-4, 0, -1e-4, 1e-4}},
			options: tangents.Options{Weighting: tangents.ByAngleAndArea},
			want:    [][4]float32{alone, alone},
		},
	} {
		got := generate(t, star(c.points...), c.options)
		for i, want := range c.want {
			if !near(got[12*i:], want[:], 1e-4) {
				t.Errorf("%s: triangle %d has %v, want %v", name, i, got[12*i:][:4], want)
			}
		}
	}
}

func TestLargeFan(t *testing.T) {
	got := generate(t, testmesh.Fan(100_000), tangents.Options{})
	for i := 0; i < len(got); i += 4 {
		if !near(got[i:], []float32{1, 0, 0, 1}, 1e-6) {
			t.Fatalf("corner %d has %v", i/4, got[i:][:4])
		}
	}
}

func TestEmptyMesh(t *testing.T) {
	for _, indices := range [][]uint32{nil, {}} {
		got, err := tangents.ForVertices(tangents.Mesh{Indices: indices}, tangents.Options{})
		if err != nil || len(got.Tangents) != 0 {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestErrors(t *testing.T) {
	mesh := func(positions, normals, uvs int, indices ...uint32) error {
		m := tangents.Mesh{
			Positions: make([]float32, positions), Normals: make([]float32, normals),
			UVs: make([]float32, uvs), Indices: indices,
		}
		_, err := tangents.ForVertices(m, tangents.Options{})
		return err
	}
	split := func(vertices int, corners ...float32) error {
		_, err := tangents.Split(corners, []uint32{0, 1, 2}, vertices)
		return err
	}
	_, weighting := tangents.Generate(nil, tangents.Mesh{}, tangents.Options{Weighting: 2})
	for want, err := range map[string]error{
		"10 position":                         mesh(10, 9, 6),
		"0 normal":                            mesh(9, 0, 6),
		"9 UV":                                mesh(9, 9, 9),
		"4 corners do not make whole":         mesh(12, 12, 8),
		"2 corners do not make whole":         mesh(9, 9, 6, 0, 1),
		"corner 2 has index 3, but there are": mesh(9, 9, 6, 0, 1, 3),
		"unknown weighting 2":                 weighting,
		"-1 vertices":                         split(-1),
		"corner 2 has index 2":                split(2),
		"4 tangent values":                    split(3, 1, 0, 0, 1),
		"corner 1 has [NaN":                   split(3, 1, 0, 0, 1, nan, 0, 0, 1, 1, 0, 0, 1),
		"corner 2 has [1 0 0 0]":              split(3, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0),
		"4 tangent and 6 normal":              tangents.Repair(make([]float32, 4), make([]float32, 6)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRepair(t *testing.T) {
	for _, c := range []struct{ tangent, normal, want []float32 }{
		{[]float32{0.6, 0.8, 0, -1}, []float32{0, 0, 1}, []float32{0.6, 0.8, 0, -1}},
		{[]float32{0, 3, 0, -0.5}, []float32{0, 0, 1}, []float32{0, 1, 0, -1}},
		{[]float32{1, 0, 0, -1}, []float32{2, 2, 0}, []float32{half, -half, 0, -1}},
		{[]float32{1, 0, 0, -1}, []float32{-1, 0, 0}, []float32{0, 1, 0, -1}},
		{[]float32{0, 0, 0, 0}, []float32{0, 1, 0}, []float32{1, 0, 0, 1}},
		{[]float32{nan, inf, 0, nan}, []float32{0, 1, 0}, []float32{1, 0, 0, 1}},
		{[]float32{0, 1, 0, 1}, []float32{nan, 0, 0}, []float32{0, 1, 0, 1}},
	} {
		got := append([]float32(nil), c.tangent...)
		if err := tangents.Repair(got, c.normal); err != nil || !near(got, c.want, 1e-7) {
			t.Errorf("Repair(%v, %v) gives %v, %v; want %v", c.tangent, c.normal, got, err, c.want)
		}
	}
}
