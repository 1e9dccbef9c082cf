package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/pipeline"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "convert a model, or a folder of them",
		UsageText: "scenebatch import MODEL... -o OUT [options]",
		Description: `Turns glTF, OBJ, KSP .mu and Unity bundles into assets that never refer to their source.
A model without skin or animation is baked into one mesh. Of several models, one that
fails does not stop the others; the exit code is then 1.

   scenebatch import chair.obj -o chair.glb
   scenebatch import tree.gltf -o assets/tree/
   scenebatch import models/ -o assets/ --format glb
   scenebatch import GameData/ -o parts.unity3d`,
		Flags: append([]cli.Flag{
			outputFlag(),
		}, optionFlags("Input", "Cleaning", "Models", "Selection", "index-bits", "Meshes", "Vertices",
			"Textures", "Output")...),
		Action: runImport,
	}
}

// importReport is what --json prints.
type importReport struct {
	Output   string          `json:"output"`
	Imported int             `json:"imported"`
	Skipped  int             `json:"skipped"`
	Failed   int             `json:"failed"`
	Bytes    int64           `json:"bytes"`
	Bundles  []string        `json:"bundles,omitempty"`
	Models   []importedModel `json:"models"`
}

type importedModel struct {
	pipeline.Imported
	Error string `json:"error,omitempty"`
}

func runImport(c *cli.Context) error {
	inputs, output := c.Args().Slice(), c.String("output")
	options, err := importOptions(c, inputs, output)
	if err != nil {
		return err
	}
	if form, _ := writer.FormOf(output); form == bundle.Unity {
		// Two groups of models are in memory, and their vertices cost the collector nothing to pass over.
		debug.SetGCPercent(40)
	}
	var finish func()
	options.Progress, finish = progress(c, "importing")
	result, err := pipeline.ImportAll(c.Context, inputs, output, options)
	finish()
	if errors.As(err, new(writer.FormError)) {
		return exitError{err, exitUsage}
	} else if err != nil {
		return err
	}
	r := importReport{Output: output, Bytes: result.Bytes, Bundles: result.Bundles}
	for _, model := range result.Models {
		r.add(model)
	}
	if err := report(c, r, r.print); err != nil || r.Failed == 0 {
		return err
	}
	differs := func(m pipeline.Imported) bool { return errors.As(m.Err, new(*pipeline.VerifyError)) }
	if slices.ContainsFunc(result.Models, differs) {
		return exitError{errReported, exitCheckFailed}
	}
	return errReported
}

func importOptions(c *cli.Context, inputs []string, output string) (options pipeline.Options, err error) {
	switch {
	case len(inputs) == 0:
		return options, usageError("import needs a model or a folder: scenebatch import MODEL... -o OUT")
	case output == "":
		return options, usageError("import needs an output: add -o model.glb, or -o FOLDER/")
	}
	form, formErr := writer.FormOf(output)
	if format := c.String("format"); format != "" && form != bundle.Folder && !strings.EqualFold(string(form), format) {
		return options, usageError("--format is for an output folder, which ends in /; "+
			"the ending of %s says its form", output)
	}
	if formErr != nil {
		return options, exitError{formErr, exitUsage}
	}
	folder := settingsFolder(inputs[0])
	for _, input := range inputs[1:] {
		other := settingsFolder(input)
		if other != folder && !c.IsSet("config") && settings.Find(other) != settings.Find(folder) {
			return options, usageError("%s and %s lie under different settings; "+
				"choose one with --config, or import them apart", inputs[0], input)
		}
	}
	options, err = readOptions(c, folder)
	if err != nil {
		return options, err
	}
	if c.IsSet("group-size") && form != bundle.Unity {
		return options, usageError("--group-size is for models that share bundles, as with -o parts.unity3d")
	}
	if form == bundle.Folder {
		form = cmp.Or(options.Format, form)
	}
	return options, checkForm(c, &options, form)
}

func settingsFolder(input string) string {
	if info, err := os.Stat(input); err == nil && info.IsDir() {
		return filepath.Clean(input)
	}
	return filepath.Dir(input)
}

// add counts a model, and prints what there is to say about it.
func (r *importReport) add(model pipeline.Imported) {
	entry := importedModel{Imported: model}
	printWarnings(model.Messages)
	switch {
	case model.Err != nil:
		r.Failed++
		entry.Error = model.Err.Error()
		printFailure(nil, model.Err)
	case model.Skipped != "":
		r.Skipped++
		fmt.Fprintln(os.Stderr, "skipped:", harmless(model.Input+": "+model.Skipped))
	default:
		r.Imported++
	}
	r.Models = append(r.Models, entry)
}

func (r *importReport) print(w io.Writer) {
	inBundle := map[string]int{}
	for _, m := range r.Models {
		inBundle[m.Output]++
		if m.Output == "" || r.Bundles != nil {
			continue
		}
		fmt.Fprintf(w, "%s → %s: %s in %s, %s, %s", m.Input, m.Output, count(m.Triangles, "triangle", "triangles"),
			count(m.Meshes, "mesh", "meshes"), count(m.Materials, "material", "materials"),
			count(m.Images, "image", "images"))
		if m.Baked {
			fmt.Fprint(w, ", baked")
		}
		fmt.Fprintln(w)
		printMaterials(w, m.MergedMaterials)
		printRounding(w, m.Rounding)
	}
	for _, name := range r.Bundles {
		fmt.Fprintf(w, "%s: %s\n", name, count(inBundle[name], "model", "models"))
	}
	if len(r.Models) > 1 {
		fmt.Fprintf(w, "%s imported (%s), %d skipped, %d failed\n",
			count(r.Imported, "model", "models"), byteSize(float64(r.Bytes)), r.Skipped, r.Failed)
	}
}
