package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/process"
)

func processCommand() *cli.Command {
	return &cli.Command{
		Name:      "process",
		Usage:     "keep a tree of processed assets up to date",
		UsageText: "scenebatch process SOURCES -o DIR [options]",
		Description: `Turns each model below SOURCES into an asset folder, with each scene, mesh and image put
through the steps that the rules in scenebatch.toml give it. Only what has changed is redone.
A source that fails keeps its last good output; the exit code is then 1.

   scenebatch process assets/ --init
   scenebatch process assets/ -o processed/ --watch
   scenebatch inspect 'processed/scenes/house.gltf#Mesh0'`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{
				Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "keep the asset folders in `DIR`",
			},
			boolFlag("init", "write a commented scenebatch.toml into SOURCES, and do nothing else"),
			boolFlag("watch", "go on, and process what changes until interrupted"),
			boolFlag("force", "accept SOURCES that are empty or all new, and remove the earlier outputs"),
		}, optionFlags("Input", "Cleaning", "Selection", "Batches", "Meshes", "Vertices", "Textures")...),
		Action: runProcess,
	}
}

func runProcess(c *cli.Context) error {
	sources, output := c.Args().First(), c.String("output")
	switch {
	case c.Bool("init") && c.NArg() <= 1:
		return initProcess(c, cmp.Or(sources, "."))
	case c.NArg() != 1:
		return usageError("process takes one folder of sources, and got %d: scenebatch process SOURCES -o DIR",
			c.NArg())
	case output == "":
		return usageError("process needs an output: add -o processed/")
	}
	options := process.Options{
		Settings: c.String("config"), Force: c.Bool("force"),
		Override: func(o *pipeline.Options) error { return applyFlags(c, o) },
	}
	if c.Bool("watch") {
		return process.Watch(c.Context, sources, output, options, func(r *process.Report, err error) {
			if err == nil {
				err = printProcessed(c, r)
			}
			if err != nil {
				printFailure(nil, err)
			}
		})
	}
	var finish func()
	options.Progress, finish = progress(c, "processing")
	r, err := process.Run(c.Context, sources, output, options)
	finish()
	if err != nil {
		return err
	}
	if err := printProcessed(c, r); err != nil || len(r.Failed) == 0 {
		return err
	}
	return errReported
}

func initProcess(c *cli.Context, sources string) error {
	path, err := settings.WriteStarter(sources)
	if err != nil {
		return err
	}
	return report(c, map[string]string{"settings": path}, func(w io.Writer) { fmt.Fprintln(w, "wrote", path) })
}

func printProcessed(c *cli.Context, r *process.Report) error {
	printWarnings(r.Messages)
	for _, failure := range r.Failed {
		printFailure(nil, failure.Err)
	}
	return report(c, r, func(w io.Writer) {
		for _, source := range r.Removed {
			fmt.Fprintf(w, "%s: removed\n", source)
		}
		for _, p := range r.Processed {
			fmt.Fprintf(w, "%s: %s\n", p.Source, cmp.Or(someOf(p.Redone), "no sub-asset differs"))
		}
		fmt.Fprintf(w, "%d processed, %d unchanged, %d removed, %d failed\n",
			len(r.Processed), r.Unchanged, len(r.Removed), len(r.Failed))
	})
}

// someOf lists the first few labels, and counts the rest.
func someOf(labels []string) string {
	const most = 8
	if len(labels) <= most {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(labels[:most], ", "), number(float64(len(labels)-most)))
}
