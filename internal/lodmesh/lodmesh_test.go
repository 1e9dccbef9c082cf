package lodmesh

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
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

func TestASeamThatOnlyRoundingPartsStaysClosed(t *testing.T) {
	ball := sample.Ball(1, 16)
	positions := slices.Clone(ball.Positions())
	for i := range positions {
		positions[i] += float32(i%7) * 1e-7
	}
	ball.Attributes = ball.Attributes.With("POSITION", scene.FloatAccessor(positions, 3))
	levels, err := Levels(t.Context(), new(meshprep.Worker), ball, nil, []float64{0.03})
	if err != nil {
		t.Fatal(err)
	}
	open := openEdges(new(geometry.Scratch), levels[0].Positions(), meshdata.List(levels[0]))
	if levels[0] == ball || len(open) > 0 {
		t.Errorf("%d triangles have %d open edges", levels[0].Triangles(), len(open))
	}
}

func TestMeshesThatDifferInAConstantShareTheirLevels(t *testing.T) {
	ball := sample.Ball(1, 16)
	painted := func(color ...float32) *scene.Geometry {
		g := *ball
		g.Attributes = g.Attributes.With("COLOR_0", scene.FloatAccessor(slices.Repeat(color, g.VertexCount()), 3))
		return &g
	}
	red, blue, striped := painted(1, 0, 0), painted(0, 0, 1), painted(0, 0, 1)
	striped.Attributes.Floats("COLOR_0")[30] = 1
	if SurfaceOf(red) != SurfaceOf(blue) || SurfaceOf(striped) == SurfaceOf(blue) {
		t.Fatal("red and blue must have one surface, and stripes another")
	}
	reds, err := Levels(t.Context(), new(meshprep.Worker), red, nil, []float64{0, 0.03})
	if err != nil {
		t.Fatal(err)
	}
	blues := Transfer(reds, red, blue)
	if blues[0] != blue || !slices.Equal(blues[1].Positions(), reds[1].Positions()) {
		t.Error("the shapes differ")
	}
	want := slices.Repeat([]float32{0, 0, 1}, reds[1].VertexCount())
	if got := blues[1].Attributes.Floats("COLOR_0"); !slices.Equal(got, want) {
		t.Errorf("the colours are %v", got)
	}
}
