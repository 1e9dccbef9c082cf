package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/verify"
)

// Verify compares two files. It allows the changes that options ask of [Batch], and no others.
func Verify(ctx context.Context, source, output string, options Options) (*verify.Report, []diag.Message, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	var files [2]*importer.Result
	if err := parallel.For(ctx, len(files), func(i int) (err error) {
		files[i], err = importer.Load(ctx, []string{source, output}[i], options.Reading)
		return err
	}); err != nil {
		return nil, nil, err
	}
	report, err := verify.Scenes(ctx, files[0].Scene, files[1].Scene, options.intended())
	if err != nil {
		return nil, nil, fmt.Errorf("comparing %s with %s: %w", output, source, err)
	}
	return report, slices.Concat(files[0].Messages, files[1].Messages), nil
}

// intended returns the changes that o asks for.
func (o *Options) intended() verify.Options {
	return verify.Options{
		Keep: o.Keep, Only: o.Only, Merge: o.Merge,
		MergeBlended: o.MergeBlended || o.Bake, Materials: verify.Materials(o.MergeMaterials),
	}
}

// VerifyError says that an output failed [Options.Verify], and so replaced nothing.
type VerifyError struct {
	Input  string
	Report *verify.Report
}

func (e *VerifyError) Error() string {
	return fmt.Sprintf("%s: the output would differ from it, so nothing was written\n%v", e.Input, e.Report)
}

// verifyStaged reads the staged bytes again, so that the writer is checked too.
func (j *job) verifyStaged(ctx context.Context, output *bundle.Output) error {
	if !j.Verify {
		return nil
	}
	staged, err := importer.Load(ctx, output.Staged, importer.Options{})
	if err != nil {
		return fmt.Errorf("%s cannot be read back, so it was not written: %w", j.output, err)
	}
	if j.verified, err = verify.Scenes(ctx, j.source.Scene, staged.Scene, j.intended()); err == nil && !j.verified.Same() {
		return &VerifyError{j.input, j.verified}
	}
	return err
}
