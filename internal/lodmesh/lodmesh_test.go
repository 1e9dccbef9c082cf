package lodmesh

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

func TestOnlyTheEdgesThatNeighboursShareAreLocked(t *testing.T) {
	for shift, want := range map[float64]int{4: 10, 4.5: 0} {
		var xyz []float32
		var indices []uint32
		for v := range uint32(25) {
			xyz = append(xyz, float32(v%5), 0, float32(v/5))
			if v%5 < 4 && v < 20 {
				indices = append(indices, v, v+5, v+1, v+1, v+5, v+6)
			}
		}
		positions := scene.FloatAccessor(xyz, 3)
		tile := &scene.Geometry{Indices: scene.IndexAccessor(indices, 25)}
		tile.Attributes = tile.Attributes.With("POSITION", positions)
		worlds := []*mgl64.Mat4{new(mgl64.Ident4()), new(mgl64.Translate3D(shift, 0, 0))}
		locks, err := Seams(t.Context(), []Placed{{tile, worlds}}, 0.001)
		got := len(slices.DeleteFunc(locks[0], func(locked bool) bool { return !locked }))
		if got != want || err != nil {
			t.Errorf("%v apart: %d vertices are locked, want %d (%v)", shift, got, want, err)
		}
	}
}

func TestAMeshGetsCoarserButNeverVanishes(t *testing.T) {
	ball := sample.Ball(1, 16)
	levels, err := Levels(t.Context(), new(meshprep.Worker), ball, nil, []float64{0, 0.03, 100})
	if err != nil {
		t.Fatal(err)
	}
	if levels[0] != ball || 2*levels[1].Triangles() > ball.Triangles() || levels[2] != levels[1] {
		t.Errorf("%d triangles became %d and %d", ball.Triangles(), levels[1].Triangles(), levels[2].Triangles())
	}
}
