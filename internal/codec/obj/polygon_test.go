package obj

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/vec"
)

func triangulate(t *testing.T, outline []vec2, place func(vec2) vec.F64) Primitive {
	t.Helper()
	var text []byte
	face := []byte("f")
	for i, p := range outline {
		v := place(p)
		text = fmt.Appendln(text, "v", v.X, v.Y, v.Z)
		face = fmt.Append(face, " ", i+1)
	}
	model, err := Decode(t.Context(), inMemory(append(text, face...)))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, len(model.Primitives[0].Indices), 3*(len(outline)-2))
	return model.Primitives[0]
}

// checkCover fails if a triangle is flipped, or their area is not the outline's.
// Its whole-number coordinates keep the arithmetic exact.
func checkCover(t *testing.T, name string, outline []vec2, place func(vec2) vec.F64) {
	t.Helper()
	p := triangulate(t, outline, place)
	var want, got vec.F64
	for i, corner := range outline {
		want = want.Add(place(corner).Cross(place(outline[(i+1)%len(outline)])))
	}
	for v := range slices.Chunk(p.Indices, 3) {
		a, b, c := vec.Widen(&p.Positions[v[0]]), vec.Widen(&p.Positions[v[1]]), vec.Widen(&p.Positions[v[2]])
		area := b.Sub(a).Cross(c.Sub(a))
		if area.Dot(want) < 0 {
			t.Fatalf("%s: triangle %v %v %v is flipped", name, a, b, c)
		}
		got = got.Add(area)
	}
	if got != want {
		t.Fatalf("%s: area %v, want %v", name, got, want)
	}
}

var planes = []func(vec2) vec.F64{
	func(p vec2) vec.F64 { return vec.New(p.x, p.y, 0) },
	func(p vec2) vec.F64 { return vec.New(p.y, p.x, 1) },
	func(p vec2) vec.F64 { return vec.New(p.x, 2, p.y) },
	func(p vec2) vec.F64 { return vec.New(p.x-p.y, p.x, 2*p.y) },
	func(p vec2) vec.F64 { return vec.New(0, -p.x, p.y) },
}

func TestConcaveFacesAreCoveredFromAnyCorner(t *testing.T) {
	for name, outline := range map[string][]vec2{
		"dart":     {{0, 0}, {2, 1}, {4, 0}, {2, 4}},
		"U":        {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}},
		"straight": {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 1}},
		"repeats":  {{0, 0}, {0, 0}, {4, 0}, {4, 4}, {2, 1}, {2, 1}, {0, 4}, {0, 0}},
		"spike":    {{0, 0}, {4, 0}, {4, 4}, {2, 4}, {2, 1}, {2, 4}, {0, 4}},
		"keyhole":  {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
		"pinched":  {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}},
	} {
		for first := range outline {
			for _, place := range planes {
				checkCover(t, fmt.Sprint(name, " from ", first), slices.Concat(outline[first:], outline[:first]), place)
			}
		}
	}
}

// maze returns the outline of a random tree of corridors, which is full of
// straight corners and of corners that lie on diagonals.
func maze(random *rand.Rand, side int) []vec2 {
	steps := [4]vec2{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	corners := [4]vec2{{1, 0}, {1, 1}, {0, 1}, {0, 0}}
	open := map[vec2]bool{}
	var dig func(cell vec2)
	dig = func(cell vec2) {
		open[cell] = true
		for _, d := range random.Perm(4) {
			door := cell.sub(steps[d])
			next := door.sub(steps[d])
			if !open[next] && min(next.x, next.y) >= 0 && max(next.x, next.y) < float64(2*side) {
				open[door] = true
				dig(next)
			}
		}
	}
	dig(vec2{})
	after := map[vec2]vec2{}
	for cell := range open {
		for d, step := range steps {
			if !open[vec2{cell.x + step.x, cell.y + step.y}] {
				from, to := corners[d], corners[(d+1)%4]
				after[vec2{cell.x + from.x, cell.y + from.y}] = vec2{cell.x + to.x, cell.y + to.y}
			}
		}
	}
	outline := []vec2{{}}
	for p := after[vec2{}]; p != (vec2{}); p = after[p] {
		outline = append(outline, p)
	}
	return outline
}

func star(random *rand.Rand, n int, inner, outer float64) []vec2 {
	outline := make([]vec2, n)
	for i := range outline {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		radius := inner + (outer-inner)*random.Float64()
		outline[i] = vec2{math.Round(x * radius), math.Round(y * radius)}
	}
	return outline
}

func TestRandomFacesAreCovered(t *testing.T) {
	for seed := range 300 {
		random, place := rand.New(rand.NewPCG(uint64(seed), 0)), planes[seed%len(planes)]
		name := fmt.Sprint("seed ", seed)
		checkCover(t, name, maze(random, 2+seed%7), place)
		checkCover(t, name, star(random, 4+seed%40, 20, 100), place)

		outside, hole := star(random, 8+seed%9, 60, 100), star(random, 3+seed%11, 10, 40)
		slices.Reverse(hole[1:])
		checkCover(t, name+" with a hole", slices.Concat(outside, outside[:1], hole, hole[:1]), place)
	}
}

// Quadratic time would keep this test from ending.
func TestHugeFaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	checkCover(t, "maze", maze(random, 160), planes[0])
	checkCover(t, "star", star(random, 30_000, 1e6, 2e6), planes[0])

	scribble := star(random, 30_000, 0, 1e6)
	random.Shuffle(len(scribble), reflect.Swapper(scribble))
	triangulate(t, scribble, planes[0])
}
