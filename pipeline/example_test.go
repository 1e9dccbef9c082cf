package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/pipeline"
)

func ExampleBatch() {
	options := pipeline.Options{Target: pipeline.Web, DryRun: true}
	options.Keep = []string{"Door*"}
	result, err := pipeline.Batch(context.Background(), "../testdata/village.glb", "out.glb", options)
	if err != nil {
		log.Fatal(err)
	}
	summary := result.Summary
	fmt.Println("cheaper by half:", summary.After.FrameCost < summary.Before.FrameCost/2)
	for _, left := range summary.LeftAlone {
		fmt.Println(left.Count, left.Reason)
	}
	// Output:
	// cheaper by half: true
	// 34 kept
	// 4 blended
	// 1 animated
	// 1 extras
}
