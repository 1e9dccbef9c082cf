package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

func ExampleScenes() {
	source := scene.New()
	source.Nodes, source.Roots[0].Nodes = []scene.Node{scene.NewNode("Spawn")}, []int{0}
	output := source.Clone()
	output.Nodes[0].Translation[1] = 2

	report, err := verify.Scenes(context.Background(), source, output, verify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, difference := range report.Differences {
		fmt.Println(difference)
	}
	// Output: node 0 "Spawn": transform: was at (0, 0, 0) and is at (0, 2, 0)
}
