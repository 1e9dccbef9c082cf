package verify_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// terrain is one mesh of ten million triangles, in rows or in no order.
func terrain(shuffled bool) *scene.Scene {
	const side = 2237
	var positions []float32
	var triangles [][3]uint32
	for i := range uint32((side + 1) * (side + 1)) {
		row := uint32(side + 1)
		positions = append(positions, float32(i%row), 0, float32(i/row))
		if i%row < row-1 && i/row < row-1 {
			triangles = append(triangles, [3]uint32{i, i + row, i + 1}, [3]uint32{i + 1, i + row, i + row + 1})
		}
	}
	if shuffled {
		rand.New(rand.NewPCG(1, 0)).Shuffle(len(triangles), func(i, k int) {
			triangles[i], triangles[k] = triangles[k], triangles[i]
		})
	}
	g := &scene.Geometry{Indices: scene.IndexAccessor(raw.Cast[uint32](triangles), len(positions)/3)}
	put(g, "POSITION", 3, positions...)
	return drawing(g)
}

// markedChain nests marked panels, each in a material of its own.
func markedChain(length int) *scene.Scene {
	s, g := scene.New(), panel()
	s.Roots[0].Nodes = []int{0}
	for i := range length {
		node := scene.NewNode("link")
		node.Mesh, node.Extras, node.Translation[0] = i, `{"strength":1}`, 1
		if i+1 < length {
			node.Children = []int{i + 1}
		}
		s.Nodes, s.Meshes = append(s.Nodes, node), append(s.Meshes, scene.Mesh{
			Primitives: []scene.Primitive{{Geometry: g, Material: i}},
		})
		s.Materials = append(s.Materials, scene.Material{
			JSON: scene.JSON(fmt.Sprintf(`{"name":"m%d","pbrMetallicRoughness":{"metallicFactor":0}}`, i)),
		})
	}
	return s
}

func BenchmarkScenes(b *testing.B) {
	for name, build := range map[string]func() (source, output *scene.Scene){
		"10M triangles":          func() (_, _ *scene.Scene) { return terrain(false), terrain(false) },
		"10M shuffled triangles": func() (_, _ *scene.Scene) { return terrain(true), terrain(false) },
		"100k marked nodes":      func() (_, _ *scene.Scene) { return markedChain(100_000), markedChain(100_000) },
	} {
		b.Run(name, func(b *testing.B) {
			source, output := build()
			for b.Loop() {
				report, err := verify.Scenes(b.Context(), source, output, verify.Options{})
				if err != nil || !report.Same() {
					b.Fatal(report, err)
				}
			}
		})
	}
}
