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
