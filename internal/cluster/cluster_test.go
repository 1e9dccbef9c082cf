package cluster

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// world is 100 units wide: a point is seen in a tenth of the views, and all of it in every one.
func world() Model {
	visible := func(box aabb.Box) float64 { return min(0.1+sideSum(&box)/220, 1) }
	return Model{DrawCost: 2000, MaxVertices: math.MaxInt, VisibleProbability: visible}
}

func cube(x, z, side, triangles float64) Item {
	box := aabb.Box{Min: mgl64.Vec3{x, 0, z}, Max: mgl64.Vec3{x + side, 1, z + side}}
	return Item{Box: box, Triangles: triangles, Vertices: int(triangles)}
}

func members(groups []Group) string {
	var lists []string
	for _, g := range groups {
		lists = append(lists, fmt.Sprint(slices.Sorted(slices.Values(g.Members))))
	}
	slices.Sort(lists)
	return fmt.Sprint(lists)
}

func TestSplit(t *testing.T) {
	corners := []Item{cube(0, 0, 1, 900), cube(99, 99, 1, 900), cube(2, 0, 1, 900), cube(97, 99, 1, 900)}
	for _, test := range []struct {
		name  string
		items []Item
		edit  func(*Model)
		want  string
	}{
		{"distant pairs", corners, nil, "[[0 2] [1 3]]"},
		{"dear draws", corners, func(m *Model) { m.DrawCost = 1e9 }, "[[0 1 2 3]]"},
		{"free draws", corners, func(m *Model) { m.DrawCost = 0 }, "[[0] [1] [2] [3]]"},
		{"a vertex limit", corners, func(m *Model) { m.DrawCost, m.MaxVertices = 1e9, 2000 }, "[[0 2] [1 3]]"},
		{"an extent limit", corners, func(m *Model) {
			m.Fits = func(box aabb.Box) bool { return box.Extent() < 2 }
		}, "[[0] [1] [2] [3]]"},
		{"the ground around a heap", []Item{
			cube(49, 49, 1, 3000), cube(0, 0, 100, 2), cube(50, 50, 1, 3000),
		}, nil, "[[0 2] [1]]"},
		{"a heap among scattered things", []Item{
			cube(0, 0, 1, 2), cube(99, 0, 1, 2), cube(0, 99, 1, 2), cube(99, 99, 1, 2),
			cube(50, 0, 1, 2), cube(50, 99, 1, 2), cube(0, 50, 1, 2), cube(99, 50, 1, 2),
			cube(25, 25, 1, 2), cube(75, 75, 1, 2), cube(25, 75, 1, 2), cube(75, 25, 1, 2), cube(50, 50, 1, 3000),
		}, nil, "[[0 1 2 3 4 5 6 7 8 9 10 11] [12]]"},
		{"things in one spot", slices.Repeat([]Item{cube(5, 5, 0, 10)}, 4),
			func(m *Model) { m.MaxVertices = 20 }, "[[0 1] [2 3]]"},
		{"nothing", nil, nil, "[]"},
	} {
		model := world()
		if test.edit != nil {
			test.edit(&model)
		}
		if got := members(Split(test.items, model)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestSplitPlacesEveryItemOnceWithinTheLimits(t *testing.T) {
	refinedSum, sketchedSum := 0.0, 0.0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		items, model := make([]Item, 1+random.IntN(400)), world()
		for i := range items {
			x, z := 100*random.Float64(), 100*random.Float64()
			items[i] = cube(x, z, 30*math.Pow(random.Float64(), 8), float64(1+random.IntN(500)))
		}
		model.MaxVertices = 400 + random.IntN(20_000)
		model.Fits = func(box aabb.Box) bool { return box.Extent() < 25+float64(seed) }
		placed, refined, sketched := make([]int, len(items)), 0.0, 0.0
		for _, g := range Split(items, model) {
			sum := Nothing()
			for _, i := range g.Members {
				placed[i]++
				sum.Add(&items[i])
			}
			if sum != g.Item || len(g.Members) > 1 && !model.Allows(&sum) {
				t.Fatalf("seed %d: the group %+v holds %+v", seed, g, sum)
			}
			refined += model.Cost(&g)
		}
		if i := slices.IndexFunc(placed, func(n int) bool { return n != 1 }); i >= 0 {
			t.Fatalf("seed %d: item %d is in %d groups, want 1", seed, i, placed[i])
		}
		for _, g := range Sketch(items, model) {
			sketched += model.Cost(&g)
		}
		if refined > sketched*(1+1e-9) {
			t.Fatalf("seed %d: refining raised the cost from %v to %v", seed, sketched, refined)
		}
		refinedSum, sketchedSum = refinedSum+refined, sketchedSum+sketched
	}
	if refinedSum > 0.99*sketchedSum {
		t.Errorf("refining saved only %.2f%%", 100*(1-refinedSum/sketchedSum))
	}
}
