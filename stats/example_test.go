package stats_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/stats"
)

func Example() {
	ctx := context.Background()
	level, err := importer.Load(ctx, "../testdata/village.glb", importer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fromAbove := stats.View{
		Position: [3]float64{60, 200, 60}, Forward: [3]float64{0, -1, 0}, Up: [3]float64{0, 0, -1}, FOV: 60, Aspect: 1,
	}
	files := []stats.File{{Name: "village.glb", Scene: level.Scene}}
	report, err := stats.Compare(ctx, files, stats.Options{Views: []stats.View{fromAbove}})
	if err != nil {
		log.Fatal(err)
	}
	for _, over := range report.Check(0, stats.Budget{Draws: new(200)}) {
		most := over.Worst.Materials[0]
		fmt.Println(over.Value, over.Limit, "of which", most.Draws, "are", most.Name)
	}
	// Output: 858 draws of which 397 are material 0 "wood"
}
