package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/diag"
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

   scenebatch verify level.glb out.glb
   scenebatch verify level.glb out.glb --merge-materials colors --precision 0.001`,
		// These find the files or name an intended change.
		Flags: optionFlags(
			"root", "target", "Cleaning", "keep", "only", "merge", "merge-blended", "merge-materials",
			"bake", "tangents", "quantize", "compress", "precision", "position-grid", "vertex-format",
		),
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
	result, warnings, err := pipeline.Verify(c.Context, source, output, options)
	if err != nil {
		return err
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
	fmt.Fprintf(w, "%s shows the same as %s: %s\n", r.Output, r.Source, describeProof(r.Report))
}

func describeProof(r *verify.Report) string {
	return fmt.Sprintf("%s and %s, within %.2g units", count(r.Triangles, "triangle", "triangles"),
		count(r.Nodes, "node that must stay", "nodes that must stay"), r.Tolerance)
}
