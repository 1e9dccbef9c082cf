package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

// objSurface is all that a model draws in one material.
type objSurface struct {
	triangles int
	area      float64
	positions []float32
	color     string
	image     []byte
}

func (s *objSurface) add(positions []float32, indices []uint32) {
	s.positions = append(s.positions, positions...)
	s.triangles += len(indices) / 3
	at := func(i uint32) mgl32.Vec3 { return mgl32.Vec3(positions[3*i:]) }
	for t := range slices.Chunk(indices, 3) {
		s.area += float64(at(t[1]).Sub(at(t[0])).Cross(at(t[2]).Sub(at(t[0]))).Len()) / 2
	}
}

func (s *objSurface) summary(name string) string {
	return fmt.Sprintf("%q: %d triangles coloured %s", name, s.triangles, s.color)
}

func assimpSurfaces(t *testing.T, model string) map[string]objSurface {
	dump := filepath.Join(t.TempDir(), "dump.json")
	if out, err := exec.CommandContext(t.Context(), corpus.Program(t, "assimp"), "export", model, dump, "-fassjson",
		"-tri").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(dump)
	if err != nil {
		t.Fatal(err)
	}
	var read struct {
		Materials []json.RawMessage
		Meshes    []struct {
			MaterialIndex int
			Vertices      []float32
			Faces         [][]uint32
		}
	}
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	surfaces := map[string]objSurface{}
	for _, mesh := range read.Meshes {
		property := func(key string) gjson.Result {
			return gjson.GetBytes(read.Materials[mesh.MaterialIndex], `properties.#(key=="`+key+`").value`)
		}
		name := strings.ToValidUTF8(property("?mat.name").Str, "\uFFFD")
		s, color := surfaces[name], property("$clr.diffuse").Array()
		s.add(mesh.Vertices, slices.Concat(mesh.Faces...))
		s.color = fmt.Sprintf("%.4f", []float64{color[0].Num, color[1].Num, color[2].Num, property("$mat.opacity").Num})
		if file := property("$tex.file").Str; file != "" {
			s.image, err = os.ReadFile(filepath.Join(filepath.Dir(model), withSlashes(file)))
			if err != nil {
				t.Fatal(err)
			}
		}
		surfaces[name] = s
	}
	return surfaces
}

func ownSurfaces(t *testing.T, model string) map[string]objSurface {
	result, err := Load(t.Context(), model, Options{})
	if err != nil {
		t.Fatal(err)
	}
	surfaces := map[string]objSurface{}
	for _, mesh := range result.Scene.Meshes {
		for _, p := range mesh.Primitives {
			material := result.Scene.Material(p.Material)
			s := surfaces[material.Name()]
			s.add(p.Positions(), p.AppendList(nil))
			s.color = fmt.Sprintf("%.4f", material.View().BaseColor)
			for _, slot := range material.Slots() {
				s.image = result.Scene.Images[result.Scene.Textures[slot.Texture].Get("source").Int()].Data
			}
			surfaces[material.Name()] = s
		}
	}
	return surfaces
}

func TestOBJModelsAgreeWithAssimp(t *testing.T) {
	for _, model := range corpus.Glob(t, "corpus/models/*/*.obj") {
		t.Run(filepath.Base(model), func(t *testing.T) {
			theirs, ours := assimpSurfaces(t, model), ownSurfaces(t, model)
			printsAs(t, len(ours), fmt.Sprint(len(theirs)))
			for name, want := range theirs {
				got := ours[name]
				printsAs(t, got.summary(name), want.summary(name))
				a, b := aabb.Of(got.positions), aabb.Of(want.positions)
				if !(a.Min.Sub(b.Min).Len()+a.Max.Sub(b.Max).Len() < 1e-4*b.Diagonal()) { // assimp prints six digits
					t.Errorf("%q: bounds %v, want %v", name, a, b)
				}
				if math.Abs(got.area-want.area) > 1e-4*want.area || !bytes.Equal(got.image, want.image) {
					t.Errorf("%q: area %v and %d bytes of image, want %v and %d",
						name, got.area, len(got.image), want.area, len(want.image))
				}
			}
		})
	}
}
