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
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

var paintedSeeds = flag.Uint64("painted-seeds", 8, "how many random levels with textures to optimize")

// paintedLevel is a level whose materials have real images, or only factors. Some of its UVs tile.
func (d dice) paintedLevel(t *testing.T) *scene.Scene {
	s := d.level()
	s.Samplers = []scene.JSON{
		`{}`, `{"wrapS":33071,"wrapT":33071}`, `{"wrapS":33648}`, `{"magFilter":9728,"minFilter":9728}`,
	}
	s.Materials, s.Textures, s.Images = nil, nil, nil
	for i := range randomMaterials {
		s.Materials = append(s.Materials, d.material(t, s, i))
	}
	for i := range s.Nodes {
		// Flattened, the triangles of a mesh would lie in one plane, many deep, where any of them may show.
		if node := &s.Nodes[i]; node.Mat4().Det() == 0 && node.Scale.Len() > 0 {
			node.Transform = scene.Identity()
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
	if d.oneIn(2) { // as an exporter writes a mesh again for another placement
		twin := s.Meshes[0].Primitives[0]
		twin.Geometry = new(*twin.Geometry)
		s.Meshes[0].Primitives = append(s.Meshes[0].Primitives, twin)
	}
	return s
}

func (d dice) material(t *testing.T, s *scene.Scene, number int) scene.Material {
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
		if !textured || !d.oneIn(oneIn) {
			return
		}
		add(to, 1, `%q:{"index":%d%s%s}`, slot, len(s.Textures), more, transform)
		s.Textures = append(s.Textures, scene.JSON(fmt.Sprintf(`{"source":%d,"sampler":%d}`, len(s.Images), sampler)))
		s.Images = append(s.Images, d.image(t, slot == "normalTexture"))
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
func (d dice) image(t *testing.T, normals bool) scene.Image {
	m := image.NewNRGBA(image.Rect(0, 0, pick(d, 16, 50, 64, 128), pick(d, 16, 64, 64, 75)))
	phases, height, hasAlpha := d.vector(0, 2*math.Pi), pick(d, 0.0, 40, 40, 100, 100), d.oneIn(3)
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			u, v := 2*math.Pi*float64(x)/float64(m.Rect.Dx()), 2*math.Pi*float64(y)/float64(m.Rect.Dy())
			wave := func(angle float64) uint8 { return uint8(128 + height*math.Sin(angle)) }
			texel := color.NRGBA{wave(u + phases[0]), wave(2*v + phases[1]), wave(u + v + phases[2]), 255}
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

// lossyOptions adds the options that change materials and images to those of an exact run.
func (d dice) lossyOptions() pipeline.Options {
	o := d.options()
	o.SizeLimit.Bytes, o.Grid, o.Precision = 0, 0, 0 // a coarse grid is plain to see
	o.Tangents = ""                                  // and so are other tangents
	o.MergeMaterials = pick[batching.MaterialMerge](d, "atlas", "atlas", "atlas", "palette", "equal")
	o.AtlasSize = pick(d, 0, 0, 0, 256)
	o.Clean, o.BlendToOpaque, o.DropUVs = d.oneIn(2), d.oneIn(4), d.oneIn(4)
	o.Textures = pick(d, textures.Copy, textures.WebP, textures.Core)
	o.MaxTextureSize = pick(d, 0, 0, 0, 100)
	return o
}

// Repeat a failure with -run 'RandomLevelsLook/^N$' -painted-seeds M, for an M above N.
func TestRandomLevelsLookTheSame(t *testing.T) {
	for seed := range *paintedSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d, folder := dice{rand.New(rand.NewPCG(seed, 1))}, t.ArtifactDir()
			source, output := filepath.Join(folder, "source.glb"), filepath.Join(folder, "out.glb")
			if err := bundle.Write(t.Context(), d.paintedLevel(t), source, bundle.Options{}); err != nil {
				t.Fatal(err)
			}
			command, options := pick(d, "optimize", "optimize", "batch", "import"), d.lossyOptions()
			if command == "optimize" {
				options = pipeline.Options{Verify: true}
				options.Target = pick(d, "", "", pipeline.Mobile, pipeline.Godot, pipeline.Unity)
			}
			options.ViewCount = 2
			var err error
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
