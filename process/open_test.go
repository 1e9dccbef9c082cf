package process_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
)

func TestOneAddressServesASourceAndItsOutput(t *testing.T) {
	p, s := newProject(t), house(1)
	s.Meshes[0].Name = "Dome #2"
	p.addHouse("c#/house.glb")
	p.add("c#/house.glb", s)
	p.run("")
	for _, tree := range []string{p.assets, p.processed} {
		open := func(key string) (*process.Asset, error) {
			return process.Open(t.Context(), filepath.Join(tree, "c#", "house.glb")+"#"+key)
		}
		for key, want := range map[string]string{
			"Mesh1": "Mesh1 1 1 1", "Dome #2": "Mesh0 1 1 1", "material:wood": "Material1 0 1 1",
			"Image0": "Image0 0 0 1", "Root": "Root 2 2 2",
		} {
			asset, err := open(key)
			check(t, err)
			s := asset.Scene
			if got := fmt.Sprint(asset.Label, " ", len(s.Meshes), len(s.Materials), len(s.Images)); got != want {
				t.Errorf("%s: got %s, want %s", key, got, want)
			}
		}
		if _, err := open("Mesh2"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
		if _, err := open("wood"); err == nil || !strings.Contains(err.Error(), "both Image1 and Material1") {
			t.Errorf("got %v", err)
		}
	}
}

func crates(count int) *scene.Scene {
	l := sample.NewLevel()
	wood := l.AddMaterial("wood", 1, 1, 1, 1)
	for i := range count {
		l.Place(scene.None, "Crate", l.AddMesh(sample.Box(1, 1+float64(i), 1), wood), float64(i), 0, 0)
		l.Meshes[i].Name = fmt.Sprint("Crate", i)
	}
	return l.Scene
}

func BenchmarkOpen(b *testing.B) {
	for _, count := range []int{10, 10_000} {
		p := newProject(b)
		p.add("crates.glb", crates(count))
		p.run("")
		for _, key := range []string{"Mesh", "Crate"} {
			b.Run(fmt.Sprint(key, "/of-", count), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					p.open(fmt.Sprint("crates.glb#", key, i*7919%count))
				}
			})
		}
	}
}

func BenchmarkUnchanged2000(b *testing.B) {
	p := newProject(b)
	for i := range 2000 {
		p.addHouse(fmt.Sprintf("%d/house%d.gltf", i/20, i))
	}
	p.run("")
	time.Sleep(2 * time.Second) // Files that are newer than this are read to be sure.
	p.run("=2000")
	for b.Loop() {
		p.run("=2000")
	}
}

func FuzzRules(f *testing.F) {
	f.Add(rules("path='**/*.glb';name='D*';steps=['tangents','meshlets'];meshlet-vertices=9",
		"label='Image0';steps=['limit'];max-size=1;options={a='b'}"))
	f.Add("exclude=['drafts']\n" + rules("type='scene';steps=['batch','bake']"))
	p := newProject(f)
	p.addHouse("house.glb")
	f.Fuzz(func(t *testing.T, text string) {
		p := project{TB: t, assets: p.assets, processed: t.TempDir()}
		p.write("scenebatch.toml", text)
		report, err := process.Run(t.Context(), p.assets, p.processed, p.options)
		if err == nil && len(report.Processed) > 0 && len(report.Processed[0].Redone) > 0 {
			p.open("house.glb#Scene0")
		}
	})
}

func TestMeshletsFitTheVerticesAsTheyAreStored(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules("name='Dome';steps=['meshlets','compress'];precision=0.05;meshlet-vertices=12"))
	p.run("")
	dome := p.open("house.glb#Dome")
	positions, file := dome.Scene.Meshes[0].Primitives[0].Positions(), dome.Data["Mesh0.meshlets"]
	words, floats := raw.As[uint32](file), raw.As[float32](file)
	count, triangles := int(words[4]), uint32(0)
	for record := 8; record < 8+12*count; record += 12 {
		triangles += words[record+11]
		for _, vertex := range words[8+12*count:][words[record+8]:][:words[record+9]] {
			offset := mgl32.Vec3(positions[3*vertex:]).Sub(mgl32.Vec3(floats[record:]))
			if offset.Len() > floats[record+3] {
				t.Fatalf("vertex %d lies %v from the centre of a sphere of radius %v",
					vertex, offset.Len(), floats[record+3])
			}
		}
	}
	if triangles != 256 {
		t.Errorf("the meshlets hold %d triangles, want 256", triangles)
	}
}
