package ksp_test

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"

	. "github.com/scenebatch/scenebatch/internal/dev/mutest"
	"github.com/scenebatch/scenebatch/internal/ksp"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// convert returns a valid scene and the text of its messages.
func convert(t *testing.T, data []byte, files fstest.MapFS) (*scene.Scene, []string) {
	t.Helper()
	s, messages, err := ksp.Decode(t.Context(), data, ksp.Options{Read: files.ReadFile})
	if err == nil {
		err = validate.Scene(t.Context(), s)
	}
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.Object+": "+m.Text)
	}
	return s, texts
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func near(t *testing.T, what string, got []float32, want ...float32) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = math.Abs(float64(got[i]-want[i])) < 1e-4
	}
	if !same {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func numbers(value gjson.Result) (list []float32) {
	for _, number := range value.Array() {
		list = append(list, float32(number.Num))
	}
	return list
}

func TestHandedness(t *testing.T) {
	s, _ := convert(t, File(5, Child("a", Floats{1, 2, 3, 0.5, 0.5, 0.5, 0.5, -1, 2, 3},
		Drawn(Triangle(17, Floats{0.6, 0, 0.8, 0, 0, 2, 0, 0, 0},
			18, Floats{1, 0, 0, 1, 0, 1, 0, -1, 0, 0, 0, 0.5}), -1))), nil)
	equal(t, "transform", s.Nodes[1].Transform, scene.Transform{
		Translation: [3]float64{-1, 2, 3}, Rotation: [4]float64{0.5, -0.5, -0.5, 0.5}, Scale: [3]float64{-1, 2, 3},
	})
	g := s.Meshes[s.Nodes[1].Mesh].Primitives[0]
	near(t, "positions", g.Positions(), 0, 0, 0, -1, 0, 0, 0, 2, 0)
	near(t, "normals", g.Attributes.Floats("NORMAL"), -0.6, 0, 0.8, 0, 0, 1, 0, 1, 0)
	near(t, "tangents", g.Attributes.Floats("TANGENT"), -1, 0, 0, -1, 0, 1, 0, 1, -1, 0, 0, -1)
	near(t, "UVs", g.Attributes.Floats("TEXCOORD_0"), 0, 1, 1, 1, 0, 0.25)
	equal(t, "indices", g.AppendList(nil), []uint32{0, 2, 1})
}

func TestExtras(t *testing.T) {
	s, _ := convert(t, Part(), nil)
	for node, want := range map[int]scene.JSON{
		0: `{"unity":{"tag":"Untagged","layer":0,"components":[{"type":"animation",` +
			`"clips":[{"name":"deploy","center":[0,0,0],"size":[0,0,0],"wrapMode":2,` +
			`"curves":[{"path":"arm","property":"m_LocalPosition.x","target":0,` +
			`"preWrapMode":8,"postWrapMode":8,"keys":[0,1,0,2,0,1,3,2,0,0]}]}],` +
			`"defaultClip":"deploy","playAutomatically":true}]}}`,
		1: `{"unity":{"tag":"Ladder","layer":21,` +
			`"renderer":{"materials":[0],"castShadows":true,"receiveShadows":true},` +
			`"components":[{"type":"meshCollider","mesh":1,"isTrigger":false,"convex":true}]}}`,
		4: `{"unity":{"layer":0,"renderer":{"materials":[0],"castShadows":true,"receiveShadows":true,` +
			`"bones":["arm","hand"],"center":[0,1,0],"size":[1,2,1],"quality":4,"updateWhenOffscreen":true}}}`,
	} {
		equal(t, s.Nodes[node].Name, s.Nodes[node].Extras, want)
	}
	equal(t, "properties", s.Materials[0].Get("extras.unity").Raw, `{"shader":"KSP/Bumped","properties":[`+
		`{"name":"_MainTex","texture":"paint","scale":[1,1],"offset":[0,0]},`+
		`{"name":"_BumpMap","texture":"paint_NRM","normalMap":true,"scale":[1,1],"offset":[0,0]},`+
		`{"name":"_Color","color":[1,0.5,0,1]},{"name":"_Wind","vector":[1,2,3,4]},{"name":"_Opacity","float":0.5}]}`)
}

func TestLightAndCamera(t *testing.T) {
	s, _ := convert(t, Part(), nil)
	lamp, eye := s.Nodes[s.Nodes[5].Children[0]], s.Nodes[s.Nodes[6].Children[0]]
	equal(t, "rotation", lamp.Rotation, [4]float64{0, 1, 0, 0})
	light := s.Extensions.Get("KHR_lights_punctual.lights." + lamp.Extensions.Get("KHR_lights_punctual.light").Raw)
	near(t, "light", numbers(light.Get("[intensity,range,spot.outerConeAngle,color.1]")),
		8*math.Pi, 10, math.Pi/6, 0.21404)
	near(t, "camera", numbers(s.Cameras[eye.Camera].Get("perspective.[yfov,znear,zfar]")), math.Pi/2, 0.25, 100)
}

func TestForUnityReadsNoImagesAndAddsNoProxies(t *testing.T) {
	s, messages, err := ksp.Decode(t.Context(), Part(), ksp.Options{ForUnity: true})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "nodes, clips and messages", []int{len(s.Nodes), len(s.Animations), len(messages)}, []int{8, 0, 0})
}

func TestMaterialsOfSubmeshes(t *testing.T) {
	material := func(name string) []byte { return Bytes(name, 1, Texture(-1)) }
	s, messages := convert(t, File(3,
		Child("few", Identity(), Drawn(Triangle(19, 3, 2, 1, 0), 2)),
		Child("many", Identity(), Drawn(Triangle(), 1, -1, 2)),
		Child("gap", Identity(), Drawn(Triangle(19, 0, 19, 3, 2, 1, 0), 1, -1, 2)),
		Child("empty", Identity(), Drawn(Bytes(13, 0, 1, 14, 19, 0, 22), 1)),
		Child("undrawn", Identity(), 7, Triangle()),
		10, 3, material("unused"), material("a"), material("b")), nil)
	var drawn [][]int
	var listed []string
	for _, node := range s.Nodes[1:] {
		var materials []int
		if node.Mesh != scene.None {
			for _, p := range s.Meshes[node.Mesh].Primitives {
				materials = append(materials, p.Material)
			}
		}
		drawn, listed = append(drawn, materials), append(listed, node.Extras.Get("unity.renderer.materials").Raw)
	}
	equal(t, "drawn", drawn, [][]int{{1, 2}, {0}, {0, 1}, nil, nil})
	equal(t, "listed", listed, []string{"[1]", "[0,null,1]", "[0,1]", "[0]", ""})
	equal(t, "filter", s.Nodes[5].Extras.Get("unity.components").Raw, `[{"type":"meshFilter","mesh":3}]`)
	alpha := s.Materials[2].Get("[alphaMode,pbrMetallicRoughness.baseColorFactor.3]")
	equal(t, "what hides a submesh", alpha.Raw, `["MASK",0]`)
	equal(t, "messages", messages, nil)
}

func TestSkin(t *testing.T) {
	pose := Floats{0, 1, 0, 4, -1, 0, 0, 5, 0, 0, 1, 6, 0, 0, 0, 1}
	mesh := Triangle(20,
		1, 0.5, 0, 0.25, 1, 0.25, 2, 0.0,
		2, 0.5, 9, 0.5, 0, 0.0, 0, 0.0,
		make([]byte, 32),
		21, 4, pose, pose, pose, pose)
	s, messages := convert(t, File(5,
		Child("top", Identity(), Child("bone", Identity())), Child("bone", Identity()),
		Child("cloth", Identity(), Skinned(mesh, "bone", "bone", "gone")),
		10, 1, "m", "s", 0), nil)
	skin, vertices := s.Skins[s.Nodes[4].Skin], s.Meshes[0].Primitives[0].Attributes
	equal(t, "joints", skin.Joints, []int{2, 5, 6})
	equal(t, "their parents", s.Tree().Parents[5:], []int{2, 4})
	near(t, "inverse bind", skin.InverseBinds.Floats()[:16], 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, -4, 5, 6, 1)
	near(t, "JOINTS_0", vertices.Floats("JOINTS_0"), 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0)
	near(t, "WEIGHTS_0", vertices.Floats("WEIGHTS_0"), 0.75, 0.25, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)
	equal(t, "messages", len(messages), 2)
}

func TestShaders(t *testing.T) {
	s, _ := convert(t, File(4, Drawn(Triangle(), 0, 1, 2, 3), 10, 4,
		"leaf", "KSP/Alpha/Cutoff", 2, "_Cutoff", 3, 0.0, "_MainTex", 4, 0, Floats{2, 4, 0.25, 0.5},
		"glass", "KSP/Alpha/Translucent Specular", 3,
		"_Color", 0, Floats{0.5, 2, 0, 0.5}, "_Opacity", 3, 0.5, "_Shininess", 3, 30.0/128,
		"fire", "KSP/Particles/Additive", 1, "_EmissiveColor", 0, Floats{1, 0, 0, 1},
		"lamp", "KSP/Emissive/Diffuse", 2, "_EmissiveColor", 0, Floats{1, 0, 0, 1}, "_Emissive", 4, Texture(1),
		12, 2, "leaf", 0, "gone", 0), fstest.MapFS{"leaf.png": {Data: []byte("\x89PNG")}})
	leaf, glass, fire, lamp := s.Materials[0], s.Materials[1], s.Materials[2], s.Materials[3]
	equal(t, "leaf",
		leaf.Get("[alphaMode,alphaCutoff,pbrMetallicRoughness.baseColorTexture.extensions.KHR_texture_transform]").Raw,
		`["MASK",0,{"offset":[0.25,-3.5],"scale":[2,4]}]`)
	factors := glass.Get("pbrMetallicRoughness.[baseColorFactor,roughnessFactor,metallicFactor].@flatten")
	near(t, "glass", numbers(factors), 0.21404, 1, 0, 0.25, 0.5, 0)
	equal(t, "fire", fire.Get("[alphaMode,doubleSided,extensions,emissiveFactor]").Raw,
		`["BLEND",true,{"KHR_materials_unlit":{}},[1,0,0]]`)
	equal(t, "a glow without its map", lamp.Get("emissiveFactor").Exists(), false)
}

func TestTexturesByStem(t *testing.T) {
	// Two rows of B, G, R, A.
	dds := Bytes([]byte("DDS "), 124, 0, 2, 1, make([]byte, 56),
		32, 0x41, 0, 32, []uint32{0xff0000, 0xff00, 0xff, 0xff000000},
		make([]byte, 20), []byte{3, 2, 1, 255, 6, 5, 4, 255})
	s, messages := convert(t, File(3, Drawn(Bytes(13, 3, 1, 14, make(Floats, 9), 19, 3, 0, 1, 2, 22), 0, 1),
		10, 2, "a", 3, Texture(0), Texture(1), "b", 3, Texture(2), Texture(3),
		12, 4, "1.25mTank.mbm", 0, "bumps.v2", 1, "gone.png", 0, "broken.png", 1),
		fstest.MapFS{
			"1.25mTank.dds": {Data: dds},
			"bumps.v2.mbm":  {Data: Bytes("KSP", 1, 1, 1, 32, []byte{128, 128, 128, 204})},
			"broken.dds":    {Data: dds[:130]},
		})
	var corners []color.Color
	for _, image := range s.Images {
		img, err := png.Decode(bytes.NewReader(image.Data))
		if err != nil {
			t.Fatal(err)
		}
		corners = append(corners, color.NRGBAModel.Convert(img.At(0, 0)))
	}
	equal(t, "top left texels", corners, []color.Color{color.NRGBA{4, 5, 6, 255}, color.NRGBA{204, 128, 229, 255}})
	equal(t, "messages", messages, []string{
		`texture "gone": left out: no image of that name lies beside the model`,
		`texture "broken": left out: the file ends before its 1×2 pixels do`,
	})
	near(t, "UVs of a mesh without any", s.Meshes[0].Primitives[0].Attributes.Floats("TEXCOORD_0"), 0, 1, 0, 1, 0, 1)
}

func FuzzDecode(f *testing.F) {
	f.Add(Part())
	turn := Curve("", "localEulerAnglesRaw.y", [4]float32{0, 0, 0, 90}, [4]float32{1, 90, 90, 0})
	f.Add(File(3, Animation("spin", turn)))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, _, err := ksp.Decode(t.Context(), data, ksp.Options{Read: fstest.MapFS{}.ReadFile})
		if err != nil {
			return
		}
		for _, node := range s.Nodes {
			if node.Extras != "" && !gjson.Valid(string(node.Extras)) {
				t.Fatalf("extras %s", node.Extras)
			}
		}
		// The importer refuses numbers that are NaN or huge. The structure must always be sound.
		err = validate.Scene(t.Context(), s)
		if err != nil && !strings.Contains(err.Error(), "NaN") && !strings.Contains(err.Error(), "past the limit") {
			t.Fatal(err)
		}
	})
}

func TestMeshCollidersAreConvex(t *testing.T) {
	s, _ := convert(t, File(5, 25, false, false, Triangle()), nil)
	equal(t, "collider", s.Nodes[0].Extras.Get("unity.components.0").Raw,
		`{"type":"meshCollider","mesh":0,"sourceConvex":false,"isTrigger":false,"convex":true}`)
}
