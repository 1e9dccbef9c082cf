package browser_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

var targets = map[browser.Engine]pipeline.Target{
	browser.Babylon:    pipeline.Babylon,
	browser.PlayCanvas: pipeline.PlayCanvas,
}

// yard repeats meshes in every way that decides whether an engine shares a call:
// turned, stretched, mirrored, below a mirror, blended, and with two primitives.
func yard() *scene.Scene {
	l, random := sample.NewLevel(), rand.New(rand.NewPCG(5, 5))
	stone, wood := l.AddMaterial("stone", 0.7, 0.7, 0.6, 1), l.AddMaterial("wood", 0.7, 0.4, 0.1, 1)
	axle := l.AddMesh(sample.Ball(0.9, 8), stone)
	beam := scene.Primitive{Geometry: sample.Box(4, 0.6, 0.6), Material: wood}
	l.Meshes[axle].Primitives = append(l.Meshes[axle].Primitives, beam)
	meshes := []int{
		axle,
		l.AddMesh(sample.Box(2, 2, 0.2), l.AddMaterial("glass", 0.3, 0.6, 1, 0.5)),
		l.AddMesh(sample.Ball(1.2, 10), wood),
		l.AddMesh(sample.Box(1, 2.5, 2), stone),
		l.AddMesh(sample.Ball(1, 9), stone),
	}
	mirror := l.Place(scene.None, "", scene.None, 0, 0, 0)
	l.Nodes[mirror].Scale = mgl64.Vec3{1, 1, -1}
	const side, spacing = 9, 4.0
	for i := range side * side {
		parent, z := scene.None, float64(i/side)*spacing
		if i%7 == 6 {
			parent, z = mirror, -z
		}
		kind := i % len(meshes)
		node := &l.Nodes[l.Place(parent, "", meshes[kind], float64(i%side)*spacing, random.Float64(), z)]
		sin, cos := math.Sincos(math.Pi * random.Float64())
		node.Rotation = mgl64.Vec4{0.2 * sin, sin, 0, cos}.Normalize()
		if kind >= 3 {
			node.Scale[1] = 0.5 + random.Float64()
		}
		if i%3 == 2 {
			node.Scale[0] = -1
		}
	}
	return l.Scene
}

// glazedYard has a transmissive box, for which an engine may draw the rest again.
func glazedYard() *scene.Scene {
	l := sample.Level{Scene: yard()}
	const glass = `{"extensions":{"KHR_materials_transmission":{"transmissionFactor":1}}}`
	l.Materials = append(l.Materials, scene.Material{JSON: glass})
	l.Place(scene.None, "", l.AddMesh(sample.Box(1, 1, 1), len(l.Materials)-1), 14, 0, 14)
	return l.Scene
}

func load(t *testing.T, path string) *scene.Scene {
	t.Helper()
	loaded, err := importer.Load(t.Context(), path, importer.Options{})
	orFail(t, err)
	return loaded.Scene
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(corpus.Root(t), "testdata", name)
}

// mustShare leaves no room for copies, and makes draws dear, so that all is instanced that can be.
func mustShare() pipeline.Options {
	options := pipeline.Options{SizeLimit: sizing.Size{Bytes: 100e3}}
	options.Instancing, options.DrawCost = true, new(1e5)
	return options
}

func hasInstances(s *scene.Scene) bool {
	return slices.ContainsFunc(s.Nodes, func(node scene.Node) bool { return len(node.Instances) > 0 })
}
