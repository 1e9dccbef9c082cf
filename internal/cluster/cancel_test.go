package cluster

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

func TestACancelledSearchAsksNoMore(t *testing.T) {
	items := make([]Item, 1000)
	for i := range items {
		at := mgl64.Vec3{float64(i), 0, 0}
		items[i] = Item{Box: aabb.Box{Min: at, Max: at.Add(mgl64.Vec3{1, 1, 1})}, Triangles: 1000, Vertices: 10}
	}
	const patience = 50
	asked := 0
	Split(items, Model{
		DrawCost: 100, MaxVertices: 1 << 16, Cancelled: func() bool { return asked >= patience },
		VisibleProbability: func(box aabb.Box) float64 {
			asked++
			return box.Extent() / 1000
		},
	})
	if asked < patience || asked > 2*patience {
		t.Errorf("it asked %d times", asked)
	}
}
