package pipeline_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Each test asserts a row of testdata/hazards/README.md.

const half = math.Sqrt2 / 2

// withNormal returns the triangles whose first corner has a normal.
func (p *picture) withNormal(normal ...float64) []element {
	p.t.Helper()
	found := slices.DeleteFunc(slices.Clone(p.elements), func(e element) bool {
		return !near(e.value(attrib.Normal, 0), normal, 1e-4)
	})
	if len(found) == 0 {
		p.t.Fatalf("no triangle has the normal %v", normal)
	}
	return found
}

func (p *picture) wantFacesAlongNormals() {
	p.t.Helper()
	for _, e := range p.elements {
		if face := e.face(); face.Len() > 0 && face.Normalize().Dot(mgl64.Vec3(e.value(attrib.Normal, 0))) < 0.9999 {
			p.t.Errorf("the triangle %v faces %v, against its normal", e.corners, face)
		}
	}
}

func TestMirrorScale(t *testing.T) {
	p := batchHazard(t, "mirror-scale.gltf")
	p.wantCounts(1, 8)
	p.wantFacesAlongNormals()
	p.wantValue(p.withNormal(-half, half, 0), attrib.Tangent, half, half, 0, -1)
	signs := 0.0
	for _, e := range p.withNormal(-half, -half, 0) {
		sign := e.value(attrib.Tangent, 0)[3]
		p.wantValue([]element{e}, attrib.Tangent, half, -half, 0, sign)
		signs += sign
	}
	wantEqual(t, "the sum of the signs of mirror_xyz and mirror_twice", signs, 0)
}

func TestStretchAndShear(t *testing.T) {
	p := batchHazard(t, "stretch-and-shear.gltf")
	p.wantCounts(1, 6)
	p.wantValue(p.withNormal(0.2425, 0.9701, 0), attrib.Tangent, -0.9701, 0.2425, 0, 1)
	p.wantValue(p.withNormal(0.0890, 0.9960, 0), attrib.Tangent, -0.9960, 0.0890, 0, 1)
	for z := range 2 {
		p.wantCorner(1e-4, 12.5981, 0.5, float64(z))
		p.wantCorner(1e-4, 8.5, 0.8660, float64(z))
	}
}

func TestZeroScale(t *testing.T) {
	p := batchHazard(t, "zero-scale.gltf")
	p.wantCounts(2, 8)
	p.wantValue(p.elements, attrib.Normal, 0, 0, 1)
	wantEqual(t, "the flattened face", p.panel(6)[0].face(), mgl64.Vec3{0, 0, 1})
	wantEqual(t, "the hidden scale", p.Nodes[p.node("hidden")].Scale, mgl64.Vec3{})
}

func TestFarFromOrigin(t *testing.T) {
	p := batchHazard(t, "far-from-origin.gltf")
	p.wantCounts(2, 8)
	p.wantCorner(0.001, 4123456.789, 1234567.891, -6543210.123)
	p.wantCorner(0.001, 4123456.919, 1234567.891, -6543210.123)
	p.wantCorner(0.001, 0.3, 0, 0)
	p.wantCorner(0.001, 2.3, 0, 0)
}

func TestAnimatedParent(t *testing.T) {
	p := batchHazard(t, "animated-parent.gltf")
	p.wantCounts(2, 8)
	clip := p.Animations[0]
	wantEqual(t, "the clip", fmt.Sprint(clip.Name, clip.Samplers[0].Input.Floats()), "rise[0 1]")
	wantEqual(t, "its node", clip.Channels[0].Node, p.node("lift"))
	p.Nodes[p.node("lift")].Translation[1] = float64(clip.Samplers[0].Output.Floats()[4])
	p.show()
	for _, e := range p.elements {
		wall, y := e.centre()[2] < -2.5, e.centre()[1]
		wantEqual(t, fmt.Sprint("whether ", e.corners, " rose"), y > 5 && y < 6, !wall)
	}
}

func TestAnimationPointer(t *testing.T) {
	p := batchHazard(t, "animation-pointer.gltf")
	p.wantCounts(4, 14)
	_, door, _, _ := refs.Target(&p.Animations[0].Channels[0])
	_, lamp, _, _ := refs.Target(&p.Animations[0].Channels[1])
	wantEqual(t, "the moved node", door, p.node("door"))
	for x, blinks := range map[float64]bool{6: false, 8: false, 10: true, 12: true} {
		wantEqual(t, fmt.Sprint("whether the lamp at ", x, " blinks"), p.panel(x)[0].primitive.Material == lamp, blinks)
	}
}

func TestSkinAndJointProp(t *testing.T) {
	p := batchHazard(t, "skin-and-joint-prop.gltf")
	p.wantCounts(3, 8)
	source := p.result.Source.Scene
	if skin := p.Skins[0]; !slices.Equal(skin.Joints, []int{p.node("hip"), p.node("hand")}) ||
		!slices.Equal(skin.InverseBinds.Floats(), source.Skins[0].InverseBinds.Floats()) {
		t.Errorf("the skin changed: %+v", skin)
	}
	before := slices.Clone(p.elements)
	p.Nodes[p.node("hand")].Translation[2]++
	p.show()
	moved := slices.DeleteFunc(before, func(e element) bool {
		return slices.ContainsFunc(p.elements, func(now element) bool { return slices.Equal(now.corners, e.corners) })
	})
	wantEqual(t, "the rigid triangles that follow the hand", len(moved), 2)
}

func TestMorphTargets(t *testing.T) {
	p := batchHazard(t, "morph-targets.gltf")
	p.wantCounts(3, 8)
	for name, weight := range map[string]float64{"flag_a": 1, "flag_b": 0.25} {
		node := p.Nodes[p.node(name)]
		mesh := p.Meshes[node.Mesh]
		wantEqual(t, "the weight", node.Weights[0], weight)
		wantEqual(t, "the target names", mesh.Extras.Get("targetNames.#").Int(), 1)
		positions, offsets := mesh.Primitives[0].Positions(), mesh.Primitives[0].Targets[0].Floats(attrib.Position)
		for v := 0; v < len(positions); v += 3 {
			wantEqual(t, "how far a vertex moves", offsets[v+2], positions[v+1])
		}
	}
}

func TestLightsAndCameras(t *testing.T) {
	p := batchHazard(t, "lights-and-cameras.gltf")
	p.wantCounts(1, 6)
	p.wantNodeAt("spot", 4, 2, 0)
	p.wantNodeAt("view", 8, 2, 6)
	for name, back := range map[string][]float64{"spot": {1, 0, 0}, "view": {0, 0, 1}} {
		if axis := p.worlds[p.node(name)].Col(2).Normalize(); !near(axis[:3], back, 1e-6) {
			t.Errorf("%s has its back to %v, want %v", name, axis, back)
		}
	}
	point := slices.IndexFunc(p.Nodes, func(n scene.Node) bool {
		return n.Name != "spot" && n.Extensions.Get(gltfext.Lights).Exists()
	})
	p.wantNodeAt(p.Nodes[point].Name, 12, 0, 0)
	wantEqual(t, "the lights", p.Extensions, p.result.Source.Scene.Extensions)
	wantEqual(t, "the camera", p.Cameras[0], p.result.Source.Scene.Cameras[0])
}

func TestExtras(t *testing.T) {
	p := batchHazard(t, "extras.gltf")
	p.wantCounts(5, 12)
	p.wantNodeAt("spawn", 1, 0, 5)
	p.wantNodeAt("socket", 2, 0, 5)
	wantEqual(t, "the asset's", p.Asset.Get("extras.level").Str, "yard")
	wantEqual(t, "the scene's", p.Roots[0].Extras.Get("gravity").Num, -9.8)
	wantEqual(t, "the node's", p.Nodes[p.panel(0)[0].node].Extras.Get("id").Raw, "9007199254740993")
	wantEqual(t, "the mesh's", p.Meshes[p.Nodes[p.panel(2)[0].node].Mesh].Extras.Get("breakable").Bool(), true)
	wantEqual(t, "the primitive's", p.panel(4)[0].primitive.Extras.Get("decal").Num, 3)
	wantEqual(t, "the material's", p.material(6).Get("extras.friction").Num, 0.05)
	wantEqual(t, "the empty's", p.Nodes[p.node("spawn")].Extras.Get("team").Str, "red")
}

func TestUnknownExtensions(t *testing.T) {
	p := batchHazard(t, "unknown-extensions.gltf")
	p.wantCounts(7, 16)
	p.wantWarning("unknown-extensions")
	p.wantNodeAt("gate", 2, 0, 0)
	wantEqual(t, "the extensions", strings.Join(p.Frozen.Extensions, " "),
		"ACME_collider ACME_detail ACME_level ACME_outline ACME_switch ACME_tag")
	wantEqual(t, "the switch's target", int(p.Nodes[p.node("lever")].Extensions.Get("ACME_switch.target").Int()),
		p.node("gate"))
	wantEqual(t, "the collider", p.Meshes[p.Nodes[p.node("rock")].Extensions.Get("ACME_collider.mesh").Int()].Name,
		"hull")
	outlined, source := p.panel(8)[0].primitive, p.result.Source.Scene
	outline := p.Frozen.Accessors[outlined.Extensions.Get("ACME_outline.indices").Int()]
	wantEqual(t, "the outline", fmt.Sprint(arrays.AppendIndices(nil, outline.Array)), "[0 1 1 2 2 3 3 0]")
	wantEqual(t, "its vertices", fmt.Sprint(outlined.Positions()),
		fmt.Sprint(source.Meshes[3].Primitives[0].Positions()))
	wantEqual(t, "the detail image", string(p.image(p.material(10), "extensions.ACME_detail.texture")),
		string(source.Images[0].Data))
}

func (p *picture) image(material scene.Material, slot string) []byte {
	return p.Images[p.Textures[material.Get(slot+".index").Int()].Get("source").Int()].Data
}

func TestVertexColors(t *testing.T) {
	p := batchHazard(t, "vertex-colors.gltf")
	p.wantCounts(1, 8)
	for x, want := range map[float64][]float64{0: {1, 1, 1, 1}, 2: {1, 0.5, 0.25, 1}, 4: {0, 1, 0, 0.2},
		6: {0.01526, 0.30518, 1, 1}} {
		if got := p.panel(x)[0].value(attrib.Color0, 0); !near(got, want, 1.0/65535) {
			t.Errorf("the colour at x %v is %v, want %v", x, got, want)
		}
	}
}

func TestNormalsOnOne(t *testing.T) {
	p := batchHazard(t, "normals-on-one.gltf")
	p.wantCounts(1, 8)
	var flat, ridge int
	for _, e := range p.elements {
		face, corners := e.face().Normalize(), 0
		for c := range e.corners {
			if normal := e.value(attrib.Normal, c); near(normal, face[:], 1e-4) &&
				near([]float64{math.Abs(normal[0]), normal[1]}, []float64{half, half}, 1e-4) {
				corners++
			} else if near(normal, []float64{0, 1, 0}, 1e-4) {
				ridge++
			}
		}
		flat += corners / 3
	}
	wantEqual(t, "the flat triangles", flat, 4)
	wantEqual(t, "the smooth corners on the ridge", ridge, 6)
}

func TestSecondUVLightmap(t *testing.T) {
	p, source := batchHazard(t, "second-uv-lightmap.gltf"), look(t, "../testdata/hazards/second-uv-lightmap.gltf")
	p.wantCounts(3, 12)
	for x := 0.0; x <= 10; x += 2 {
		for _, set := range []string{attrib.TexCoord0, attrib.TexCoord1} {
			wantEqual(t, set, fmt.Sprint(p.panel(x)[0].value(set, 1)), fmt.Sprint(source.panel(x)[0].value(set, 1)))
		}
		wantEqual(t, "the material", p.material(x), source.material(x))
	}
	const slot = "extensions.MOZ_lightmap"
	wantEqual(t, "the cellar's lightmap", string(p.image(p.material(4), slot)),
		string(source.image(source.material(4), slot)))
}

func TestCustomAttributes(t *testing.T) {
	p := batchHazard(t, "custom-attributes.gltf")
	p.wantCounts(3, 8)
	seen := map[string]int{}
	for _, e := range p.elements {
		seen[fmt.Sprint(e.value("_OBJECT_ID", 0), e.value("_WIND", 0))]++
	}
	wantEqual(t, "the values", fmt.Sprint(seen), "map[[40000] [1 0 0]:2 [7] [1 0 0]:2 [] [0.5]:2 [] []:2]")
}

func TestQuantized(t *testing.T) {
	p := batchHazard(t, "quantized.gltf")
	p.wantCounts(1, 6)
	p.wantValue(p.elements, attrib.Normal, 0, 0, 1)
	for _, x := range []float64{0, 2, 40} {
		p.wantCorner(1e-4, x, 0, 0)
		p.wantCorner(1e-4, x+1, 1, 0)
	}
	uvs := p.elements[0].primitive.Attributes.Floats(attrib.TexCoord0)
	wantEqual(t, "the range of the UVs", fmt.Sprint(slices.Min(uvs), slices.Max(uvs)), "0 1")
	file, _ := os.ReadFile(p.path)
	wantEqual(t, "whether quantization is declared", bytes.Contains(file, []byte(gltfext.Quantization)), false)
}

func TestAccessorLayouts(t *testing.T) {
	p := batchHazard(t, "accessor-layouts.gltf")
	p.wantCounts(1, 10)
	for _, x := range []float64{0, 4, 6, 8} {
		p.wantCorner(1e-6, x, 0, 0)
		p.wantCorner(1e-6, x+1, 1, 0)
	}
	p.wantCorner(1e-6, 3, 2, 0)
	p.wantValue(p.panel(6), attrib.TexCoord0, 0, 0)
}

func TestTriangleTopologies(t *testing.T) {
	p := batchHazard(t, "triangle-topologies.gltf")
	p.wantCounts(1, 18)
	wantEqual(t, "the index type", p.elements[0].primitive.Indices.Format.Component, vertexfmt.Uint16)
	area := 0.0
	for _, e := range p.elements {
		wantEqual(t, "the way a triangle faces", e.face().Normalize(), mgl64.Vec3{0, 0, 1})
		area += e.face().Len() / 2
	}
	wantEqual(t, "the area", area, 7)
}

func TestLinesAndPoints(t *testing.T) {
	p, source := batchHazard(t, "lines-and-points.gltf"), look(t, "../testdata/hazards/lines-and-points.gltf")
	p.wantCounts(3, 30)
	var counts [4]int
	for _, e := range p.elements {
		counts[len(e.corners)]++
		wantEqual(t, "whether there are normals", e.value(attrib.Normal, 0) != nil, len(e.corners) == 3)
		if !slices.ContainsFunc(source.elements,
			func(was element) bool { return slices.Equal(was.corners, e.corners) }) {
			t.Errorf("the source has no element %v", e.corners)
		}
	}
	wantEqual(t, "the points, lines and triangles", counts, [4]int{0, 8, 18, 4})
}

func TestIndexLimit(t *testing.T) {
	for bits, want := range map[int]string{0: "fits uint16, overflows uint16, overflows uint16",
		32: "fits uint16, overflows uint32"} {
		p := batchHazard(t, "index-limit.gltf", func(o *pipeline.Options) { o.IndexBits = bits })
		var draws []string
		for _, mesh := range p.Meshes {
			primitive := mesh.Primitives[0]
			draws = append(draws, fmt.Sprint(p.Materials[primitive.Material].Name(), " ", primitive.Indices.Format))
			wantEqual(t, "whether index 65535 is used", slices.Contains(primitive.AppendList(nil), 65535),
				primitive.Indices.Format.Size() == 4)
		}
		wantEqual(t, "the draws", strings.Join(draws, ", "), want)
		wantEqual(t, "the triangles", len(p.elements), 115_136+115_200)
	}
}

func TestAlphaBlend(t *testing.T) {
	p := batchHazard(t, "alpha-blend.gltf")
	p.wantCounts(5, 14)
	var depths []float64
	for i, node := range p.Nodes {
		switch material := p.Material(p.Meshes[node.Mesh].Primitives[0].Material); material.Get("alphaMode").Str {
		case "BLEND":
			depths = append(depths, p.worlds[i][14])
		case "MASK":
			wantEqual(t, "the cutoff", material.Get("alphaCutoff").Num, 0.3)
		}
	}
	wantEqual(t, "the panes", fmt.Sprint(depths), "[0 -1 -2]")
	batchHazard(t, "alpha-blend.gltf", func(o *pipeline.Options) { o.MergeBlended = true }).wantCounts(3, 14)
}

func TestVolumeScale(t *testing.T) {
	p := batchHazard(t, "volume-scale.gltf")
	wantEqual(t, "the draws", p.draws, 3)
	for name, want := range map[string]float64{"gem_small": 0.5, "gem_large": 2} {
		material := p.Meshes[p.Nodes[p.node(name)].Mesh].Primitives[0].Material
		volume := p.Material(material).Get("extensions.KHR_materials_volume")
		wantEqual(t, "the thickness", volume.Get("thicknessFactor").Num*p.worlds[p.node(name)].Col(0).Len(), want)
		wantEqual(t, "the attenuation", volume.Get("attenuationDistance").Num, 1)
	}
}

func TestMaterialVariants(t *testing.T) {
	p := batchHazard(t, "material-variants.gltf")
	p.wantCounts(3, 8)
	for x, want := range map[float64]string{0: "red", 2: "red", 4: "green", 6: "stone"} {
		materials := gltfext.Materials(p.panel(x)[0].primitive)
		wantEqual(t, "the festive material", p.Material(materials[len(materials)-1]).Name(), want)
	}
}

func TestGPUInstancing(t *testing.T) {
	p := batchHazard(t, "gpu-instancing.gltf")
	p.wantCounts(2, 10)
	wantEqual(t, "the instances", len(p.Nodes[p.node("fence")].InstanceMatrices()), 3)
	for _, x := range []float64{10, 12, 14, 16, 18, 22} {
		p.wantCorner(1e-6, x, 0, 0)
	}
}

func TestLOD(t *testing.T) {
	p := batchHazard(t, "lod.gltf")
	p.wantCounts(2, 8)
	tree := p.Nodes[p.node("tree")]
	wantEqual(t, "the levels", tree.Extensions.Get("MSFT_lod.ids|@ugly").Raw,
		fmt.Sprintf("[%d,%d]", p.node("tree_lod1"), p.node("tree_lod2")))
	wantEqual(t, "the coverage", tree.Extras.Get("MSFT_screencoverage.#").Int(), 3)
	for name, triangles := range map[string]int{"tree": 4, "tree_lod1": 2, "tree_lod2": 1} {
		wantEqual(t, name, p.Meshes[p.Nodes[p.node(name)].Mesh].Primitives[0].Triangles(), triangles)
	}
}

func TestNodeVisibility(t *testing.T) {
	p := batchHazard(t, "node-visibility.gltf")
	p.wantCounts(1, 4)
	p.Nodes[p.node("secret_room")].Extensions = ""
	p.show()
	wantEqual(t, "the room", fmt.Sprint(len(p.elements), len(p.panel(4)), len(p.panel(6))), "8 2 2")
	p.Nodes[p.node("ghost")].Extensions = ""
	p.show()
	wantEqual(t, "the ghost", len(p.panel(0)), 2)
}

func TestScenes(t *testing.T) {
	p := batchHazard(t, "scenes.gltf")
	wantEqual(t, "the scenes", fmt.Sprint(p.Default, p.Roots[0].Name, " ", p.Roots[1].Name), "-1day night")
	for root, x := range []float64{4, 6} {
		p.Default = root
		p.show()
		p.wantCounts(2, 6)
		wantEqual(t, "the scene's own triangles", len(p.panel(x)), 2)
	}
	p.wantNodeAt("spare", 8, 0, 0)
}

func TestMaterialIdentity(t *testing.T) {
	p := batchHazard(t, "material-identity.gltf")
	p.wantCounts(4, 12)
	p.wantWarning("materials-merged")
	const slot = "pbrMetallicRoughness.baseColorTexture"
	wantEqual(t, "the copy's material", p.material(2).Name(), "brick")
	wantEqual(t, "the transform", p.material(4).Get(slot+".extensions.KHR_texture_transform|@ugly").Raw,
		`{"scale":[4,4],"offset":[0.5,0]}`)
	sampler := p.Textures[p.material(6).Get(slot+".index").Int()].Get("sampler").Int()
	wantEqual(t, "the wrap", p.Samplers[sampler].Get("wrapS").Int(), 33071)
	wantEqual(t, "no material", p.panel(10)[0].primitive.Material, scene.None)
	wantEqual(t, "its batch", p.Nodes[p.panel(8)[0].node].Name, "untextured_batch_0")
	batchHazard(t, "material-identity.gltf", func(o *pipeline.Options) { o.MergeMaterials = "none" }).wantCounts(5, 12)
}

func TestURIEscapes(t *testing.T) {
	for _, output := range []string{"out.glb", "the out #1.gltf"} {
		p := batchFile(t, "../testdata/hazards/uri-escapes/level.gltf", output, pipeline.Options{})
		wantEqual(t, "the draws and warnings", fmt.Sprint(p.draws, len(p.result.Messages)), "4 0")
		for _, name := range []string{"mur béton.png", "石.png", "a+b.png", "50%20.png"} {
			want, err := os.ReadFile("../testdata/hazards/uri-escapes/tex/" + name)
			if err != nil || !slices.ContainsFunc(p.Images,
				func(image scene.Image) bool { return bytes.Equal(image.Data, want) }) {
				t.Errorf("%s lacks %s (%v)", output, name, err)
			}
		}
	}
}

func TestWindowsExport(t *testing.T) {
	p := batchFile(t, "../testdata/hazards/windows-export/LEVEL.GLTF", "out.gltf", pipeline.Options{})
	p.wantCounts(1, 4)
	wantEqual(t, "the image", imagetype.Of(p.Images[0].Data), "image/png")
	if text, _ := os.ReadFile(p.path); text[0] != '{' || bytes.ContainsRune(text, '\\') {
		t.Errorf("the output is not clean: %s", text)
	}
}
