package tangents_test

import (
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/tangents"
)

// Two triangles whose U is mirrored at their shared edge, from vertex 0 to 1.
func ExampleForVertices() {
	mesh := tangents.Mesh{
		Positions: []float32{0, 0, 0, 0, 1, 0, -1, 0, 0, 1, 0, 0},
		Normals:   []float32{0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1},
		UVs:       []float32{1, 1, 1, 0, 0, 1, 0, 1},
		Indices:   []uint32{0, 1, 2, 0, 3, 1},
	}
	result, err := tangents.ForVertices(mesh, tangents.Options{VDown: true}) // as in glTF
	if err != nil {
		log.Fatal(err)
	}
	positions := tangents.Extend(mesh.Positions, 3, result.Sources) // likewise every other attribute

	fmt.Println("indices", result.Indices)
	for v := range len(positions) / 3 {
		fmt.Println(v, positions[3*v:][:3], result.Tangents[4*v:][:4])
	}
	// Output:
	// indices [0 1 2 4 3 5]
	// 0 [0 0 0] [1 0 0 1]
	// 1 [0 1 0] [1 0 0 1]
	// 2 [-1 0 0] [1 0 0 1]
	// 3 [1 0 0] [-1 0 0 -1]
	// 4 [0 0 0] [-1 0 0 -1]
	// 5 [0 1 0] [-1 0 0 -1]
}
