// Package importer is the only way in: it recognizes a file by its content,
// finds its side files, and returns a scene that has been validated.
// It never uses the network, and reads nothing outside [Options.Root].
package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/obj"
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
	// Missed, if set, is shown each path that was not found as written, and the names beside it that differ
	// only in case.
	Missed func(path string, alike []string)
	// Listings, if set, is shared with other loads.
	Listings *listing.Cache
	// Steps, if set, is read in place of the .json beside a Unity bundle.
	Steps string
	// ForUnity leaves out of a .mu model what only glTF needs: its images, and
	// the lights, cameras and clips that mirror its components.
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

// Load reads the model, level or asset folder at path. Errors and messages name that file.
func Load(ctx context.Context, path string, options Options) (*Result, error) {
	return Loader{Options: options}.Load(ctx, path)
}

// Load is [Load] with the loader's extra settings.
func (l Loader) Load(ctx context.Context, path string) (result *Result, err error) {
	if folder, name, ok := inAssetFolder(path); ok {
		result, err = l.loadFromAssetFolder(ctx, folder, name)
	} else {
		result, err = l.loadFile(ctx, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	diag.In(path, result.Messages)
	return result, nil
}

func (l Loader) loadFile(ctx context.Context, path string) (*Result, error) {
	files := newSideFiles(ctx, l, path)
	s, messages, err := files.decode(ctx)
	if err != nil {
		return nil, err
	}
	s, repairs, err := validated(ctx, s)
	if err != nil {
		return nil, err
	}
	result := &Result{Scene: s, Files: files.paths, Size: files.size}
	result.Messages = slices.Concat(messages, repairs, dropNonImages(s))
	// Formats try several names for a file, so a failed search counts only if the file is never found.
	if slices.ContainsFunc(messages, lacksSideFile) {
		result.Missing = slices.Sorted(maps.Keys(files.missing))
	}
	return result, nil
}

func lacksSideFile(m diag.Message) bool {
	return strings.HasSuffix(m.ID, "-missing") || m.ID == "image-unreadable"
}
