package geometry

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func soup(points ...[3]float32) *Facets {
	f := new(Facets)
	f.Set(NewForest(len(points)), points)
	return f
}

func TestStacks(t *testing.T) {
	for name, c := range map[string]struct {
		second [3][3]float32
		want   string
	}{
		"inside":       {[3][3]float32{{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}, "[0 0]"},
		"across":       {[3][3]float32{{-1, 1, 0}, {5, 1, 0}, {5, 2, 0}}, "[0 0]"},
		"beside":       {[3][3]float32{{4, 0, 0}, {4, 4, 0}, {0, 4, 0}}, "[]"},
		"just above":   {[3][3]float32{{1, 1, 1e-3}, {2, 1, 1e-3}, {1, 2, 1e-3}}, "[]"},
		"back to back": {[3][3]float32{{1, 1, 0}, {1, 2, 0}, {2, 1, 0}}, "[0 0]"},
		"without area": {[3][3]float32{{1, 1, 0}, {1, 1, 0}, {2, 1, 0}}, "[]"},
	} {
		f := soup(append([][3]float32{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, c.second[:]...)...)
		if got := fmt.Sprint(f.Stacks()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyAFoldedQuadIsAStack(t *testing.T) {
	for last, want := range map[[3]float32]string{{0, 4, 0}: "[]", {3, 1, 0}: "[0 0]"} {
		var f Facets
		f.Set([]uint32{0, 1, 2, 0, 2, 3}, [][3]float32{{0, 0, 0}, {4, 0, 0}, {4, 4, 0}, last})
		if got := fmt.Sprint(f.Stacks()); got != want {
			t.Errorf("with a corner at %v: got %s, want %s", last, got, want)
		}
	}
}

func TestSolidsThatMeetFormNoStack(t *testing.T) {
	f := soup([][3]float32{
		{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 0}, {0, 0, -1}, {4, 0, 0},
		{1, 1, 0}, {1, 2, 0}, {2, 1, 0}, {1, 1, 0}, {1, 1, 1}, {1, 2, 0},
	}...)
	if stacks := f.Stacks(); stacks != nil {
		t.Errorf("got %v", stacks)
	}
}

func TestStacksAndOverlapsAgreeWithTryingEveryPair(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		angle, axis := random.Float64()*math.Pi, mgl64.Vec3{random.Float64(), 1, random.Float64()}
		tilt := mgl64.HomogRotate3D(angle, axis.Normalize())
		var flat, tilted [][3]float32
		for range 10 * (seed + 1) {
			x, y := 30*random.Float64(), 30*random.Float64()
			for _, p := range []mgl64.Vec3{{x, y}, {x + 2, y + random.Float64()}, {x + random.Float64(), y + 2}} {
				q := mgl64.TransformCoordinate(p, tilt)
				flat = append(flat, [3]float32{float32(p[0]), float32(p[1])})
				tilted = append(tilted, [3]float32{float32(q[0]), float32(q[1]), float32(q[2])})
			}
		}
		f, want := soup(flat...), NewForest(len(flat)/3)
		for i := range uint32(len(want)) {
			for k := range i {
				if a, b := f.triangle(i), f.triangle(k); a.overlaps(&b, 0, false) {
					want.join(i, k)
				}
			}
		}
		for i := range want {
			want[i] = want.Root(uint32(i))
		}
		got := soup(tilted...).Stacks()
		if got == nil {
			got = NewForest(len(want))
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		if !soup(tilted...).Overlaps(soup(flat[:3]...), &tilt, 0, false) {
			t.Errorf("seed %d: a triangle does not overlap itself", seed)
		}
	}
}

// floor returns a flat grid of side × side squares, with its vertices at the places that a function gives.
func floor(side uint32, at func(x, y float64) (u, v float64)) (indices []uint32, points [][3]float32) {
	row := side + 1
	for i := range row * row {
		u, v := at(float64(i%row), float64(i/row))
		points = append(points, [3]float32{float32(u), float32(v)})
		if i%row < side && i/row < side {
			indices = append(indices, i, i+1, i+row, i+1, i+row+1, i+row)
		}
	}
	return indices, points
}

func TestALargeFacetHasStacksOnlyWhereItOverlaps(t *testing.T) {
	const side, middle = 40, 20*41 + 20
	plain := func(x, y float64) (u, v float64) { return x, y }
	ring := func(turns float64) func(x, y float64) (u, v float64) {
		return func(x, y float64) (u, v float64) {
			sin, cos := math.Sincos(2 * math.Pi * turns * x / side)
			return (50 + y) * cos, (50 + y) * sin
		}
	}
	for name, c := range map[string]struct {
		side     uint32
		at       func(x, y float64) (u, v float64)
		decal    []uint32 // of the grid's vertices and three more in its middle
		overlaps bool
	}{
		"plain":              {side, plain, nil, false},
		"an open ring":       {side, ring(0.9), nil, false},
		"a spiral":           {side, ring(1.1), nil, true},
		"folded":             {side, func(x, y float64) (u, v float64) { return math.Abs(x - 30), y }, nil, true},
		"a loose decal":      {side, plain, []uint32{41 * 41, 41*41 + 1, 41*41 + 2}, true},
		"a decal on a point": {side, plain, []uint32{middle, 41*41 + 1, 41*41 + 2}, true},
		"a triangle twice":   {side, plain, []uint32{middle, middle + 1, middle + 41}, true},
		"at the limit":       {362, plain, []uint32{363 * 363, 363*363 + 1, 363*363 + 2}, true},
		"past the limit":     {363, plain, []uint32{364 * 364, 364*364 + 1, 364*364 + 2}, false},
	} {
		indices, points := floor(c.side, c.at)
		points = append(points, [3]float32{20.2, 20.2}, [3]float32{22.5, 20.2}, [3]float32{20.2, 22.5})
		var f Facets
		f.Set(append(indices, c.decal...), points)
		if got := f.Stacks() != nil; got != c.overlaps {
			t.Errorf("%s: stacks %v", name, got)
		}
	}
}

func TestACutKeepsAStackTogether(t *testing.T) {
	f := soup([][3]float32{
		{0, 0, 0}, {90, 0, 0}, {0, 90, 0}, {99, 0, 0}, {99, 1, 0}, {98, 1, 0}, {1, 1, 0}, {2, 1, 0}, {1, 2, 0},
	}...)
	var got []string
	fits := func(*Part) bool { return true }
	for _, part := range new(Divider).Divide(f.indices, 3, f.points, f.Stacks(), 10, fits) {
		got = append(got, fmt.Sprint(part.Elements))
	}
	slices.Sort(got)
	if want := "[[0 2] [1]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
