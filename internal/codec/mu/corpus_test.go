package mu_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

// census is an entry of expected.json: what an independent reader sees.
type census struct {
	Error, Name, Root                      string
	Version, Objects, Lights, Cameras      int
	Meshes, Submeshes, Vertices, Triangles int
	ColliderMeshes                         int          `json:"collider_meshes"`
	ColliderVertices                       int          `json:"collider_vertices"`
	ColliderTriangles                      int          `json:"collider_triangles"`
	MeshRenderers                          int          `json:"mesh_renderers"`
	ParticleEmitters                       int          `json:"particle_emitters"`
	Clips                                  []clipCensus `json:"animation_clips"`
	Skinned                                []skinCensus
	Colliders                              map[string]int
	Materials                              []materialCensus
	Textures                               []textureCensus
}

type skinCensus struct {
	Bones, Vertices int
	BindPoses       int `json:"bind_poses"`
}

type clipCensus struct {
	Name         string
	Curves, Keys int
}

type materialCensus struct {
	Name, Shader string
	Textures     map[string]int32
}

type textureCensus struct {
	Name string
	Type int
}

func triangles(m *mu.Mesh) (n int) {
	for _, indices := range m.Submeshes {
		n += len(indices) / 12
	}
	return n
}

func (c *census) addObject(o mu.Object) {
	if o.Mesh != nil {
		c.Meshes++
		c.Submeshes += len(o.Mesh.Submeshes)
		c.Vertices += o.Mesh.VertexCount
		c.Triangles += triangles(o.Mesh)
	}
	if r := o.Renderer; r != nil && r.Skin != nil {
		c.Skinned = append(c.Skinned, skinCensus{len(r.Bones), o.Mesh.VertexCount, len(o.Mesh.BindPoses) / 64})
	} else if r != nil {
		c.MeshRenderers++
	}
	for _, component := range o.Components {
		c.addComponent(component)
	}
}

func (c *census) addComponent(component mu.Component) {
	if shape, ok := strings.CutSuffix(component.Type(), "Collider"); ok {
		c.Colliders[shape]++
	}
	switch v := component.(type) {
	case *mu.MeshCollider:
		c.ColliderMeshes++
		c.ColliderVertices += v.Mesh.VertexCount
		c.ColliderTriangles += triangles(v.Mesh)
	case *mu.Light:
		c.Lights++
	case *mu.Camera:
		c.Cameras++
	case *mu.ParticleEmitter:
		c.ParticleEmitters++
	case *mu.Animation:
		for _, clip := range v.Clips {
			keys := 0
			for _, curve := range clip.Curves {
				keys += len(curve.Spline())
			}
			c.Clips = append(c.Clips, clipCensus{clip.Name, len(clip.Curves), keys})
		}
	}
}

func takeCensus(model *mu.Model) census {
	c := census{
		Version: model.Version, Name: model.Name, Root: model.Objects[0].Name, Objects: len(model.Objects),
		Clips: []clipCensus{}, Skinned: []skinCensus{}, Colliders: map[string]int{},
		Materials: []materialCensus{}, Textures: []textureCensus{},
	}
	for _, o := range model.Objects {
		c.addObject(o)
	}
	for _, m := range model.Materials {
		textures := map[string]int32{}
		for _, p := range m.Properties {
			if p.Kind == mu.TextureProperty {
				textures[p.Name] = p.Texture
			}
		}
		c.Materials = append(c.Materials, materialCensus{m.Name, m.Shader, textures})
	}
	for _, t := range model.Textures {
		c.Textures = append(c.Textures, textureCensus{t.Name, map[bool]int{true: 1}[t.NormalMap]})
	}
	return c
}

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestCorpus(t *testing.T) {
	index := corpus.Path(t, "corpus/mu/expected.json")
	var expected map[string]census
	if err := json.Unmarshal(read(t, index), &expected); err != nil || len(expected) == 0 {
		t.Fatalf("%d entries, error %v", len(expected), err)
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			model := decode(t, read(t, filepath.Join(filepath.Dir(index), name)))
			got := takeCensus(model)
			if want.Error == "" {
				equal(t, "census", got, want)
			} else if got.Triangles == 0 {
				t.Error("the geometry is lost")
			}
			flawed := want.Error != "" || name == "stockrevamp/24-77.mu"
			if flawed != (len(model.Flaws) > 0) {
				t.Errorf("flaws: %q", model.Flaws)
			}
		})
	}
}
