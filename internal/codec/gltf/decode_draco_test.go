package gltf

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/draco"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// dracoFile has two triangles in view 0, a torus in view 1, the torus cut short
// in view 2, and four floats in view 3.
const dracoFile = `{"asset": {"version": "2.0"},
"extensionsUsed": ["KHR_draco_mesh_compression"], "extensionsRequired": ["KHR_draco_mesh_compression"],
"buffers": [{"uri": "coded-indices.drc", "byteLength": 59}, {"uri": "torus-bare.drc", "byteLength": 437},
	{"uri": "data:;base64,AACAPwAAAEAAAEBAAACAQA==", "byteLength": 16}],
"bufferViews": [{"buffer": 0, "byteLength": 59}, {"buffer": 1, "byteLength": 437}, {"buffer": 1,
"byteLength": 100}, {"buffer": 2, "byteLength": 16}],
"accessors": [
	{"componentType": 5123, "type": "SCALAR", "count": 6},
	{"componentType": 5126, "type": "VEC3", "count": 4},
	{"componentType": 5121, "type": "SCALAR", "count": 486},
	{"componentType": 5126, "type": "VEC3", "count": 100},
	{"componentType": 5126, "type": "SCALAR", "count": 4, "bufferView": 3},
	{"componentType": 5126, "type": "VEC3", "count": 1, "bufferView": 3},
	{"componentType": 5126, "type": "VEC2", "count": 4}],
"meshes": [{"name": "Rock", "primitives": [PRIMITIVES]}]}`

// packed returns a primitive whose positions are attribute 0 of a view.
func packed(view, positions int, members string) string {
	return fmt.Sprintf(
		`{%s "attributes": {"POSITION": %d}, "extensions": {%q: {"bufferView": %d, "attributes": {"POSITION": 0}}}}`,
		members, positions, extDraco, view)
}

func withPrimitives(primitives ...string) string {
	return strings.Replace(dracoFile, "PRIMITIVES", strings.Join(primitives, ","), 1)
}

func decodeDraco(t *testing.T, file string) (*scene.Scene, error) {
	s, _, err := Decode(t.Context(), []byte(file), func(uri string) ([]byte, error) {
		return fs.ReadFile(os.DirFS("../draco/testdata"), uri)
	})
	if err != nil {
		return nil, err
	}
	return s, validate.Scene(t.Context(), s)
}

func TestDracoPrimitivesBecomePlain(t *testing.T) {
	for name, primitive := range map[string]string{
		"list":       packed(0, 1, `"indices": 0,`),
		"strip":      packed(0, 1, `"indices": 0, "mode": 5,`),
		"no indices": packed(0, 1, ""),
		"fallback":   packed(0, 5, `"indices": 0,`),
	} {
		s, err := decodeDraco(t, withPrimitives(primitive))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		p := s.Meshes[0].Primitives[0]
		got, want := fmt.Sprint(p.AppendList(nil), p.Positions()), "[0 1 2 1 1 3] [0 0 0 300 0 0 0 -300 0 300 -300 -1]"
		if got != want {
			t.Errorf("%s: indices and positions are %s, want %s", name, got, want)
		}
		if p.Extensions != "" || len(s.Required) > 0 || s.Frozen != nil || s.Compression != extDraco {
			t.Errorf("%s: extensions %q, required %q, frozen %v, compression %q",
				name, p.Extensions, s.Required, s.Frozen, s.Compression)
		}
	}
}

func TestDracoStreamsKeepTheirOwnData(t *testing.T) {
	withHeat := strings.Replace(packed(0, 3, `"indices": 2,`), `"POSITION": 3`, `"POSITION": 3, "_HEAT": 4`, 1)
	s, err := decodeDraco(t, withPrimitives(packed(1, 3, `"indices": 2,`), withHeat, packed(1, 3, `"indices": 2,`),
		packed(0, 5, ""), `{"attributes": {"POSITION": 5}}`))
	if err != nil {
		t.Fatal(err)
	}
	primitives := s.Meshes[0].Primitives
	var vertices []int
	for _, p := range primitives {
		vertices = append(vertices, p.VertexCount())
	}
	if want := []int{81, 4, 81, 4, 1}; !slices.Equal(vertices, want) {
		t.Errorf("the primitives have %v vertices, want %v", vertices, want)
	}
	if primitives[0].Geometry != primitives[2].Geometry {
		t.Error("primitives with one stream do not share their geometry")
	}
	if got := primitives[1].Attributes.Floats("_HEAT"); !slices.Equal(got, []float32{1, 2, 3, 4}) {
		t.Errorf("the uncompressed attribute is %v, want [1 2 3 4]", got)
	}
}

func TestDracoErrorsNameThePrimitive(t *testing.T) {
	for primitive, want := range map[string]string{
		packed(2, 3, `"indices": 2,`):  "damaged Draco stream",
		packed(1, 3, `"indices": 0,`):  "162 triangles, not the 2 expected",
		packed(1, 1, ""):               "unpacks to more than",
		packed(9, 1, ""):               "buffer view is not among",
		packed(0, 99, ""):              "POSITION: its accessor is not among",
		packed(0, 1, `"indices": -1,`): "indices: its accessor is not among",
		packed(0, 6, ""):               "POSITION: it has 3 components in the Draco stream, and 2",
		packed(0, 1, `"mode": 1,`):     "for triangles, not for mode 1",
		strings.Replace(packed(0, 1, ""), `"POSITION": 0`, `"POSITION": 4294967296`,
			1): "POSITION: its attribute is not in the Draco stream",
	} {
		_, err := decodeDraco(t, withPrimitives(`{"attributes": {"POSITION": 5}}`, primitive))
		if err == nil || !strings.HasPrefix(err.Error(), `mesh 0 "Rock", primitive 1: `) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q of primitive 1", primitive, err, want)
		}
	}
}

func TestDracoCountsAreNotTrusted(t *testing.T) {
	file := strings.Replace(withPrimitives(packed(1, 3, "")), `"count": 100`, `"count": 1e9`, 1)
	if _, err := decodeDraco(t, file); err == nil || !strings.Contains(err.Error(), "which the file cannot hold") {
		t.Errorf("a billion vertices gave %v, want a refusal", err)
	}
}

// The streams have a fuzz target of their own. This one is for the JSON round them.
func FuzzDracoPrimitives(f *testing.F) {
	f.Add(packed(0, 1, `"indices": 0, "mode": 5,`))
	f.Add(packed(1, 3, `"indices": 2,`) + "," + packed(0, 3, `"targets": [{"POSITION": 1}],`) + "," + packed(1, 5, ""))
	f.Fuzz(func(t *testing.T, primitives string) {
		s, err := decodeDraco(t, withPrimitives(primitives))
		if err != nil {
			return
		}
		for g := range s.Bounds() {
			if list := g.AppendList(nil); len(list) > 0 && int(slices.Max(list)) >= g.VertexCount() {
				t.Errorf("index %d is beyond %d vertices", slices.Max(list), g.VertexCount())
			}
		}
	})
}

func TestDracoAttributesTakeTheirAccessorsFormat(t *testing.T) {
	unorm8 := vertexfmt.Format{Component: vertexfmt.Uint8, Normalized: true, Dimension: 1}
	for _, test := range []struct {
		stored draco.Attribute
		format vertexfmt.Format
		want   []float32
	}{
		{draco.Attribute{Type: draco.Uint8, Data: []byte{0, 255}}, unorm8, []float32{0, 1}},
		{draco.Attribute{Type: draco.Uint8, Data: []byte{0, 255}}, vertexfmt.Float(1), []float32{0, 255}},
		{
			draco.Attribute{Type: draco.Uint8, Normalized: true, Data: []byte{0, 255}}, vertexfmt.Float(1),
			[]float32{0, 1},
		},
		{draco.Attribute{Type: draco.Float32, Data: raw.Bytes([]float32{0, 255})}, unorm8, []float32{0, 1}},
		{
			draco.Attribute{Type: draco.Float32, Normalized: true, Data: raw.Bytes([]float32{0, 1})}, unorm8,
			[]float32{0, 1},
		},
		{
			draco.Attribute{Type: draco.Int32, Data: raw.Bytes([]int32{-3, 900})},
			vertexfmt.Format{Component: vertexfmt.Int16, Dimension: 1}, []float32{-3, 900},
		},
	} {
		test.stored.Components = 1
		array, err := dracoArray(&test.stored, 2, test.format)
		if err != nil || array.Format != test.format || !slices.Equal(array.Floats(), test.want) {
			t.Errorf("%+v as %v: %v %v, %v; want %v", test.stored, test.format, array.Format, array.Floats(),
				err, test.want)
		}
	}
}
