package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/inspect"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show what a file or one of its sub-assets holds",
		UsageText: "scenebatch inspect FILE[#Label] [options]",
		Description: `Prints the tree of nodes, and the meshes with their vertex layouts, materials, textures,
animations and extensions. Long lists are cut short; --all and --json hold everything.
A label or a name after # picks one scene, mesh, material, image or animation.

   scenebatch inspect level.glb
   scenebatch inspect level.glb --all | grep Door
   scenebatch inspect 'processed/house.gltf#Mesh0'`,
		Flags: append([]cli.Flag{
			boolFlag("all", "cut no list short"),
		}, optionFlags("Input")...),
		Action: runInspect,
	}
}

// inspectReport is what --json prints.
type inspectReport struct {
	File     string          `json:"file"`
	Bytes    int64           `json:"bytes"`
	SubAsset *assetdir.Asset `json:"subAsset,omitempty"`
	*inspect.Contents
	Warnings []diag.Message `json:"warnings"`
}

func runInspect(c *cli.Context) error {
	if c.NArg() != 1 {
		return usageError("inspect takes one file, and got %d: scenebatch inspect FILE[#Label]", c.NArg())
	}
	r := inspectReport{File: c.Args().First(), Warnings: []diag.Message{}}
	path, key, addressed := modeltree.SplitAddress(r.File)
	if _, err := os.Stat(r.File); err == nil {
		path, addressed = r.File, false // The # is part of a file's name.
	}
	options, err := readOptions(c, filepath.Dir(filepath.Clean(path)))
	if err != nil {
		return err
	}
	if addressed {
		err = r.readSubAsset(c.Context, path, key, options.Reading)
	} else {
		err = r.readFile(c.Context, options.Reading)
	}
	if err != nil {
		return err
	}
	printWarnings(r.Warnings)
	return report(c, r, func(w io.Writer) {
		r.printHeading(w)
		page := listing{Contents: r.Contents, w: w, rows: 20}
		if c.Bool("all") {
			page.rows = math.MaxInt32 / treeRows
		}
		page.print()
	})
}

func (r *inspectReport) readFile(ctx context.Context, options importer.Options) error {
	file, err := importer.Load(ctx, r.File, options)
	if err == nil {
		r.Bytes, r.Contents, r.Warnings = file.Size, inspect.Scene(file.Scene), append(r.Warnings, file.Messages...)
	}
	return err
}

func (r *inspectReport) readSubAsset(ctx context.Context, path, key string, options importer.Options) error {
	return process.Read(ctx, path, options, func(model *process.Reader) error {
		asset, err := model.Open(ctx, key)
		if err != nil {
			return err
		}
		if s := asset.Scene; len(s.Images) == 1 && len(s.Textures) == 0 {
			s.Textures = []scene.JSON{`{"source":0}`} // Images are listed by their textures.
		}
		r.SubAsset, r.Contents, r.Bytes = &asset.Asset, inspect.Scene(asset.Scene), 0
		for _, data := range asset.Data {
			r.Bytes += int64(len(data))
		}
		for i, texture := range r.Textures {
			if asset.Data != nil && texture.Image != scene.None {
				r.Textures[i].File = asset.Scene.Images[texture.Image].URI
			}
		}
		return nil
	})
}

func (r *inspectReport) printHeading(w io.Writer) {
	a := r.SubAsset
	if a == nil {
		fmt.Fprintf(w, "%s, %s\n", r.File, byteSize(float64(r.Bytes)))
		return
	}
	fmt.Fprintf(w, "%s: %s, %s %s", r.File, a.Label, a.Type, quoted(a.Name))
	if a.File == "" {
		fmt.Fprintln(w, ", not processed")
		return
	}
	fmt.Fprintf(w, ", %s in %s\n", byteSize(float64(r.Bytes)), strings.Join(a.Names(), ", "))
	if len(a.Steps) > 0 {
		fmt.Fprintf(w, "  steps: %s\n", strings.Join(a.Steps, ", "))
	}
	for _, m := range a.Meshlets {
		fmt.Fprintf(w, "  %s: %s of primitive %d\n", m.File, count(m.Count, "meshlet", "meshlets"), m.Primitive)
	}
	for _, c := range a.Chains {
		fmt.Fprintf(w, "  %s: %s, %d×%d in %s, %s, %s\n",
			c.File, c.Format, c.Width, c.Height, count(c.Levels, "level", "levels"), c.Kind, c.Alpha)
	}
	labels := map[string][]string{}
	for _, label := range slices.Sorted(maps.Keys(a.Needs)) {
		labels[a.Needs[label]] = append(labels[a.Needs[label]], label)
	}
	for _, kind := range slices.Sorted(maps.Keys(labels)) {
		fmt.Fprintf(w, "  needs %s: %s\n", kind, someOf(labels[kind]))
	}
}
