package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// generators are the inputs that this program builds.
func (b *bench) generators() map[string]func() *scene.Scene {
	return map[string]func() *scene.Scene{
		"tiny":                      tiny,
		"materials":                 manyMaterials,
		"parts":                     manyParts,
		"deep":                      deepHierarchy,
		"terrain":                   terrain,
		"halls, one texture edited": func() *scene.Scene { return editTexture(load(b.input("halls"))) },
		"halls, one mesh edited":    func() *scene.Scene { return editMesh(load(b.input("halls"))) },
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

// manyParts is 400,000 boxes in 20 materials, each box a mesh of its own size.
func manyParts() *scene.Scene {
	const materials = 20
	l, random := sample.NewLevel(), rand.New(rand.NewPCG(1, 0))
	for i := range materials {
		l.AddMaterial(fmt.Sprint("paint", i), float64(i)/materials, 0.5, 0.5, 1)
	}
	for i := range 400_000 {
		box := sample.Box(0.5+random.Float64(), 0.5+random.Float64(), 0.5+random.Float64())
		box.Attributes = box.Attributes[:2] // positions and normals, as from CAD
		mesh := l.AddMesh(box, random.IntN(materials))
		l.Place(scene.None, fmt.Sprint("part.", i), mesh, float64(i%632*2), 0, float64(i/632*2))
	}
	return l.Scene
}

func load(path string) *scene.Scene {
	return must(importer.Load(context.Background(), path, importer.Options{})).Scene
}

// editTexture changes one texel of the first image.
func editTexture(s *scene.Scene) *scene.Scene {
	m := must(texture.Decode(s.Images[0].Data))
	m.Pix[0] ^= 0xff
	s.Images[0].Data = must(m.PNG())
	s.Images[0].MimeType = "image/png"
	return s
}

// editMesh moves one vertex of the first mesh.
func editMesh(s *scene.Scene) *scene.Scene {
	g := s.Meshes[0].Primitives[0].Geometry
	positions := slices.Clone(g.Positions())
	positions[1] += 0.1
	g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor(positions, 3))
	return s
}
