// Package bundle is the only way out: it serializes a scene in any output form.
// Output is staged beside its destination and replaces the previous one
// atomically. Lazy geometry is made as it is written, so memory does not grow
// with the output, and the bytes are the same on any number of CPUs.
package bundle

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says how a scene is stored. The zero value gives uncompressed core glTF.
type Options struct {
	Vertices `section:"Vertices"`
	UnityOptions
	Textures Textures `toml:"textures" forms:"folder" help:"in an asset folder, give each image a KTX2 file by 'MODE': mips (the default), bc (BC7, or BC5 for normal maps), or copy for none"`

	// Treat, if set, decides for each mesh and image of an asset folder, in place of Vertices and Textures.
	Treat func(SubAsset) Treatment `toml:"-"`
	// Claim, if set, is held on the asset folder already.
	Claim *Claim `toml:"-"`
	// Inputs are files that must not be overwritten.
	Inputs []string `toml:"-"`
	// Progress, if set, is told how many bytes of how many have been written.
	Progress func(done, total int64) `toml:"-"`

	series string // the name of the Series being written, if any
	layout gltf.Options
	only   func(mesh int) bool // the meshes that Vertices applies to, or nil for all
}

// Form is a kind of output.
type Form string

// The output forms.
const (
	GLB    Form = ".glb"
	GLTF   Form = ".gltf"
	Unity  Form = ".unity3d" // an asset bundle of meshes, with its steps in a .json beside it
	Folder Form = "/"        // an asset folder, with a file for each sub-asset
)

// FormOf returns the form that an output path asks for by its ending.
func FormOf(path string) (Form, error) {
	if path != "" && os.IsPathSeparator(path[len(path)-1]) {
		return Folder, nil
	}
	switch form := Form(strings.ToLower(filepath.Ext(path))); form {
	case GLB, GLTF, Unity:
		return form, nil
	}
	return "", fmt.Errorf("the output %q must end in .glb, .gltf or .unity3d, or in / for an asset folder", path)
}

// Output is a scene that has been written, and has not replaced anything yet.
type Output struct {
	Staged      string       // where the importer can read it until Commit
	StagedSteps string       // likewise, the steps of a Unity bundle
	Size        int64        // of all its files
	Scene       *scene.Scene // as it was written, with the formats and transforms that Vertices gave it
	Rounding    *Rounding    // nil unless Vertices is lossy
	Redone      []string     // the labels of an asset folder's sub-assets that are new, differ or were made anew
	Messages    []diag.Message

	files       *atomicfile.Set
	main, steps *atomicfile.File
	folder      *stagedFolder
}

// Write writes s to path in the form that the path's ending names.
func Write(ctx context.Context, s *scene.Scene, path string, options Options) error {
	output, err := Stage(ctx, s, path, options)
	if err != nil {
		return err
	}
	defer output.Discard()
	return output.Commit()
}

// Stage is the first half of [Write]. Follow it with Commit or Discard: until
// then, any other call or process that writes to the same output waits.
func Stage(ctx context.Context, s *scene.Scene, path string, options Options) (staged *Output, _ error) {
	form, err := FormOf(path)
	if err != nil {
		return nil, err
	}
	if form == Folder {
		return stageFolder(ctx, s, path, options)
	}
	converted, err := options.convert(ctx, s, path, form)
	if err != nil {
		return nil, atomicfile.Explain(path, err)
	}
	defer options.release()
	s = converted.Scene
	output := &Output{Scene: s, Messages: converted.Messages, files: atomicfile.NewSet(options.Inputs)}
	defer func() {
		if staged == nil { // after an error or a panic
			output.Discard()
		}
	}()
	if err := output.files.TakeTurn(ctx, path); err != nil {
		return nil, err
	}
	switch form {
	case GLB:
		err = output.stageGLB(ctx, s, path, options)
	case GLTF:
		err = output.stageGLTF(ctx, s, path, options)
	case Unity:
		err = output.stageUnity(ctx, s, path, options)
	}
	if err == nil {
		err = output.reveal()
	}
	if err != nil {
		output.Discard()
		return nil, err
	}
	if options.Lossy() {
		output.Rounding = &Rounding{Precision: converted.Precision, WorstError: converted.WorstError()}
	}
	return output, nil
}

func (o *Output) reveal() error {
	err := o.files.Reveal()
	if o.Staged = o.main.Staged(); o.steps != nil {
		o.StagedSteps = o.steps.Staged()
	}
	return err
}

// Measure returns the size that [Stage] would, without writing anything. Of an
// asset folder it counts the root scene and the files that this refers to.
func Measure(ctx context.Context, s *scene.Scene, path string, options Options) (int64, error) {
	form, err := FormOf(path)
	if err != nil {
		return 0, err
	}
	options.Progress = nil
	converted, err := options.convert(ctx, s, path, form)
	if err != nil {
		return 0, err
	}
	defer options.release()
	s = converted.Scene
	switch form {
	case GLTF, Folder:
		return measureGLTF(ctx, s, path, options)
	case Unity:
		return measureUnity(ctx, s, path, options)
	}
	return measureGLB(ctx, s, options)
}

// Add stages a companion, such as a map, that is committed with the output.
func (o *Output) Add(path string, data []byte) error {
	if o.folder != nil && liesIn(path, o.folder.path) {
		return fmt.Errorf("%s would lie in the asset folder, which holds nothing else; put it beside the folder", path)
	}
	_, err := o.files.WriteFile(path, data)
	return err
}

// Commit replaces the previous output and its companions. If one of them cannot be replaced, none is.
func (o *Output) Commit() error {
	if o.folder == nil {
		return o.files.Commit()
	}
	defer o.folder.close()
	return o.files.CommitWith(o.folder.Commit)
}

// Discard removes what was staged. After Commit it does nothing.
func (o *Output) Discard() {
	o.files.Discard()
	if o.folder != nil {
		o.folder.close()
	}
}

// meter reports the bytes that pass through it.
type meter struct {
	io.Writer
	done, total int64
	progress    func(done, total int64)
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.Writer.Write(data)
	if m.done += int64(n); m.progress != nil {
		m.progress(m.done, m.total)
	}
	return n, err
}
