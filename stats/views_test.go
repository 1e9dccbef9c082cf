package stats_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

func alone(g *scene.Geometry) *scene.Scene {
	l := sample.NewLevel()
	l.Place(scene.None, "Model", l.AddMesh(g, l.AddMaterial("stone", 1, 1, 1, 1)), 0, 0, 0)
	return l.Scene
}

func insideOut(g *scene.Geometry) *scene.Geometry {
	indices := g.AppendList(nil)
	slices.Reverse(indices)
	return &scene.Geometry{Attributes: g.Attributes, Indices: scene.IndexAccessor(indices, g.VertexCount())}
}

func TestAStrayChangesNeitherFiguresNorBatches(t *testing.T) {
	village := sample.Village(3)
	out, plan := batched(t, village, batching.Options{})
	want := compare(t, stats.Options{}, village, out)
	expect(t, "warnings without a stray", len(want.Messages), 0)
	for _, depth := range []float64{1e4, 1e5, 1e7} {
		l := sample.Level{Scene: sample.Village(3)}
		l.Place(scene.None, "Lost", 0, 0, -depth, 0)
		out, strayPlan := batched(t, l.Scene, batching.Options{})
		got := compare(t, stats.Options{}, l.Scene, out)
		expect(t, "batches", len(strayPlan.Batches), len(plan.Batches))
		expect(t, "figures of the source", got.Files[0].PerView, want.Files[0].PerView)
		expect(t, "figures of the output", got.Files[1].PerView, want.Files[1].PerView)
		if len(got.Messages) != 1 || !strings.Contains(got.Messages[0].Text, `"Lost"`) {
			t.Errorf("at %v, the warnings are %v", depth, got.Messages)
		}
	}
}

func TestADistantDistrictIsNoStray(t *testing.T) {
	l := sample.Level{Scene: sample.Village(3)}
	for i := range 40 {
		l.Place(scene.None, "Outpost", 0, 1e4+float64(i), 0, 0)
	}
	r := compare(t, stats.Options{}, l.Scene)
	expect(t, "warnings", len(r.Messages), 0)
	expect(t, "visited", slices.ContainsFunc(r.Views, func(v stats.View) bool { return v.Position[0] > 9000 }), true)
}

func TestViewsStandOnTheSurfacesOfMeshesThatSpanTheLevel(t *testing.T) {
	r := compare(t, stats.Options{}, alone(insideOut(sample.Box(200, 4, 200))))
	farthest := mgl64.Vec3{}
	for _, view := range r.Views {
		for axis, at := range view.Position {
			farthest[axis] = max(farthest[axis], at, -at)
		}
	}
	if farthest[1] > 8 || farthest[0] < 90 || farthest[2] < 90 {
		t.Errorf("views stand up to %v from the middle of a hall of 200 × 4 × 200", farthest)
	}
}

func TestOnlyWhatHasNoInsideIsOrbited(t *testing.T) {
	mirrored := alone(insideOut(sample.Box(20, 20, 20)))
	mirrored.Nodes[0].Scale[0] = -1
	for name, c := range map[string]struct {
		scene *scene.Scene
		views string
		orbit bool
	}{
		"a ball":                {alone(sample.Ball(1, 16)), "", true},
		"a ball in millimetres": {alone(sample.Ball(1000, 16)), "", true},
		"a tile":                {alone(sample.Ground(2, 4)), "", true},
		"a landscape":           {alone(sample.Ground(200, 4)), "", false},
		"a cave":                {alone(insideOut(sample.Ball(30, 16))), "", false},
		"a mirrored room":       {mirrored, "", false},
		"a street":              {street(), "", false},
		"a street, on demand":   {street(), "Orbit", true},
		"a ball, on demand":     {alone(sample.Ball(1, 16)), "inside", false},
	} {
		options := stats.Options{Viewing: viewset.Viewing{ViewSource: c.views}}
		expect(t, name, compare(t, options, c.scene).Orbit, c.orbit)
	}
}

func TestAPropStaysWholeAndACaveIsCut(t *testing.T) {
	ball := sample.Ball(30, 170) // nearly all the vertices that a batch holds
	prop, _ := batched(t, alone(ball), batching.Options{})
	expect(t, "draws of the prop", compare(t, stats.Options{}, prop).Files[0].Draws, 1)
	cave, _ := batched(t, alone(insideOut(ball)), batching.Options{})
	expect(t, "the cave is cut", compare(t, stats.Options{}, cave).Files[0].Draws > 4, true)
}

func TestPointsAndLinesCostATriangleEach(t *testing.T) {
	for mode, want := range map[gltf.PrimitiveMode]float64{gltf.PrimitivePoints: 2036, gltf.PrimitiveLines: 2018} {
		g := sample.Box(1, 1, 1)
		g.Mode = mode
		expect(t, mode.String(), compare(t, stats.Options{}, alone(g)).Files[0].PerView.FrameCost.Mean, want)
	}
}
