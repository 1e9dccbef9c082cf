package stats_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

// street is five boxes of 12 triangles along X. The second and the fourth stand far back, and the last is of wood.
func street() *scene.Scene {
	l := sample.NewLevel()
	stone := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("stone", 1, 1, 1, 1))
	for i, z := range []float64{0, -50, 0, -50} {
		l.Place(scene.None, "Wall", stone, float64(10*i), 0, z)
	}
	l.Place(scene.None, "Gate", l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 0, 0, 1)), 40, 0, 0)
	return l.Scene
}

// facing looks at the street from 5 units before it, and sees a width of it around x.
func facing(x, width, far float64) stats.View {
	return stats.View{
		Position: mgl64.Vec3{x, 0, 5}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0},
		Height: width, Aspect: 1, Far: far,
	}
}

var streetViews = []stats.View{facing(0, 2, 0), facing(20, 50, 10), facing(20, 50, 0), facing(-20, 2, 0)}

func batched(t testing.TB, s *scene.Scene, options batching.Options) (*scene.Scene, *batching.Plan) {
	t.Helper()
	out, plan, err := batching.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return out, plan
}

func compare(t testing.TB, options stats.Options, scenes ...*scene.Scene) *stats.Report {
	t.Helper()
	var files []stats.File
	for i, s := range scenes {
		files = append(files, stats.File{Name: string(rune('a'+i)) + ".glb", Scene: s, Bytes: int64(1000 * (i + 1))})
	}
	r, err := stats.Compare(t.Context(), files, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestFiguresOfAStreet(t *testing.T) {
	merged, _ := batched(t, street(), batching.Options{DrawCost: new(1e9)})
	r := compare(t, stats.Options{Views: streetViews, DrawCost: new(100.0)}, street(), merged)
	before, after := r.Files[0], r.Files[1]
	expect(t, "frames before", before.Frames, []stats.Frame{{1, 12, 112}, {3, 36, 336}, {5, 60, 560}, {0, 0, 0}})
	expect(t, "frames after", after.Frames, []stats.Frame{{1, 48, 148}, {2, 60, 260}, {2, 60, 260}, {0, 0, 0}})
	expect(t, "draws", after.PerView.Draws, stats.Spread{1.25, 2, 2})
	expect(t, "triangles", after.PerView.Triangles, stats.Spread{42, 60, 60})
	expect(t, "cost", after.PerView.FrameCost, stats.Spread{167, 260, 260})
	expect(t, "out of view", after.PerView.OutOfView, stats.Spread{15, 36, 36})
	expect(t, "materials", after.PerView.MaterialSwitches, stats.Spread{1.25, 2, 2})
	expect(t, "shaders", after.PerView.ShaderSwitches, stats.Spread{0.75, 1, 1})
	// A box is 24 vertices of 32 bytes, and 36 indices.
	expect(t, "bytes before", []int64{before.VertexBytes, before.IndexBytes}, []int64{2 * 24 * 32, 2 * 36 * 2})
	expect(t, "bytes after", []int64{after.VertexBytes, after.IndexBytes}, []int64{5 * 24 * 32, 5 * 36 * 2})
	expect(t, "index widths", fmt.Sprint(before.IndexWidths, after.IndexWidths), "{0 0 5 0} {0 0 2 0}")
	expect(t, "cache misses", []float64{before.CacheMisses, after.CacheMisses}, []float64{2, 2})
	expect(t, "change in draws", after.Change["draws"], -0.6)
	expect(t, "change in size", after.Change["bytes"], 1)
}

func TestThe95thPercentileLeavesOutOneViewInTwenty(t *testing.T) {
	views := []stats.View{facing(20, 50, 0), facing(20, 50, 10)}
	for range 18 {
		views = append(views, facing(0, 2, 0))
	}
	c := compare(t, stats.Options{Views: views}, street()).Files[0]
	expect(t, "draws", c.PerView.Draws, stats.Spread{1.3, 3, 5})
}

func TestVisibleNeighboursShareADraw(t *testing.T) {
	merged, plan := batched(t, street(), batching.Options{Culling: frame.CullRange})
	m := plan.Map(merged)
	bare := merged.Clone()
	for i := range bare.Meshes {
		p := bare.Meshes[i].Primitives[0]
		bare.Meshes[i].Primitives = []scene.Primitive{{Geometry: p.Load(nil), Material: p.Material}}
	}
	mapped, err := m.Apply(t.Context(), bare)
	if err != nil {
		t.Fatal(err)
	}
	options := stats.Options{Views: streetViews, Culling: frame.CullRange, DrawCost: new(0.0)}
	r := compare(t, options, street(), merged, mapped, bare)
	expect(t, "by range", r.Files[1].Frames, []stats.Frame{{1, 12, 12}, {2, 36, 36}, {2, 60, 60}, {0, 0, 0}})
	expect(t, "by map", r.Files[2].Frames, r.Files[1].Frames)
	expect(t, "without the map", r.Files[3].Frames[0], stats.Frame{1, 48, 48})

	if _, err := m.Apply(t.Context(), street()); err == nil {
		t.Error("the source took the output's map")
	}
	m.Batches[0].Ranges[0].Count += 3
	if _, err := m.Apply(t.Context(), bare); err == nil {
		t.Error("ranges that overlap were taken")
	}
}

func TestAGapInARunCostsADraw(t *testing.T) {
	merged, _ := batched(t, street(), batching.Options{Culling: frame.CullRange})
	walls := meshdata.RangeBounds(&merged.Meshes[0].Primitives[0])
	// A thin view along the line from the batch's first wall to its last sees neither of the others.
	first, last := walls[0].Centre(), walls[3].Centre()
	view := stats.View{
		Position: first, Forward: last.Sub(first), Up: mgl64.Vec3{0, 1, 0},
		Height: 1, Aspect: 1, Far: last.Sub(first).Len(),
	}
	r := compare(t, stats.Options{Views: []stats.View{view}, Culling: frame.CullRange, DrawCost: new(0.0)}, merged)
	expect(t, "frame", r.Files[0].Frames[0], stats.Frame{2, 24, 24})
}

func TestOverrunsNameTheWorstViewAndItsLargestShares(t *testing.T) {
	r := compare(t, stats.Options{Views: streetViews}, street())
	exact := stats.Budget{Draws: new(5), Triangles: new(60), Bytes: new(int64(1000))}
	expect(t, "at the limits", r.Check(0, exact), nil)
	overruns := r.Check(0, stats.Budget{Draws: new(2), Triangles: new(59), Bytes: new(int64(999))})
	worst := overruns[0].Worst
	expect(t, "view and views over", []int{worst.View, worst.ViewsOver}, []int{2, 2})
	expect(t, "materials", worst.Materials, []stats.Share{{`material 0 "stone"`, 4, 48}, {`material 1 "wood"`, 1, 12}})
	expect(t, "objects", worst.Objects, []stats.Share{{`nodes like "Wall"`, 4, 48}, {`nodes like "Gate"`, 1, 12}})
	expect(t, "triangles", overruns[1].Worst.Objects[0], stats.Share{`node 0 "Wall"`, 1, 12})
	expect(t, "size", overruns[2], stats.Overrun{File: "a.glb", Limit: "size", Budget: 999, Value: 1000})
}

func TestMeansAgreeOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	village := sample.Village(8)
	for _, culling := range []batching.Culling{frame.CullBox, frame.CullSphere, frame.CullRange} {
		merged, _ := batched(t, village, batching.Options{Culling: culling})
		runtime.GOMAXPROCS(1)
		set, err := viewset.New(village, viewset.Options{Culling: culling})
		if err != nil {
			t.Fatal(err)
		}
		quick := set.Mean(merged)
		runtime.GOMAXPROCS(7)
		c := compare(t, stats.Options{Culling: culling}, village, merged).Files[1]
		expect(t, string(culling), quick, viewset.Mean{
			Draws: c.Draws, DrawsPerView: c.PerView.Draws.Mean,
			TrianglesPerView: c.PerView.Triangles.Mean, FrameCost: c.PerView.FrameCost.Mean,
		})
	}
}

func TestALevelOutOfRangeIsRefused(t *testing.T) {
	s := street()
	s.Nodes[4].Scale = mgl64.Vec3{1e300, 1, 1}
	_, err := stats.Compare(t.Context(), []stats.File{{Name: "a.glb", Scene: s}}, stats.Options{})
	if err == nil || !strings.HasPrefix(err.Error(), `a.glb: node 4 "Gate"`) {
		t.Errorf("got %v", err)
	}
}

func TestCamerasBecomeViews(t *testing.T) {
	l := sample.Level{Scene: street()}
	l.Cameras = []scene.JSON{
		`{"type":"perspective","perspective":{"yfov":0.5,"znear":0.1}}`,
		`{"type":"orthographic","orthographic":{"xmag":12,"ymag":1,"znear":0,"zfar":10}}`,
	}
	rig := l.Place(scene.None, "Rig", scene.None, 50, 0.5, 0)
	l.Nodes[rig].Rotation = mgl64.Vec4{0, 1, 0, 1}.Normalize() // looks along -X
	along, across := l.Place(rig, "Along", scene.None, 0, 0, 0), l.Place(scene.None, "Across", scene.None, 30, 0, 5)
	l.Nodes[along].Camera, l.Nodes[across].Camera = 0, 1
	options := stats.Options{Viewing: viewset.Viewing{ViewSource: "Cameras"}, DrawCost: new(0.0)}
	expect(t, "frames", compare(t, options, l.Scene).Files[0].Frames, []stats.Frame{{3, 36, 36}, {2, 24, 24}})
	options.Far = 20
	expect(t, "within 20", compare(t, options, l.Scene).Files[0].Frames[0], stats.Frame{1, 12, 12})
}

func TestInstancesAreObjects(t *testing.T) {
	l := sample.NewLevel()
	node := l.Place(scene.None, "Posts", l.AddMesh(sample.Box(1, 1, 1), scene.None), 0, 0, 0)
	translations := scene.FloatAccessor([]float32{0, 0, 0, 20, 0, 0, 40, 0, 0}, 3)
	l.Nodes[node].Instances = scene.Attributes{}.With("TRANSLATION", translations)
	c := compare(t, stats.Options{Views: streetViews[:1]}, l.Scene).Files[0]
	expect(t, "frame", c.Frames[0], stats.Frame{1, 36, 2036})
	expect(t, "out of view", c.PerView.OutOfView.Mean, 24)
	views := compare(t, stats.Options{}, l.Scene).Views
	if first, last := views[0].Position.X(), views[len(views)-1].Position.X(); first > 1 || last < 39 {
		t.Errorf("views lie from %v to %v, and the instances from 0 to 40", first, last)
	}
}

func FuzzMap(f *testing.F) {
	f.Add([]byte(`{"version": 1, "batches": [
		{"mesh": 1, "name": "", "ranges": [{"node": 3, "first": 0, "count": 6}, {"first": 6, "count": 30}]}]}`))
	village := sample.Village(3)
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := batchmap.Decode(text)
		if err != nil {
			return
		}
		if mapped, err := m.Apply(t.Context(), village); err == nil {
			compare(t, stats.Options{Culling: "range", Viewing: viewset.Viewing{ViewCount: 4}}, mapped)
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, side := range []int{10, 68} {
		village := sample.Village(side)
		b.Run(fmt.Sprint(len(village.Nodes), " nodes"), func(b *testing.B) {
			for b.Loop() {
				compare(b, stats.Options{}, village)
			}
		})
	}
}
