package meshprep

import (
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// creasedQuad returns two triangles whose normals, of about some length, differ by tilt along their common edge.
func creasedQuad(tilt, length float32) *scene.Geometry {
	positions := []float32{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0}
	straight, tilted := []float32{0, 0, length}, []float32{tilt * length, 0, length}
	normals := slices.Concat(straight, straight, straight, tilted, tilted, tilted)
	return &scene.Geometry{Attributes: scene.Attributes{}.
		With(attrib.Position, scene.FloatAccessor(positions, 3)).
		With(attrib.Normal, scene.FloatAccessor(normals, 3))}
}

func TestWeldingForCompression(t *testing.T) {
	for _, c := range []struct {
		compress     bool
		tilt, length float32
		stretch      float64
		vertices     int
	}{
		{true, 0.001, 1, 1, 4}, {false, 0.001, 1, 1, 6}, {true, 0.01, 1, 1, 6}, {true, 0.001, 1, 20, 6},
		{true, 1, 0.001, 1, 6}, {true, 1, 1e-30, 1, 6}, {true, 0.01, 0.1, 1, 6}, {true, 0.001, 0.001, 1, 4},
		{true, 0, 0, 1, 4},
	} {
		s := scene.New()
		quad := scene.Primitive{Geometry: creasedQuad(c.tilt, c.length), Material: scene.None}
		s.Meshes, s.Nodes = []scene.Mesh{{Primitives: []scene.Primitive{quad}}}, []scene.Node{scene.NewNode("")}
		s.Nodes[0].Mesh, s.Nodes[0].Scale[2] = 0, c.stretch
		prepared, _, err := Scene(t.Context(), s, Options{ForCompression: c.compress})
		if err != nil {
			t.Fatal(err)
		}
		if got := prepared.Meshes[0].Primitives[0].VertexCount(); got != c.vertices {
			t.Errorf("%+v: %d vertices", c, got)
		}
	}
}

func TestForMirror(t *testing.T) {
	g := new(Worker).ForMirror(creasedQuad(0, 1))
	if got, want := g.AppendList(nil), []uint32{0, 2, 1, 3, 5, 4}; !slices.Equal(got, want) {
		t.Errorf("indices %v, want %v", got, want)
	}
	if got, want := g.Positions()[:9], []float32{0, 0, 0, 1, 1, 0, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("positions %v, want %v", got, want)
	}
}
