package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

// input returns the path of a corpus level or of a generated input, which it makes on first use.
func (b *bench) input(name string) string {
	kits := map[string][]string{
		"city": {"city", "--objects", "40000"}, "city×10": {"city", "--objects", "400000"},
		"keep": {"dungeon", "--objects", "8000"}, "baked": {"dungeon", "--objects", "6000", "--unique"},
	}
	switch {
	case kits[name] != nil:
		return b.cached(name+".glb", func(path string) {
			run(append([]string{b.tools(), "makelevel", kits[name][0], path}, kits[name][1:]...)...)
		})
	case generated()[name] != nil:
		// A child inherits its parent's peak memory, so this process must stay small.
		return b.cached(name+".glb", func(path string) { run(must(os.Executable()), "-build", name, path) })
	case name == "halls":
		return b.cached(name+".glb", func(path string) { run(b.tools(), "makemap", name, path) })
	case name == "GameData":
		return b.cached(name, b.modFolder)
	case name == "terrain.obj":
		return b.cached(name, func(path string) {
			run("go", "test", "./internal/codec/obj",
				"-run=^$", "-bench=Decode/triangles", "-benchtime=1x", "-terrain", path)
		})
	}
	return must(filepath.Glob(filepath.Join(b.shared, "corpus", "*levels", name+".glb")))[0]
}

func generated() map[string]func() *scene.Scene {
	return map[string]func() *scene.Scene{
		"tiny": tiny, "materials": manyMaterials, "deep": deepHierarchy, "terrain": terrain,
	}
}

func (b *bench) cached(name string, generate func(path string)) string {
	path := filepath.Join(b.work, name)
	if _, err := os.Stat(path); err != nil {
		generate(path)
	}
	return path
}

// modFolder is 3,500 copies of the corpus's .mu models, without their textures.
func (b *bench) modFolder(path string) {
	root := filepath.Join(b.shared, "corpus", "mu")
	models := must(doublestar.Glob(os.DirFS(root), "**/*.mu"))
	for i := range 3500 {
		model := models[i%len(models)]
		target := filepath.Join(path, fmt.Sprint("mod", i/len(models)), model)
		check(os.MkdirAll(filepath.Dir(target), 0o777))
		check(os.WriteFile(target, must(os.ReadFile(filepath.Join(root, model))), 0o666))
	}
}

func tiny() *scene.Scene {
	l := sample.NewLevel()
	box := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 0.3, 0.2, 0.1, 1))
	l.Place(l.Place(scene.None, "Crate", box, 0, 0, 0), "Crate.001", box, 0, 1, 0)
	return l.Scene
}

// manyMaterials is 100,000 boxes, each in a material of its own.
func manyMaterials() *scene.Scene {
	l, box, random := sample.NewLevel(), sample.Box(1, 1, 1), rand.New(rand.NewPCG(1, 0))
	for i := range 100_000 {
		red, green := float64(random.IntN(1000))/1000, float64(random.IntN(1000))/1000
		material := l.AddMaterial(fmt.Sprint("paint", i), red, green, 0.5, 1)
		l.Place(scene.None, fmt.Sprint("box.", i), l.AddMesh(box, material), float64(i%316*2), 0, float64(i/316*2))
	}
	return l.Scene
}

// deepHierarchy is a chain of 10,000 boxes, each the child of the one before.
func deepHierarchy() *scene.Scene {
	l, parent := sample.NewLevel(), scene.None
	box := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("iron", 0.5, 0.5, 0.5, 1))
	for i := range 10_000 {
		parent = l.Place(parent, fmt.Sprint("link.", i), box, 1, 0, float64(i/100%2*2-1))
	}
	return l.Scene
}

// terrain is one mesh of 10 million triangles.
func terrain() *scene.Scene {
	l := sample.NewLevel()
	ground := l.AddMesh(sample.Ground(1000, 2237), l.AddMaterial("grass", 0.2, 0.5, 0.1, 1))
	l.Place(scene.None, "Terrain", ground, 0, 0, 0)
	return l.Scene
}
