// Package writer serializes a scene in any output form. It stages the files, so that the pipeline can check them
// and add to them before they replace anything. Package bundle offers it to programs.
package writer

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/spool"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// Options is bundle.Options, which describes the fields.
type Options struct {
	Storage  vertexstore.Storage
	Compress bool
	UnityOptions
	Progress func(done, total int64)
}

// Form is a kind of output.
type Form string

// The output forms.
const (
	GLB    Form = "glb"
	GLTF   Form = "gltf"
	Unity  Form = "unity3d"
	Folder Form = "folder"
)

// UnmarshalText reads a flag or a setting.
func (f *Form) UnmarshalText(text []byte) error { return enum.Set(f, text, Folder, GLB, GLTF, Unity) }

// FormOf returns the form that an output path asks for by its ending.
func FormOf(path string) (Form, error) {
	if path != "" && os.IsPathSeparator(path[len(path)-1]) {
		return Folder, nil
	}
	switch form := Form(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); form {
	case GLB, GLTF, Unity:
		return form, nil
	}
	return "", fmt.Errorf("the output %q must end in .glb, .gltf or .unity3d, or in / for an asset folder", path)
}

// FormError says that the form of an output does not suit what is asked of it.
type FormError string

func (e FormError) Error() string { return string(e) }

// Measure returns [Output.Loaded] without writing anything.
func Measure(ctx context.Context, s *scene.Scene, path string, options Options) (int64, error) {
	form, err := FormOf(path)
	if err != nil {
		return 0, err
	}
	options.Progress = nil
	layout := options.layout(path)
	defer layout.close()
	switch form {
	case GLB:
		return measureGLB(ctx, s, layout)
	case GLTF:
		return measureGLTF(ctx, s, path, layout)
	case Unity:
		return measureUnity(ctx, s, path, options)
	}
	return folder.Measure(ctx, s, filepath.Dir(filepath.Clean(path)), options.forFolder())
}

func (o *Options) forFolder() folder.Options {
	return folder.Options{Storage: o.Storage, Compress: o.Compress, Progress: o.Progress}
}

// layout is how one glTF file is written. Call close when that is done.
type layout struct {
	gltf.Options
	progress func(done, total int64)
}

func (o *Options) layout(path string) layout {
	if !o.Compress {
		return layout{gltf.Options{Storage: o.Storage}, o.Progress}
	}
	// Compressing is nearly all of the work, so it takes over the progress reports.
	compression := &gltf.Compression{Spool: &spool.Spool{Near: filepath.Dir(path)}, Progress: o.Progress}
	return layout{Options: gltf.Options{Storage: o.Storage, Compression: compression}}
}

func (l layout) close() {
	if l.Compression != nil {
		l.Compression.Spool.Close()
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
	m.done += int64(n)
	if m.progress != nil {
		m.progress(m.done, m.total)
	}
	return n, err
}
