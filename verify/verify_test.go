package verify_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// change turns the level, after an optional edit of both sides, into an output.
type change struct {
	name           string
	before, output edit
	options        verify.Options
	want           string // how the first difference starts, or "" for none
	saying         string // and what it contains
}

func (c change) run(t *testing.T) {
	source, output := level(), level()
	if c.before != nil {
		c.before(source)
		c.before(output)
	}
	c.output(output)
	report := compare(t, source, output, c.options)
	switch {
	case c.want == "" && !report.Same():
		t.Errorf("got %q, want no difference", report.Differences)
	case c.want == "":
	case report.Same():
		t.Errorf("got no difference, want %s", c.want)
	case !strings.HasPrefix(report.Differences[0].String(), c.want) ||
		!strings.Contains(report.Differences[0].Text, c.saying):
		t.Errorf("got %q, want %s ... %s", report.Differences, c.want, c.saying)
	}
}

func compare(t testing.TB, source, output *scene.Scene, options verify.Options) *verify.Report {
	t.Helper()
	if err := errors.Join(validate.Scene(t.Context(), source), validate.Scene(t.Context(), output)); err != nil {
		t.Fatal(err)
	}
	report, err := verify.Scenes(t.Context(), source, output, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func repeat(node int, semantic string, value ...float32) edit {
	return func(s *scene.Scene) { put(geometry(s, node), semantic, len(value), slices.Repeat(value, 4)...) }
}

func without(node int, semantic string) edit {
	return func(s *scene.Scene) { drop(geometry(s, node), semantic) }
}

func indexed(node int, mode gltf.PrimitiveMode, indices ...uint32) edit {
	return func(s *scene.Scene) {
		index(s, node, indices...)
		geometry(s, node).Mode = mode
	}
}

func moved(node int, x float64) edit {
	return func(s *scene.Scene) { s.Nodes[node].Translation[0] += x }
}

func keyframes(interpolation string, times []float32, values ...float32) edit {
	return func(s *scene.Scene) {
		s.Animations[0].Samplers[0] = scene.AnimationSampler{
			Input: scene.FloatAccessor(times, 1), Output: scene.FloatAccessor(values, 3), Interpolation: interpolation,
		}
	}
}

const triangles = gltf.PrimitiveTriangles

func TestHarmlessChanges(t *testing.T) {
	for _, c := range []change{
		{name: "none", output: both()},
		{
			name:   "joints in another order",
			output: both(repeat(cloth, "JOINTS_0", 1, 0, 0, 0), repeat(cloth, "WEIGHTS_0", 0, 1, 0, 0)),
		},
		{name: "baked mirror", output: bakeMirrored},
		{name: "reordered", output: indexed(wall, triangles, 2, 3, 0, 1, 2, 0)},
		{
			name: "strip with stitches", before: indexed(wall, gltf.PrimitiveTriangleStrip, 1, 2, 0, 3, 3, 3),
			output: indexed(wall, triangles, 0, 1, 2, 0, 2, 3),
		},
		{name: "fan", output: indexed(wall, gltf.PrimitiveTriangleFan, 0, 1, 2, 3)},
		{
			name: "loop", before: indexed(wall, gltf.PrimitiveLineLoop, 0, 1, 2),
			output: indexed(wall, gltf.PrimitiveLines, 1, 2, 0, 2, 0, 1),
		},
		{
			name: "points", before: indexed(wall, gltf.PrimitivePoints, 0, 1, 2),
			output: indexed(wall, gltf.PrimitivePoints, 2, 0, 1),
		},
		{name: "rounded", output: moved(wall, 2e-6)},
		{name: "white", output: repeat(wall, "COLOR_0", 1, 1, 1, 1)},
		{name: "longer normals", output: repeat(wall, "NORMAL", 0, 0, 3)},
		{
			name: "flat normals", before: without(mirrored, "NORMAL"),
			output: both(bakeMirrored, repeat(mirrored, "NORMAL", 0, 0, 1)),
		},
		{name: "generated tangents", before: without(mirrored, "TANGENT"), output: bakeMirrored},
		{
			name: "no tangent", before: repeat(wall, "TANGENT", 0, 2e-16, 0, 1),
			output: repeat(wall, "TANGENT", 1, 0, 0, 1),
		},
		{
			name: "skin of an empty mesh", before: func(s *scene.Scene) { s.Meshes[cloth].Primitives = nil },
			output: func(s *scene.Scene) { s.Nodes[cloth].Mesh, s.Nodes[cloth].Skin = scene.None, scene.None },
		},
		{name: "no normal", before: repeat(wall, "NORMAL", 0, 2e-16, 0), output: repeat(wall, "NORMAL", 0, 0, 1)},
		{
			// U grows along +X on the first triangle, and along (-1, -2, 0) on the second.
			name: "generated tangent that follows a neighbour",
			before: both(without(wall, "TANGENT"), func(s *scene.Scene) {
				put(geometry(s, wall), "TEXCOORD_0", 2, 0, 1, 1, 1, 1, 0, -2, 2)
			}),
			output: func(s *scene.Scene) {
				put(geometry(s, wall), "TANGENT", 4, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, -0.447, -0.894, 0, 1)
			},
		},
		{
			name:   "generated tangent at a normal in the plane",
			before: both(without(wall, "TANGENT"), repeat(wall, "NORMAL", 0, 1, 0)),
			output: repeat(wall, "TANGENT", -1, 0, 0, 1),
		},
		{name: "zero UVs", before: without(road, "TEXCOORD_0"), output: repeat(road, "TEXCOORD_0", 0, 0)},
		{name: "baked lightmap", output: bakeLightmap},
		{name: "copy's name", output: setMaterial("name", `"brick (2)"`)},
		{
			name:   "spelt-out defaults",
			output: both(setMaterial("doubleSided", "false"), setMaterial("normalTexture.scale", "1.0")),
		},
		{
			name: "UV set moved into a transform", before: setMaterial("normalTexture.texCoord", "1"),
			output: setMaterial("normalTexture", `{"index":0,"extensions":{"KHR_texture_transform":{"texCoord":1}}}`),
		},
		{
			name: "respelt extras", output: func(s *scene.Scene) {
				s.Nodes[chest].Extras = `{ "gold": 2.0, "id": 9007199254740993 }`
			},
		},
		{name: "batch named by stem", output: func(s *scene.Scene) { s.Nodes[road].Name = "road_batch_0" }},
		{name: "instanced", before: func(s *scene.Scene) { s.Materials[glass].JSON = "{}" }, output: mergePanes},
		{name: "namesakes below a scale of zero", before: func(s *scene.Scene) {
			s.Nodes[lift].Scale, s.Nodes[lift].Children = mgl64.Vec3{}, []int{rail, spawn}
			s.Nodes[rail].Name, s.Roots[0].Nodes = "spawn", slices.DeleteFunc(s.Roots[0].Nodes,
				func(node int) bool { return node == spawn })
		}, output: func(s *scene.Scene) {
			s.Nodes[lift].Children = append(s.Nodes[lift].Children, len(s.Nodes))
			s.Nodes = append(s.Nodes, s.Nodes[rail])
			s.Nodes[rail].Mesh = scene.None
		}},
		{name: "extra keyframe", output: keyframes("", []float32{0, 1, 2}, 0, 0, 0, 0, 2, 0, 0, 4, 0)},
		{
			name:   "straight spline",
			output: keyframes("CUBICSPLINE", []float32{0, 2}, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 2, 0, 0, 4, 0, 0, 0, 0),
		},
		{name: "feature ids", output: both(repeat(wall, "_FEATURE_ID_0", 7), func(s *scene.Scene) {
			primitive(s, wall).Extensions = `{"EXT_mesh_features":{"featureIds":[{"featureCount":1,"attribute":0}]}}`
		})},
	} {
		t.Run(c.name, c.run)
	}
}

func TestChangedGeometry(t *testing.T) {
	const theWall = `node 0 "wall": `
	nan := float32(math.NaN())
	for _, c := range []change{
		{
			name: "flipped", output: indexed(wall, triangles, 0, 1, 2, 0, 3, 2),
			want: theWall + "winding: triangle 1 at (0.3333333, 0.6666667, 0): faces the other way",
		},
		{
			name: "mirror not rewound", output: both(bakeMirrored, indexed(mirrored, triangles, 0, 1, 2, 0, 2, 3)),
			want: `node 1 "mirrored": winding`,
		},
		{
			name: "moved vertex", output: func(s *scene.Scene) { geometry(s, wall).Positions()[3] += 0.001 },
			want: theWall + "POSITION", saying: "moved by 0.001",
		},
		{
			name: "missing", output: indexed(wall, triangles, 0, 1, 2), want: theWall + "triangles: triangle 1",
			saying: "missing",
		},
		{
			name: "doubled", output: indexed(wall, triangles, 0, 1, 2, 0, 2, 3, 1, 2, 0),
			want: "output " + theWall + "triangles: triangle 2",
		},
		{name: "one doubled for another", output: indexed(wall, triangles, 0, 1, 2, 0, 1, 2), want: theWall},
		{
			name: "open loop", before: indexed(wall, gltf.PrimitiveLineLoop, 0, 1, 2),
			output: indexed(wall, gltf.PrimitiveLineStrip, 0, 1, 2), want: theWall + "lines: line 2",
		},
		{name: "normal", output: repeat(wall, "NORMAL", 0, 0.001, 1), want: theWall + "NORMAL"},
		{
			name: "normal of a two-sided sheet", before: indexed(wall, triangles, 0, 1, 2, 2, 1, 0),
			output: both(indexed(wall, triangles, 2, 1, 0, 0, 1, 2), repeat(wall, "NORMAL", 0, 1, 0)),
			want:   theWall + "NORMAL",
		},
		{name: "zero normal", output: repeat(wall, "NORMAL", 0, 0, 0), want: theWall + "NORMAL"},
		{
			name: "not flat", before: without(wall, "NORMAL"), output: repeat(wall, "NORMAL", 0, 0.6, 0.8),
			want: theWall + "NORMAL",
		},
		{
			name: "tangent sign", output: both(bakeMirrored, repeat(mirrored, "TANGENT", -1, 0, 0, 1)),
			want: `node 1 "mirrored": TANGENT`, saying: "should have [-1 0 0 -1], but has [-1 0 0 1]",
		},
		{
			name: "generated tangent reversed", before: without(wall, "TANGENT"),
			output: repeat(wall, "TANGENT", -1, 0, 0, 1), want: theWall + "TANGENT", saying: "but has [-1 0 0 1]",
		},
		{
			name: "generated tangent not mirrored", before: without(mirrored, "TANGENT"),
			output: both(bakeMirrored, repeat(mirrored, "TANGENT", 1, 0, 0, -1)), want: `node 1 "mirrored": TANGENT`,
		},
		{
			name: "new tangent reversed", output: repeat(wall, "TANGENT", -1, 0, 0, 1),
			options: verify.Options{NewTangents: true}, want: theWall + "TANGENT",
		},
		{
			name: "short tangent", before: repeat(wall, "TANGENT", 0, 0.001, 0, 1),
			output: repeat(wall, "TANGENT", 1, 0, 0, 1), want: theWall + "TANGENT",
		},
		{
			name: "generated tangent's sign", before: without(wall, "TANGENT"),
			output: repeat(wall, "TANGENT", 1, 0, 0, -1), want: theWall + "TANGENT",
		},
		{name: "UV", output: repeat(wall, "TEXCOORD_0", 0, 1), want: theWall + "TEXCOORD_0"},
		{name: "NaN", output: repeat(wall, "TEXCOORD_0", nan, nan), want: theWall + "TEXCOORD_0"},
		{name: "lost attribute", output: without(wall, "TEXCOORD_0"), want: theWall + "TEXCOORD_0", saying: "lost"},
		{name: "black", output: repeat(wall, "COLOR_0", 0, 0, 0), want: theWall + "COLOR_0"},
		{name: "invented attribute", output: repeat(wall, "_ID", 0), want: theWall + "_ID", saying: "added"},
		{
			name: "custom attribute", before: repeat(wall, "_ID", 16777215), output: repeat(wall, "_ID", 16777214),
			want: theWall + "_ID",
		},
		{
			name: "lightmap not baked",
			output: func(s *scene.Scene) {
				s.Nodes[lit].Extensions = s.Nodes[lit].Extensions.Without("MX_lightmap.scale")
			}, want: `node 15 "lit": TEXCOORD_1`,
		},
		{
			name: "lightmap baked under a texture", before: setMaterial("normalTexture.texCoord", "1"),
			output: bakeLightmap, want: `node 15 "lit": TEXCOORD_1`,
		},
		{
			name: "morph target", output: func(s *scene.Scene) { geometry(s, flag).Targets[0][0].Floats()[11] = 2 },
			want: `node 8 "flag": POSITION of morph target 0`,
		},
		{
			name: "weights", output: repeat(cloth, "WEIGHTS_0", 0.5, 0.5, 0, 0),
			before: repeat(cloth, "JOINTS_0", 0, 1, 0, 0), want: `node 14 "cloth": WEIGHTS_0`,
		},
		{
			name: "instance", output: func(s *scene.Scene) { s.Nodes[fence].Instances[0].Floats()[5] = 6 },
			want: `node 12 "fence", instance 1: triangles`,
		},
		{name: "coarser level", output: indexed(treeFar, triangles, 0, 1, 2), want: `node 11 "tree far": triangles`},
		{name: "hidden geometry", output: indexed(secret, triangles, 0, 1, 2), want: `node 13 "secret": triangles`},
		{
			name:   "float32 far from the origin",
			before: func(s *scene.Scene) { s.Nodes[wall].Translation[1] = 4123456.789 },
			output: func(s *scene.Scene) { s.Nodes[wall].Translation[1] = float64(float32(4123456.789)) },
			want:   theWall + "triangles",
		},
	} {
		t.Run(c.name, c.run)
	}
}

func TestChangedMaterials(t *testing.T) {
	const ofLift = `node 2 "lift": material` // the first marked node of brick
	for _, c := range []change{
		{
			name: "swapped", output: func(s *scene.Scene) { primitive(s, wall).Material = moss },
			want: `node 0 "wall": material`, saying: `name was "brick" and is "moss"`,
		},
		{
			name: "factor", output: setMaterial("pbrMetallicRoughness.metallicFactor", "0"), want: ofLift,
			saying: "metallicFactor was unset and is 0",
		},
		{
			name: "image", output: setMaterial("normalTexture.index", "1"), want: ofLift,
			saying: "normalTexture.index.source",
		},
		{name: "sampler", output: func(s *scene.Scene) {
			s.Samplers, s.Textures[0] = []scene.JSON{`{"wrapS":33071}`}, `{"source":0,"sampler":0}`
		}, want: ofLift, saying: "wrapS"},
		{
			name: "UV set of a transform", want: ofLift, saying: "normalTexture.texCoord was 0 and is 1",
			before: both(setMaterial("normalTexture.texCoord", "1"),
				setMaterial("normalTexture.extensions.KHR_texture_transform.texCoord", "0")),
			output: setMaterial("normalTexture.extensions", "{}"),
		},
		{
			name: "end of a long value", before: setMaterial("extras.note", scene.Quote(strings.Repeat("a", 200)+"b")),
			output: setMaterial("extras.note", scene.Quote(strings.Repeat("a", 200)+"c")), want: ofLift,
			saying: `ab" and is …a`,
		},
		{
			name: "empty extension", output: setMaterial("extensions.KHR_materials_unlit", "{}"), want: ofLift,
			saying: "unlit",
		},
		{name: "extras", output: setMaterial("extras.slippery", "true"), want: ofLift, saying: "extras"},
		{
			name: "stem of a bare node", output: func(s *scene.Scene) { s.Nodes[road].Name = "batch_0" },
			want: `node 7 "road.001": material`,
		},
		{
			name: "variant", output: func(s *scene.Scene) { primitive(s, banner).Extensions = "" },
			want: `node 9 "banner": variants`,
		},
		{
			name: "atlas", output: func(s *scene.Scene) { s.Images[1].Data = []byte("dark") },
			want: `node 15 "lit": lightmap`,
		},
		{
			name: "volume's scale", output: func(s *scene.Scene) { s.Nodes[gem].Scale[2] = 4 },
			want: `node 16 "gem": material`, saying: "thickness",
		},
	} {
		t.Run(c.name, c.run)
	}
}

func TestChangedNodes(t *testing.T) {
	const theChest = `node 4 "chest": `
	for _, c := range []change{
		{
			name: "lost marker", output: func(s *scene.Scene) { s.Nodes[spawn].Name = "" },
			want: `node 17 "spawn": node: is lost, although it is an empty marker`,
		},
		{
			name: "moved marker", output: moved(spawn, 1),
			want: `node 17 "spawn": transform: was at (34, 0, 0) and is at (35, 0, 0)`,
		},
		{
			name: "turned camera", output: func(s *scene.Scene) { s.Nodes[view].Rotation = mgl64.Vec4{0, 1, 0, 0} },
			want: `node 19 "view": transform`,
		},
		{
			name: "lens", output: func(s *scene.Scene) { s.Cameras[0] = s.Cameras[0].With("perspective.yfov", "2") },
			want: `node 19 "view": camera`,
		},
		{
			name: "light", output: func(s *scene.Scene) {
				s.Extensions = s.Extensions.With("KHR_lights_punctual.lights.0.intensity", "0")
			}, want: `node 18 "lamp": light`,
		},
		{name: "baked animated node", output: func(s *scene.Scene) {
			s.Nodes[lift].Mesh = scene.None
			s.Nodes[rail].Instances = scene.Attributes{
				{Semantic: "TRANSLATION", Accessor: scene.FloatAccessor([]float32{0, 0, 0, -6, 0, 0}, 3)},
			}
		}, want: `node 2 "lift": mesh`, saying: `animated by "rise"`},
		{name: "left behind", output: both(moved(rail, 4), func(s *scene.Scene) {
			s.Nodes[lift].Children, s.Roots[0].Nodes = nil, append(s.Roots[0].Nodes, rail)
		}), want: `node 3 "rail": parent`, saying: `followed node 2 "lift" and now follows the scene itself`},
		{name: "animated in another space", output: both(moved(lift, -4), moved(wall, 4), func(s *scene.Scene) {
			s.Nodes[wall].Children, s.Roots[0].Nodes = []int{lift}, slices.Delete(s.Roots[0].Nodes, lift, lift+1)
		}), want: `node 2 "lift": transform: the space`},
		{name: "lost clip", output: func(s *scene.Scene) { s.Animations = nil }, want: "the file: animations"},
		{
			name: "keyframe", output: keyframes("", []float32{0, 2}, 0, 0, 0, 0, 5, 0),
			want: `node 2 "lift": translation`,
		},
		{
			name: "longer clip", output: keyframes("", []float32{0, 2, 3}, 0, 0, 0, 0, 4, 0, 0, 4, 0),
			want: `animation 0 "rise": duration: was 2 s and is 3 s`,
		},
		{
			name: "interpolation", output: keyframes("STEP", []float32{0, 2}, 0, 0, 0, 0, 4, 0),
			want: `node 2 "lift": translation`,
		},
		{
			name: "other target", output: func(s *scene.Scene) { s.Animations[0].Channels[0].Node = wall },
			want: `output node 0 "wall": node: is animated`,
		},
		{
			name: "rounded id", output: func(s *scene.Scene) {
				s.Nodes[chest].Extras = `{"id":9007199254740992,"gold":2}`
			}, want: theChest + "extras",
		},
		{name: "mesh extras", output: func(s *scene.Scene) { s.Meshes[chest].Extras = "" }, want: theChest + "mesh"},
		{
			name: "primitive extras", output: func(s *scene.Scene) { primitive(s, chest).Extras = "" },
			want: theChest + "primitive",
		},
		{
			name: "unknown extension", output: func(s *scene.Scene) { s.Nodes[chest].Extensions = `{"ACME_lock":{}}` },
			want: theChest + "extensions",
		},
		{
			name: "order under an extension", output: indexed(chest, triangles, 0, 2, 3, 0, 1, 2),
			want: theChest + "indices",
		},
		{
			name:   "renumbered under an extension",
			before: func(s *scene.Scene) { s.Frozen = &scene.Frozen{Extensions: []string{"ACME_lock"}} },
			output: func(s *scene.Scene) { s.Nodes[wall], s.Nodes[gem] = s.Nodes[gem], s.Nodes[wall] },
			want:   "node 0: index",
		},
		{
			name: "morph weight", output: func(s *scene.Scene) { s.Nodes[flag].Weights = nil },
			want: `node 8 "flag": mesh: weights.0 was 0.25`,
		},
		{
			name: "joint", output: func(s *scene.Scene) { s.Skins[0].Joints = []int{spawn} },
			want: `node 14 "cloth": skin`,
		},
		{
			name: "bind pose", output: func(s *scene.Scene) {
				s.Skins[0].InverseBinds = scene.FloatAccessor(make([]float32, 16), 16)
			}, want: `node 14 "cloth": skin`,
		},
		{
			name: "shown", output: func(s *scene.Scene) { s.Nodes[secret].Extensions = "" },
			want: `node 13 "secret": extensions`,
		},
		{
			name: "hidden", output: func(s *scene.Scene) { s.Nodes[wall].Extensions = s.Nodes[secret].Extensions },
			want: `output node 0 "wall": node: is hidden`,
		},
		{
			name:   "level of detail",
			output: func(s *scene.Scene) { s.Nodes[tree].Extensions = `{"MSFT_lod":{"ids":[10]}}` },
			want:   `node 10 "tree": extensions`,
		},
		{
			name:   "spare node shown",
			output: func(s *scene.Scene) { s.Roots[0].Nodes = append(s.Roots[0].Nodes, treeFar) },
			want:   `node 11 "tree far": scenes`,
		},
		{
			name: "other scene", before: func(s *scene.Scene) {
				s.Roots = append(s.Roots, scene.Root{Nodes: []int{wall}})
			},
			output: func(s *scene.Scene) { s.Roots[1].Nodes = nil }, want: `node 0 "wall": scenes`,
			saying: "[0, 1] and is in [0]",
		},
		{name: "copyright", output: func(s *scene.Scene) { s.Asset = `{"version":"2.0"}` }, want: "the file: asset"},
	} {
		t.Run(c.name, c.run)
	}
}

func TestRotationsAndPointers(t *testing.T) {
	const half = math.Sqrt2 / 2
	turning := func(times []float32, quaternions ...float32) edit {
		return func(s *scene.Scene) {
			s.Animations[0].Channels[0].Path = "rotation"
			s.Animations[0].Samplers[0] = scene.AnimationSampler{
				Input: scene.FloatAccessor(times, 1), Output: scene.FloatAccessor(quaternions, 4),
			}
		}
	}
	pointing := func(pointer string) edit {
		return func(s *scene.Scene) {
			target := scene.Properties{
				Extensions: scene.JSON("").With("KHR_animation_pointer.pointer", scene.Quote(pointer)),
			}
			s.Animations[0].Channels = append(s.Animations[0].Channels[:1],
				scene.Channel{Node: scene.None, Path: "pointer", Target: target})
		}
	}
	quarterTurn, blinking := turning([]float32{0, 2}, 0, 0, 0, 1, 0, half, 0,
		half), pointing("/materials/0/emissiveFactor")
	for _, c := range []change{
		{
			name: "same arc", before: quarterTurn,
			output: turning([]float32{0, 1, 2}, 0, 0, 0, 1, 0, -0.38268343, 0, -0.9238795, 0, half, 0, half),
		},
		{
			name: "other arc", before: quarterTurn,
			output: turning([]float32{0, 1, 2}, 0, 0, 0, 1, 0, 0.6, 0, 0.8, 0, half, 0, half),
			want:   `node 2 "lift": rotation`,
		},
		{name: "same pointer", before: blinking, output: both()},
		{
			name: "pointer to another material", before: blinking, output: pointing("/materials/2/emissiveFactor"),
			want: `node 2 "lift": material`, saying: "animation",
		},
		{
			name: "pointer to another property", before: blinking, output: pointing("/materials/0/extras/glow"),
			want: "material 0: emissiveFactor: is no longer animated",
		},
	} {
		t.Run(c.name, c.run)
	}
}

func TestIntendedChangesMustBeNamed(t *testing.T) {
	rescaleUVs := both(func(s *scene.Scene) {
		for node := range spawn {
			put(geometry(s, node), "TEXCOORD_0", 2, 0, 0.5, 0.5, 0.5, 0.5, 0, 0, 0)
		}
	}, setMaterial("normalTexture.extensions.KHR_texture_transform.scale", "[2,2]"))
	allBrick := func(s *scene.Scene) {
		for node := range spawn {
			primitive(s, node).Material, primitive(s, node).Extensions = brick, ""
		}
	}
	quantized := verify.Options{Tolerance: quantizedTo(0.01)}
	for _, c := range []change{
		{name: "tangents", output: repeat(wall, "TANGENT", 0, 1, 0, 1), options: verify.Options{NewTangents: true}},
		{name: "blended", output: mergePanes, options: verify.Options{MergeBlended: true}},
		{
			name: "baked", output: both(mergePanes, func(s *scene.Scene) { s.Nodes[road].Name = "model" }),
			options: verify.Options{Baked: true},
		},
		{
			name: "marked", output: func(s *scene.Scene) { s.Nodes[chest].Extras = "" },
			options: verify.Options{Patterns: scene.Patterns{Merge: []string{"chest"}}},
		},
		{name: "names", output: setMaterial("name", `"stone"`), options: verify.Options{Materials: "equal"}},
		{name: "colours", output: moveColor, options: verify.Options{Materials: "colors"}},
		{name: "precision", output: both(moved(wall, 0.009), repeat(wall, "NORMAL", 0, 0.01, 1)), options: quantized},
		{name: "rescaled UVs", before: allBrick, output: rescaleUVs, options: quantized},
	} {
		t.Run(c.name, c.run)
		c.options, c.want = verify.Options{}, "node"
		t.Run(c.name+" unnamed", c.run)
	}
	for _, c := range []change{
		{
			name: "kept", output: func(s *scene.Scene) { s.Nodes[wall].Name = "batch" },
			options: verify.Options{Patterns: scene.Patterns{Keep: []string{"wa*"}}}, want: `node 0 "wall": node`,
		},
		{
			name: "exact names", output: setMaterial("name", `"brick.001"`), options: verify.Options{Materials: "none"},
			want: `node 2 "lift": material`,
		},
		{
			name: "colour dropped", output: both(moveColor, without(wall, "COLOR_0")),
			options: verify.Options{Materials: "colors"}, want: `node 0 "wall": COLOR_0`,
		},
		{name: "past the precision", output: moved(wall, 0.011), options: quantized, want: `node 0 "wall"`},
	} {
		t.Run(c.name, c.run)
	}
}

func TestErrors(t *testing.T) {
	for _, options := range []verify.Options{
		{Materials: "some"}, {Patterns: scene.Patterns{Keep: []string{"["}}}, {Tolerance: quantizedTo(math.NaN())},
	} {
		if _, err := verify.Scenes(t.Context(), level(), level(), options); err == nil {
			t.Errorf("%+v gave no error", options)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := verify.Scenes(ctx, level(), level(), verify.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
