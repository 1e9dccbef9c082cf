package stats_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

func TestAnEngineThatInstancesDrawsTheVisibleNodesOfAMeshOnce(t *testing.T) {
	c := compare(t, stats.Options{Views: streetViews, AutoInstancing: true, DrawCost: new(0.0)}, street()).Files[0]
	expect(t, "frames", c.Frames, []stats.Frame{{1, 12, 12}, {2, 36, 36}, {2, 60, 60}, {0, 0, 0}})
	expect(t, "draws in all", c.Draws, 2)
}

func TestMirroredAndBlendedNodesFollowTheEngine(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("stone", 1, 1, 1, 1))
	l.Materials = append(l.Materials, scene.Material{JSON: `{"alphaMode":"BLEND"}`})
	glass := l.AddMesh(sample.Box(1, 1, 1), len(l.Materials)-1)
	for i, side := range []float64{1, -1, -1, -1, 1} {
		l.Nodes[l.Place(scene.None, "Wall", stone, float64(i), 0, 0)].Scale = mgl64.Vec3{side, 1, 1}
		l.Place(scene.None, "Pane", glass, float64(i), 2, 0)
	}
	for culling, want := range map[frame.Culling]int{frame.CullBox: 2 + 5, frame.CullSphere: 4 + 1} {
		options := stats.Options{Views: streetViews[2:3], AutoInstancing: true, Culling: culling}
		expect(t, string(culling), compare(t, options, l.Scene).Files[0].Frames[0].Draws, want)
	}
}

func TestUnculledInstancesCountInEveryView(t *testing.T) {
	s := street()
	s.Nodes[0].Instances = scene.Attributes{}.With("TRANSLATION", scene.FloatAccessor([]float32{0, 0, 0, 0, 3, 0}, 3))
	c := compare(t, stats.Options{Views: streetViews, UnculledInstances: true, DrawCost: new(0.0)}, s).Files[0]
	expect(t, "frames", c.Frames, []stats.Frame{{1, 24, 24}, {3, 48, 48}, {5, 72, 72}, {1, 24, 24}})
}

func TestBabylonDrawsTheWholeLevelBehindAnythingTransmissive(t *testing.T) {
	l := sample.NewLevel()
	const glass = `{"extensions":{"KHR_materials_transmission":{"transmissionFactor":1}}}`
	l.Materials = []scene.Material{{JSON: glass}, {JSON: `{"alphaMode":"BLEND"}`}}
	l.Place(scene.None, "Glass", l.AddMesh(sample.Box(1, 1, 1), 0), 0, 0, 0)
	unseen := l.AddMesh(sample.Box(1, 1, 1), 1)
	l.Place(scene.None, "Smoke", unseen, 0, 500, 0)
	l.Place(scene.None, "Smoke", unseen, 0, 600, 0)
	options := stats.Options{Views: streetViews[2:], AutoInstancing: true, Culling: frame.CullSphere}
	options.DrawCost = new(0.0)
	expect(t, "frames", compare(t, options, l.Scene).Files[0].Frames, []stats.Frame{{2, 36, 36}, {0, 0, 0}})
}
