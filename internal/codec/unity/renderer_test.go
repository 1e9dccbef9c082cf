package unity

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

func TestReach(t *testing.T) {
	// A vertex lies 10 from Hips, which a clip moves up to 4 from Armature.
	for want, edit := range map[string]func(*scene.Scene){
		`{"object":2,"radius":14}`: func(s *scene.Scene) { s.Nodes[2].Scale = mgl64.Vec3{9, 9, 9} },
		`{"object":2,"radius":10}`: func(s *scene.Scene) { s.Animations = nil },
		`{"object":2,"radius":35}`: func(s *scene.Scene) {
			s.Nodes[3].Translation, s.Nodes[3].Scale = mgl64.Vec3{0, 3, 4}, mgl64.Vec3{1, -3, 1}
		},
		`{"object":-1,"radius":14}`: func(s *scene.Scene) {
			s.Nodes[2].Children, s.Roots[0].Nodes = nil, append(s.Roots[0].Nodes, 3)
		},
		`{"object":0,"radius":5}`: func(s *scene.Scene) {
			moves := scene.FloatAccessor([]float32{0, 0, 0, 0, 0, 2, 0, 0, 0}, 3)
			s.Nodes[0].Skin = scene.None
			s.Meshes[0].Primitives[0].Targets = []scene.Attributes{scene.Attributes{}.With(attrib.Position, moves)}
		},
		``: func(s *scene.Scene) { s.Nodes[0].Extras = `{"unity":{"renderer":{"center":[0,0,0],"size":[1,1,1]}}}` },
	} {
		s := partScene()
		edit(s)
		_, steps := write(t, compile(t, s, "m"))
		equal(t, "reach", gjson.GetBytes(steps, `steps.#(type=="skinnedMeshRenderer").reach`).Raw, want)
	}
}

func TestLightmapsAreCarriedAndReadBack(t *testing.T) {
	source := sceneOf("listed", "own", "none")
	source.Images, source.Textures = []scene.Image{{URI: "a.png"}, {URI: "b.png"}}, []scene.JSON{`{"source":1}`}
	source.Nodes[0].Extras = `{"scenebatch_lightmap":{"index":3,"scale":[0.5,0.25],"offset":[0.125,0]}}`
	source.Nodes[1].Extensions = `{"MX_lightmap":{"lightMapTexture":{"index":0}}}`
	model, messages, err := Compile(source, "m", "m", &vertexstore.Storage{})
	must(t, err)
	equal(t, "warnings", len(messages), 0)
	meshes, steps := write(t, model)
	equal(t, "lightmaps", gjson.GetBytes(steps, "steps.#.lightmap").Raw,
		`[{"index":3,"scaleOffset":[0.5,0.25,0.125,0.75]},{"image":1}]`)
	s, err := read(t, meshes, steps)
	must(t, err)
	for i := range source.Nodes {
		equal(t, "properties", s.Nodes[i].Properties, source.Nodes[i].Properties)
	}
}

func TestSubMeshesWithoutAMaterialReadBackUndrawn(t *testing.T) {
	source := partScene()
	source.Meshes[0].Primitives = append(source.Meshes[0].Primitives, source.Meshes[0].Primitives[0])
	source.Nodes[0].Extras = `{"unity":{"renderer":{"materials":[0]}}}`
	meshes, steps := write(t, compile(t, source, "m"))
	s, err := read(t, meshes, steps)
	must(t, err)
	equal(t, "material", s.Materials[s.Meshes[0].Primitives[1].Material].JSON, UndrawnMaterial)
}
