package cli

import (
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/inspect"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show what a file holds",
		UsageText: "scenebatch inspect FILE [options]",
		Description: `Prints the tree of nodes, and the meshes with their vertex layouts, materials, textures,
animations and extensions. Long lists are cut short; --all and --json hold everything.

   scenebatch inspect level.glb
   scenebatch inspect level.glb --all | grep Door`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "cut no list short", DisableDefaultText: true},
		}, optionFlags("Input")...),
		Action: runInspect,
	}
}

// inspectReport is what --json prints.
type inspectReport struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
	*inspect.Contents
	Warnings []diag.Message `json:"warnings"`
}

func runInspect(c *cli.Context) error {
	if c.NArg() != 1 {
		return usageError("inspect takes one file, and got %d: scenebatch inspect FILE", c.NArg())
	}
	path := c.Args().First()
	options, err := readOptions(c, filepath.Dir(path))
	if err != nil {
		return err
	}
	file, err := importer.Load(c.Context, path, options.Reading)
	if err != nil {
		return err
	}
	printWarnings(file.Messages)
	r := inspectReport{path, file.Size, inspect.Scene(file.Scene), append([]diag.Message{}, file.Messages...)}
	return report(c, r, func(w io.Writer) {
		fmt.Fprintf(w, "%s, %s\n", r.File, byteSize(float64(r.Bytes)))
		page := listing{Contents: r.Contents, w: w, rows: 20}
		if c.Bool("all") {
			page.rows = math.MaxInt32 / treeRows
		}
		page.print()
	})
}
