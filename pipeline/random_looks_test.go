package pipeline_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

var paintedSeeds = flag.Uint64("painted-seeds", 8, "how many random levels with textures to optimize")

// paintedLevel is a level whose materials have real images, or only factors. Some of its UVs tile.
// With grey set, its images vary only in brightness, and it has no normal maps.
func (d dice) paintedLevel(t *testing.T, grey bool) *scene.Scene {
	s := d.level()
	s.Samplers = []scene.JSON{
		`{}`, `{"wrapS":33071,"wrapT":33071}`, `{"wrapS":33648}`, `{"magFilter":9728,"minFilter":9728}`,
	}
	s.Materials, s.Textures, s.Images = nil, nil, nil
	for i := range randomMaterials {
		s.Materials = append(s.Materials, d.material(t, s, i, grey))
	}
	flattens := d.oneIn(2)
	for i := range s.Nodes {
		if node := &s.Nodes[i]; flattens && node.Matrix == nil && d.oneIn(10) {
			node.Scale[d.IntN(3)] = 0
		}
	}
	for _, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			if p.Material != scene.None && len(s.Materials[p.Material].Slots()) > 0 {
				uvs := d.values(p.VertexCount(), vertexfmt.Float(2), pick(d, 0.0, 0, -1), pick(d, 0.4, 1, 1, 3))
				p.Attributes = p.Attributes.With(attrib.TexCoord0, uvs)
			}
			// On UVs as sheared as these, generated tangents give another light than those that a shader derives.
			if p.Material != scene.None && s.Materials[p.Material].View().NeedsTangents {
				normals, tangents := d.frames(p.VertexCount())
				p.Attributes = p.Attributes.With(attrib.Normal, scene.FloatAccessor(normals, 3)).
					With(attrib.Tangent, scene.FloatAccessor(tangents, 4))
			}
		}
	}
	for i := range s.Meshes {
		// Triangles at random leave nothing to simplify.
		p := &s.Meshes[i].Primitives[0]
		if len(p.Targets) == 0 && p.Attributes.Get(attrib.Joints0) == nil && d.oneIn(3) {
			p.Geometry = pick(d, sample.Ball(1, 12), sample.Ground(2, 10), sample.Box(1, 2, 0.3))
		}
	}
	if d.oneIn(2) { // as an exporter writes a mesh again for another placement
		twin := s.Meshes[0].Primitives[0]
		twin.Geometry = new(*twin.Geometry)
		s.Meshes[0].Primitives = append(s.Meshes[0].Primitives, twin)
	}
	return s
}

func (d dice) material(t *testing.T, s *scene.Scene, number int, grey bool) scene.Material {
	textured, sampler := !d.oneIn(3), pick(d, 0, 0, 0, 0, 1, 2, 3)
	transform := pick(d, "", "", "", `"scale":[2,3]`, `"offset":[0.3,0.6]`, `"rotation":0.5`, `"scale":[-1,1]`)
	if transform != "" {
		transform = `,"extensions":{"KHR_texture_transform":{` + transform + `}}`
	}
	var pbr, rest []string
	add := func(to *[]string, oneIn int, format string, values ...any) {
		if d.oneIn(oneIn) {
			*to = append(*to, fmt.Sprintf(format, values...))
		}
	}
	addMap := func(to *[]string, oneIn int, slot, more string) {
		if !textured || !d.oneIn(oneIn) || grey && slot == "normalTexture" {
			return
		}
		add(to, 1, `%q:{"index":%d%s%s}`, slot, len(s.Textures), more, transform)
		s.Textures = append(s.Textures, scene.JSON(fmt.Sprintf(`{"source":%d,"sampler":%d}`, len(s.Images), sampler)))
		s.Images = append(s.Images, d.image(t, slot == "normalTexture", grey))
	}
	unit := d.Float64
	add(&rest, 1, `"name":"paint%d"`, number)
	add(&pbr, 1, `"baseColorFactor":[%v,%v,%v,%v]`, unit(), unit(), unit(), pick(d, 1, 1, 0.7))
	add(&pbr, 2, `"metallicFactor":%v,"roughnessFactor":%v`, unit(), unit())
	add(&rest, 4, `"emissiveFactor":[%v,%v,%v]`, unit(), unit(), unit())
	add(&rest, 4, `"alphaMode":%q`, pick(d, "MASK", "BLEND"))
	add(&rest, 6, `"doubleSided":true`)
	add(&rest, 8, `"extensions":{%s}`,
		pick(d, `"KHR_materials_unlit":{}`, `"KHR_materials_emissive_strength":{"emissiveStrength":3}`))
	addMap(&pbr, 1, "baseColorTexture", "")
	addMap(&pbr, 4, "metallicRoughnessTexture", "")
	addMap(&rest, 3, "normalTexture", pick(d, "", `,"scale":0.5`))
	addMap(&rest, 4, "occlusionTexture", pick(d, "", `,"strength":0.5`))
	addMap(&rest, 5, "emissiveTexture", "")
	add(&rest, 1, `"pbrMetallicRoughness":{%s}`, strings.Join(pbr, ","))
	return scene.Material{JSON: scene.JSON("{" + strings.Join(rest, ",") + "}")}
}

// image has a wave in each channel, or is of one colour.
func (d dice) image(t *testing.T, normals, grey bool) scene.Image {
	m := image.NewNRGBA(image.Rect(0, 0, pick(d, 16, 50, 64, 128), pick(d, 16, 64, 64, 75)))
	if d.oneIn(6) { // smaller ones bear hardly any loss
		m = image.NewNRGBA(image.Rect(0, 0, pick(d, 256, 270), pick(d, 150, 256)))
	}
	phases, height, hasAlpha := d.vector(0, 2*math.Pi), pick(d, 0.0, 40, 40, 100, 100), d.oneIn(3)
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			u, v := 2*math.Pi*float64(x)/float64(m.Rect.Dx()), 2*math.Pi*float64(y)/float64(m.Rect.Dy())
			wave := func(angle float64) uint8 { return uint8(128 + height*math.Sin(angle)) }
			texel := color.NRGBA{wave(u + phases[0]), wave(2*v + phases[1]), wave(u + v + phases[2]), 255}
			if grey {
				texel.G, texel.B = texel.R, texel.R
			}
			if normals {
				texel.B = 230
			} else if hasAlpha {
				texel.A = wave(u-v) + 27
			}
			m.SetNRGBA(x, y, texel)
		}
	}
	var file bytes.Buffer
	mimeType, encode := "image/png", func() error { return png.Encode(&file, m) }
	if !hasAlpha && d.oneIn(3) {
		mimeType, encode = "image/jpeg", func() error { return jpeg.Encode(&file, m, nil) }
	}
	if err := encode(); err != nil {
		t.Fatal(err)
	}
	return scene.Image{MimeType: mimeType, Data: file.Bytes()}
}

// lossyOptions adds the options that change materials, images and triangles to those of an exact run.
// None of them is so coarse that it is plain to see.
func (d dice) lossyOptions() pipeline.Options {
	o := d.options()
	o.SizeLimit.Bytes, o.Precision, o.Grid = 0, min(o.Precision, 0.0001), min(o.Grid, 0.0001)
	o.Tangents = "" // other tangents give another light
	o.MergeMaterials = pick[batching.MaterialMerge](d, "atlas", "atlas", "atlas", "palette", "equal")
	o.AtlasSize = pick(d, 0, 0, 0, 96, 256)
	o.Clean, o.BlendToOpaque, o.DropUVs = d.oneIn(2), d.oneIn(4), d.oneIn(4)
	o.Textures = pick(d, textures.Copy, textures.WebP, textures.Core, textures.KTX2, textures.UASTC, textures.ETC1S)
	if o.Textures == textures.ETC1S {
		o.PictureTolerance = new(10.0) // forced on small images, its blocks show
	}
	o.TextureQuality = pick(d, 0, 0, 0, 90, 100)
	o.MaxTextureSize, o.TexelDensity = pick(d, 0, 0, 0, 200), pick(d, 0.0, 0, 0, 100)
	if d.oneIn(8) {
		o.Formats = []vertexstore.Choice{"normal=snorm16", "tangent=snorm8", "color=unorm16"}
	}
	return o
}

// optimizeOptions leaves nearly all to the defaults of a target.
func (d dice) optimizeOptions() pipeline.Options {
	o := pipeline.Options{Verify: true}
	o.Target = pick(d, "", "", pipeline.Mobile, pipeline.Mobile, pipeline.VR, pipeline.Desktop, pipeline.Godot,
		pipeline.Bevy, pipeline.Unity, pipeline.Babylon, pipeline.PlayCanvas)
	if d.oneIn(4) {
		o.Skip = []string{pick(d, "clean", "materials", "instancing", "textures", "compress")}
	}
	if d.oneIn(6) {
		o.MaxGPUMemory.Bytes = 1000 // which turns to KTX2
	}
	return o
}

// Repeat a failure with -run 'RandomLevelsLook/^N$' -painted-seeds M, for an M above N.
func TestRandomLevelsLookTheSame(t *testing.T) {
	for seed := range *paintedSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d, folder := dice{rand.New(rand.NewPCG(seed, 1))}, t.ArtifactDir()
			source, output := filepath.Join(folder, "source.glb"), filepath.Join(folder, "out.glb")
			command, options := pick(d, "optimize", "optimize", "batch", "import"), d.lossyOptions()
			if command == "optimize" {
				options = d.optimizeOptions()
			}
			options.Simplify = pick(d, 0, 0, 0, 0, 0.001, 0.01)
			withoutLevels := []pipeline.Target{pipeline.Godot, pipeline.Bevy, pipeline.Unity}
			options.LOD = d.oneIn(4) && command != "import" && options.Culling != frame.CullRange &&
				!slices.Contains(withoutLevels, options.Target)
			options.ViewCount = 2
			level := d.paintedLevel(t, options.Textures == textures.ETC1S) // which cannot hold more
			err := bundle.Write(t.Context(), level, source, bundle.Options{})
			if err != nil {
				t.Fatal(err)
			}
			switch command {
			case "optimize":
				_, err = pipeline.Optimize(t.Context(), source, output, options)
			case "batch":
				_, err = pipeline.Batch(t.Context(), source, output, options)
			default:
				_, err = pipeline.Import(t.Context(), source, output, options)
			}
			if err != nil {
				t.Fatalf("%s%s: %v", command, describeOptions(options), err)
			}
		})
	}
}
