package meshprep

import (
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// creasedQuad returns two triangles whose normals differ by tilt along their common edge.
func creasedQuad(tilt float32) *scene.Geometry {
	return &scene.Geometry{Attributes: scene.Attributes{}.
		With(attrib.Position, scene.FloatAccessor([]float32{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0}, 3)).
		With(attrib.Normal, scene.FloatAccessor(append(slices.Repeat([]float32{0, 0, 1}, 3), slices.Repeat([]float32{tilt, 0, 1}, 3)...), 3))}
}

func TestWeldingForCompression(t *testing.T) {
	for _, c := range []struct {
		compress bool
		tilt     float32
		stretch  float64
		vertices int
	}{{true, 0.001, 1, 4}, {false, 0.001, 1, 6}, {true, 0.01, 1, 6}, {true, 0.001, 20, 6}} {
		s := scene.New()
		s.Meshes, s.Nodes = []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: creasedQuad(c.tilt), Material: scene.None}}}}, []scene.Node{scene.NewNode("")}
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
	g := new(Worker).ForMirror(creasedQuad(0))
	if got, want := g.AppendList(nil), []uint32{0, 2, 1, 3, 5, 4}; !slices.Equal(got, want) {
		t.Errorf("indices %v, want %v", got, want)
	}
	if got, want := g.Positions()[:9], []float32{0, 0, 0, 1, 1, 0, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("positions %v, want %v", got, want)
	}
}
