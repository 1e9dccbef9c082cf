package verify_test

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

// The nodes of [level], which all have a mesh of their own index or none.
const (
	wall = iota
	mirrored
	lift
	rail
	chest
	paneA
	paneB
	road
	flag
	banner
	tree
	treeFar
	fence
	secret
	cloth
	lit
	gem
	spawn
	lamp
	view
	bone
)

// Its materials.
const (
	brick = iota
	glass
	moss
	crystal
)

type edit = func(s *scene.Scene)

// panel is a unit square that faces +Z.
func panel() *scene.Geometry {
	g := &scene.Geometry{Indices: scene.IndexAccessor([]uint32{0, 1, 2, 0, 2, 3}, 4)}
	put(g, "POSITION", 3, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)
	put(g, "NORMAL", 3, slices.Repeat([]float32{0, 0, 1}, 4)...)
	put(g, "TANGENT", 4, slices.Repeat([]float32{1, 0, 0, 1}, 4)...)
	put(g, "TEXCOORD_0", 2, 0, 1, 1, 1, 1, 0, 0, 0)
	return g
}

func put(g *scene.Geometry, semantic string, dimension int, values ...float32) {
	g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(values, dimension))
}

func drop(g *scene.Geometry, semantic string) { g.Attributes = g.Attributes.With(semantic, nil) }

func primitive(s *scene.Scene, node int) *scene.Primitive { return &s.Meshes[node].Primitives[0] }

func geometry(s *scene.Scene, node int) *scene.Geometry { return primitive(s, node).Geometry }

func index(s *scene.Scene, node int, indices ...uint32) {
	geometry(s, node).Indices = scene.IndexAccessor(indices, 8)
}

// level has one of nearly everything, with node i at x = 2i.
func level() *scene.Scene {
	s := scene.New()
	s.Asset = `{"version":"2.0","copyright":"Us"}`
	s.Extensions = `{"KHR_lights_punctual":{"lights":[{"type":"point"}]},` +
		`"KHR_materials_variants":{"variants":[{"name":"old"}]}}`
	s.Images = []scene.Image{{Data: []byte("bumps")}, {Data: []byte("light")}}
	s.Textures = []scene.JSON{`{"source":0}`, `{"source":1}`}
	s.Cameras = []scene.JSON{`{"type":"perspective","perspective":{"yfov":1,"znear":0.1}}`}
	s.Materials = []scene.Material{
		brick: {
			JSON: `{"name":"brick","normalTexture":{"index":0},` +
				`"pbrMetallicRoughness":{"baseColorFactor":[0.5,0.25,1,1]}}`,
		},
		glass:   {JSON: `{"name":"glass","alphaMode":"BLEND"}`},
		moss:    {JSON: `{"name":"moss"}`},
		crystal: {JSON: `{"name":"crystal","extensions":{"KHR_materials_volume":{"thicknessFactor":1}}}`},
	}
	names := []string{
		"wall", "mirrored", "lift", "rail", "chest", "pane", "pane", "road.001", "flag", "banner", "tree",
		"tree far", "fence", "secret", "cloth", "lit", "gem", "spawn", "lamp", "view", "bone",
	}
	for i, name := range names {
		node := scene.NewNode(name)
		node.Translation[0] = 2 * float64(i)
		if i < spawn {
			node.Mesh = i
			s.Meshes = append(s.Meshes, scene.Mesh{Primitives: []scene.Primitive{{Geometry: panel(), Material: brick}}})
		}
		if i != rail && i != treeFar {
			s.Roots[0].Nodes = append(s.Roots[0].Nodes, i)
		}
		s.Nodes = append(s.Nodes, node)
	}
	s.Nodes[mirrored].Scale = mgl64.Vec3{-2, 1, 1}
	s.Nodes[lift].Children = []int{rail}
	s.Animations = []scene.Animation{{
		Name: "rise", Channels: []scene.Channel{{Node: lift, Path: "translation"}},
		Samplers: []scene.AnimationSampler{
			{
				Input:  scene.FloatAccessor([]float32{0, 2}, 1),
				Output: scene.FloatAccessor([]float32{0, 0, 0, 0, 4, 0}, 3),
			},
		},
	}}
	s.Nodes[chest].Extras, s.Meshes[chest].Extras, primitive(s, chest).Extras = `{"id":9007199254740993,"gold":2}`,
		`{"weight":3}`, `{"sound":"wood"}`
	s.Nodes[chest].Extensions, primitive(s, chest).Extensions = `{"ACME_lock":{"scale":1}}`, `{"ACME_outline":{}}`
	primitive(s, paneA).Material, primitive(s, paneB).Material = glass, glass
	primitive(s, road).Material, primitive(s, gem).Material = scene.None, crystal
	geometry(s, flag).Targets = []scene.Attributes{
		{{Semantic: "POSITION", Accessor: scene.FloatAccessor([]float32{11: 1}, 3)}},
	}
	s.Nodes[flag].Weights = []float64{0.25}
	primitive(s, banner).Extensions = `{"KHR_materials_variants":{"mappings":[{"material":2,"variants":[0]}]}}`
	s.Nodes[tree].Extensions = `{"MSFT_lod":{"ids":[11]}}`
	s.Nodes[fence].Instances = scene.Attributes{
		{Semantic: "TRANSLATION", Accessor: scene.FloatAccessor([]float32{0, 0, 0, 0, 0, 5}, 3)},
	}
	s.Nodes[secret].Extensions = `{"KHR_node_visibility":{"visible":false}}`
	s.Nodes[cloth].Skin, s.Skins = 0, []scene.Skin{{Joints: []int{bone}, Skeleton: scene.None}}
	put(geometry(s, cloth), "JOINTS_0", 4, make([]float32, 16)...)
	put(geometry(s, cloth), "WEIGHTS_0", 4, slices.Repeat([]float32{1, 0, 0, 0}, 4)...)
	s.Nodes[lit].Extensions = `{"MX_lightmap":{"lightMapTexture":{"index":1},"scale":[0.5,0.25],"offset":[0.5,0]}}`
	put(geometry(s, lit), "TEXCOORD_1", 2, 0, 0, 1, 0, 1, 1, 0, 1)
	s.Nodes[lamp].Extensions = `{"KHR_lights_punctual":{"light":0}}`
	s.Nodes[view].Camera = 0
	return s
}

// bakeMirrored does by hand what batching does to the mirrored wall.
func bakeMirrored(s *scene.Scene) {
	s.Nodes[mirrored].Transform = scene.Identity()
	put(geometry(s, mirrored), "POSITION", 3, 2, 0, 0, 0, 0, 0, 0, 1, 0, 2, 1, 0)
	put(geometry(s, mirrored), "TANGENT", 4, slices.Repeat([]float32{-1, 0, 0, -1}, 4)...)
	index(s, mirrored, 2, 1, 0, 0, 3, 2)
}

func mergePanes(s *scene.Scene) {
	s.Nodes[paneB].Mesh = scene.None
	s.Nodes[paneA].Instances = scene.Attributes{
		{Semantic: "TRANSLATION", Accessor: scene.FloatAccessor([]float32{0, 0, 0, 2, 0, 0}, 3)},
	}
}

func bakeLightmap(s *scene.Scene) {
	s.Nodes[lit].Extensions = `{"MX_lightmap":{"lightMapTexture":{"index":1,"texCoord":1}}}`
	put(geometry(s, lit), "TEXCOORD_1", 2, 0.5, 0, 1, 0, 1, 0.25, 0.5, 0.25)
}

// moveColor gives the wall a white material and the brick's colour in its vertices.
func moveColor(s *scene.Scene) {
	primitive(s, wall).Material = len(s.Materials)
	s.Materials = append(s.Materials, scene.Material{JSON: `{"name":"any","normalTexture":{"index":0}}`})
	put(geometry(s, wall), "COLOR_0", 3, slices.Repeat([]float32{0.5, 0.25, 1}, 4)...)
}

func setMaterial(path string, value scene.JSON) edit {
	return func(s *scene.Scene) { s.Materials[brick].JSON = s.Materials[brick].With(path, value) }
}

func both(edits ...edit) edit {
	return func(s *scene.Scene) {
		for _, edit := range edits {
			edit(s)
		}
	}
}
