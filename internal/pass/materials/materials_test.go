package materials

import (
	"fmt"
	"image/color"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

var wholeTile = []float32{0, 0, 1, 1}

func imageSizes(s *scene.Scene) (sizes []string) {
	for _, image := range s.Images {
		width, height, _ := texture.Size(image.Data)
		sizes = append(sizes, fmt.Sprintf("%s %d×%d", image.Name, width, height))
	}
	return sizes
}

func wantImages(t *testing.T, s *scene.Scene, want ...string) {
	t.Helper()
	if got := imageSizes(s); !slices.Equal(got, want) {
		t.Errorf("the images are %q, want %q", got, want)
	}
}

func TestBrightColoursGoIntoVertices(t *testing.T) {
	l := newLevel(t, false)
	l.square(colored(1, 0.5, 0.25))
	l.square(colored(0.3, 0.6, 0.9))
	s, report := l.merge("palette0")
	wantImages(t, s)
	if got := fmt.Sprint(report.Materials); got != "[{palette0 [{0 m0} {1 m1}]}]" {
		t.Errorf("the report says %s", got)
	}
}

func TestAllFactorsGoIntoAPalette(t *testing.T) {
	l := newLevel(t, false)
	l.square(pbr(`"baseColorFactor":[0.002,0.5,1,1],"metallicFactor":0,"roughnessFactor":0.3`))
	l.square(`"emissiveFactor":[1,0.5,0],"extensions":{"KHR_materials_emissive_strength":{"emissiveStrength":3}}`)
	l.square(`"emissiveFactor":[0,0.2,1]`, wholeTile...)
	s, _ := l.merge("palette0")
	wantImages(t, s, "palette0_color 8×8", "palette0_surface 8×8", "palette0_emission 8×8")
}

func TestPaletteLeavesSharedMapsAndUVSets(t *testing.T) {
	l := newLevel(t, false)
	base, light := l.pattern(16, "{}"), l.pattern(16, "{}")
	for _, v := range []float64{0.01, 0.4, 1} {
		material := pbr(`"baseColorTexture":%s},"baseColorFactor":[%v,1,1,1],"roughnessFactor":%v`, base, v, v)
		l.square(material+`,"occlusionTexture":`+light+`,"texCoord":1}`, 0, 0, 5, 3, 0.2, 0.2, 0.4, 0.4)
	}
	s, _ := l.merge("palette0")
	wantImages(t, s, " 16×16", " 16×16", "palette0_surface 8×8")
	before, after := l.Meshes[1].Primitives[0].Attributes, s.Meshes[1].Primitives[0].Attributes
	for set := range 2 {
		if before.Get(attrib.TexCoord(set)) != after.Get(attrib.TexCoord(set)) {
			t.Errorf("UV set %d has changed", set)
		}
	}
	l.options.FirstUVSetOnly = true
	l.merge("m0", "m1", "m2")
}

func TestImageOfOneColourIsAFactor(t *testing.T) {
	l := newLevel(t, false)
	lilac := l.texture(32, "{}", func(_, _ int) color.NRGBA { return color.NRGBA{200, 180, 255, 255} })
	l.square(mapped(lilac), 0, 0, 9, 9)
	l.square(colored(1, 1, 0.5))
	s, _ := l.merge("palette0")
	wantImages(t, s)
}

func TestWhatStays(t *testing.T) {
	for name, change := range map[string]func(l *level, m scene.JSON) scene.JSON{
		"extras":       func(_ *level, m scene.JSON) scene.JSON { return m.With("extras.step", `"wood"`) },
		"double-sided": func(_ *level, m scene.JSON) scene.JSON { return m.With("doubleSided", "true") },
		"blended":      func(_ *level, m scene.JSON) scene.JSON { return m.With("alphaMode", `"BLEND"`) },
		"extension": func(_ *level, m scene.JSON) scene.JSON {
			return m.With("extensions.KHR_materials_unlit", "{}")
		},
		"far brighter": func(l *level, m scene.JSON) scene.JSON {
			l.Materials[1].JSON = l.Materials[1].With("emissiveFactor", "[0.1,0,0]")
			return m.With("emissiveFactor", "[1,1,1]").With("extensions."+emissiveStrength+".emissiveStrength", "900")
		},
		"kept": func(l *level, m scene.JSON) scene.JSON {
			l.job.Patterns.Keep = []string{"material:M2"}
			return m
		},
		"marked node": func(l *level, m scene.JSON) scene.JSON {
			l.Nodes[2].Extras = `{"door":1}`
			return m
		},
		"variants": func(l *level, m scene.JSON) scene.JSON {
			const variants = `{"KHR_materials_variants":{"mappings":[{"material":2,"variants":[]}]}}`
			l.Meshes[2].Primitives[0].Extensions = variants
			return m
		},
		"animated": func(l *level, m scene.JSON) scene.JSON {
			const pointer = `{"KHR_animation_pointer":{"pointer":"/materials/2/alphaCutoff"}}`
			target := scene.Properties{Extensions: pointer}
			key := scene.FloatAccessor([]float32{0}, 1)
			l.Animations = []scene.Animation{{
				Channels: []scene.Channel{{Node: scene.None, Path: "pointer", Target: target}},
				Samplers: []scene.AnimationSampler{{Input: key, Output: key}},
			}}
			return m
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLevel(t, true)
			for _, red := range []float64{0.3, 0.6, 0.9} {
				l.square(colored(red, 1, 1))
			}
			l.Materials[2].JSON = change(l, l.Materials[2].JSON)
			l.merge("m2", "palette0")
		})
	}
}

func TestFrozenIndicesStay(t *testing.T) {
	l := newLevel(t, true)
	l.square(colored(1, 0, 0))
	l.square(colored(0, 1, 0))
	l.Frozen = new(scene.Frozen)
	if _, report := l.merge("m0", "m1"); len(report.Messages) != 1 {
		t.Errorf("got the warnings %v", report.Messages)
	}
}

func TestMasksMergeByCutoff(t *testing.T) {
	l := newLevel(t, true)
	const mask = `,"alphaMode":"MASK"`
	l.square(mapped(l.pattern(32, "{}"))+mask+`,"alphaCutoff":0.3`, wholeTile...)
	l.square(mapped(l.pattern(32, "{}"))+mask, wholeTile...)
	l.square(pbr(`"baseColorTexture":%s},"baseColorFactor":[1,1,1,0.8]`, l.pattern(32, "{}"))+mask, wholeTile...)
	l.square(colored(1, 0.5, 0.5) + mask) // which hides nothing
	l.square(colored(0.5, 1, 0.5))
	l.merge("m0", "palette0", "atlas0")
}

func TestAtlasBakesEverySlot(t *testing.T) {
	l := newLevel(t, true)
	pattern := func() string { return l.pattern(32, "{}") }
	l.square(pbr(`"baseColorTexture":%s},"baseColorFactor":[0.2,1,0.5,1],"metallicFactor":0`, pattern()), wholeTile...)
	l.square(pbr(`"metallicRoughnessTexture":%s},"roughnessFactor":0.5`, pattern()), 0.5, 0.5, 1.2, 1.4)
	faintShade := `"occlusionTexture":` + pattern() + `,"strength":0.5}`
	l.square(`"normalTexture":`+pattern()+`,"scale":0.4},`+faintShade, wholeTile...)
	l.square(`"normalTexture":`+pattern()+`},"occlusionTexture":`+pattern()+`}`, wholeTile...)
	l.square(`"emissiveTexture":`+pattern()+`},"emissiveFactor":[1,0.5,0.1]`, wholeTile...)
	l.square(pbr(`"baseColorFactor":[0.01,0.2,0.9,1],"roughnessFactor":0.1`))
	s, _ := l.merge("atlas0")
	if len(s.Images) != 4 || s.Meshes[5].Primitives[0].Attributes.Get(attrib.Tangent) == nil {
		t.Errorf("got the images %q, and a mesh with %v", imageSizes(s), s.Meshes[5].Primitives[0].Attributes)
	}
}

func TestAtlasOfNormalMapsGetsTangentsThatWereLeftToTheEngine(t *testing.T) {
	l := newLevel(t, true)
	l.job.LeavesTangents, l.options.Prepare.Tangents = true, meshprep.NoTangents
	for range 3 {
		l.square(`"normalTexture":`+l.pattern(32, "{}")+`}`, wholeTile...)
	}
	l.square(`"extras":{"sound":"wood"},"normalTexture":`+l.pattern(32, "{}")+`}`, wholeTile...)
	s, _ := l.merge("m3", "atlas0")
	for mesh, want := range []bool{true, true, true, false} {
		if got := s.Meshes[mesh].Primitives[0].Attributes; (got.Get(attrib.Tangent) != nil) != want {
			t.Errorf("mesh %d has %v", mesh, got)
		}
	}
}

func TestAtlasFollowsWrapModesAndTransforms(t *testing.T) {
	l := newLevel(t, true)
	const transform = `,"extensions":{"KHR_texture_transform":{"scale":[2,3],"offset":[0.3,-7],"rotation":0.5}}`
	l.square(mapped(l.pattern(32, "{}")), -3.5, 2, 4, 9.25)
	l.square(mapped(l.pattern(32, `{"wrapS":33648,"wrapT":33071}`)), -4.2, -0.5, 5, 1.5)
	l.square(mapped(l.pattern(20, `{"wrapS":33071,"wrapT":33648}`)), 1.3, 7, -0.2, 2)
	l.square(mapped(l.pattern(32, "{}")+transform), wholeTile...)
	l.merge("atlas0")
	l.options.PageSize = 160 // too small to hold the repeats
	if s, _ := l.merge("atlas0"); s.Meshes[0].Primitives[0].Triangles() <= 2 {
		t.Error("nothing was cut")
	}
}

func TestCutsAreSharedWithANeighbourThatKeepsItsMaterial(t *testing.T) {
	l := newLevel(t, true)
	l.options.PageSize = 64
	l.square(mapped(l.pattern(16, "{}")), wholeTile...)
	l.square(mapped(l.pattern(16, "{}")), 0, 0, 1, 8)
	l.square(`"extras":{"kept":1}`)
	s, _ := l.merge("m2", "atlas0")
	heightsAt := func(mesh int, x float32) (heights []float32) {
		for p := range slices.Chunk(s.Meshes[mesh].Primitives[0].Positions(), 3) {
			if p[0] == x {
				heights = append(heights, p[1])
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(heights)))
	}
	cut := heightsAt(1, 2)
	if len(cut) < 4 || !slices.Equal(heightsAt(2, 2), cut) || !slices.Equal(heightsAt(0, 1), cut) {
		t.Errorf("cuts at %v, with neighbours at %v and %v", cut, heightsAt(0, 1), heightsAt(2, 2))
	}
}

func TestTrianglesWhoseNormalsPointApartAreNotCut(t *testing.T) {
	l := newLevel(t, true)
	l.options.PageSize = 64
	l.square(mapped(l.pattern(16, "{}")), 0, 0, 1, 8)
	l.square(mapped(l.pattern(16, "{}")), wholeTile...)
	l.square(mapped(l.pattern(16, "{}")), wholeTile...)
	g := l.Meshes[0].Primitives[0].Geometry
	normals := []float32{0, -0.96, 0.28, 0, -0.96, 0.28, 0, 0.96, 0.28, 0, 0.96, 0.28}
	g.Attributes = g.Attributes.With(attrib.Normal, scene.FloatAccessor(normals, 3))
	l.merge("m0", "atlas0")
}

func TestAtlasHoldsOnlyWhatIsUsed(t *testing.T) {
	l := newLevel(t, true)
	sheet := mapped(l.pattern(256, "{}"))
	l.square(sheet, 0.125, 0.125, 0.1875, 0.1875)
	l.square(sheet, 5.625, 0.625, 5.6875, 0.6875)
	l.square(pbr(`"baseColorTexture":%s},"roughnessFactor":0.5`, l.pattern(256, "{}")), 0, 0, 0.0625, 0.0625)
	s, _ := l.merge("atlas0")
	wantImages(t, s, "atlas0_color 96×32", "atlas0_surface 12×4")
}

func TestSmallerMapsGetASmallerPage(t *testing.T) {
	l := newLevel(t, true)
	for range 2 {
		large, small := l.pattern(48, "{}"), l.pattern(24, "{}")
		l.square(pbr(`"baseColorTexture":%s},"metallicRoughnessTexture":%s}`, large, small), wholeTile...)
	}
	s, _ := l.merge("atlas0")
	wantImages(t, s, "atlas0_color 128×64", "atlas0_surface 64×32")
}

func TestImageThatCannotBeDecodedKeepsItsMaterial(t *testing.T) {
	l := newLevel(t, true)
	for range 4 {
		l.square(mapped(l.pattern(32, "{}")), wholeTile...)
	}
	l.Images[0].Data = l.Images[0].Data[:len(l.Images[0].Data)-30] // the header is sound
	l.Images[1].Data = []byte("no image")
	if _, report := l.merge("m0", "m1", "atlas0"); len(report.Messages) != 2 {
		t.Errorf("got the warnings %v", report.Messages)
	}
}

func TestTilingThatWouldCostMoreThanADrawStays(t *testing.T) {
	l := newLevel(t, true)
	l.square(mapped(l.pattern(128, "{}")), 0, 0, 200, 200)
	l.square(mapped(l.pattern(32, "{}")), wholeTile...)
	l.square(mapped(l.pattern(32, "{}")), wholeTile...)
	l.merge("m0", "atlas0")
}

func TestMaterialsThatAreNeverSeenTogetherStayApart(t *testing.T) {
	l := newLevel(t, true)
	var views []frame.View
	for i := range 4 {
		l.square(mapped(l.pattern(32, "{}")), wholeTile...)
		x := float64(i % 2 * 100)
		l.Nodes[i].Translation[0] = x
		view := frame.View{Position: mgl64.Vec3{x + 2, 0, 9}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0}}
		view.FOV, view.Aspect, view.Near = 60, 1, 0.1
		views = append(views, view)
	}
	l.options.Goal, l.options.Views = Level, func() ([]frame.View, error) { return views, nil }
	_, report := l.merge("atlas0", "atlas1")
	for _, page := range report.Materials {
		if len(page.Sources) != 2 || page.Sources[1].Material != page.Sources[0].Material+2 {
			t.Errorf("a page has %v", page.Sources)
		}
	}
}

func TestMeshesStaySharedExceptWithMarkedNodes(t *testing.T) {
	l := newLevel(t, false)
	l.square(colored(1, 0.5, 0.5))
	l.square(colored(0.5, 1, 0.5))
	l.place(0)
	l.place(0).Extras = `{"door":1}`
	s, _ := l.merge("m0", "palette0")
	door := s.Meshes[s.Nodes[3].Mesh].Primitives[0]
	if s.Nodes[2].Mesh != s.Nodes[0].Mesh || door.Geometry != l.Meshes[0].Primitives[0].Geometry || door.Material != 0 {
		t.Errorf("the nodes are %v", s.Nodes)
	}
}

func TestUnbakedMeshBecomesOnePrimitive(t *testing.T) {
	l := newLevel(t, true)
	l.options.Goal = Hierarchy
	l.square(colored(1, 0.5, 0.5))
	l.square(mapped(l.pattern(32, "{}")), wholeTile...)
	l.Meshes[0].Primitives = append(l.Meshes[0].Primitives, l.Meshes[1].Primitives...)
	l.Meshes, l.Nodes[1].Mesh = l.Meshes[:1], scene.None
	if s, _ := l.merge("atlas0"); len(s.Meshes[0].Primitives) != 1 {
		t.Errorf("got %d primitives", len(s.Meshes[0].Primitives))
	}
}
