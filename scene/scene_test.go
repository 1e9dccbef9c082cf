package scene_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func Example() {
	s := scene.New()
	house, door := scene.NewNode("House"), scene.NewNode("Door")
	house.Translation, house.Children = mgl64.Vec3{10, 0, 0}, []int{1}
	door.Translation, door.Extras = mgl64.Vec3{0, 0, 2}, `{"key":9007199254740993}`
	s.Nodes, s.Roots[0].Nodes = []scene.Node{house, door}, []int{0}

	tree := s.Tree()
	fmt.Println(s.Path(tree, 1), s.Worlds(tree)[1].Col(3), s.Nodes[1].Extras.Get("key").Raw)
	// Output: House/Door [10 0 2 1] 9007199254740993
}

func TestCompactRenumbersIndicesInJSONAndLeavesItsSourceAlone(t *testing.T) {
	l := sample.NewLevel()
	l.Images, l.Samplers = []scene.Image{{Name: "unused"}, {Name: "webp"}}, []scene.JSON{`{}`, `{"wrapS":33071}`}
	l.Textures = []scene.JSON{`{"source":0}`, `{"sampler":1,"extensions":{"EXT_texture_webp":{"source":1}}}`}
	l.Materials = []scene.Material{{JSON: `{}`}, {JSON: `{"extensions":{"KHR_materials_sheen":{"sheenColorTexture":{"index":1}}},"extras":{"aTexture":{"index":0}}}`}}
	l.AddMesh(sample.Box(1, 1, 1), 0)
	l.AddMesh(sample.Box(1, 1, 1), scene.None)
	l.Meshes[1].Primitives[0].Extensions = `{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}`
	before := fmt.Sprint(l.Scene)

	kept := l.NewSelection()
	kept[scene.KindMesh][1] = true
	l.Reach(kept)
	part := l.Compact(kept)
	got := fmt.Sprint(part.Meshes[0].Primitives[0].Extensions, part.Materials, part.Textures, part.Samplers, len(part.Images), part.Default)
	const want = `{"KHR_materials_variants":{"mappings":[{"material":0,"variants":[0]}]}}` +
		`[{{"extensions":{"KHR_materials_sheen":{"sheenColorTexture":{"index":0}}},"extras":{"aTexture":{"index":0}}}}] ` +
		`[{"sampler":0,"extensions":{"EXT_texture_webp":{"source":0}}}] [{"wrapS":33071}] 1 -1`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if fmt.Sprint(l.Scene) != before {
		t.Error("the source changed")
	}
}

func TestAppendList(t *testing.T) {
	for mode, want := range map[gltf.PrimitiveMode]string{
		gltf.PrimitivePoints: "[3 2 1 0]", gltf.PrimitiveLines: "[3 2 1 0]", gltf.PrimitiveLineStrip: "[3 2 2 1 1 0]",
		gltf.PrimitiveLineLoop: "[3 2 2 1 1 0 0 3]", gltf.PrimitiveTriangles: "[3 2 1]",
		gltf.PrimitiveTriangleStrip: "[3 2 1 2 0 1]", gltf.PrimitiveTriangleFan: "[2 1 3 1 0 3]",
	} {
		g := sample.Ground(1, 1)
		g.Mode, g.Indices = mode, scene.IndexAccessor([]uint32{3, 2, 1, 0}, 4)
		if got := fmt.Sprint(g.AppendList(nil)); got != want {
			t.Errorf("%v: got %s, want %s", mode, got, want)
		}
	}
}

func TestDecompose(t *testing.T) {
	turn := mgl64.HomogRotate3D(1, mgl64.Vec3{0.6, 0, 0.8})
	for name, test := range map[string]struct {
		matrix mgl64.Mat4
		ok     bool
	}{
		"mirrored":  {mgl64.Translate3D(1, 2, 3).Mul4(turn).Mul4(mgl64.Scale3D(2, 3, -4)), true},
		"tiny":      {turn.Mul4(mgl64.Scale3D(1e-9, 1e-9, 1e-9)), true},
		"sheared":   {mgl64.Scale3D(2, 1, 1).Mul4(turn), false},
		"flattened": {mgl64.Scale3D(1, 1, 0), false},
	} {
		parts, ok := scene.Decompose(&test.matrix)
		if ok != test.ok || ok && !parts.Mat4().ApproxFuncEqual(test.matrix, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %+v, %v", name, parts, ok)
		}
	}
}
