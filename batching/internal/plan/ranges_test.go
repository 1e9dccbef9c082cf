package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/cluster"
)

func TestEarliestStartsAgainstSummingEachWindow(t *testing.T) {
	model := &cluster.Model{MaxVertices: 30, Fits: func(box aabb.Box) bool { return box.Extent() <= 6 }}
	for seed := range uint64(50) {
		random, items, x := rand.New(rand.NewPCG(seed, 0)), make([]cluster.Item, 60), 0.0
		for i := range items {
			x += 4*random.Float64() - 2
			box := aabb.Box{Min: mgl64.Vec3{x}, Max: mgl64.Vec3{x + 1}}
			items[i] = cluster.Item{Box: box, Vertices: 1 + random.IntN(1+int(seed))}
		}
		for last, got := range earliestStarts(items, model) {
			want := last
			for sum := items[last]; want > 0; want-- {
				sum.Add(&items[want-1])
				if !model.Allows(&sum) {
					break
				}
			}
			if got != want {
				t.Fatalf("seed %d: the batch that ends with %d starts at %d, want %d", seed, last, got, want)
			}
		}
	}
}

func TestCutsGoWhereFewestRunsBreak(t *testing.T) {
	threeEach := []int{0, 0, 0, 1, 2, 3, 4}
	// Cutting at 1, 3 and 5 would break nothing, but makes a batch more.
	if got := cheapestStarts(threeEach, []int{0, 0, 9, 0, 5, 0, 9}); !slices.Equal(got, []int{0, 3, 5}) {
		t.Errorf("got %v, want [0 3 5]", got)
	}
	if got := cheapestStarts(threeEach, []int{0, 0, 1, 9, 5, 9, 0}); !slices.Equal(got, []int{0, 1, 4}) {
		t.Errorf("got %v, want [0 1 4]", got)
	}
}
