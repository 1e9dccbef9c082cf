package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/stats"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "measure what a frame costs, compare files, check a budget",
		UsageText: "scenebatch stats FILE... [options]",
		Description: `Places views in the first file, and counts what each file draws in them after culling.
A budget applies to the only file, or to all but the first. Over budget is exit code 3.

   scenebatch stats level.glb out.glb packed.glb
   scenebatch stats out.glb --culling sphere --views cameras --max-draws 200
   scenebatch stats level.glb out.glb --html report.html`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name: "format", Value: "table", Usage: "print the figures in a `FORM`: table, csv or markdown",
			},
			&cli.StringSliceFlag{
				Name: "map", TakesFile: true, KeepSpace: true,
				Usage: "cull each object of a batch, by the `FILE` that batch --map wrote",
			},
		}, optionFlags(
			"Input", "Views", "Budget",
			"draw-cost", "culling", "auto-instancing", "unculled-instances", "target", "html",
		)),
		Action: runStats,
	}
}

func runStats(c *cli.Context) error {
	if c.NArg() == 0 {
		return usageError("stats needs a file to measure: scenebatch stats FILE [FILE...]")
	}
	var format string
	if err := enum.Set(&format, []byte(c.String("format")), "table", "csv", "markdown"); err != nil {
		return usageError("--format: %w", err)
	}
	if c.Bool("json") && c.IsSet("format") {
		return usageError("--json and --format ask for different output; leave one of them out")
	}
	options, err := readOptions(c, filepath.Dir(filepath.Clean(c.Args().First())), "format", "map")
	if err != nil {
		return err
	}
	factors := []float64{options.MaxSize.Factor, options.MaxGPUMemory.Factor}
	for i, flag := range []string{"max-size", "max-gpu-memory"} {
		if c.NArg() == 1 && c.IsSet(flag) && factors[i] > 0 {
			return usageError("--%s %s is a multiple of the first file, so it needs two: "+
				"scenebatch stats SOURCE OUTPUT", flag, c.String(flag))
		}
	}
	result, err := pipeline.Stats(c.Context, c.Args().Slice(), c.StringSlice("map"), options)
	if err != nil {
		return err
	}
	printWarnings(result.Messages)
	printer := map[string]func(io.Writer, *pipeline.Comparison){
		"table": printTable, "csv": printCSV, "markdown": printMarkdown,
	}[format]
	if err := report(c, result, func(w io.Writer) { printer(w, result) }); err != nil || len(result.Overruns) == 0 {
		return err
	}
	for _, overrun := range result.Overruns {
		fmt.Fprint(os.Stderr, harmless("scenebatch: "+describeOverrun(&overrun, result.Views)))
	}
	return checkFailed(errReported)
}

func describeOverrun(o *stats.Overrun, views []stats.View) string {
	value, budget := number(float64(o.Value)), number(float64(o.Budget))
	if where, ok := map[string]string{"size": "", "gpu-memory": " of GPU memory"}[o.Limit]; ok {
		return fmt.Sprintf("%s: %s (%s bytes)%s, over the budget of %s (%s bytes)\n",
			o.File, byteSize(float64(o.Value)), value, where, byteSize(float64(o.Budget)), budget)
	}
	var text strings.Builder
	view := &views[o.Worst.View]
	fmt.Fprintf(&text, "%s: %s %s, over the budget of %s\n", o.File, value, o.Limit, budget)
	fmt.Fprintf(&text, "  in %s, at %.6g looking along %.2f; %s of %s over\n",
		viewset.Describe(views, o.Worst.View), view.Position, view.Forward.Normalize(),
		number(float64(o.Worst.ViewsOver)), count(len(views), "view is", "views are"))
	fmt.Fprintf(&text, "%9s%12s\n", "draws", "triangles")
	for _, share := range slices.Concat(o.Worst.Materials, o.Worst.Objects) {
		fmt.Fprintf(&text, "%9s%12s  %s\n",
			number(float64(share.Draws)), number(float64(share.Triangles)), share.Name)
	}
	return text.String()
}
