package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/verify"
)

func batchCommand() *cli.Command {
	return &cli.Command{
		Name:      "batch",
		Usage:     "merge a level's static meshes, and change nothing that is seen",
		UsageText: "scenebatch batch LEVEL -o OUT [options]",
		Description: `Merges static objects into compact batches, so that a frame needs fewer draws and
still culls well. What moves, is blended or carries data for the game is left alone.
Batches hold copies of shared meshes, so the file may grow: see --size-limit.
To make the file small too, use optimize.

   scenebatch batch level.glb -o out.glb
   scenebatch batch level.glb -o out.glb --keep 'Door*' --target web
   scenebatch batch level.glb --dry-run --explain 'Crate*'`,
		Flags:  levelFlags(),
		Action: func(c *cli.Context) error { return runLevel(c, pipeline.Batch) },
	}
}

// levelFlags returns the flags of batch, and those of further sections.
func levelFlags(sections ...string) []cli.Flag {
	sections = append(sections,
		"Input", "Cleaning", "Selection", "Batches", "Views", "Meshes", "Vertices", "Textures", "Output", "Reports")
	return append([]cli.Flag{
		outputFlag(),
		&cli.BoolFlag{
			Name: "dry-run", Usage: "show what would happen, and write nothing", DisableDefaultText: true,
		},
		optionalValue{&cli.StringFlag{
			Name: "explain", Category: "Reports",
			Usage: "say why objects stayed apart: all of them, or those that match `[PATTERN]`",
		}},
	}, optionFlags(sections...)...)
}

func outputFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, TakesFile: true,
		Usage: "write to `OUT`: .glb, .gltf, .unity3d, or a folder that ends in /",
	}
}

// batchReport is what --json prints.
type batchReport struct {
	Input  string `json:"input"`
	Output string `json:"output,omitempty"`
	DryRun bool   `json:"dryRun"`
	pipeline.Summary
	Verified     *verify.Report `json:"verified,omitempty"`
	Explanations []string       `json:"explanations,omitempty"`
	Warnings     []diag.Message `json:"warnings"`

	lod        bool // levels of detail were asked for
	lodRefused bool // the target, the culling or the output's form has no way to switch them
}

// levelCall is [pipeline.Batch] or [pipeline.Optimize].
type levelCall func(ctx context.Context, input, output string, options pipeline.Options) (*pipeline.Result, error)

func runLevel(c *cli.Context, call levelCall) error {
	name := c.Command.Name
	r := batchReport{Input: c.Args().First(), Output: c.String("output"), DryRun: c.Bool("dry-run")}
	switch {
	case c.NArg() != 1:
		return usageError("%s takes one level, and got %d: scenebatch %[1]s LEVEL -o OUT", name, c.NArg())
	case r.Output == "" && !r.DryRun:
		return usageError("%s needs an output: add -o out.glb, or --dry-run to write nothing", name)
	}
	output := cmp.Or(r.Output, ".glb")
	form, err := writer.FormOf(output)
	if err != nil {
		return exitError{err, exitUsage}
	}
	options, err := readOptions(c, filepath.Dir(r.Input))
	if err != nil {
		return err
	}
	if err := checkForm(c, &options, form); err != nil {
		return err
	}
	if c.IsSet("explain") {
		options.Explain = new(c.String("explain"))
	}
	var finish func()
	options.DryRun, r.lod = r.DryRun, options.LOD
	r.lodRefused = refusesLOD(options, form)
	options.Progress, finish = progress(c, "writing")
	result, err := call(c.Context, r.Input, output, options)
	finish()
	if err != nil {
		return err
	}
	r.Summary, r.Verified, r.Explanations = result.Summary, result.Verified, result.Explanations
	r.Warnings = append([]diag.Message{}, result.Messages...)
	printWarnings(r.Warnings)
	return report(c, r, r.print)
}

func refusesLOD(options pipeline.Options, form bundle.Form) bool {
	options.LOD = true
	return form == bundle.Unity || options.Validate() != nil
}

func (r *batchReport) print(w io.Writer) {
	for _, line := range r.Explanations {
		fmt.Fprintln(w, line)
	}
	if len(r.Explanations) > 0 {
		fmt.Fprintln(w)
	}
	if r.DryRun {
		fmt.Fprintf(w, "%s (dry run: nothing was written)\n", r.Input)
	} else {
		fmt.Fprintf(w, "%s → %s\n", r.Input, r.Output)
	}
	fmt.Fprintf(w, "\n  %-20s%12s%12s\n", "", "before", "after")
	row := func(name string, format func(float64) string, before, after float64) {
		fmt.Fprintf(w, "  %-20s %11s %11s %8s\n", name, format(before), format(after), change(before, after))
	}
	row("draws", number, float64(r.Before.Draws), float64(r.After.Draws))
	row("draws per view", number, r.Before.DrawsPerView, r.After.DrawsPerView)
	row("triangles per view", number, r.Before.TrianglesPerView, r.After.TrianglesPerView)
	row("frame cost", number, r.Before.FrameCost, r.After.FrameCost)
	row("file size", byteSize, float64(r.Before.Bytes), float64(r.After.Bytes))
	row("GPU geometry", byteSize, float64(r.Before.GPUGeometryBytes), float64(r.After.GPUGeometryBytes))
	if r.Before.GPUTextureBytes+r.After.GPUTextureBytes > 0 {
		row("GPU textures", byteSize, float64(r.Before.GPUTextureBytes), float64(r.After.GPUTextureBytes))
	}
	printPasses(w, &r.Summary)
	if r.Orbit {
		fmt.Fprintf(w, "\n%s\n", orbitNote)
	}

	fmt.Fprintf(w, "\n%s merged into %s, %s left alone\n",
		count(r.Merged, "object", "objects"), count(r.Batches, "batch", "batches"), number(float64(r.Objects-r.Merged)))
	for _, left := range r.LeftAlone {
		first := left.Objects[0]
		name := cmp.Or(first.Name, fmt.Sprint("node ", first.Node))
		fmt.Fprintf(w, "%8s %-16s kept %q: %s", number(float64(left.Count)), left.Reason, name, first.Detail)
		if left.Count > 1 {
			fmt.Fprint(w, ", …")
		}
		fmt.Fprintln(w)
	}
	printMaterials(w, r.Materials)
	printRounding(w, r.Rounding)
	if len(r.LoaderNeeds) > 0 {
		fmt.Fprintln(w, "the loader needs", strings.Join(r.LoaderNeeds, ", "))
	}
	if r.Verified != nil {
		fmt.Fprintln(w, "verified:", describeProof(r.Verified))
	}
	for _, hint := range r.Hints {
		fmt.Fprintln(w, "hint:", hint)
	}
	if len(r.NextSteps) > 0 {
		printSteps(w, r.NextSteps, r.After.DrawsPerView)
	} else if len(r.Hints) == 0 && r.After.DrawsPerView > 1 && !r.lod {
		printRemainder(w, r.After.Mean, r.lodRefused)
	}
}

func printRounding(w io.Writer, rounding *bundle.Rounding) {
	switch {
	case rounding == nil:
	case rounding.Precision > 0:
		fmt.Fprintf(w, "worst position error %.3g, at a precision of %.3g\n", rounding.WorstError, rounding.Precision)
	case rounding.WorstError > 0:
		fmt.Fprintf(w, "worst position error %.3g\n", rounding.WorstError)
	}
}
