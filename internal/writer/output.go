package writer

import (
	"context"
	"fmt"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/scene"
)

// Output is the files of one output, while they are staged.
type Output struct {
	Staged      string // where the importer can read it until Commit
	StagedSteps string // likewise, the steps of a Unity bundle
	Size        int64  // of all its files
	Loaded      int64  // of the files that a loader reads: in an asset folder, the root scene and what it refers to
	Messages    []diag.Message
	// Folder is set for an asset folder, where the passes of a pipeline store what they derive.
	Folder *assetdir.Stage

	path        string
	form        Form
	files       *atomicfile.Set
	main, steps *atomicfile.File
	series      series
}

// Begin starts the output at path, which will replace none of the inputs. Follow it with Commit or Discard:
// from its first write until then, any other call or process that writes to the same output waits.
func Begin(ctx context.Context, path string, inputs []string) (*Output, error) {
	form, err := FormOf(path)
	if err != nil {
		return nil, err
	}
	o := &Output{path: path, form: form, files: atomicfile.NewSet(inputs)}
	if form != Folder {
		return o, nil
	}
	if err := folder.CheckInputs(path, inputs); err != nil {
		return nil, err
	}
	o.Folder, err = assetdir.Begin(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := o.Folder.Check(); err != nil {
		o.Discard()
		return nil, err
	}
	return o, nil
}

// Write stages a scene.
func (o *Output) Write(ctx context.Context, s *scene.Scene, options Options) error {
	if o.form == Folder {
		return o.stageFolder(ctx, s, options)
	}
	if err := o.files.TakeTurn(ctx, o.path); err != nil {
		return err
	}
	layout := options.layout(o.path)
	defer layout.close()
	var err error
	switch o.form {
	case GLB:
		err = o.stageGLB(ctx, s, o.path, layout)
	case GLTF:
		err = o.stageGLTF(ctx, s, o.path, layout)
	default:
		err = o.stageUnity(ctx, s, o.path, options)
	}
	if err != nil {
		return err
	}
	err = o.files.Reveal()
	o.Staged, o.Loaded = o.main.Staged(), o.Size
	if o.steps != nil {
		o.StagedSteps = o.steps.Staged()
	}
	return err
}

func (o *Output) stageFolder(ctx context.Context, s *scene.Scene, options Options) error {
	written, err := folder.Write(ctx, o.Folder, s, options.forFolder())
	o.Staged, o.Messages = o.Folder.Path(assetdir.RootName), written.Messages
	o.Size, o.Loaded = written.Size, written.Loaded
	return err
}

// Add stages a companion, such as a map, that is committed with the output. It
// may name inputs that were not known to [Begin], which it will not replace either.
func (o *Output) Add(path string, data []byte, inputs ...string) error {
	if o.form == Folder && folder.Holds(o.path, path) {
		return fmt.Errorf("%s would lie in the asset folder, which holds nothing else; put it beside the folder", path)
	}
	o.files.Protect(inputs)
	_, err := o.files.WriteFile(path, data)
	return err
}

// Commit replaces the previous output and its companions. If one of them cannot be replaced, none is.
func (o *Output) Commit() error {
	if o.form != Folder {
		return o.files.Commit()
	}
	defer o.Folder.Close()
	return o.files.CommitWith(o.Folder.Commit)
}

// Discard removes what was staged. After Commit it does nothing.
func (o *Output) Discard() {
	o.files.Discard()
	if o.form == Folder {
		o.Folder.Close()
	}
}
