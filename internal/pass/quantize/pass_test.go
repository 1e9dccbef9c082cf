package quantize_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/quantize"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// addTriangle adds a node with a mesh of its own, which faces +Z and has UVs in [0, 1].
func addTriangle(s *scene.Scene, name string, xyz ...float32) *scene.Node {
	g := &scene.Geometry{Indices: scene.IndexAccessor([]uint32{0, 1, 2}, 3), Attributes: scene.Attributes{}.
		With(attrib.Position, scene.FloatAccessor(xyz, 3)).
		With(attrib.Normal, scene.FloatAccessor([]float32{0, 0, 1, 0, 0, 1, 0, 0, 1}, 3)).
		With(attrib.TexCoord0, scene.FloatAccessor([]float32{0, 0, 1, 0, 0.3, 1}, 2))}
	node := scene.NewNode(name)
	primitives := []scene.Primitive{{Geometry: g, Material: scene.None}}
	node.Mesh, s.Meshes = len(s.Meshes), append(s.Meshes, scene.Mesh{Name: name, Primitives: primitives})
	s.Roots[0].Nodes, s.Nodes = append(s.Roots[0].Nodes, len(s.Nodes)), append(s.Nodes, node)
	return &s.Nodes[len(s.Nodes)-1]
}

func oneTriangle() *scene.Scene {
	s := scene.New()
	addTriangle(s, "wall", 0, 0, 0, 2.1, 0, 0, 0, 1.3, 0)
	return s
}

func setAttribute(s *scene.Scene, semantic string, dimension int, values ...float32) {
	g := s.Meshes[0].Primitives[0].Geometry
	g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(values, dimension))
}

// stored is a scene that was written and read back.
type stored struct {
	*scene.Scene
	json     gjson.Result
	rounding *bundle.Rounding
}

// write takes s through the pass and the writer.
func write(t *testing.T, s *scene.Scene, path string, v bundle.Vertices, keep ...string) (pass.Report, error) {
	job := &pass.Job{Source: s, Form: bundle.GLB, Patterns: scene.Patterns{Keep: keep}}
	s, report, err := pass.List{quantize.Pass(v, job)}.Run(t.Context(), s)
	if err := errors.Join(v.Validate(), err); err != nil {
		return report, err
	}
	return report, bundle.Write(t.Context(), s, path, bundle.Options{Storage: v.Storage, Compress: v.Compress})
}

func store(t *testing.T, s *scene.Scene, vertices bundle.Vertices, keep ...string) stored {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.glb")
	report, err := write(t, s, path, vertices, keep...)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := importer.Load(t.Context(), path, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var rounding *bundle.Rounding
	if report.Rounding != nil {
		rounding = new(report.Rounding())
	}
	file, _ := os.ReadFile(path)
	return stored{loaded.Scene, gjson.ParseBytes(file[20:][:binary.LittleEndian.Uint32(file[12:])]), rounding}
}

func (s stored) attribute(mesh int, semantic string) *scene.Accessor {
	return s.Meshes[mesh].Primitives[0].Attributes.Get(semantic)
}

// corner returns a vertex of a top-level node in world space, with a GPU's arithmetic.
func (s stored) corner(node, vertex int) (world [3]float32) {
	m, p := s.Nodes[node].Mat4(), s.attribute(s.Nodes[node].Mesh, attrib.Position).Floats()[3*vertex:]
	for row := range world {
		world[row] = float32(m[row])*p[0] + float32(m[4+row])*p[1] + float32(m[8+row])*p[2] + float32(m[12+row])
	}
	return world
}

func choose(t *testing.T, choices string) (v bundle.Vertices) {
	for text := range strings.FieldsSeq(choices) {
		var choice vertexstore.Choice
		if err := choice.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		v.Formats = append(v.Formats, choice)
	}
	return v
}

func wantText[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: %s, want %s", what, text, want)
	}
}

func TestQuantize(t *testing.T) {
	out := store(t, oneTriangle(), bundle.Vertices{Precision: 0.11})
	wantText(t, "layout", meshdata.Layout(out.Meshes[0].Primitives[0].Attributes),
		"[{POSITION int16x3} {NORMAL snorm8x3} {TEXCOORD_0 unorm16x2}]")
	wantText(t, "steps", out.attribute(0, attrib.Position).Floats(), "[0 0 0 17 0 0 0 10 0]")
	wantText(t, "node", out.json.Get("nodes.0").Raw, `{"name":"wall","mesh":0,"scale":[0.125,0.125,0.125]}`)
	wantText(t, "bounds", out.json.Get("accessors.0.max").Raw, "[17,10,0]")
	wantText(t, "required", out.json.Get("extensionsRequired").Raw, `["KHR_mesh_quantization"]`)
	wantText(t, "worst error", fmt.Sprintf("%.4f", out.rounding.WorstError), "0.0500")
}

// Neighbours of every kind share a vertex: whole steps round their own origins, and floats.
func TestNeighboursShareAGrid(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		coordinate := func() float32 { return float32(random.IntN(1<<20)) / (1 << 15) }
		x, y, z := 200+coordinate(), coordinate(), coordinate()
		s := scene.New()
		addTriangle(s, "left", x, y, z, x-9, y, z, x, y-5, z)
		addTriangle(s, "moved", x-192.5, y, z, x-180, y, z, x-192.5, y+7, z).Translation[0] = 192.5
		addTriangle(s, "too long for 16 bits", x, y, z, x+150, y, z, x, y+1, z)
		out := store(t, s, bundle.Vertices{Precision: 0.001, Compress: seed%2 == 0})
		first, second := out.attribute(1, attrib.Position), out.attribute(2, attrib.Position)
		wantText(t, "formats", []vertexfmt.Format{first.Format, second.Format}, "[int16x3 float32x3]")
		at := out.corner(0, 0)
		moved := mgl64.Vec3{float64(at[0] - x), float64(at[1] - y), float64(at[2] - z)}.Len()
		if at != out.corner(1, 0) || at != out.corner(2, 0) ||
			moved > out.rounding.WorstError+1e-9 || out.rounding.WorstError > 0.001 {
			t.Fatalf("seed %d: %v became %v, %v and %v; reported %+v",
				seed, []float32{x, y, z}, at, out.corner(1, 0), out.corner(2, 0), out.rounding)
		}
	}
}

func TestPrecisionIsInSceneUnits(t *testing.T) {
	s := scene.New()
	addTriangle(s, "giant", 0, 0, 0, 0.21, 0, 0, 0, 0.13, 0).Scale = mgl64.Vec3{100, 100, 100}
	if got := store(t, s, bundle.Vertices{Precision: 0.001}).corner(0, 1)[0]; math.Abs(float64(got)-21) > 0.001 {
		t.Errorf("21 became %v", got)
	}
}

func TestDefaultPrecision(t *testing.T) {
	for _, c := range []struct{ object, apart, want float64 }{
		{0.16384, 0, 0.00001}, // a small model
		{2, 38, 0.001},
		{2, 198, 0.004},    // a large level
		{0.1, 5000, 0.001}, // a huge one with small things in it
		{200, 4800, 0.1},   // one in centimetres
	} {
		s, side := scene.New(), float32(c.object)
		addTriangle(s, "near", 0, 0, 0, side, 0, 0, 0, side, 0)
		addTriangle(s, "far", 0, 0, 0, side, 0, 0, 0, side, 0).Translation[0] = c.apart
		if got := store(t, s, bundle.Vertices{Quantize: true}).rounding.Precision; math.Abs(got/c.want-1) > 1e-6 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestWhatKeepsItsTransform(t *testing.T) {
	for name, edit := range map[string]func(*scene.Scene){
		"extras":      func(s *scene.Scene) { s.Nodes[0].Extras = `{"door":true}` },
		"--keep":      func(s *scene.Scene) { s.Nodes[0].Name = "kept" },
		"in no scene": func(s *scene.Scene) { s.Roots[0].Nodes = nil },
		"a parent": func(s *scene.Scene) {
			s.Nodes[0].Children = []int{1}
			s.Nodes = append(s.Nodes, scene.NewNode("socket"))
		},
		"thick glass": func(s *scene.Scene) {
			s.Materials = []scene.Material{{JSON: `{"extensions":{"KHR_materials_volume":{"thicknessFactor":1}}}`}}
			s.Meshes[0].Primitives[0].Material = 0
		},
	} {
		s := oneTriangle()
		edit(s)
		out := store(t, s, bundle.Vertices{Compress: true}, "kept")
		wantText(t, name, fmt.Sprint(out.attribute(0, attrib.Position).Format, out.Nodes[0].Scale),
			"float32x3 [1 1 1]")
	}
}

func TestUVsKeepThePrecisionThatTheyNeed(t *testing.T) {
	tiled := scene.Material{
		JSON: `{"emissiveTexture":{"index":0,"extensions":{"KHR_texture_transform":{"scale":[100,1]}}}}`,
	}
	for _, c := range []struct {
		name, semantic string
		u, allowed     float32
		material       int
	}{
		{"tiled", attrib.TexCoord0, 731.2345, 0x1p-13, scene.None},
		{"tiled by the material", attrib.TexCoord0, 0.12345, 0x1p-12 / 100, 0},
		{"lightmap", attrib.TexCoord1, 0.12345, 0x1p-14, scene.None},
	} {
		for _, compress := range []bool{false, true} {
			s := oneTriangle()
			s.Materials, s.Textures = []scene.Material{tiled}, []scene.JSON{"{}"}
			s.Meshes[0].Primitives[0].Material = c.material
			setAttribute(s, c.semantic, 2, c.u, 0, 0, 0, 0, 1)
			got := store(t, s, bundle.Vertices{Quantize: true, Compress: compress}).attribute(0, c.semantic).Floats()[0]
			if max(got-c.u, c.u-got) > c.allowed {
				t.Errorf("%s, compressed %v: %v became %v", c.name, compress, c.u, got)
			}
		}
	}
}

func TestUnevenScaleWidensNormals(t *testing.T) {
	for stretch, want := range map[float64]string{1: "snorm8x3", 10: "snorm16x3", 1000: "float32x3"} {
		s := oneTriangle()
		s.Nodes[0].Scale[0] = stretch
		normals := store(t, s, bundle.Vertices{Compress: true}).attribute(0, attrib.Normal)
		wantText(t, fmt.Sprint("stretched ", stretch), normals.Format, want)
	}
}

func TestSmallMeshesShareCompressedViews(t *testing.T) {
	s := scene.New()
	for i := range 50 {
		addTriangle(s, "wall", float32(i), 0, 0, 60, 0, 0, 0, 1, 0)
	}
	out := store(t, s, bundle.Vertices{Compress: true})
	wantText(t, "views", out.json.Get("bufferViews.#.extensions.EXT_meshopt_compression.[mode,filter,count]").Raw,
		`[["ATTRIBUTES",150],["ATTRIBUTES","OCTAHEDRAL",150],["ATTRIBUTES","EXPONENTIAL",150],["TRIANGLES",150]]`)
	wantText(t, "required", out.json.Get("extensionsRequired").Raw,
		`["EXT_meshopt_compression","KHR_mesh_quantization"]`)
	wantText(t, "the last mesh", out.corner(49, 0), "[49 0 0]")
}

func TestIndicesThatAreAlsoLinesKeepTheirOrder(t *testing.T) {
	s := oneTriangle()
	triangle := s.Meshes[0].Primitives[0]
	triangle.Indices = scene.IndexAccessor([]uint32{2, 0, 1}, 3) // the triangle coder would start at 0
	outline := scene.Primitive{Geometry: new(*triangle.Geometry), Material: scene.None}
	outline.Mode = gltf.PrimitiveLineStrip
	s.Meshes[0].Primitives = append(s.Meshes[0].Primitives, outline)
	strip := store(t, s, bundle.Vertices{Compress: true}).Meshes[0].Primitives[1]
	wantText(t, "the strip", arrays.AppendIndices(nil, strip.Indices.Array), "[2 0 1]")
}

func TestStreams(t *testing.T) {
	for _, c := range []struct {
		storage vertexstore.Storage
		want    string // view, offset and stride of position, normal and UV
	}{
		{vertexstore.Storage{}, "[[0 0 0] [1 0 0] [2 0 0]]"},
		{vertexstore.Storage{Streams: vertexstore.Interleaved}, "[[0 0 32] [0 12 32] [0 24 32]]"},
		{vertexstore.Storage{Streams: vertexstore.TwoStreams}, "[[1 0 0] [0 0 20] [0 12 20]]"},
		{
			vertexstore.Storage{SecondStream: []string{"UV"}, Formats: choose(t, "normal=snorm8").Formats},
			"[[0 0 16] [0 12 16] [1 0 0]]",
		},
	} {
		out := store(t, oneTriangle(), bundle.Vertices{Storage: c.storage})
		var got [][3]int64
		for _, number := range out.json.Get("meshes.0.primitives.0.attributes.@values").Array() {
			a := out.json.Get("accessors." + number.Raw)
			stride := out.json.Get("bufferViews." + a.Get("bufferView").Raw + ".byteStride")
			got = append(got, [3]int64{a.Get("bufferView").Int(), a.Get("byteOffset").Int(), stride.Int()})
		}
		wantText(t, fmt.Sprint(c.storage), got, c.want)
		normals, uvs := out.attribute(0, attrib.Normal).Floats(), out.attribute(0, attrib.TexCoord0).Floats()
		wantText(t, "values", slices.Concat(normals[6:], uvs), "[0 0 1 0 0 1 0 0.3 1]")
	}
}

func TestChosenFormats(t *testing.T) {
	s := oneTriangle()
	setAttribute(s, attrib.Position, 3, 0, 0, 0, 1, 0, 0, 0, -0.25, 0)
	setAttribute(s, attrib.TexCoord1, 2, 0, 0, 1, 0, 0, 1)
	setAttribute(s, attrib.Weights0, 4, slices.Repeat([]float32{0.25}, 12)...)
	out := store(t, s, choose(t, "position=snorm8 uv=unorm8 UV1=unorm16 weights=unorm8"))
	wantText(t, "layout", meshdata.Layout(out.Meshes[0].Primitives[0].Attributes),
		"[{POSITION snorm8x3} {NORMAL float32x3} {TEXCOORD_0 unorm8x2} {TEXCOORD_1 unorm16x2} {WEIGHTS_0 unorm8x4}]")
	wantText(t, "bounds, as stored", out.json.Get("accessors.0.[min,max]").Raw, "[[0,-32,0],[127,0,0]]")
	wantText(t, "weights, which must add up to 255", out.attribute(0, attrib.Weights0).Element(0), "[63 64 64 64]")
}

func TestFormatsThatDoNotFit(t *testing.T) {
	s := oneTriangle()
	setAttribute(s, attrib.TexCoord1, 2, -0.5, 0, 3, 0, 0, 1)
	setAttribute(s, attrib.Color0, 3, slices.Repeat([]float32{1}, 9)...)
	for choice, want := range map[string]string{
		"uv=unorm16": `mesh 0 "wall", primitive 0: TEXCOORD_1 has values from -0.5 to 3, ` +
			"which unorm16 would clamp",
		"position=snorm16": "POSITION has values from 0 to 2.1, which snorm16 would clamp; use --quantize",
		"uv0=float16":      "glTF cannot store TEXCOORD_0 as float16",
		"normal=unorm8":    "glTF cannot store NORMAL as unorm8; choose float32, snorm16 or snorm8",
		"color=snorm8":     "glTF cannot store COLOR_0 as snorm8",
		"nromal=snorm8":    `"nromal" is no attribute`,
	} {
		dir := t.TempDir()
		_, err := write(t, s, filepath.Join(dir, "out.glb"), choose(t, choice))
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("%s: error %v and files %v, want %q and none", choice, err, left, want)
		}
	}
}

func TestPositionGrid(t *testing.T) {
	s := oneTriangle()
	s.Nodes[0].Translation[0] = 0.1
	out := store(t, s, bundle.Vertices{Grid: 0.25})
	wantText(t, "corners", [][3]float32{out.corner(0, 0), out.corner(0, 1), out.corner(0, 2)},
		"[[0 0 0] [2.25 0 0] [0 1.25 0]]")
	wantText(t, "extensions", out.json.Get("extensionsUsed").Raw, "")
}
