package verify_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// The nodes, materials and images of a yard.
const (
	yardWall, yardPoster, yardChest, yardCollider, yardProps = 0, 1, 2, 3, 4
	stucco, paper, timber                                    = 0, 1, 2
	stuccoColors, stuccoBumps                                = 0, 1
)

func paint(t *testing.T, texel func(x, y float64) [3]float64) texture.Image {
	t.Helper()
	m := texture.Image{Width: 64, Height: 64}
	for i := range 64 * 64 {
		c := texel(float64(i%64)*math.Pi/8, float64(i/64)*math.Pi/8)
		m.Pix = append(m.Pix, byte(c[0]), byte(c[1]), byte(c[2]), 255)
	}
	return m
}

func encoded(t *testing.T, encode func() ([]byte, error)) scene.Image {
	t.Helper()
	data, err := encode()
	if err != nil {
		t.Fatal(err)
	}
	return scene.Image{Data: data}
}

func stripes(x, _ float64) [3]float64 {
	return [3]float64{150 + 14*math.Sin(x), 120 + 14*math.Sin(x), 90}
}

// bumps tilts normals by at most 4 degrees.
func bumps(x, y float64) [3]float64 { return [3]float64{128 + 9*math.Sin(x), 128 + 9*math.Sin(y), 255} }

// yard is a wall with a poster 0.4 mm before it, a chest that the game needs, a collider and a thousand props.
func yard(t *testing.T) *scene.Scene {
	s := scene.New()
	quad := &scene.Geometry{Indices: scene.IndexAccessor([]uint32{0, 1, 2, 0, 2, 3}, 4)}
	quad.Attributes = quad.Attributes.
		With(attrib.Position, scene.FloatAccessor([]float32{-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, 3)).
		With(attrib.Normal, scene.FloatAccessor(slices.Repeat([]float32{0, 0, 1}, 4), 3)).
		With(attrib.TexCoord0, scene.FloatAccessor([]float32{0, 1, 1, 1, 1, 0, 0, 0}, 2))
	s.Images = []scene.Image{encoded(t, paint(t, stripes).PNG), encoded(t, paint(t, bumps).PNG)}
	s.Textures = []scene.JSON{`{"source":0}`, `{"source":1}`}
	for i, material := range []scene.JSON{
		`{"name":"stucco","pbrMetallicRoughness":{"baseColorTexture":{"index":0}},"normalTexture":{"index":1}}`,
		`{"name":"paper","pbrMetallicRoughness":{"baseColorFactor":[0.1,0.2,0.9,1],"roughnessFactor":0.5}}`,
		`{"name":"timber","pbrMetallicRoughness":{"baseColorFactor":[0.3,0.2,0.1,1]},"extras":{"sound":"wood"}}`,
	} {
		s.Materials = append(s.Materials, scene.Material{JSON: material})
		s.Meshes = append(s.Meshes, scene.Mesh{Primitives: []scene.Primitive{{Geometry: quad, Material: i}}})
	}
	add := func(name string, mesh int, size float64, at mgl64.Vec3) {
		node := scene.NewNode(name)
		node.Mesh, node.Translation, node.Scale = mesh, at, mgl64.Vec3{size, size, size}
		s.Roots[0].Nodes = append(s.Roots[0].Nodes, len(s.Nodes))
		s.Nodes = append(s.Nodes, node)
	}
	add("Wall", stucco, 3, mgl64.Vec3{0, 3, -5})
	add("Poster", paper, 0.3, mgl64.Vec3{1, 2, -4.9996})
	add("Chest", timber, 0.5, mgl64.Vec3{-8, 0.5, -5})
	s.Nodes[yardChest].Extras = `{"loot":"key"}`
	add("Fence_collider", paper, 50, mgl64.Vec3{0, 0, -1})
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 1000 {
		add(fmt.Sprint("Prop", i), timber, 0.2, mgl64.Vec3{100 * random.Float64(), 0.2, 100 * random.Float64()})
	}
	return s
}

// Only the props are in this view, so all else has to be found.
var yardViews = []frame.View{
	{Position: mgl64.Vec3{50, 2, 110}, Forward: mgl64.Vec3{0, -0.3, -1}, Up: mgl64.Vec3{0, 1, 0}, FOV: 60, Far: 30},
}

func comparePictures(t *testing.T, source, output *scene.Scene, options verify.Options) *verify.Report {
	t.Helper()
	options.Pictures, options.Views = true, yardViews
	report, err := verify.Scenes(t.Context(), source, output, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func batched(t *testing.T, s *scene.Scene) *scene.Scene {
	t.Helper()
	s, _, err := batching.Run(t.Context(), s, batching.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func editMaterial(s *scene.Scene, material int, path string, value scene.JSON) {
	s.Materials[material].JSON = s.Materials[material].With(path, value)
}

func TestPicturesFindFaults(t *testing.T) {
	source := yard(t)
	for _, c := range []struct {
		name string
		edit func(s *scene.Scene)
		want string // the start of a difference, or "" for none
	}{
		{"nothing", func(*scene.Scene) {}, ""},
		{"lossy images", func(s *scene.Scene) {
			for i, m := range []texture.Image{paint(t, stripes), paint(t, bumps)} {
				s.Images[i] = encoded(t, func() ([]byte, error) { return m.JPEG(80) })
			}
		}, ""},
		{"a blend that is opaque", func(s *scene.Scene) { editMaterial(s, paper, "alphaMode", `"BLEND"`) }, ""},
		{"a like texture swapped in", func(s *scene.Scene) {
			s.Images[stuccoColors] = encoded(t, paint(t, func(x, y float64) [3]float64 { return stripes(y, x) }).PNG)
		}, `material 0 "stucco": colour: has another pattern`},
		{"a colour in sRGB", func(s *scene.Scene) {
			editMaterial(s, paper, "pbrMetallicRoughness.baseColorFactor", "[0.35,0.48,0.95,1]")
		}, `material 1 "paper": colour`},
		{"green flipped in a faint normal map", func(s *scene.Scene) {
			s.Images[stuccoBumps] = encoded(t, paint(t, func(x, y float64) [3]float64 { return bumps(x, -y) }).PNG)
		}, `material 0 "stucco": normal`},
		{"roughness", func(s *scene.Scene) {
			editMaterial(s, paper, "pbrMetallicRoughness.roughnessFactor", "0.7")
		}, `material 1 "paper": roughness`},
		{"a prop missing", func(s *scene.Scene) {
			s.Roots = []scene.Root{{Nodes: slices.Delete(slices.Clone(s.Roots[0].Nodes), yardProps+7, yardProps+8)}}
		}, `node 11 "Prop7": shape`},
		{"a prop in another material", func(s *scene.Scene) {
			s.Nodes[yardProps+7].Mesh = paper
		}, `node 11 "Prop7": colour`},
		{"a prop added", func(s *scene.Scene) {
			s.Nodes = append(s.Nodes, s.Nodes[yardProps])
			s.Nodes[len(s.Nodes)-1].Translation[1] = 9
			s.Roots = []scene.Root{{Nodes: append(slices.Clone(s.Roots[0].Nodes), len(s.Nodes)-1)}}
		}, "output node"},
		{"a gap closed", func(s *scene.Scene) {
			s.Nodes[yardPoster].Translation[2] = -5
		}, `node 1 "Poster": depth gap`},
		{"a poster sunk", func(s *scene.Scene) {
			s.Nodes[yardPoster].Translation[2] = -5.0004
		}, `node 1 "Poster": colour`},
		{"extras lost", func(s *scene.Scene) { s.Nodes[yardChest].Extras = `{"loot":1}` }, `node 2 "Chest": extras`},
		{"a collider emptied", func(s *scene.Scene) {
			s.Nodes[yardCollider].Mesh = scene.None
		}, `node 3 "Fence_collider": triangles: are lost`},
		{"a material's extras lost", func(s *scene.Scene) {
			editMaterial(s, timber, "extras", "{}")
		}, `node 4 "Prop0": triangles: are lost`},
	} {
		t.Run(c.name, func(t *testing.T) {
			output := source.Clone()
			c.edit(output)
			report := comparePictures(t, source, batched(t, output), verify.Options{})
			if c.want == "" && !report.Same() || c.want != "" && !strings.Contains(report.String(), "  "+c.want) {
				t.Errorf("got\n%v\nwant %q", report, c.want)
			}
		})
	}
}

func TestPicturesExcuseAFightInTheSource(t *testing.T) {
	source := yard(t)
	source.Nodes[yardPoster].Translation[2] = -5
	for _, z := range []float64{-5.001, -4.999} {
		output := source.Clone()
		output.Nodes[yardPoster].Translation[2] = z
		if report := comparePictures(t, source, output, verify.Options{}); !report.Same() {
			t.Errorf("with the poster at %v:\n%v", z, report)
		}
	}
}

func TestPicturesFollowTheirTolerance(t *testing.T) {
	source := yard(t)
	output := source.Clone()
	editMaterial(output, timber, "pbrMetallicRoughness.baseColorFactor", "[0.5,0.2,0.1,1]")
	if report := comparePictures(t, source, output, verify.Options{PictureTolerance: 100}); !report.Same() {
		t.Errorf("within a tolerance of 100%%:\n%v", report)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := comparePictures(t, source, output, verify.Options{})
	runtime.GOMAXPROCS(5)
	report := comparePictures(t, source, output, verify.Options{})
	if report.String() != alone.String() || !slices.Equal(report.Pictures.Worst, alone.Pictures.Worst) {
		t.Errorf("one CPU gives\n%v\nand five\n%v", alone, report)
	}
	if got := report.Pictures; got.Differing < 95 || got.Worst[0].Material != `material 2 "timber"` {
		t.Errorf("got %v%% on %v, want nearly all on timber", got.Differing, got.Worst)
	}
}

func TestPicturesLookWhereTheyAreTold(t *testing.T) {
	source := yard(t)
	place := aabb.Box{Min: mgl64.Vec3{-1, 2, -6}, Max: mgl64.Vec3{1, 4, -4}}
	output := source.Clone()
	editMaterial(output, stucco, "emissiveFactor", "[1,0,0]")
	report := comparePictures(t, source, output, verify.Options{Changed: []aabb.Box{place}})
	if !strings.Contains(report.String(), "a close-up at (0, 3, -5): emission") {
		t.Errorf("got\n%v\nwant the place", report)
	}
}

func TestPicturesWeighTexelsByWhatTheyCover(t *testing.T) {
	const side = 256
	// floor is 10 units wide, and grey but for a white square of texels. A speck of it reads the middle of these.
	floor := func(white int, uvScale float32) *scene.Scene {
		m := texture.Image{Width: side, Height: side}
		for i := range side * side {
			value := byte(100)
			if x, y := i%side-(side-white)/2, i/side-(side-white)/2; min(x, y) >= 0 && max(x, y) < white {
				value = 255
			}
			m.Pix = append(m.Pix, value, value, value, 255)
		}
		g := new(scene.Geometry)
		var xyz, uvs []float32
		for _, p := range [][2]float32{{0, 0}, {0.03, 0}, {0, 0.03}, {-5, -5}, {5, -5}, {-5, 4.9}} {
			xyz = append(xyz, p[0], p[1], 0)
			uvs = append(uvs, 0.5+uvScale*p[0]/10, 0.5+uvScale*p[1]/10)
		}
		g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor(xyz, 3)).
			With(attrib.TexCoord0, scene.FloatAccessor(uvs, 2))
		l := sample.NewLevel()
		l.Images, l.Textures = []scene.Image{encoded(t, m.PNG)}, []scene.JSON{`{"source":0}`}
		l.Materials = []scene.Material{{JSON: `{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`}}
		l.Place(scene.None, "Floor", l.AddMesh(g, 0), 0, 0, 0)
		return l.Scene
	}
	for _, c := range []struct {
		name    string
		white   int
		uvScale float32
		same    bool
	}{
		{"four texels of a picture", 2, 1, true},
		{"a patch of a picture", 12, 1, false},
		{"four texels of a palette", 2, 0, false},
	} {
		report := comparePictures(t, floor(0, c.uvScale), floor(c.white, c.uvScale), verify.Options{})
		if report.Same() != c.same {
			t.Errorf("%s: got\n%v", c.name, report)
		}
	}
}

func TestPicturesAllowForRoundingRightInFrontOfTheCamera(t *testing.T) {
	view := frame.View{Position: mgl64.Vec3{0.025, 0.5, 0.55}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0}}
	view.FOV, view.Aspect = 60, 1
	crate := func(x float64) *scene.Scene {
		l := sample.NewLevel()
		l.Place(scene.None, "Crate", l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 1, 1, 1)), x, 0, 0)
		return l.Scene
	}
	for _, c := range []struct {
		moved, precision float64
		same             bool
	}{{0.002, 0.003, true}, {0.002, 0, false}, {0.02, 0.03, false}} {
		options := verify.Options{Pictures: true, Views: []frame.View{view}}
		options.Tolerance.Position = c.precision
		report, err := verify.Scenes(t.Context(), crate(0.5), crate(0.5+c.moved), options)
		if err != nil || report.Same() != c.same {
			t.Errorf("%+v: got %v, %v", c, report, err)
		}
	}
}

func TestPicturesJudgeANormalMapByItsTilt(t *testing.T) {
	tilted := func(red float64) *scene.Scene {
		s := yard(t)
		even := paint(t, func(_, _ float64) [3]float64 { return [3]float64{red, 128, 230} })
		s.Images[stuccoBumps] = encoded(t, even.PNG)
		return s
	}
	for _, c := range []struct {
		from, to float64
		same     bool
	}{{128, 132, false}, {210, 216, true}, {210, 226, false}} {
		if report := comparePictures(t, tilted(c.from), tilted(c.to), verify.Options{}); report.Same() != c.same {
			t.Errorf("%+v: got\n%v", c, report)
		}
	}
}

func TestPicturesPassASliverThatRoundingCanMake(t *testing.T) {
	withLine := func(width float32) *scene.Scene {
		l := sample.NewLevel()
		wood, line := l.AddMaterial("wood", 1, 1, 1, 1), new(scene.Geometry)
		xyz := []float32{0, 0, 0, 0.2, 0, 0, 0.1, width, 0}
		line.Attributes = line.Attributes.With(attrib.Position, scene.FloatAccessor(xyz, 3))
		l.Place(scene.None, "Crate", l.AddMesh(sample.Box(1, 1, 1), wood), 0, 0, 0)
		l.Place(scene.None, "Line", l.AddMesh(line, wood), 3, 0, 0)
		return l.Scene
	}
	var options verify.Options
	options.Tolerance.Position = 0.004
	for width, same := range map[float32]bool{0.007: true, 0.03: false} {
		if report := comparePictures(t, withLine(0), withLine(width), options); report.Same() != same {
			t.Errorf("at a width of %v: got\n%v", width, report)
		}
	}
}
