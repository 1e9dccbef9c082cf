package unity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// triangle faces +Z, a unit from the origin in X.
func triangle() *scene.Geometry {
	return &scene.Geometry{Attributes: scene.Attributes{}.
		With(attrib.Position, scene.FloatAccessor([]float32{1, 0, 0, 3, 0, 0, 1, 3, 0}, 3)).
		With(attrib.Normal, scene.FloatAccessor(slices.Repeat([]float32{0.6, 0, 0.8}, 3), 3)).
		With(attrib.Tangent, scene.FloatAccessor(slices.Repeat([]float32{1, 0, 0, 1}, 3), 4)).
		With(attrib.TexCoord0, scene.FloatAccessor([]float32{0, 0, 1, 0, 0, 0.25}, 2))}
}

// sceneOf has a node and a mesh of one triangle for each name.
func sceneOf(names ...string) *scene.Scene {
	b := newBuilder()
	for i, name := range names {
		primitives := []scene.Primitive{{Geometry: triangle(), Material: scene.None}}
		b.Meshes = append(b.Meshes, scene.Mesh{Name: name, Primitives: primitives})
		b.Nodes[b.addNode(scene.NewNode(name), scene.None)].Mesh = i
	}
	return b.Scene
}

// partScene is a model as a .mu file gives it, with a skin and a clip from glTF besides.
func partScene() *scene.Scene {
	s := sceneOf("Tank", "Hull")
	s.Materials = []scene.Material{{JSON: `{"name":"paint",` +
		`"extras":{"unity":{"shader":"KSP/Diffuse","properties":[{"name":"_Shininess","float":0.5}]}}}`}}
	s.Meshes[0].Primitives[0].Material, s.Nodes[1].Mesh = 0, scene.None
	s.Nodes[0].Extras = `{"unity":{"tag":"Ladder","layer":21,"renderer":{"castShadows":false,"materials":[0,null]}}}`
	s.Nodes[1].Extras = `{"mass":2,"unity":{"note":1,"components":[{"type":"meshCollider","mesh":1,"convex":true}]}}`
	g := s.Meshes[0].Primitives[0].Geometry
	g.Attributes = g.Attributes.
		With(attrib.Joints0, scene.FloatAccessor(slices.Repeat([]float32{0, 1, 0, 0}, 3), 4)).
		With(attrib.Weights0, scene.FloatAccessor([]float32{1, 0, 0, 0, 1, 3, 0, 0, 1, 0, 0, 0}, 4))
	s.Nodes[0].Skin = 0
	s.Nodes = append(s.Nodes, scene.NewNode("Armature"), scene.NewNode("Hips"))
	s.Roots[0].Nodes, s.Nodes[2].Children = append(s.Roots[0].Nodes, 2), []int{3}
	identity, moved := [16]float32{0: 1, 5: 1, 10: 1, 15: 1}, [16]float32{0: 1, 5: 1, 10: 1, 12: 5, 13: 6, 15: 1}
	binds := scene.FloatAccessor(append(identity[:], moved[:]...), 16)
	s.Skins = []scene.Skin{{Joints: []int{2, 3}, Skeleton: scene.None, InverseBinds: binds}}
	s.Animations = []scene.Animation{{
		Name: "Sway", Channels: []scene.Channel{{Node: 3, Path: "translation"}},
		Samplers: []scene.AnimationSampler{{
			Input:  scene.FloatAccessor([]float32{0, 2}, 1),
			Output: scene.FloatAccessor([]float32{0, 0, 0, 4, 0, 0}, 3),
		}},
	}}
	return s
}

// seekless is enough of a file for a bundle that is not compressed.
type seekless struct{ bytes.Buffer }

func (*seekless) Seek(int64, int) (int64, error) { return 0, fs.ErrInvalid }

func compile(tb testing.TB, s *scene.Scene, name string) *Model {
	tb.Helper()
	model, _, err := Compile(s, name, name+".mu", &vertexstore.Storage{})
	must(tb, err)
	return model
}

func write(tb testing.TB, models ...*Model) (meshes, steps []byte) {
	tb.Helper()
	bundle, err := Arrange(models, "test", unityfs.Windows)
	must(tb, err)
	var meshFile, stepFile seekless
	_, err = bundle.WriteMeshes(tb.Context(), &meshFile, unityfs.Packing{})
	must(tb, err)
	must(tb, bundle.WriteSteps(&stepFile, "", func(image *scene.Image) string { return image.URI }))
	return meshFile.Bytes(), stepFile.Bytes()
}

func meshesIn(t *testing.T, data []byte) (meshes []*unityfs.Mesh) {
	t.Helper()
	bundle, err := unityfs.Read(t.Context(), data)
	must(t, err)
	for _, object := range bundle.Objects {
		if unityfs.Is[unityfs.Mesh](object) {
			m, err := unityfs.DecodeMesh(object)
			must(t, err)
			meshes = append(meshes, m)
		}
	}
	return meshes
}

func read(tb testing.TB, meshes, steps []byte) (*scene.Scene, error) {
	s, _, err := Decode(tb.Context(), meshes, SideFiles{
		Steps: func() ([]byte, error) { return steps, nil },
		Image: func(string) ([]byte, error) { return nil, fs.ErrNotExist },
	})
	if err == nil {
		err = validate.Scene(tb.Context(), s)
	}
	return s, err
}

func TestMeshesAreMirrored(t *testing.T) {
	data, _ := write(t, compile(t, sceneOf("a"), "m"))
	m := meshesIn(t, data)[0]
	box := unityfs.AABB{Center: unityfs.Vector3{-2, 1.5, 0}, Extent: unityfs.Vector3{1, 1.5, 0}}
	equal(t, "last vertex", raw.As[float32](m.Vertices.Data)[24:],
		[]float32{-1, 3, 0, -0.6, 0, 0.8, -1, 0, 0, -1, 0, 0.75})
	equal(t, "indices", raw.As[uint16](m.Indices), []uint16{0, 2, 1})
	equal(t, "submeshes", m.SubMeshes, []unityfs.SubMesh{{IndexCount: 3, VertexCount: 3, Bounds: box}})
	equal(t, "bounds", m.Bounds, box)
	equal(t, "metrics", []float32{m.UV0Metric, m.UV1Metric}, []float32{24, 1})
}

func TestSubMeshBoundsHoldOnlyTheVerticesUsed(t *testing.T) {
	s := sceneOf("a")
	positions := scene.FloatAccessor([]float32{0, 0, 0, 0, 9, 0, 2, 0, 0, 0, 2, 0}, 3)
	shared := scene.Attributes{}.With(attrib.Position, positions)
	s.Meshes[0].Primitives = nil
	for _, indices := range [][]uint32{{0, 2, 3}, {1, 2, 3}} {
		g := &scene.Geometry{Attributes: shared, Indices: scene.IndexAccessor(indices, 4)}
		s.Meshes[0].Primitives = append(s.Meshes[0].Primitives, scene.Primitive{Geometry: g, Material: scene.None})
	}
	data, _ := write(t, compile(t, s, "m"))
	m := meshesIn(t, data)[0]
	equal(t, "vertices", m.Vertices.Count, 4)
	equal(t, "submeshes", fmt.Sprint(m.SubMeshes),
		"[{0 3 0 0 0 4 {[-1 1 0] [1 1 0]}} {6 3 0 0 1 3 {[-1 4.5 0] [1 4.5 0]}}]")
}

func TestSkinnedMesh(t *testing.T) {
	data, _ := write(t, compile(t, partScene(), "m"))
	m := meshesIn(t, data)[0]
	skin, _ := m.Vertices.Stream(2)
	equal(t, "weights of vertex 1", raw.As[float32](skin)[8:12], []float32{0.75, 0.25, 0, 0})
	equal(t, "bones of vertex 1", raw.As[uint32](skin)[12:16], []uint32{1, 0, 0, 0})
	equal(t, "hash of Armature/Hips", m.BoneNameHashes[1], 0xd44e96a8)
	equal(t, "root hash", m.RootBoneNameHash, m.BoneNameHashes[0])
	equal(t, "bind pose", m.BindPoses[1], unityfs.Matrix{1, 0, 0, -5, 0, 1, 0, 6, 0, 0, 1, 0, 0, 0, 0, 1})
	equal(t, "bone bounds", fmt.Sprint(m.BoneBounds), "[{[-3 0 0] [-1 3 0]} {[-8 6 0] [-8 6 0]}]")
}

func TestSteps(t *testing.T) {
	_, steps := write(t, compile(t, partScene(), `Squad\Tank`))
	curve := `{"path":"Armature/Hips","property":"m_LocalPosition.%s","target":0,"object":3,"keys":[%s]}`
	equal(t, "steps", strings.Split(string(steps), "\n"), []string{
		`{"version":1,"steps":[`,
		`{"type":"model","name":"Squad\\Tank","gltf":{}},`,
		`{"type":"material","name":"paint","shader":"KSP/Diffuse",` +
			`"properties":[{"name":"_Shininess","float":0.5}],"gltf":{"name":"paint"}},`,
		`{"type":"object","name":"Tank","parent":-1,"tag":"Ladder","layer":21},`,
		`{"type":"object","name":"Hull","parent":-1,"extras":{"mass":2,"unity":{"note":1}}},`,
		`{"type":"object","name":"Armature","parent":-1},`,
		`{"type":"object","name":"Hips","parent":2},`,
		`{"type":"skinnedMeshRenderer","object":0,"mesh":"squad/tank/tank","materials":[0,-1],"joints":[2,3],` +
			`"rootBone":2,"reach":{"object":2,"radius":14},"castShadows":false},`,
		`{"type":"meshCollider","object":1,"mesh":"squad/tank/hull","convex":true},`,
		`{"type":"animation","object":-1,"fromGltf":true,"clips":[{"name":"Sway","curves":[` +
			fmt.Sprintf(curve, "x", "0,0,0,-2,0,2,-4,-2,0,0") + "," +
			fmt.Sprintf(curve, "y", "0,0,0,0,0,2,0,0,0,0") + "," +
			fmt.Sprintf(curve, "z", "0,0,0,0,0,2,0,0,0,0") + `]}]}`,
		`]}`, ``,
	})
}

func TestUnitysOwnPartsSurviveReadingBack(t *testing.T) {
	source := partScene()
	meshes, steps := write(t, compile(t, source, "m"))
	s, err := read(t, meshes, append([]byte("\ufeff"), bytes.ReplaceAll(steps, []byte("\n"), []byte("\r\n"))...))
	must(t, err)
	equal(t, "material", s.Materials, source.Materials)
	for i := range source.Nodes {
		equal(t, "extras", s.Nodes[i].Extras, source.Nodes[i].Extras)
	}
}

func TestMaterialsInExtrasNeverContradictThoseOfPrimitives(t *testing.T) {
	s := partScene()
	s.Nodes[0].Extras = `{"unity":{"renderer":{"materials":[null,0]}}}`
	if _, steps := write(t, compile(t, s, "m")); !bytes.Contains(steps, []byte(`"materials":[0],`)) {
		t.Errorf("the only submesh lost its material: %s", steps)
	}
}

func TestSeveralModelsReadBackApart(t *testing.T) {
	meshes, steps := write(t, compile(t, partScene(), "one"), compile(t, partScene(), "two"))
	s, err := read(t, meshes, steps)
	must(t, err)
	second := s.Nodes[s.Nodes[s.Roots[0].Nodes[1]].Children[0]]
	equal(t, "joint", graph.Path(s, s.Tree(), s.Skins[second.Skin].Joints[1]), "two/Armature/Hips")
	equal(t, "material", s.Meshes[second.Mesh].Primitives[0].Material, 1)
	equal(t, "animated node", s.Animations[1].Channels[0].Node, s.Skins[1].Joints[1])
}

func TestKeysAreLowerCaseAndUnique(t *testing.T) {
	var keys []string
	namesakes := sceneOf("Rock", "rock", "rock_2", "", `a/b\c`, "\u00c9", "E\u0301")
	for _, m := range compile(t, namesakes, `Parts\Big`).meshes {
		keys = append(keys, strings.TrimPrefix(m.Key, "parts/big/"))
	}
	equal(t, "keys", keys, []string{"rock", "rock_2", "rock_2_2", "mesh", "a_b_c", "%c3%a9", "%c3%a9_2"})

	models := []*Model{compile(t, sceneOf("a"), "Parts/Tank"), compile(t, sceneOf("b"), "parts/TANK")}
	_, err := Arrange(models, "test", unityfs.Windows)
	equal(t, "error", fmt.Sprint(err),
		`Parts/Tank.mu and parts/TANK.mu would both have the key "parts/tank"; rename one`)
}

func TestAnimatedObjectsGetNamesThatClipsCanFind(t *testing.T) {
	s := partScene()
	s.Nodes[2].Name, s.Nodes[3].Name = "Hull", "a/b"
	meshes, steps := write(t, compile(t, s, "m"))
	if !bytes.Contains(steps, []byte(`"path":"Hull_2/a_b"`)) {
		t.Errorf("no unambiguous path in %s", steps)
	}
	back, err := read(t, meshes, steps)
	must(t, err)
	equal(t, "path read back", graph.Path(back, back.Tree(), 3), "Hull/a/b")
}

func TestRotationCurvesFollowTheShorterArc(t *testing.T) {
	half := float32(math.Sqrt(0.5))
	keys := hermiteKeys(scene.AnimationSampler{
		Input:  scene.FloatAccessor([]float32{0, 1}, 1),
		Output: scene.FloatAccessor([]float32{0, 0, 0, 1, 0, -half, 0, -half}, 4),
	}, 4, true)
	equal(t, "end", fmt.Sprintf("%.3f %.3f", keys[1].value[1], keys[1].value[3]), "0.707 0.707")
	equal(t, "slope of y, which is pi/4", fmt.Sprintf("%.3f", keys[0].out[1]), "0.785")
}

func TestMatricesThatFlattenDecomposeAndThoseThatShearDoNot(t *testing.T) {
	turn := mgl64.HomogRotate3D(2, mgl64.Vec3{1, 2, 2}.Normalize())
	for _, scale := range []mgl64.Vec3{{0, 2, 3}, {2, 0, -3}, {2, 3, 0}, {0, 0, 3}, {0, 0, 0}} {
		if _, exact := decompose(new(turn.Mul4(mgl64.Scale3D(scale.Elem())))); !exact {
			t.Errorf("a rotation after the scale %v was not found", scale)
		}
	}
	if _, exact := decompose(new(mgl64.ShearX3D(1, 0))); exact {
		t.Error("a shear was taken for exact")
	}
}

func TestStepsOfAnotherBundleAreRefused(t *testing.T) {
	meshes, _ := write(t, compile(t, sceneOf("a"), "m"))
	_, steps := write(t, compile(t, sceneOf("b"), "m"))
	_, err := read(t, meshes, steps)
	equal(t, "error", fmt.Sprint(err),
		`the .json beside it: step 2: the bundle has no mesh "m/b"; the two files must come from one run`)
}

// What we derive from a mesh of the editor's must be what the editor stored.
func TestEditorsMeshesComeOutAlike(t *testing.T) {
	for _, name := range []string{"eviesbackpacks", "jam3bundle"} {
		data, err := os.ReadFile(corpus.Path(t, "corpus/unity/2019.4/"+name))
		must(t, err)
		s, err := read(t, data, nil)
		must(t, err)
		again, _ := write(t, compile(t, s, name))
		ours := meshesIn(t, again)
		for _, want := range meshesIn(t, data) {
			got := ours[slices.IndexFunc(ours, func(m *unityfs.Mesh) bool { return m.Name == want.Name })]
			equal(t, want.Name+" indices", got.Indices, want.Indices)
			equal(t, want.Name+" bind poses", got.BindPoses, want.BindPoses)
			near(t, want.Name+" bounds", boxesOf(got), boxesOf(want), 1e-5)
			if want.Vertices.Channels[unityfs.UV0].Format == unityfs.Float32 {
				near(t, want.Name+" metric", []float32{got.UV0Metric}, []float32{want.UV0Metric}, 1e-4)
			}
		}
	}
}

func boxesOf(m *unityfs.Mesh) []float32 {
	numbers := slices.Concat(m.Bounds.Center[:], m.Bounds.Extent[:])
	for _, sub := range m.SubMeshes {
		vertices := []float32{float32(sub.FirstVertex), float32(sub.VertexCount)}
		numbers = slices.Concat(numbers, sub.Bounds.Center[:], sub.Bounds.Extent[:], vertices)
	}
	for _, box := range m.BoneBounds {
		numbers = slices.Concat(numbers, box.Min[:], box.Max[:])
	}
	return numbers
}

// everyKindOfStep returns a bundle of two models.
func everyKindOfStep(tb testing.TB) (meshes, steps []byte) {
	level := sceneOf("a", "b")
	level.Meshes[0].Culled, level.Meshes[0].Primitives[0].Ranges = scene.ByRange, []scene.Range{{Count: 3, Vertices: 3}}
	level.Meshes[1].Primitives[0].Targets = []scene.Attributes{triangle().Attributes[:2]}
	level.Cameras, level.Nodes[1].Camera = []scene.JSON{`{"type":"perspective"}`}, 0
	level.Extensions = `{"KHR_lights_punctual":{"lights":[{"type":"spot"}]}}`
	level.Nodes[0].Extensions = `{"KHR_lights_punctual":{"light":0}}`
	level.Images, level.Textures = []scene.Image{{URI: "a.png"}}, []scene.JSON{`{"source":0}`}
	level.Materials = []scene.Material{{JSON: `{"normalTexture":{"index":0}}`}}
	return write(tb, compile(tb, partScene(), "part"), compile(tb, level, "level"))
}

// checkRewritable fails if what is read without an error cannot be read again once written.
func checkRewritable(t *testing.T, meshes, steps []byte) {
	if s, err := read(t, meshes, steps); err == nil {
		if model, _, err := Compile(s, "again", "again", &vertexstore.Storage{}); err == nil {
			meshes, steps = write(t, model)
			meshesIn(t, meshes)
			if !json.Valid(steps) {
				t.Errorf("the steps are no JSON: %s", steps)
			}
		}
	}
}

func TestAnyValueOfAStepMayBeWrong(t *testing.T) {
	meshes, steps := everyKindOfStep(t)
	jsonValue := regexp.MustCompile(`[:\[](\[[^\[\]{}]*\]|\{[^{}]*\}|"[^"]*"|[-\w.]+)`)
	for _, at := range jsonValue.FindAllSubmatchIndex(steps, -1) {
		for _, wrong := range []string{"null", "-2", "-1", "1", "99", `""`, "[]", "[9]", "{}"} {
			checkRewritable(t, meshes, slices.Concat(steps[:at[2]], []byte(wrong), steps[at[3]:]))
		}
	}
}

func FuzzDecode(f *testing.F) {
	meshes, steps := everyKindOfStep(f)
	f.Add(meshes, steps)
	f.Add(meshes, []byte{})
	f.Fuzz(checkRewritable)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool {
		return a == b || math.Abs(float64(a-b)) <= tolerance*max(0.1, math.Abs(float64(b)))
	}) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
