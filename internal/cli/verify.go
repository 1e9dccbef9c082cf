package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/verify"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "prove that an output shows the same as its source",
		UsageText: "scenebatch verify SOURCE OUTPUT [options]",
		Description: `Checks that both files draw the same triangles, with the same attributes, winding and
materials, in every scene and pose, and that marked nodes, empties, lights and cameras
are where they were. A difference is exit code 3. OUTPUT may come from any tool.

Only float32 rounding is tolerated. Name any other change by the option that makes
batch or import do it, here or in the scenebatch.toml beside SOURCE.

With --pictures, both files are drawn instead, so materials, textures and triangles may
differ as long as the level looks the same.

   scenebatch verify level.glb out.glb
   scenebatch verify level.glb out.glb --pictures --save pictures
   scenebatch verify level.glb out.glb --merge-materials colors --precision 0.001`,
		// These find the files or name an intended change.
		Flags: append(optionFlags(
			"root", "target", "Cleaning", "keep", "only", "merge", "merge-blended", "merge-materials",
			"bake", "simplify", "tangents", "quantize", "compress", "precision", "position-grid", "vertex-format",
			"pictures", "picture-tolerance", "views", "view-count", "seed", "pixel-error",
		), &cli.StringFlag{
			Name: "save", TakesFile: true,
			Usage: "compare pictures, and write source, output and difference of the worst to the folder `DIR`",
		}),
		Action: runVerify,
	}
}

// verifyReport is what --json prints.
type verifyReport struct {
	Source string `json:"source"`
	Output string `json:"output"`
	Same   bool   `json:"same"`
	*verify.Report
	Warnings []diag.Message `json:"warnings"`
}

func runVerify(c *cli.Context) error {
	if c.NArg() != 2 {
		return usageError("verify takes two files, and got %d: scenebatch verify SOURCE OUTPUT", c.NArg())
	}
	source, output := c.Args().Get(0), c.Args().Get(1)
	options, err := readOptions(c, filepath.Dir(filepath.Clean(source)))
	if err != nil {
		return err
	}
	options.Pictures = options.Pictures || c.IsSet("save") || c.IsSet("picture-tolerance")
	result, warnings, err := pipeline.Verify(c.Context, source, output, options)
	if err != nil {
		return err
	}
	if c.IsSet("save") {
		if err := savePictures(c.Context, c.String("save"), result.Pictures, source, output); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	printWarnings(warnings)
	r := verifyReport{source, output, result.Same(), result, append([]diag.Message{}, warnings...)}
	if !r.Same && !c.Bool("json") {
		return checkFailed(fmt.Errorf("%s differs from %s\n%v", output, source, result))
	}
	if err := report(c, r, r.print); err != nil || r.Same {
		return err
	}
	return checkFailed(errReported)
}

func (r *verifyReport) print(w io.Writer) {
	if r.Pictures == nil {
		fmt.Fprintf(w, "%s shows the same as %s: %s\n", r.Output, r.Source, describeProof(r.Report))
		return
	}
	fmt.Fprintf(w, "%s looks the same as %s: %s\n", r.Output, r.Source, describeProof(r.Report))
	for _, culprit := range r.Pictures.Worst {
		if culprit.Differing >= 0.005 { // less would print as 0.00
			fmt.Fprintf(w, "  %.2f%% on %s in %s\n", culprit.Differing, culprit.Object, culprit.Material)
		}
	}
}

func savePictures(ctx context.Context, folder string, pictures *verify.Pictures, inputs ...string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	files := atomicfile.NewSet(inputs)
	defer files.Discard()
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	for name, picture := range pictures.Images() {
		var file bytes.Buffer
		if err := errors.Join(ctx.Err(), encoder.Encode(&file, picture)); err != nil {
			return err
		}
		if _, err := files.WriteFile(filepath.Join(folder, name+".png"), file.Bytes()); err != nil {
			return err
		}
	}
	return files.Commit()
}

func describeProof(r *verify.Report) string {
	if p := r.Pictures; p != nil && !r.Paired {
		return fmt.Sprintf("%.2f%% of pixels differ in %s, with %s and %s", p.Differing,
			count(p.Views, "view", "views"), count(p.Closeups, "close-up", "close-ups"),
			count(r.Nodes, "node that must stay", "nodes that must stay"))
	}
	proof := fmt.Sprintf("%s and %s, within %.2g units", count(r.Triangles, "triangle", "triangles"),
		count(r.Nodes, "node that must stay", "nodes that must stay"), r.Tolerance)
	if p := r.Pictures; p != nil {
		proof += fmt.Sprintf("; with levels of detail, %.2f%% of pixels differ in %s", p.Differing,
			count(p.Views, "view", "views"))
	}
	return proof
}
