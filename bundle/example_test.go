package bundle_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

func ExampleWrite() {
	corners := scene.FloatAccessor([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, 3)
	triangle := &scene.Geometry{Attributes: scene.Attributes{{Semantic: attrib.Position, Accessor: corners}}}
	s, node := scene.New(), scene.NewNode("Sail")
	s.Meshes = []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: triangle, Material: scene.None}}}}
	node.Mesh = 0
	s.Nodes, s.Roots[0].Nodes = []scene.Node{node}, []int{0}

	folder, err := os.MkdirTemp("", "sail")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "sail.glb") // the ending picks the form
	if err := bundle.Write(context.Background(), s, path, bundle.Options{}); err != nil {
		log.Print(err)
	}
	file, _ := os.ReadFile(path)
	fmt.Printf("%s, %d bytes\n", file[:4], len(file))
	// Output: glTF, 440 bytes
}
