package pipeline_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/visdiff"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// row returns a level that has a node of each name, side by side, with one mesh of some triangles.
func row(positions []float32, names ...string) *scene.Scene {
	s, g := scene.New(), new(scene.Geometry)
	g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor(positions, 3))
	s.Materials = []scene.Material{{JSON: `{"name":"stone"}`}}
	s.Meshes = []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: g}}}}
	for i, name := range names {
		node := scene.NewNode(name)
		node.Mesh, node.Translation = 0, mgl64.Vec3{2 * float64(i), 0, 0}
		s.Nodes = append(s.Nodes, node)
		s.Roots[0].Nodes = append(s.Roots[0].Nodes, i)
	}
	return s
}

func savedSource(t *testing.T, s *scene.Scene) (source, output string) {
	folder := t.TempDir()
	source = filepath.Join(folder, "source.glb")
	if err := bundle.Write(t.Context(), s, source, bundle.Options{}); err != nil {
		t.Fatal(err)
	}
	return source, filepath.Join(folder, "out.glb")
}

var unitTriangle = []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}

func TestPicturesPassOverFarTrianglesWithoutArea(t *testing.T) {
	s := row(slices.Concat(unitTriangle, []float32{9, 0, 0, 9, 0, 0, 0, 0, 0}), "Door")
	s.Nodes[0].Extensions = `{"KHR_node_visibility":{"visible":false}}`
	source, output := savedSource(t, s)
	if _, err := pipeline.Optimize(t.Context(), source, output, pipeline.Options{Verify: true}); err != nil {
		t.Error(err)
	}
}

func TestBakingKeepsMergedLevelsOfDetailApart(t *testing.T) {
	source, output := savedSource(t, row(unitTriangle, "Tree_LOD1", "Tree_LOD0", "Rock"))
	options := pipeline.Options{Verify: true}
	options.Merge, options.Pictures = []string{"mark:lod"}, true
	if _, err := pipeline.Import(t.Context(), source, output, options); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the meshes", len(look(t, output).Meshes), 3)
}

func TestFlattenedBallsPassBothChecks(t *testing.T) {
	l := sample.NewLevel()
	ball := l.AddMesh(sample.Ball(1, 4), l.AddMaterial("stone", 1, 1, 1, 1))
	for axis := range 3 {
		l.Nodes[l.Place(scene.None, "Disc", ball, 3*float64(axis), 0, 0)].Scale[axis] = 0
	}
	source, output := savedSource(t, l.Scene)
	for _, pictures := range []bool{false, true} {
		options := pipeline.Options{Verify: true}
		options.Pictures = pictures
		if _, err := pipeline.Batch(t.Context(), source, output, options); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatIsMirroredAndFlattenedKeepsItsFront(t *testing.T) {
	mirror, flat := mgl64.Vec3{-1, 1, 1}, mgl64.Vec3{1, 1, 0}
	for _, scales := range [][2]mgl64.Vec3{{flat, mirror}, {mirror, flat}} {
		s := row(unitTriangle, "Sign", "Letter", "Letter")
		s.Roots[0].Nodes = []int{0}
		s.Nodes[0].Children = []int{1, 2}
		s.Nodes[0].Scale = scales[0]
		s.Nodes[1].Scale, s.Nodes[2].Scale = scales[1], scales[1]
		source, output := savedSource(t, s)
		for _, pictures := range []bool{false, true} {
			options := pipeline.Options{Verify: true}
			options.Keep = []string{"Sign"}
			options.Pictures = pictures
			if _, err := pipeline.Batch(t.Context(), source, output, options); err != nil {
				t.Errorf("%v: %v", scales, err)
			}
		}
	}
}

func TestAVariantBringsNoTangentsToATurnedNormalMap(t *testing.T) {
	l := sample.NewLevel()
	l.Extensions = `{"KHR_materials_variants":{"variants":[{"name":"old"}]}}`
	l.Textures = []scene.JSON{`{}`}
	l.Materials = []scene.Material{
		{JSON: `{"normalTexture":{"index":0,"extensions":{"KHR_texture_transform":{"scale":[-1,1]}}}}`},
		{JSON: `{"normalTexture":{"index":0}}`},
	}
	l.Place(scene.None, "Floor", l.AddMesh(sample.Ground(1, 1), 0), 0, 0, 0)
	l.Meshes[0].Primitives[0].Extensions = `{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}`
	source, output := savedSource(t, l.Scene)
	if _, err := pipeline.Batch(t.Context(), source, output, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	if look(t, output).Meshes[0].Primitives[0].Attributes.Get(attrib.Tangent) != nil {
		t.Error("it has tangents")
	}
}

func TestAnOptimizedLevelWithFrozenIndicesPassesLater(t *testing.T) {
	s := row(unitTriangle, "Pane", "Switch")
	s.Materials[0].JSON = `{"name":"stone","alphaMode":"BLEND"}`
	s.Nodes[1].Extensions = `{"ACME_switch":{"target":0}}`
	source, output := savedSource(t, s)
	options := pipeline.Options{Target: pipeline.Web}
	if _, err := pipeline.Optimize(t.Context(), source, output, options); err != nil {
		t.Fatal(err)
	}
	options.Pictures = true
	if report, _, err := pipeline.Verify(t.Context(), source, output, options); err != nil || !report.Same() {
		t.Errorf("got %v, %v", report, err)
	}
}

func TestPicturesThatNeedTooManyTexelsAreRefused(t *testing.T) {
	l := sample.NewLevel()
	l.Samplers = []scene.JSON{`{"minFilter":9729}`} // without mips, any view reads the largest level
	for i := range 16 {
		// The header of a lossless WebP of 16,383² texels.
		file := append([]byte("RIFF\x12\x00\x00\x00WEBPVP8L\x06\x00\x00\x00\x2f\xfe\xbf\xff\x0f"), byte(i))
		l.Images = append(l.Images, scene.Image{MimeType: "image/webp", Data: file})
		l.Textures = append(l.Textures, scene.JSON(fmt.Sprintf(`{"source":%d,"sampler":0}`, i)))
		material := fmt.Sprintf(`{"pbrMetallicRoughness":{"baseColorTexture":{"index":%d}}}`, i)
		l.Materials = append(l.Materials, scene.Material{JSON: scene.JSON(material)})
		l.Place(scene.None, "Ball", l.AddMesh(sample.Ball(0.4, 4), i), float64(i%4), 0, float64(i/4))
	}
	source, output := savedSource(t, l.Scene)
	options := pipeline.Options{Verify: true}
	options.Pictures = true
	if _, err := pipeline.Batch(t.Context(), source, output, options); !errors.Is(err, visdiff.ErrTooManyTexels) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(output); err == nil {
		t.Error("there is an output")
	}
	report := pipeline.Options{HTML: output + ".html"}
	if _, err := pipeline.Batch(t.Context(), source, output, report); err != nil {
		t.Errorf("the report failed: %v", err)
	}
}
