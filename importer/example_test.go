package importer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/importer"
)

func ExampleLoad() {
	level, err := importer.Load(context.Background(), "../testdata/village.glb", importer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	s := level.Scene
	fmt.Println(len(s.Nodes), "nodes,", len(s.Meshes), "meshes, and the clip", s.Animations[0].Name)
	// Output: 859 nodes, 8 meshes, and the clip DoorOpen
}
