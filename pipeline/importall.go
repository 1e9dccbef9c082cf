package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/listing"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/usertext"
	"github.com/scenebatch/scenebatch/internal/writer"
)

// placeOf returns where a model goes within an output folder. An asset folder
// keeps the model's ending, so that house.glb and house/door.glb do not nest.
func (o *Options) placeOf(folder, name string) string {
	if o.Format == "" || o.Format == bundle.Folder {
		return filepath.Join(folder, filepath.FromSlash(name)) + string(filepath.Separator)
	}
	return filepath.Join(folder, filepath.FromSlash(withoutEnding(name))+"."+string(o.Format))
}

// Imports is what [ImportAll] did.
type Imports struct {
	Models []Imported `json:"models"` // in the order of the inputs, and within a folder by name
	// Bundles lists the .unity3d files, if the models share them.
	Bundles []string `json:"bundles,omitempty"`
	Bytes   int64    `json:"bytes"` // of all outputs
}

// checkOutput reports an output that cannot hold several models, or not with these options.
func (o *Options) checkOutput(form bundle.Form, output string) error {
	switch {
	case form == bundle.Folder:
	case form != bundle.Unity:
		return writer.FormError(output + " can hold only one model; for a file each, use -o FOLDER/ --format " +
			string(form))
	case o.Verify || o.DryRun:
		return writer.FormError("models that share bundles can be neither verified nor tried in a dry run; " +
			"use -o FOLDER/ --format unity3d")
	}
	return nil
}

func isOneModel(inputs []string) bool {
	if len(inputs) != 1 {
		return false
	}
	info, err := os.Stat(inputs[0])
	return err != nil || !info.IsDir() || assetdir.Is(inputs[0])
}

// ImportAll imports models, and all those in folders, in parallel. One that
// fails has its Err set, keeps its previous output and does not stop the others.
// [Options.Progress] counts models where there are several.
//
// A single model goes to output as with [Import]. Several go into a folder,
// which must end in a slash, or into shared bundles if output ends in .unity3d.
func ImportAll(ctx context.Context, inputs []string, output string, options Options) (*Imports, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	form, err := writer.FormOf(output)
	if err != nil {
		return nil, err
	}
	if isOneModel(inputs) {
		if form == bundle.Folder && cmp.Or(options.Format, form) != form {
			output = options.placeOf(output, filepath.Base(absolute(inputs[0])))
		}
		return importOne(ctx, inputs[0], output, options)
	}
	if err := options.checkOutput(form, output); err != nil {
		return nil, err
	}
	sources, err := findSources(ctx, inputs, output)
	if err != nil {
		return nil, err
	}
	r := &multiImport{Options: options, sources: sources, output: output}
	r.Models = make([]Imported, len(sources))
	r.advance = parallel.Progress(int64(len(sources)), options.Progress)
	r.skipRepeats()
	if form == bundle.Unity {
		err = r.intoBundles(ctx)
	} else {
		err = r.intoFolder(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &r.Imports, nil
}

func importOne(ctx context.Context, input, output string, options Options) (*Imports, error) {
	model, err := Import(ctx, input, output, options)
	if err != nil {
		return &Imports{Models: []Imported{{Input: input, Err: err}}}, ctx.Err()
	}
	return &Imports{Models: []Imported{*model}, Bytes: model.size}, nil
}

// multiImport is an import of several models.
type multiImport struct {
	Options
	Imports
	sources  []source
	output   string
	listings listing.Cache
	advance  func(models int64)
}

// request leaves the depfile and the progress to the whole.
func (r *multiImport) request(input, output string) *request {
	q := &request{Options: r.Options, task: pass.Import, input: input, output: output, listings: &r.listings}
	q.Depfile, q.Progress = "", nil
	return q
}

// skipRepeats lets the first of two models with one name win.
func (r *multiImport) skipRepeats() {
	first := map[string]string{}
	for i := range r.sources {
		s := &r.sources[i]
		if earlier, found := first[s.Name]; found && s.Skipped == "" && s.Err == nil {
			s.Skipped = fmt.Sprintf("%s has the same path, and came first", earlier)
		} else if !found {
			first[s.Name] = s.Path
		}
	}
}

// refuseClashes fails each model whose output an earlier one has. Letter case
// and the form of accents do not count, as they do not on macOS or in a bundle.
func (r *multiImport) refuseClashes(outputOf func(name string) string) {
	first := map[string]string{}
	for i := range r.sources {
		if s := &r.sources[i]; s.Skipped == "" && s.Err == nil {
			output := outputOf(s.Name)
			folded := usertext.Fold(output)
			if earlier, found := first[folded]; found {
				s.Err = fmt.Errorf("%s and %s would both become %s; rename one", s.Path, earlier, output)
			} else {
				first[folded] = s.Path
			}
		}
	}
}

// each runs work in parallel for the sources in [lo, hi) that are to be imported, and records the results.
func (r *multiImport) each(ctx context.Context, lo, hi int, work func(i int) (*Imported, error)) error {
	return parallel.For(ctx, hi-lo, func(k int) error {
		s, result := &r.sources[lo+k], &r.Models[lo+k]
		*result = Imported{Input: s.Path, Skipped: s.Skipped, Err: s.Err}
		if s.Skipped == "" && s.Err == nil {
			model, err := parallel.CatchIn(s.Path, func() (*Imported, error) { return work(lo + k) })
			result.Err = err
			if err == nil {
				*result = *model
			}
		}
		r.advance(1)
		return ctx.Err()
	})
}

func (r *multiImport) intoFolder(ctx context.Context) error {
	r.refuseClashes(func(name string) string { return r.placeOf(r.output, name) })
	isSource := r.sourceTest()
	err := r.each(ctx, 0, len(r.sources), func(i int) (*Imported, error) {
		input, output := r.sources[i].Path, r.placeOf(r.output, r.sources[i].Name)
		if isSource(output) {
			return nil, fmt.Errorf("%s: its output %s is among the inputs, which are never overwritten; "+
				"choose another folder", input, output)
		}
		q := r.request(input, output)
		source, err := q.load(ctx)
		if err != nil {
			return nil, err
		}
		if !r.DryRun {
			// A model that fails removes the folders that it made, perhaps from under another.
			if err := os.MkdirAll(filepath.Dir(filepath.Clean(output)), 0o777); err != nil {
				return nil, atomicfile.Explain(output, err)
			}
		}
		return q.importModel(ctx, source)
	})
	for _, model := range r.Models {
		r.Bytes += model.size
	}
	if err != nil || r.Depfile == "" || r.DryRun {
		return err
	}
	text, inputs, err := r.depfile()
	if err != nil {
		return err
	}
	return writeAlone(r.Depfile, text, inputs)
}

// sourceTest returns whether a file or asset folder is one of the sources, by any name.
func (r *multiImport) sourceTest() func(output string) bool {
	bySize := map[int64][]os.FileInfo{}
	for _, s := range r.sources {
		if s.Info != nil {
			bySize[s.Info.Size()] = append(bySize[s.Info.Size()], s.Info)
		}
	}
	return func(output string) bool {
		info, err := os.Stat(output)
		same := func(source os.FileInfo) bool { return os.SameFile(source, info) }
		return err == nil && slices.ContainsFunc(bySize[info.Size()], same)
	}
}

// depfile lists the settings and the files of every model. It also returns those that were read.
func (r *multiImport) depfile() (text []byte, inputs []string, err error) {
	var missing []string
	inputs = slices.Clone(r.Inputs)
	for _, model := range r.Models {
		inputs = append(inputs, model.files...)
		missing = append(missing, model.missing...)
		if model.files == nil {
			inputs = append(inputs, model.Input)
		}
	}
	slices.Sort(inputs)
	inputs = slices.Compact(inputs)
	text, err = depfile(r.output, slices.Concat(inputs, awaited(missing)))
	return text, inputs, err
}

// writeAlone replaces a file that is no companion of an output.
func writeAlone(path string, data []byte, inputs []string) error {
	files := atomicfile.NewSet(inputs)
	defer files.Discard()
	if _, err := files.WriteFile(path, data); err != nil {
		return err
	}
	return files.Commit()
}
