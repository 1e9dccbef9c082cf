package process_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/scenebatch/scenebatch/process"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "game")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	assets, processed := filepath.Join(dir, "assets"), filepath.Join(dir, "processed")
	_ = os.Mkdir(assets, 0o777)
	_ = os.WriteFile(filepath.Join(assets, "ramp.obj"), []byte("v 0 0 0\nv 4 0 0\nv 0 2 1\nf 1 2 3\n"), 0o666)
	rules := "[[rule]]\ntype = 'mesh'\nsteps = ['bounds', 'meshlets']"
	_ = os.WriteFile(filepath.Join(assets, "scenebatch.toml"), []byte(rules), 0o666)

	attachBounds := func(_ context.Context, task *process.Task) error {
		task.Attach(".bounds", fmt.Append(nil, task.Mesh.Primitives[0].Bounds().Max))
		return nil
	}
	bounds := process.Step{Name: "bounds", Takes: process.Mesh, Version: "1", Run: attachBounds}
	if _, err := process.Run(ctx, assets, processed, process.Options{Steps: []process.Step{bounds}}); err != nil {
		log.Fatal(err)
	}

	ramp, err := process.Open(ctx, filepath.Join(processed, "ramp.obj#Mesh0"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ramp.Type, ramp.Meshlets[0].Count, string(ramp.Data["Mesh0.bounds"]))
	// Output: meshlets 1 [4 2 1]
}
