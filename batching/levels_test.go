package batching_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

// uniform returns g with an attribute that has one value at every vertex.
func uniform(g *scene.Geometry, semantic string, value ...float32) *scene.Geometry {
	g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(slices.Repeat(value, g.VertexCount()), len(value)))
	return g
}

func TestTangentsWithoutNormalsSetAMeshApart(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	for _, g := range []*scene.Geometry{uniform(sample.Ground(1, 1), attrib.Tangent, 1, 0, 0, 1), sample.Ground(1, 1)} {
		g.Attributes = g.Attributes.With(attrib.Normal, nil)
		field(l, l.AddMesh(g, stone), 2)
	}
	if _, plan := verified(t, l.Scene, batching.Options{}); outline(plan) != "[batch_stone_0 4×16 batch_stone_1 4×16]" {
		t.Error(outline(plan))
	}
}

func TestMatrixAttributesStayMatrices(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	for _, columns := range []int{2, 0} {
		g := uniform(sample.Ground(1, 1), "_SWAY", 1, 2, 3, 4)
		g.Attributes.Get("_SWAY").Columns = columns
		field(l, l.AddMesh(g, stone), 2)
	}
	out, _ := verified(t, l.Scene, batching.Options{})
	var columns []int
	for _, mesh := range out.Meshes {
		columns = append(columns, mesh.Primitives[0].Attributes.Get("_SWAY").Columns)
	}
	if !slices.Equal(columns, []int{2, 0}) {
		t.Errorf("the batches' attributes have %v columns", columns)
	}
}

func TestASkyDomeIsNotSplitByALimitOnLength(t *testing.T) {
	for _, test := range []struct {
		radius, farProp, maxExtent float64
		want                       string
	}{
		{30_000, 0, 0, "1 batches, "},
		{30_000, 9000, 0, "0 batches, too-long"},
		{6000, 9000, 0, "0 batches, too-long"}, // each triangle would fit a batch
		{500, 0, 40, "0 batches, too-long"},
	} {
		l := sample.NewLevel()
		sky := l.AddMaterial("sky", 0, 0, 1, 1)
		l.Place(scene.None, "sky", l.AddMesh(sample.Ball(test.radius, 6), sky), 0, 0, 0)
		pebble := l.AddMesh(sample.Box(0.2, 0.2, 0.2), l.AddMaterial("stone", 1, 1, 1, 1))
		field(l, pebble, 4)
		l.Place(scene.None, "beacon", pebble, test.farProp, 0, 0)
		_, plan := verified(t, l.Scene, batching.Options{MaxExtent: test.maxExtent})
		parts := batchesIn(plan, sky)
		if got := fmt.Sprintf("%d batches, %s", len(parts), plan.Objects[0].Reason); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestLargeObjectsFarFromTheOriginKeepTheirDetail(t *testing.T) {
	const east = 500_000.3 // where float32 has steps of 3 cm
	l := sample.NewLevel()
	town := sample.Ground(1000.123, 7)
	l.Place(scene.None, "town", l.AddMesh(town, l.AddMaterial("stone", 1, 1, 1, 1)), east, 0, 0)
	out, _ := verified(t, l.Scene, batching.Options{Culling: "range"}) // which batches even a lone object
	baked := out.Meshes[0].Primitives[0].Positions()
	for i := 0; i < len(baked); i += 3 {
		moved := out.Nodes[0].Translation[0] + float64(baked[i]) - east - float64(town.Positions()[i])
		if math.Abs(moved) > 1e-4 {
			t.Fatalf("vertex %d moved by %v", i/3, moved)
		}
	}
}

func TestBatchesTakeNoNameThatStays(t *testing.T) {
	l := sample.NewLevel()
	box := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("stone", 1, 1, 1, 1))
	l.Place(scene.None, "batch_stone_0", scene.None, 0, 0, 0)
	field(l, box, 2)
	field(l, l.AddMesh(sample.Box(1, 1, 1), scene.None), 2)
	once, plan := verified(t, l.Scene, batching.Options{})
	if want := "[thing_batch_0 4×16 batch_stone_1 4×16]"; outline(plan) != want {
		t.Errorf("got %s, want %s", outline(plan), want)
	}
	_, plan = verified(t, once, batching.Options{Culling: "range"}) // which batches even what gains no draw
	if want := "[thing_batch_0 1×16 batch_stone_1 1×16]"; outline(plan) != want {
		t.Errorf("batched again: got %s, want %s", outline(plan), want)
	}
}

func TestInstancingIsRequiredAndOnlyForTriangles(t *testing.T) {
	for mode, want := range map[gltf.PrimitiveMode]string{
		gltf.PrimitiveTriangles: "[EXT_mesh_gpu_instancing] 1",
		gltf.PrimitiveLines:     "[] 0", gltf.PrimitivePoints: "[] 0",
	} {
		l, g := sample.NewLevel(), sample.Ball(1, 4)
		g.Mode = mode
		field(l, l.AddMesh(g, l.AddMaterial("stone", 1, 1, 1, 1)), 4)
		out, plan := verifiedJob(t, l.Scene, neverCopy)
		if got := fmt.Sprint(out.Required, len(plan.Batches)); got != want {
			t.Errorf("%v: got %s, want %s", mode, got, want)
		}
	}
}

func TestSixteenBitsSplitsASharedMeshOnceAndNarrowsTheRest(t *testing.T) {
	l := sample.NewLevel()
	stone, wire := l.AddMaterial("stone", 1, 1, 1, 1), sample.Ground(1, 1)
	wire.Mode, wire.Indices = gltf.PrimitiveLineLoop, scene.IndexAccessor([]uint32{0, 1, 3, 2}, math.MaxInt32)
	l.Place(scene.None, "wire", l.AddMesh(wire, stone), 0, 0, 0)
	field(l, l.AddMesh(sample.Ground(10, 256), stone), 3)
	out, _, err := batching.Run(t.Context(), l.Scene, batching.Options{
		IndexBits: 16, Instancing: true, Patterns: scene.Patterns{Keep: []string{"wire"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, g := range out.Geometries() {
		got = append(got, fmt.Sprint(g.Indices.Format))
	}
	if want := "[uint16 uint16 uint16] 10"; fmt.Sprint(got, len(out.Nodes)) != want {
		t.Errorf("got %v on %d nodes, want %s", got, len(out.Nodes), want)
	}
}

func TestLinesOverOneAccessorArePlacedByWhatTheyDraw(t *testing.T) {
	l := sample.NewLevel()
	ink, all := l.AddMaterial("ink", 0, 0, 0, 1), sample.Ground(100, 1)
	for _, ends := range [][]uint32{{0, 1}, {2, 3}} {
		line := &scene.Geometry{
			Mode: gltf.PrimitiveLines, Attributes: all.Attributes, Indices: scene.IndexAccessor(ends, 4),
		}
		l.Place(scene.None, "line", l.AddMesh(line, ink), 0, 0, 0)
	}
	south := batching.Volume{Name: "south", Center: []float64{50, 0, 100}, Size: []float64{9, 9, 9}}
	_, plan := verified(t, l.Scene, batching.Options{Volumes: []batching.Volume{south}, Culling: "range"})
	first := plan.Batches[0]
	if plan.Classes[first.Class].VolumeName != "south" || !slices.Equal(first.Objects, []int{1}) {
		t.Errorf("got %+v", plan.Batches)
	}
}

func TestLostNamesAreReportedForVariantsToo(t *testing.T) {
	l := sample.NewLevel()
	for _, name := range []string{"", "brick"} {
		mesh := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial(name, 1, 1, 1, 1))
		l.Meshes[mesh].Primitives[0].Extensions = scene.JSON(fmt.Sprintf(
			`{"KHR_materials_variants":{"mappings":[{"material":%d,"variants":[0]}]}}`,
			l.AddMaterial("old "+name, 0, 0, 0, 1)))
		l.Place(scene.None, "wall", mesh, float64(2*mesh), 0, 0)
	}
	_, plan := verified(t, l.Scene, batching.Options{MergeMaterials: "equal"})
	got := outline(plan) + plan.Messages[0].Text
	if want := `[batch_brick_0 2×16]materials were merged: "old brick" into "old "`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPointerMaySwitchOnWhatKeepsObjectsApart(t *testing.T) {
	for property, want := range map[string]string{
		"emissiveFactor": "",
		"extensions/KHR_materials_transmission/transmissionFactor": "blended",
		"extensions/KHR_materials_volume/thicknessFactor":          "scale-dependent",
	} {
		l := sample.NewLevel()
		field(l, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("ice", 1, 1, 1, 1)), 2)
		keys := scene.FloatAccessor([]float32{0, 1}, 1)
		pointer := `{"KHR_animation_pointer":{"pointer":"/materials/0/` + property + `"}}`
		target := scene.Properties{Extensions: scene.JSON(pointer)}
		l.Animations = []scene.Animation{{
			Channels: []scene.Channel{{Node: scene.None, Path: "pointer", Target: target}},
			Samplers: []scene.AnimationSampler{{Input: keys, Output: keys}},
		}}
		if _, plan := verified(t, l.Scene, batching.Options{}); plan.Objects[0].Reason != want {
			t.Errorf("%s: got %+v", property, plan.Objects[0])
		}
	}
}

func TestCopiesOfAPrefabShareTheirBatch(t *testing.T) {
	l := sample.NewLevel()
	wood := l.AddMaterial("wood", 1, 1, 1, 1)
	seat, leg := l.AddMesh(sample.Box(1, 0.1, 1), wood), l.AddMesh(sample.Box(0.1, 1, 0.1), wood)
	for i, height := range []float64{1, 1, 1, 0.5} {
		stool := l.Place(scene.None, "stool", scene.None, float64(5*i), 0, 0)
		l.Nodes[stool].Extras, l.Nodes[stool].Rotation = `{"weight":4}`, mgl64.Vec4{0, float64(i), 0, 1}.Normalize()
		l.Place(stool, "seat", seat, 0, height, 0)
		l.Place(stool, "left", leg, -2, 0, 0)
		l.Place(stool, "right", leg, 2, 0, 0)
	}
	out, plan := verified(t, l.Scene, batching.Options{})
	if len(plan.Batches) != 4 || len(out.Geometries()) != 2 {
		t.Fatalf("%d batches have %d geometries, want 4 and 2", len(plan.Batches), len(out.Geometries()))
	}
	for _, batch := range plan.Map(out).Batches {
		for _, r := range batch.Ranges {
			source := l.Nodes[r.Node]
			if x := float64(r.Min[0]+r.Max[0]) / 2; math.Abs(x-source.Translation[0]) > 1e-6 || r.Name != source.Name {
				t.Errorf("%s has %q, node %d, at x %v", batch.Name, r.Name, r.Node, x)
			}
		}
	}
}

func TestAlternativesCountWhatFoundNoNeighbour(t *testing.T) {
	l := sample.NewLevel()
	field(l, l.AddMesh(sample.Box(1, 1, 1), scene.None), 4)
	for i := range l.Nodes {
		l.Nodes[i].Name = string(rune('a' + i))
	}
	_, plan := verified(t, l.Scene, batching.Options{})
	if cost, found := plan.Alternatives["equal"]; len(plan.Batches) != 0 || !found || cost > plan.Cost/2 {
		t.Errorf("%d batches cost %v, and the alternatives %v", len(plan.Batches), plan.Cost, plan.Alternatives)
	}
}

func TestATurnedNormalMapGainsNoTangentsFromItsNeighbours(t *testing.T) {
	l := sample.NewLevel()
	l.Textures = []scene.JSON{`{}`}
	l.Materials = []scene.Material{
		{JSON: `{"normalTexture":{"index":0,"extensions":{"KHR_texture_transform":{"rotation":1.57}}}}`},
	}
	field(l, l.AddMesh(uniform(sample.Ground(1, 1), attrib.Tangent, 1, 0, 0, 1), 0), 2)
	field(l, l.AddMesh(sample.Ground(1, 1), 0), 2)
	if _, plan := verified(t, l.Scene, batching.Options{}); outline(plan) != "[batch_0 4×16 batch_1 4×16]" {
		t.Error(outline(plan))
	}
}

func TestGroupsStayApartWhenBatchedAgain(t *testing.T) {
	l := sample.NewLevel()
	field(l, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("stone", 1, 1, 1, 1)), 2)
	l.Nodes[0].Extras, l.Nodes[1].Extras = `{"scenebatch.group":"west"}`, `{"scenebatch":{"group":"west"}}`
	once, _ := verified(t, l.Scene, batching.Options{})
	out, plan := verified(t, once, batching.Options{})
	if len(out.Meshes) != 2 || plan.Classes[0].Group != "west" {
		t.Errorf("got %s, of the classes %+v", outline(plan), plan.Classes)
	}
}

func TestSmallObjectsThatStayApartSetThePrecisionToo(t *testing.T) {
	l := sample.NewLevel()
	hall := l.AddMesh(sample.Box(40.01, 10.01, 40.01), l.AddMaterial("stone", 1, 1, 1, 1))
	for _, x := range []float64{0.003, 50.003, 1e7, 1e7 + 50} {
		l.Place(scene.None, "hall", hall, x, 0, 0)
	}
	field(l, l.AddMesh(sample.Box(0.2, 0.2, 0.2), l.AddMaterial("glass", 1, 1, 1, 0.5)), 3)
	if _, plan := verified(t, l.Scene, batching.Options{}); outline(plan) != "[batch_stone_0 2×16 batch_stone_1 2×16]" {
		t.Error(outline(plan))
	}
}
