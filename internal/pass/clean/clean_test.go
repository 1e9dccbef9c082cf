package clean

import (
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// quad has its first corner twice, as vertices 0 and 4.
func quad(indices ...uint32) *scene.Geometry {
	g := &scene.Geometry{Indices: scene.IndexAccessor(append([]uint32{0, 1, 2, 0, 2, 3}, indices...), 5)}
	add(g, attrib.Normal, 0, 0, 1)
	g.Attributes = g.Attributes.
		With(attrib.Position, scene.FloatAccessor([]float32{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0}, 3)).
		With(attrib.TexCoord0, scene.FloatAccessor([]float32{0, 1, 1, 1, 1, 0, 0, 0, 0, 1}, 2))
	return g
}

func add(g *scene.Geometry, semantic string, value ...float32) *scene.Geometry {
	g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(slices.Repeat(value, 5), len(value)))
	return g
}

// levelOf has a solid texture 0, and a texture 1 with one texel that is not.
func levelOf(g *scene.Geometry, material scene.JSON) *scene.Scene {
	l := sample.NewLevel()
	l.Materials = []scene.Material{{JSON: material}}
	l.Textures = []scene.JSON{`{"source":0}`, `{"source":1}`}
	for _, alpha := range []byte{255, 254} {
		file, _ := texture.Image{Width: 2, Height: 1, Pix: []byte{9, 9, 9, 255, 9, 9, 9, alpha}}.PNG()
		l.Images = append(l.Images, scene.Image{Data: file, MimeType: "image/png"})
	}
	l.Place(scene.None, "Wall", l.AddMesh(g, 0), 0, 0, 0)
	return l.Scene
}

// cleaned also checks that verify accepts the result.
func cleaned(t *testing.T, s *scene.Scene, chosen Cleaning, job pass.Job) *scene.Scene {
	t.Helper()
	p := Pass(chosen, &job)
	out, _, err := p.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	intended := verify.Options{Patterns: job.Patterns}
	if err := p.Allow(&intended, pass.Report{}); err != nil {
		t.Fatal(err)
	}
	if report, err := verify.Scenes(t.Context(), s, out, intended); err != nil || !report.Same() {
		t.Errorf("verify: %v\n%v", err, report)
	}
	return out
}

const (
	bumpy = `{"normalTexture":{"index":0}}`
	blend = `{"name":"M","alphaMode":"BLEND"}`
	glass = `{"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorFactor":[1,1,1,0.5]}}`
	solid = `{"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`
	leafy = `{"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorTexture":{"index":1}}}`
)

func TestOnlyWhatIsProvablyOpaqueStopsBlending(t *testing.T) {
	for i, test := range []struct {
		material   scene.JSON
		alpha      float32
		keep, want string
	}{
		{blend, 1, "Wall", "OPAQUE"},
		{solid, 1, "Wall", "OPAQUE"},
		{blend, 0.9, "Wall", "BLEND"},
		{blend, 1, "material:M", "BLEND"},
		{glass, 1, "Wall", "BLEND"},
		{leafy, 1, "Wall", "BLEND"},
		{`{"alphaMode":"BLEND","extensions":{"EXT_fade":{}}}`, 1, "Wall", "BLEND"},
	} {
		s := levelOf(add(quad(), attrib.Color0, 1, 0, 0, test.alpha), test.material)
		job := pass.Job{Patterns: scene.Patterns{Keep: []string{test.keep}}}
		out := cleaned(t, s, Cleaning{BlendToOpaque: true}, job)
		if got := out.Materials[0].Get("alphaMode").Str; got != test.want {
			t.Errorf("case %d: got %s", i, got)
		}
	}
}

func TestUnreadAttributesGo(t *testing.T) {
	on := Cleaning{Clean: true}
	derives := pass.Job{LeavesTangents: true, Engine: pass.Engine{Tangents: pass.PerPixel}}
	onLoading := pass.Job{LeavesTangents: true, Engine: pass.Engine{Tangents: pass.MikkTSpace}}
	stretched := add(quad(), attrib.Tangent, 1, 0, 0, 1)
	stretched.Attributes = stretched.Attributes.
		With(attrib.TexCoord0, scene.FloatAccessor([]float32{0, 1, 2, 1, 2, 0, 0, 0, 0, 1}, 2))
	kept := pass.Job{Patterns: scene.Patterns{Keep: []string{"Wall"}}}
	for i, test := range []struct {
		g        *scene.Geometry
		material scene.JSON
		chosen   Cleaning
		job      pass.Job
		want     string
	}{
		{add(quad(), attrib.Tangent, 1, 0, 0, 1), `{}`, on, pass.Job{}, ""},
		{add(quad(), attrib.Tangent, 1, 0, 0, 1), `{}`, on, kept, "TANGENT TEXCOORD_0"},
		{add(quad(), attrib.Tangent, 1, 0, 0, 1), bumpy, on, pass.Job{}, "TANGENT TEXCOORD_0"},
		{add(quad(), attrib.Tangent, 1, 0, 0, 1), bumpy, on, derives, "TEXCOORD_0"},
		{add(quad(), attrib.Tangent, 0, 1, 0, 1), bumpy, on, derives, "TANGENT TEXCOORD_0"},
		{add(quad(), attrib.Tangent, 1, 0, 0, -1), bumpy, on, derives, "TANGENT TEXCOORD_0"},
		{add(quad(), attrib.Tangent, 1, 0, 0, -1), bumpy, on, onLoading, "TANGENT TEXCOORD_0"},
		{stretched, bumpy, on, derives, "TANGENT TEXCOORD_0"},
		{stretched, bumpy, on, onLoading, "TEXCOORD_0"},
		{add(quad(), attrib.TexCoord1, 0, 0), `{}`, on, pass.Job{}, "TEXCOORD_0 TEXCOORD_1"},
		{add(quad(), attrib.TexCoord1, 0, 0), bumpy, Cleaning{DropUVs: true}, pass.Job{}, "TEXCOORD_0"},
		{
			add(quad(), attrib.TexCoord1, 0, 0), `{"occlusionTexture":{"index":0,"texCoord":1}}`,
			Cleaning{Clean: true, DropUVs: true}, pass.Job{}, "TEXCOORD_0 TEXCOORD_1",
		},
		{add(add(quad(), attrib.Color0, 1, 1, 1), "_HEAT", 3), `{}`, on, pass.Job{}, "_HEAT"},
		{add(add(quad(), attrib.Color0, 1, 0, 1), "COLOR_1", 1, 0, 0), `{}`, on, pass.Job{}, "COLOR_0"},
	} {
		var got []string
		out := cleaned(t, levelOf(test.g, test.material), test.chosen, test.job)
		for _, a := range out.Meshes[0].Primitives[0].Attributes[2:] {
			got = append(got, a.Semantic)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("case %d: got %v, want %s", i, got, test.want)
		}
	}
}

func TestTrianglesThatShowNothingGo(t *testing.T) {
	g := quad(0, 4, 1, 1, 2, 4, 2, 1, 0) // without area, the first again, and the first from behind
	for material, want := range map[scene.JSON][]uint32{
		`{}`:  {0, 2, 3, 1, 2, 4, 2, 1, 0},
		glass: {0, 1, 2, 0, 2, 3, 1, 2, 4, 2, 1, 0},
	} {
		out := cleaned(t, levelOf(g, material), Cleaning{Clean: true}, pass.Job{})
		if got := meshdata.List(out.Meshes[0].Primitives[0].Geometry); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", material, got, want)
		}
	}
}

func TestUnusedMaterialsGoUnlessKept(t *testing.T) {
	s := levelOf(quad(), bumpy)
	s.Materials = append(s.Materials, scene.Material{JSON: leafy}, scene.Material{JSON: `{"name":"Snow"}`})
	out := cleaned(t, s, Cleaning{Clean: true}, pass.Job{Patterns: scene.Patterns{Keep: []string{"material:Snow"}}})
	if len(out.Materials) != 2 || out.Materials[1].Name() != "Snow" || len(out.Images) != 1 {
		t.Errorf("got %v and %d images", out.Materials, len(out.Images))
	}
}

func TestVerifyStillSeesWhatCleaningMustNotDo(t *testing.T) {
	noUVs := quad()
	noUVs.Attributes = noUVs.Attributes.With(attrib.TexCoord0, nil)
	opaque := scene.JSON(leafy).Without("alphaMode")
	for i, pair := range [][2]*scene.Scene{
		{levelOf(quad(), bumpy), levelOf(noUVs, bumpy)},
		{levelOf(add(quad(), attrib.TexCoord1, 0, 0), `{}`), levelOf(quad(), `{}`)},
		{levelOf(add(quad(), attrib.Color0, 1, 0, 0), `{}`), levelOf(quad(), `{}`)},
		{levelOf(add(quad(), attrib.Tangent, 1, 0, 0, 1), bumpy), levelOf(quad(), bumpy)},
		{levelOf(quad(2, 1, 0), `{}`), levelOf(quad(), `{}`)},
		{levelOf(quad(0, 1, 2), glass), levelOf(quad(), glass)},
		{levelOf(quad(), leafy), levelOf(quad(), opaque)},
	} {
		intended := verify.Options{Cleaned: verify.Cleaned{Blending: true, Unused: true}}
		if report, err := verify.Scenes(t.Context(), pair[0], pair[1], intended); err != nil || report.Same() {
			t.Errorf("case %d passes: %v", i, err)
		}
	}
}
