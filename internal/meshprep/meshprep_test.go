package meshprep_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

func quad() *scene.Geometry {
	corners := []float32{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0}
	return &scene.Geometry{Attributes: scene.Attributes{}.With(attrib.Position, scene.FloatAccessor(corners, 3))}
}

func ExampleScene() {
	s := scene.New()
	s.Meshes = []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: quad(), Material: scene.None}}}}
	prepared, _, err := meshprep.Scene(context.Background(), s, meshprep.Options{})
	if err != nil {
		panic(err)
	}
	g := prepared.Meshes[0].Primitives[0]
	fmt.Println(g.VertexCount(), "vertices,", g.AppendList(nil))
	// Output: 4 vertices, [0 1 2 0 2 3]
}

func prepared(t *testing.T, l sample.Level, options meshprep.Options) ([]scene.Primitive, string) {
	t.Helper()
	s, messages, err := meshprep.Scene(t.Context(), l.Scene, options)
	if err != nil {
		t.Fatal(err)
	}
	return s.Meshes[0].Primitives, fmt.Sprint(messages)
}

func TestVerticesThatMorphApartAreNotWelded(t *testing.T) {
	g, offsets := quad(), make([]float32, 18)
	offsets[2] = 1
	g.Targets = []scene.Attributes{{{Semantic: attrib.Position, Accessor: scene.FloatAccessor(offsets, 3)}}}
	l := sample.NewLevel()
	l.AddMesh(g, scene.None)
	if p, _ := prepared(t, l, meshprep.Options{}); fmt.Sprint(p[0].AppendList(nil)) != "[0 1 2 3 2 4]" {
		t.Errorf("got %v", p[0].AppendList(nil))
	}
}

func TestBlendedTrianglesKeepTheirOrderAndEqualWorkIsShared(t *testing.T) {
	l, ground := sample.NewLevel(), sample.Ground(1, 40)
	l.AddMesh(ground, l.AddMaterial("glass", 1, 1, 1, 0.5), l.AddMaterial("stone", 1, 1, 1, 1),
		l.AddMaterial("wood", 1, 0, 0, 1),
		l.AddMaterial("leaf-alpha", 1, 1, 1, 1))
	corners := func(g *scene.Geometry) (text []byte) {
		for _, v := range g.AppendList(nil) {
			text = fmt.Append(text, g.Positions()[3*v:][:3])
		}
		return text
	}
	p, _ := prepared(t, l, meshprep.Options{})
	want := string(corners(ground))
	if string(corners(p[0].Geometry)) != want || string(corners(p[1].Geometry)) == want {
		t.Error("want the glass in its old order, and the stone in a new one")
	}
	if p[3].Geometry != p[0].Geometry {
		t.Error("what Godot blends by its name is not treated as the glass is")
	}
	if p[1].Geometry != p[2].Geometry {
		t.Error("stone and wood have a geometry each")
	}
}

func TestTangentsOfATurnedNormalMapAreLeftToTheEngine(t *testing.T) {
	l := sample.NewLevel()
	for _, transform := range []scene.JSON{`{"scale":[4,2],"offset":[-1,0]}`, `{"scale":[1,-1]}`, `{"rotation":1.57}`} {
		material := `{"normalTexture":{"index":0,"extensions":{"KHR_texture_transform":` + transform + `}}}`
		l.Materials = append(l.Materials, scene.Material{JSON: material})
	}
	l.AddMesh(sample.Ground(1, 1), 0, 1, 2)
	for options, want := range map[meshprep.Options]string{
		{}:                               "[true false false]",
		{Tangents: meshprep.AllTangents}: "[true true true]",
		{NeverDerived: true}:             "[true true true]",
	} {
		primitives, _ := prepared(t, l, options)
		var got []bool
		for _, p := range primitives {
			got = append(got, p.Attributes.Get(attrib.Tangent) != nil)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%+v: got %v, want %s", options, got, want)
		}
	}
}

func TestTangentsFollowTheNormalMapsUVSet(t *testing.T) {
	l, g := sample.NewLevel(), sample.Ground(1, 1)
	g.Attributes = g.Attributes.With(attrib.TexCoord1, scene.FloatAccessor([]float32{0, 1, 0, 0, 1, 1, 1, 0}, 2))
	l.Textures = []scene.JSON{`{}`}
	for _, material := range []scene.JSON{
		`{}`, `{"normalTexture":{"index":0}}`,
		`{"normalTexture":{"index":0,"texCoord":1}}`, `{"normalTexture":{"index":0,"texCoord":2}}`,
	} {
		l.Materials = append(l.Materials, scene.Material{JSON: material})
	}
	l.AddMesh(g, 0, 1, 2, 3)
	for mode, want := range map[meshprep.TangentMode]string{
		meshprep.MissingTangents: "[] [1 0 0 1] [0 0 1 1] [] ",
		meshprep.AllTangents:     "[1 0 0 1] [1 0 0 1] [0 0 1 1] [] ",
		meshprep.NoTangents:      "[] [] [] [] ",
	} {
		primitives, messages := prepared(t, l, meshprep.Options{Tangents: mode})
		got := ""
		for _, p := range primitives {
			tangents := p.Attributes.Floats(attrib.Tangent)
			got += fmt.Sprint(tangents[:min(4, len(tangents))], " ")
		}
		const warning = "[mesh 0, primitive 3: its material needs tangents, but the mesh has no TEXCOORD_2; " +
			"add that and export again]"
		if got != want || (messages == warning) != (mode != meshprep.NoTangents) {
			t.Errorf("%s: got %s and %s, want %s", mode, got, messages, want)
		}
	}
}
