package pipeline_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// dice makes the choices of a random level.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) vector(low, high float64) mgl64.Vec3 {
	return mgl64.Vec3{d.between(low, high), d.between(low, high), d.between(low, high)}
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

var randomMaterials = []scene.Material{
	{JSON: `{"name":"brick"}`},
	{JSON: `{"name":"brick.001","doubleSided":false}`},
	{JSON: `{"name":"slate"}`},
	{JSON: `{"name":"red","pbrMetallicRoughness":{"baseColorFactor":[0.8,0.1,0.1,1]}}`},
	{JSON: `{"name":"bumpy","normalTexture":{"index":0}}`},
	{JSON: `{"name":"tiled","emissiveTexture":{"index":0,"texCoord":1,"extensions":{"KHR_texture_transform":` +
		`{"scale":[4,4]}}}}`},
	{JSON: `{"name":"glass","alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorFactor":[0.5,0.5,1,0.5]}}`},
	{JSON: `{"name":"gem","extensions":{"KHR_materials_volume":{"thicknessFactor":1}}}`},
}

// level returns a scene graph with mirrors, shear, marks of every kind and mixed vertex layouts.
func (d dice) level() *scene.Scene {
	s := scene.New()
	s.Extensions = `{"KHR_lights_punctual":{"lights":[{"type":"point"}]},"KHR_materials_variants":` +
		`{"variants":[{"name":"old"}]}}`
	s.Materials, s.Textures = randomMaterials, []scene.JSON{`{"source":0}`}
	s.Images = []scene.Image{{MimeType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}
	s.Cameras = []scene.JSON{`{"type":"perspective","perspective":{"yfov":1,"znear":0.1}}`}
	if d.oneIn(4) {
		s.Roots = append(s.Roots, scene.Root{Name: "night"})
	}
	for range 1 + d.IntN(6) {
		s.Meshes = append(s.Meshes, d.mesh())
	}
	far := d.vector(-1, 1).Mul(pick(d, 0, 0, 0, 1e3, 1e7))
	for i := range 2 + d.IntN(60) {
		node := scene.NewNode(pick(d, "", "Wall", "Wall.001", "Rock", fmt.Sprint("Prop_", i)))
		node.Transform = d.transform()
		if !d.oneIn(5) {
			node.Mesh = d.IntN(len(s.Meshes))
		}
		if i > 0 && d.oneIn(2) {
			parent := &s.Nodes[d.IntN(i)]
			parent.Children = append(parent.Children, i)
		} else {
			node.Translation = node.Translation.Add(far.Mul(pick(d, 1.0, 1, 1, 0)))
			for r := range s.Roots {
				if !d.oneIn(10) {
					s.Roots[r].Nodes = append(s.Roots[r].Nodes, i)
				}
			}
		}
		s.Nodes = append(s.Nodes, node)
		d.mark(s, i)
	}
	return s
}

func (d dice) transform() scene.Transform {
	t := scene.Identity()
	if d.oneIn(8) {
		return t
	}
	t.Translation = d.vector(-20, 20)
	if d.oneIn(2) {
		t.Rotation = d.vector(-1, 1).Vec4(d.between(-1, 1)).Normalize()
	}
	// An uneven scale above a rotation shears.
	t.Scale = pick(d, t.Scale, t.Scale, t.Scale, t.Scale.Mul(d.between(0.1, 4)), d.vector(0.3, 3))
	if d.oneIn(4) {
		t.Scale[d.IntN(3)] *= pick(d, -1.0, -1, -1, -1, -1, 0)
	}
	if d.oneIn(8) {
		t.Matrix = new(t.Mat4())
	}
	return t
}

// mark gives about one node in three something that a game may rely on.
func (d dice) mark(s *scene.Scene, i int) {
	switch node := &s.Nodes[i]; d.IntN(40) {
	case 0:
		node.Extras = `{"loot":"gold"}`
	case 1:
		node.Name = pick(d, "Fence-col", "Tree_LOD1", "Door trigger")
	case 2:
		node.Extensions = `{"KHR_node_visibility":{"visible":false}}`
	case 3:
		node.Transform, node.Scale = scene.Identity(), mgl64.Vec3{}
	case 4:
		node.Extensions = `{"KHR_lights_punctual":{"light":0}}`
	case 5:
		node.Camera = 0
	case 6, 7:
		node.Matrix = nil
		s.Animations = append(s.Animations, scene.Animation{
			Channels: []scene.Channel{{Node: i, Path: pick(d, "translation", "scale")}},
			Samplers: []scene.AnimationSampler{{Input: scene.FloatAccessor([]float32{0, 1}, 1),
				Output: d.values(2, vertexfmt.Float(3), 0.5, 2)}},
		})
	case 8:
		if node.Mesh != scene.None {
			node.Instances = node.Instances.With("TRANSLATION", d.values(3, vertexfmt.Float(3), -5, 5))
		}
	case 9, 10:
		node.Extensions = scene.JSON(fmt.Sprintf(`{"MX_lightmap":{"lightMapTexture":{"index":0,"texCoord":1},`+
			`"scale":[0.25,0.5],"offset":[%v,0.5]}}`, d.between(0, 0.75)))
	case 11:
		node.Extras = scene.JSON(fmt.Sprintf(`{"scenebatch":{"lightmap":{"index":%d,"scale":[0.1,0.1],`+
			`"offset":[0,%v]}}}`, d.IntN(2), d.between(0, 0.9)))
	case 12:
		node.Extras = pick[scene.JSON](d, `{"scenebatch":{"group":"west"}}`, `{"scenebatch":{"keep":true}}`,
			`{"name":"Wall"}`)
	case 13:
		if d.oneIn(4) {
			node.Extensions = `{"ACME_switch":{"target":0}}`
		}
	case 14:
		d.deform(s, i)
	}
}

// deform gives a node a mesh of its own that is skinned to the first node, or morphed.
func (d dice) deform(s *scene.Scene, i int) {
	g := d.geometry()
	if vertices := g.VertexCount(); d.oneIn(2) {
		g.Targets = []scene.Attributes{
			{{Semantic: attrib.Position, Accessor: d.values(vertices, vertexfmt.Float(3), -1, 1)}},
		}
		s.Nodes[i].Weights = []float64{0.5}
	} else {
		weights := vertexfmt.NewArray(vertexfmt.Float(4), vertices)
		arrays.Fill(weights, []float32{1, 0, 0, 0})
		joints := vertexfmt.NewArray(vertexfmt.Format{Component: vertexfmt.Uint8, Dimension: 4}, vertices)
		g.Attributes = g.Attributes.With(attrib.Weights0, &scene.Accessor{Array: weights}).With(attrib.Joints0,
			&scene.Accessor{Array: joints})
		s.Nodes[i].Skin, s.Skins = len(s.Skins), append(s.Skins, scene.Skin{Joints: []int{0}, Skeleton: scene.None})
	}
	s.Nodes[i].Mesh, s.Meshes = len(s.Meshes),
		append(s.Meshes, scene.Mesh{Primitives: []scene.Primitive{{Geometry: g}}})
}

func (d dice) mesh() (mesh scene.Mesh) {
	for range pick(d, 1, 1, 2, 3) {
		p := scene.Primitive{Geometry: d.geometry(), Material: d.IntN(len(randomMaterials)+1) - 1}
		if d.oneIn(10) {
			p.Extensions = scene.JSON(fmt.Sprintf(`{"KHR_materials_variants":{"mappings":[{"material":%d,`+
				`"variants":[0]}]}}`, d.IntN(len(randomMaterials))))
		}
		mesh.Primitives = append(mesh.Primitives, p)
	}
	if d.oneIn(20) {
		mesh.Extras = `{"sound":"wood"}`
	}
	return mesh
}

func (d dice) geometry() *scene.Geometry {
	vertices := 6 * pick(d, 1, 2, 3, 20)
	g := new(scene.Geometry)
	if d.oneIn(3) {
		g.Mode = gltf.PrimitiveMode(d.IntN(7))
	}
	if !d.oneIn(4) {
		indices := make([]uint32, 6*(1+d.IntN(vertices/2)))
		for i := range indices {
			indices[i] = d.Uint32N(uint32(vertices))
		}
		g.Indices = scene.IndexAccessor(indices, pick(d, vertices, math.MaxInt32))
	}
	add := func(semantic string, accessor *scene.Accessor, oneIn int) {
		if d.oneIn(oneIn) {
			g.Attributes = g.Attributes.With(semantic, accessor)
		}
	}
	unsigned := func(dimension uint8) vertexfmt.Format {
		return pick(d, vertexstore.AsFloat32, vertexstore.AsFloat32, vertexstore.AsUnorm8,
			vertexstore.AsUnorm16).Format(dimension)
	}
	signed := pick(d, vertexstore.AsFloat32, vertexstore.AsFloat32, vertexstore.AsFloat32, vertexstore.AsSnorm16)
	add(attrib.Position, d.values(vertices, signed.Format(3), -1, 1), 1)
	if !d.oneIn(3) {
		normals, tangents := d.frames(vertices)
		add(attrib.Normal, stored(normals, signed.Format(3)), 1)
		add(attrib.Tangent, stored(tangents, signed.Format(4)), 3)
	}
	add(attrib.TexCoord0, d.values(vertices, unsigned(2), 0, pick(d, 1.0, 8)), pick(d, 1, 2))
	add(attrib.TexCoord1, d.values(vertices, unsigned(2), 0, 1), 3)
	add(attrib.Color0, d.values(vertices, unsigned(pick[uint8](d, 3, 4)), 0, 1), 3)
	add("_WIND", d.values(vertices, vertexfmt.Float(pick(d, 1, 3)), -9, 9), 8)
	return g
}

func (d dice) frames(vertices int) (normals, tangents []float32) {
	for range vertices {
		n := d.vector(-1, 1).Normalize()
		t := n.Cross(d.vector(-1, 1)).Normalize()
		normals = append(normals, float32(n[0]), float32(n[1]), float32(n[2]))
		tangents = append(tangents, float32(t[0]), float32(t[1]), float32(t[2]), pick[float32](d, 1, -1))
	}
	return normals, tangents
}

func (d dice) values(count int, format vertexfmt.Format, low, high float64) *scene.Accessor {
	values := make([]float32, count*int(format.Dimension))
	for i := range values {
		values[i] = float32(d.between(low, high))
	}
	return stored(values, format)
}

func stored(values []float32, format vertexfmt.Format) *scene.Accessor {
	floats := vertexfmt.FloatArray(values, int(format.Dimension))
	accessor := &scene.Accessor{Array: vertexfmt.NewArray(format, floats.Count)}
	vertexfmt.Convert(accessor.Array, floats)
	return accessor
}
