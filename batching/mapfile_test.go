package batching_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func ExamplePlan_Map() {
	level := sample.NewLevel()
	crate := level.AddMesh(sample.Box(1, 1, 1), level.AddMaterial("wood", 0.5, 0.3, 0.1, 1))
	for i, name := range []string{"Crate", "Crate.001", "Door", "Crate.002"} {
		level.Place(scene.None, name, crate, 2*float64(i), 0, 0)
	}

	batched, plan, err := batching.Run(context.Background(), level.Scene, batching.Options{
		Patterns: scene.Patterns{Keep: []string{"Door*"}},
		Volumes:  []batching.Volume{{Name: "store", Min: []float64{-1, 0, -1}, Max: []float64{9, 3, 1}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, batch := range plan.Map(batched).Batches {
		for _, r := range batch.Ranges {
			fmt.Println(batch.Name, batch.Volume, r.Name, r.First, r.Count, r.Min, r.Max)
		}
	}
	// Output:
	// batch_wood_0 store Crate 0 36 [-0.5 0 -0.5] [0.5 1 0.5]
	// batch_wood_0 store Crate.001 36 36 [1.5 0 -0.5] [2.5 1 0.5]
	// batch_wood_0 store Crate.002 72 36 [5.5 0 -0.5] [6.5 1 0.5]
}
