package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/pipeline"
)

func ExampleImportAll() {
	assets, err := os.MkdirTemp("", "assets")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(assets)

	var options pipeline.Options
	options.Format = bundle.GLB
	inputs := []string{"../testdata/hazards/mirror-scale.gltf", "missing.obj"}
	result, err := pipeline.ImportAll(context.Background(), inputs, assets+"/", options)
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range result.Models {
		fmt.Println(model.Input, "meshes:", model.Meshes, "failed:", model.Err != nil)
	}
	// Output:
	// ../testdata/hazards/mirror-scale.gltf meshes: 1 failed: false
	// missing.obj meshes: 0 failed: true
}
