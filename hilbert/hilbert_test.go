package hilbert_test

import (
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/hilbert"
)

func TestOrderStepsFromNeighbourToNeighbour(t *testing.T) {
	var points []mgl64.Vec3
	for i := range 512 {
		points = append(points,
			mgl64.Vec3{float64(i % 8), float64(i / 8 % 8), float64(i / 64)}.Add(mgl64.Vec3{-3.5, 0.5, 0.5}))
	}
	order := hilbert.Through(aabb.Box{Min: mgl64.Vec3{-4, 0, 0}, Max: mgl64.Vec3{4, 8, 8}}).Order(points)
	for i := 1; i < len(points); i++ {
		if step := points[order[i]].Sub(points[order[i-1]]).Len(); step != 1 {
			t.Fatalf("step %d is %v long", i, step)
		}
	}
}

func ExampleCurve_Order() {
	points := []mgl64.Vec3{{10, 0, 0}, {0, 0, 0}, {9, 0, 0}, {1, 0, 0}}
	fmt.Println(hilbert.Through(aabb.Box{Max: mgl64.Vec3{10, 10, 10}}).Order(points))
	// Output: [1 3 0 2]
}
