package render

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// triangles returns a scene in which nodes with some names all draw one triangle.
func triangles(names ...string) *scene.Scene {
	s, g := scene.New(), new(scene.Geometry)
	g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor([]float32{-1, -1, 0, 1, -1, 0, 0, 1, 0}, 3))
	s.Meshes = []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: g, Material: scene.None}}}}
	for i, name := range names {
		s.Nodes = append(s.Nodes, scene.NewNode(name))
		s.Nodes[i].Mesh = 0
		s.Roots[0].Nodes = append(s.Roots[0].Nodes, i)
	}
	return s
}

func newLevel(t *testing.T, s *scene.Scene) *Level {
	t.Helper()
	marked, err := marks.Find(s, s.Tree(), scene.Patterns{})
	if err != nil {
		t.Fatal(err)
	}
	level, err := New(t.Context(), s, NewImages(), marked)
	if err != nil {
		t.Fatal(err)
	}
	return level
}

func TestOnlyWhatEnginesDrawIsListed(t *testing.T) {
	s := triangles("Wall-col", "Wall-colonly", "UCX_Wall_01", "Street_collider",
		"Tree_LOD0", "Tree_LOD1", "Ghost", "Grass", "Far leaves")
	s.Roots[0].Nodes, s.Nodes[5].Children = s.Roots[0].Nodes[:8], []int{8}
	s.Nodes[6].Extensions = `{"KHR_node_visibility":{"visible":false}}`
	s.Nodes[7].Instances = scene.Attributes{}.With("TRANSLATION", scene.FloatAccessor([]float32{0, 0, 0, 5, 0, 0}, 3))
	level := newLevel(t, s)
	var got []string
	for i := range level.Objects {
		got = append(got, level.DescribeObject(i))
	}
	want := []string{
		`node 0 "Wall-col"`, `node 4 "Tree_LOD0"`, `node 7 "Grass", instance 0`, `node 7 "Grass", instance 1`,
	}
	if !slices.Equal(got, want) || level.Bounds.Max[0] != 6 {
		t.Errorf("got %q up to x = %v, want %q up to 6", got, level.Bounds.Max[0], want)
	}
}

func TestSkinsAndMorphsAreDrawnAtRest(t *testing.T) {
	s := triangles("Body")
	s.Nodes = append(s.Nodes, scene.NewNode("Bone"))
	s.Nodes[0].Skin, s.Nodes[0].Weights = 0, []float64{0.5}
	s.Nodes[0].Translation[2] = 100 // which a skin ignores
	s.Nodes[1].Translation[2] = 2
	s.Skins = []scene.Skin{{Joints: []int{1}}}
	g := s.Meshes[0].Primitives[0].Geometry
	g.Attributes = g.Attributes.With(attrib.Joints0, scene.FloatAccessor(make([]float32, 12), 4)).
		With(attrib.Weights0, scene.FloatAccessor(slices.Repeat([]float32{1, 0, 0, 0}, 3), 4))
	moves := scene.FloatAccessor(slices.Repeat([]float32{0, 0, 2}, 3), 3)
	g.Targets = []scene.Attributes{scene.Attributes{}.With(attrib.Position, moves)}
	view := frame.View{Position: mgl64.Vec3{0, 0, 10}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0}}
	view.Height = 1
	if got := newLevel(t, s).Draw(view, 1, 1).Pixels[0].Depth; got != 7 {
		t.Errorf("got a depth of %v, want 7", got)
	}
}

func TestImagesStayWithinTheirBudget(t *testing.T) {
	images := NewImages()
	images.budget = 2 << 20
	random := rand.NewChaCha8([32]byte{})
	var files []scene.Image
	var texels [][]byte
	for range 4 {
		m := texture.Image{Width: 512, Height: 512, Pix: slices.Repeat([]byte{255}, 4*512*512)}
		_, _ = random.Read(m.Pix[:64])
		data, err := m.PNG()
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, scene.Image{Data: data})
		texels = append(texels, m.Pix)
	}
	for _, i := range []int{0, 1, 2, 3, 0, 2} {
		m := images.open(t.Context(), &files[i], true)
		if m.Load(3)[3].Pix == nil || !slices.Equal(m.Load(0)[0].Pix, texels[i]) {
			t.Fatalf("image %d has lost texels", i)
		}
		held := 0
		for _, cached := range images.opened {
			held += largeBytes(cached.chain)
		}
		if held > images.budget {
			t.Fatalf("after image %d, %d bytes are held", i, held)
		}
	}
	copied := scene.Image{Data: slices.Clone(files[0].Data)}
	if images.open(t.Context(), &copied, true) != images.open(t.Context(), &files[0], true) {
		t.Error("a copy of an image is decoded again")
	}
}
