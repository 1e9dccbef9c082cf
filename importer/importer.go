// Package importer is the only way in: it recognizes a file by its content,
// finds its side files, and returns a scene that has been validated.
// It never uses the network, and reads nothing outside [Options.Root].
package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/codec/obj"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/listing"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says how files are read. The zero value is the default.
type Options struct {
	Root     string       `toml:"root" path:"read" help:"read side files only from within 'FOLDER' (default: the enclosing repository, else the parent of the model's folder)"`
	Encoding obj.Encoding `toml:"encoding" help:"read OBJ and MTL files in the code page 'NAME', such as windows-1252, gbk or shift_jis (default: UTF-8)"`
}

// Loader is [Options] with what a program that builds assets may add to them.
type Loader struct {
	Options
	// Observe, if set, is shown each file that is read, even if loading then fails.
	Observe func(path string, data []byte)
	// Missed, if set, is shown each path that was not found as written, and the names beside it that differ only in case.
	Missed func(path string, alike []string)
	// Listings, if set, is shared with other loads.
	Listings *listing.Cache
	// Steps, if set, is read in place of the .json beside a Unity bundle.
	Steps string
	// ForUnity leaves out of a .mu model what only glTF needs: its images, and
	// the lights, cameras and clips that stand in for its components.
	ForUnity bool
}

// Result is a file that has been read.
type Result struct {
	Scene    *scene.Scene
	Files    []string // every file read, the named one first
	Size     int64    // their bytes together
	Missing  []string // where the side files were looked for that the scene lacks
	Messages []diag.Message
}

// format is a kind of file that we read.
type format struct {
	recognize func(data []byte) bool
	decode    func(ctx context.Context, data []byte, files *sideFiles) (*scene.Scene, []diag.Message, error)
}

func (o Loader) formats() []format {
	return []format{
		{gltf.Recognize, func(ctx context.Context, data []byte, files *sideFiles) (*scene.Scene, []diag.Message, error) {
			return gltf.DecodeUntrusted(ctx, data, files.readURI, files.isForeign)
		}},
		{unity.Recognize, decodeUnity},
		{mu.Detect, o.decodeMu},
		{obj.Detect, o.decodeOBJ}, // last, since it has no signature
	}
}

// ErrUnrecognized is wrapped by the error for a file in no format that we read.
var ErrUnrecognized = errors.New("this is no model in a format that scenebatch reads")

// Load reads the model, level or asset folder at path. Errors and messages name that file.
func Load(ctx context.Context, path string, options Options) (*Result, error) {
	return Loader{Options: options}.Load(ctx, path)
}

// Load is the function of that name, with l's additions.
func (l Loader) Load(ctx context.Context, path string) (*Result, error) {
	result, err := load(ctx, path, l)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	diag.In(path, result.Messages)
	return result, nil
}

func load(ctx context.Context, path string, options Loader) (*Result, error) {
	if folder, name, ok := inAssetFolder(path); ok {
		return loadFromAssetFolder(ctx, folder, name, options)
	}
	return loadFile(ctx, path, options)
}

func loadFile(ctx context.Context, path string, options Loader) (*Result, error) {
	if file, size := options.openLargeOBJ(path); file != nil {
		defer file.Close()
		return options.finish(ctx, path, size, func(files *sideFiles) (*scene.Scene, []diag.Message, error) {
			return streamOBJ(ctx, io.NewSectionReader(file, 0, size), files, "")
		})
	}
	data, err := readFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cause.Err
	} else if err != nil {
		return nil, err
	}
	if options.Observe != nil {
		options.Observe(path, data)
	}
	if len(data) == 0 {
		return nil, errors.New("the file is empty")
	}
	for _, format := range options.formats() {
		if format.recognize(data) {
			return options.finish(ctx, path, int64(len(data)), func(files *sideFiles) (*scene.Scene, []diag.Message, error) {
				return format.decode(ctx, data, files)
			})
		}
	}
	return nil, ErrUnrecognized
}

// finish decodes a file that has been recognized, and validates its scene.
func (o Loader) finish(ctx context.Context, path string, size int64, decode func(*sideFiles) (*scene.Scene, []diag.Message, error)) (*Result, error) {
	files := newSideFiles(path, size, o.Root)
	files.steps, files.observe, files.missed = o.Steps, o.Observe, o.Missed
	files.listings = cmp.Or(o.Listings, new(listing.Cache))
	s, messages, err := decode(files)
	if err != nil {
		return nil, err
	}
	s, mended, err := validated(ctx, s)
	if err != nil {
		return nil, err
	}
	result := &Result{Scene: s, Files: files.paths, Size: files.size}
	result.Messages = slices.Concat(messages, mended, dropNonImages(s))
	// Formats try several names for a file, so a search in vain counts only if something is lacking in the end.
	if slices.ContainsFunc(messages, lacksSideFile) {
		result.Missing = slices.Sorted(maps.Keys(files.missing))
	}
	return result, nil
}

func lacksSideFile(m diag.Message) bool {
	return strings.HasSuffix(m.ID, "-missing") || m.ID == "image-unreadable"
}

func checkNotLFSPointer(data []byte) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return errors.New("this is a Git LFS pointer and not the file itself; run `git lfs pull`")
	}
	return nil
}
