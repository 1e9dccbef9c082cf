// Command scenebatch merges a level's static meshes into spatially coherent
// batches, measures what that saves, and proves that nothing changed.
package main

import (
	"os"

	"github.com/scenebatch/scenebatch/internal/cli"
)

func main() { os.Exit(cli.Main()) }
