package batching_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

func ExampleRun() {
	level := sample.Village(3)
	options := batching.Options{Patterns: scene.Patterns{Keep: []string{"House.001"}}}
	_, plan, err := batching.Run(context.Background(), level, options)
	if err != nil {
		panic(err)
	}
	for _, object := range plan.Objects {
		if object.Reason != "" && object.Reason != "blended" && object.Reason != "shared" {
			fmt.Printf("%s is %s\n", object.Name, object.Detail)
		}
	}
	// Output:
	// House.001 is kept on request
	// Door.001 is animated by "DoorOpen"
	// Chest is carrying the custom property "loot"
	// Fence-col is named with the Godot hint "col"
}

// job is all that a run takes.
type job struct {
	batching.Options
	batching.Input
}

// verified batches s, and fails unless the result shows the same.
func verified(t *testing.T, s *scene.Scene, options batching.Options) (*scene.Scene, *batching.Plan) {
	t.Helper()
	return verifiedJob(t, s, job{Options: options})
}

func verifiedJob(t *testing.T, s *scene.Scene, options job) (*scene.Scene, *batching.Plan) {
	t.Helper()
	out, plan, err := batching.RunWith(t.Context(), s, options.Options, options.Input)
	if err != nil {
		t.Fatal(err)
	}
	report, err := verify.Scenes(t.Context(), s, out, verify.Options{
		Materials: string(options.MergeMaterials), Patterns: scene.Patterns{Keep: options.Keep},
	})
	if err != nil || !report.Same() {
		t.Fatalf("%v\n%v", err, report)
	}
	return out, plan
}

// field places a mesh side × side times, 10 units apart.
func field(l sample.Level, mesh, side int) {
	for i := range side * side {
		l.Place(scene.None, "thing", mesh, float64(i%side*10), 0, float64(i/side*10))
	}
}

func batchesIn(plan *batching.Plan, material int) []batching.Batch {
	other := func(b batching.Batch) bool { return plan.Classes[b.Class].Material != material }
	return slices.DeleteFunc(slices.Clone(plan.Batches), other)
}

func outline(plan *batching.Plan) string {
	var parts []string
	for _, batch := range plan.Batches {
		parts = append(parts, fmt.Sprintf("%s %d×%d", batch.Name, len(batch.Objects), batch.IndexBits))
	}
	return fmt.Sprint(parts)
}

func TestBatchesComeByIndexWidthThenShaderThenMaterial(t *testing.T) {
	l := sample.NewLevel()
	masked := l.AddMaterial("masked", 1, 1, 1, 1)
	plain, other := l.AddMaterial("plain", 1, 0, 0, 1), l.AddMaterial("other", 0, 1, 0, 1)
	l.Materials[masked].JSON = l.Materials[masked].With("alphaMode", `"MASK"`)
	l.Place(scene.None, "terrain", l.AddMesh(sample.Ground(10, 256), plain), 0, 0, 0)
	field(l, l.AddMesh(sample.Box(1, 1, 1), other, masked, plain), 2)
	for bits, want := range map[int]string{
		0:  "[batch_plain_0 4×16 batch_other_0 4×16 batch_masked_0 4×16 batch_plain_1 1×32]",
		32: "[batch_plain_0 5×32 batch_other_0 4×16 batch_masked_0 4×16]",
	} {
		_, plan := verified(t, l.Scene, batching.Options{DrawCost: new(1e9), IndexBits: bits})
		if outline(plan) != want {
			t.Errorf("%d bits: got %s, want %s", bits, outline(plan), want)
		}
	}
}

func TestSixteenBitsSplitsLargeMeshesEvenOnMarkedNodes(t *testing.T) {
	l := sample.NewLevel()
	for _, name := range []string{"terrain", "raft"} {
		l.Place(scene.None, name, l.AddMesh(sample.Ground(10, 256), l.AddMaterial(name, 1, 1, 1, 1)), 0, 0, 0)
	}
	out, _ := verified(t, l.Scene, batching.Options{
		DrawCost: new(1e9), IndexBits: 16, Patterns: scene.Patterns{Keep: []string{"raft"}},
	})
	var widths []string
	for _, mesh := range out.Meshes {
		for _, p := range mesh.Primitives {
			widths = append(widths, p.Indices.Format.String())
		}
	}
	if want := "[uint16 uint16 uint16 uint16]"; fmt.Sprint(widths) != want {
		t.Errorf("got %v, want %s", widths, want)
	}
}

func TestALevelSizedMeshIsCutWhereCullingPays(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	field(l, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 0, 0, 1)), 10)
	l.Place(scene.None, "terrain", l.AddMesh(sample.Ground(100, 150), stone), 0, 0, 0)
	out, plan := verified(t, l.Scene, batching.Options{})
	parts := batchesIn(plan, stone)
	if len(parts) < 4 || len(parts) > 25 {
		t.Fatalf("45,000 triangles are in %d parts", len(parts))
	}
	for _, part := range parts {
		p := out.Meshes[part.Mesh].Primitives[0]
		if bounds := p.Bounds(); bounds != p.Load(nil).Bounds() || bounds.Extent() > 67 || len(p.Ranges) != 1 {
			t.Errorf("%s claims the bounds %v, in %d ranges", part.Name, bounds, len(p.Ranges))
		}
	}
}

func TestHeavyMeshesThatAreManyTimesPlacedStayShared(t *testing.T) {
	for rings, want := range map[int]string{10: "", 30: "shared"} {
		l := sample.NewLevel()
		field(l, l.AddMesh(sample.Ball(1, rings), l.AddMaterial("leaves", 0, 1, 0, 1)), 6)
		out, plan := verified(t, l.Scene, batching.Options{})
		if plan.Objects[20].Reason != want || want == "shared" && len(out.Meshes) != 1 {
			t.Errorf("%d triangles: %+v, in %d meshes", 4*rings*rings, plan.Objects[20], len(out.Meshes))
		}
	}
}

func TestInstancingKeepsMirroredAndShearedPlacementsRight(t *testing.T) {
	l := sample.NewLevel()
	field(l, l.AddMesh(sample.Ball(1, 4), l.AddMaterial("stone", 1, 1, 1, 1)), 4)
	for i := range 5 {
		l.Nodes[i].Scale, l.Nodes[i].Rotation = mgl64.Vec3{2, -2, 2}, mgl64.Vec4{0, 0.6, 0, 0.8}
	}
	l.Nodes[15].Matrix = &mgl64.Mat4{1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 30, 0, 30, 1}
	out, plan := verified(t, l.Scene, batching.Options{Instancing: true, DrawCost: new(1e5)})
	var got []string
	for _, batch := range plan.Batches {
		node := out.Nodes[batch.Node]
		got = append(got, fmt.Sprint(len(node.InstanceMatrices()), node.Scale))
		if slices.ContainsFunc(node.InstanceMatrices(), func(m mgl64.Mat4) bool { return m.Det() < 0 }) {
			t.Errorf("%s has a mirrored instance", node.Name)
		}
	}
	slices.Sort(got)
	if want := "[10 [1 1 1] 5 [-1 1 1]]"; fmt.Sprint(got) != want || plan.Objects[15].Reason != "shared" {
		t.Errorf("got %v and %+v, want %s", got, plan.Objects[15], want)
	}
}

func TestLimitCopiesLightMeshesFirst(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	field(l, l.AddMesh(sample.Ball(1, 10), stone), 10)
	field(l, l.AddMesh(sample.Box(1, 1, 1), stone), 10)
	measure := func(s *scene.Scene) (int64, error) {
		return bundle.Measure(t.Context(), s, "out.glb", bundle.Options{})
	}
	for bytes, want := range map[int64]string{
		1000: "over, 0 boxes, 0 balls", 200_000: "within, 100 boxes, 10 balls", 1e7: "within, 100 boxes, 100 balls",
	} {
		limit := &batching.Limit{Bytes: bytes, Estimate: measure}
		_, plan := verifiedJob(t, l.Scene, job{Input: batching.Input{Limit: limit}})
		var copied [2]int
		for i, o := range plan.Objects {
			if o.Reason == "" {
				copied[i/100]++
			}
		}
		state := map[bool]string{true: "within", false: "over"}[plan.Size <= bytes]
		got := fmt.Sprintf("%s, %d boxes, %d balls", state, copied[1], int(math.Round(float64(copied[0])/10))*10)
		if got != want {
			t.Errorf("%d bytes: got %s, want %s", bytes, got, want)
		}
	}
}

func TestMergeMaterials(t *testing.T) {
	l := sample.NewLevel()
	for i, material := range []int{
		l.AddMaterial("brick.001", 1, 0, 0, 1), l.AddMaterial("brick", 1, 0, 0, 1),
		l.AddMaterial("road", 1, 0, 0, 1), l.AddMaterial("grass", 0, 0.2, 0, 1),
		scene.None, scene.None,
	} {
		name := []string{"rock_1", "pine"}[i%2]
		l.Place(scene.None, name, l.AddMesh(sample.Box(1, 1, 1), material), float64(2*i), 0, 0)
	}
	for rule, want := range map[batching.MaterialMerge]string{
		"none":   "[]", // no two share a draw, so all stay
		"copies": "[rock_batch_0 1×16 pine_batch_0 1×16 batch_brick_0 2×16 batch_road_0 1×16 batch_grass_0 1×16]",
		"equal":  "[batch_0 2×16 batch_road_0 3×16 batch_grass_0 1×16]",
		"colors": "[batch_0 2×16 batch_road_0 4×16]",
	} {
		out, plan := verified(t, l.Scene, batching.Options{MergeMaterials: rule})
		if outline(plan) != want {
			t.Errorf("%s: got %s, want %s", rule, outline(plan), want)
		}
		if _, better := plan.Alternatives["colors"]; better == (rule == "colors") {
			t.Errorf("%s: the alternatives are %v", rule, plan.Alternatives)
		}
		if p := out.Meshes[len(out.Meshes)-1].Primitives[0]; rule == "colors" {
			colors := slices.Compact(slices.Sorted(slices.Values(p.Load(nil).Attributes.Floats(attrib.Color0))))
			got := fmt.Sprint(colors, out.Materials[p.Material].View().BaseColor, len(out.Materials))
			if got != "[0 0.2 1] [1 1 1 1] 1" {
				t.Errorf("the colours, the factor and the materials are %s", got)
			}
		}
	}
}

func TestMaterialsThatGodotTreatsApartByNameNeverMerge(t *testing.T) {
	l := sample.NewLevel()
	for _, name := range []string{"rock", "rock-vcol", "cliff"} {
		l.Place(scene.None, "thing", l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial(name, 1, 1, 1, 1)), 0, 0, 0)
	}
	_, plan := verified(t, l.Scene, batching.Options{MergeMaterials: "equal"})
	if outline(plan) != "[batch_rock_0 2×16 batch_rock-vcol_0 1×16]" {
		t.Error(outline(plan))
	}
}

func TestBatchNamesFollowNoConventionByAccident(t *testing.T) {
	l := sample.NewLevel()
	for i, name := range []string{"wheel", "Rock collider", "wall-col", "protocol"} {
		field(l, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial(name, float64(i)/4, 0, 0, 1)), 2)
	}
	_, plan := verified(t, l.Scene, batching.Options{})
	if outline(plan) != "[batch_0 4×16 batch_1 4×16 batch_2 4×16 batch_protocol_0 4×16]" {
		t.Error(outline(plan))
	}
}

func TestEmptiedNodesGoAndTheRestStay(t *testing.T) {
	l := sample.NewLevel()
	box := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("stone", 1, 1, 1, 1))
	l.AddMesh(sample.Box(2, 2, 2), l.AddMaterial("spare", 0, 0, 0, 1))
	l.Place(l.Place(scene.None, "group", scene.None, 0, 0, 0), "wall", box, 0, 0, 0)
	l.Place(l.Place(scene.None, "tower", box, 2, 0, 0), "socket", scene.None, 0, 1, 0)
	out, _ := verified(t, l.Scene, batching.Options{})
	var names []string
	for _, node := range out.Nodes {
		names = append(names, fmt.Sprint(node.Name, " ", node.Mesh, node.Children))
	}
	got, want := fmt.Sprint(names, len(out.Materials)), "[tower -1 [1] socket -1 [] batch_stone_0 1 []] 2"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoCracksOpenFarFromTheOrigin(t *testing.T) {
	const tiles = 20_000 // too long a row for one origin
	l := sample.NewLevel()
	tile := l.AddMesh(sample.Ground(0.125, 1), l.AddMaterial("stone", 1, 1, 1, 1))
	for i := range tiles {
		l.Place(scene.None, "tile", tile, 3e6+0.3+0.125*float64(i), 0, -4e6-0.7)
	}
	out, plan := verified(t, l.Scene, batching.Options{DrawCost: new(1e9), IndexBits: 32})
	edges, origins := map[float64]bool{}, map[mgl64.Vec3]bool{}
	for _, batch := range plan.Batches {
		origins[out.Nodes[batch.Node].Translation] = true
		for p := range slices.Chunk(out.Meshes[batch.Mesh].Primitives[0].Positions(), 3) {
			edges[out.Nodes[batch.Node].Translation[0]+float64(p[0])] = true
		}
	}
	if len(edges) != tiles+1 || len(origins) < 2 {
		t.Errorf("%d distinct edges around %d origins, want %d around several", len(edges), len(origins), tiles+1)
	}
}

func TestThePlanAssumesNoUnitAndNoUpAxis(t *testing.T) {
	costs := map[string]float64{}
	for name, matrix := range map[string]mgl64.Mat4{
		"as it is": mgl64.Ident4(), "in millimetres": mgl64.Scale3D(1000, 1000, 1000),
		"with Z up": mgl64.HomogRotate3DX(math.Pi / 2),
	} {
		s, top := sample.Village(20), scene.NewNode("top")
		top.Matrix, top.Children = &matrix, s.Roots[0].Nodes
		s.Nodes, s.Roots[0].Nodes = append(s.Nodes, top), []int{len(s.Nodes)}
		_, plan, err := batching.Run(t.Context(), s, batching.Options{})
		if err != nil {
			t.Fatal(err)
		}
		costs[name] = plan.Cost
	}
	for name, cost := range costs {
		if ratio := cost / costs["as it is"]; math.Abs(ratio-1) > 0.04 {
			t.Errorf("%s, the plan costs %.3f times as much", name, ratio)
		}
	}
}
