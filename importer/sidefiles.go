package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/scenebatch/scenebatch/internal/confine"
	"github.com/scenebatch/scenebatch/internal/listing"
)

// maxPathLength is the longest name that is recorded as missing. No file can have a longer one.
const maxPathLength = 4096

// sideFiles reads the files that a model names, as the system that saved it
// would have found them. It is safe for concurrent use.
type sideFiles struct {
	Loader
	folder   string // of the model
	root     func() (string, error)
	readFile func(path string) ([]byte, error) // until the load is cancelled

	mu       sync.Mutex
	contents map[string][]byte // by the path that was found
	resolved map[string][]byte // by that path without links
	foreign  map[*byte]bool    // the contents of the files outside the model's folder
	missing  map[string]bool   // the paths at which files were expected
	paths    []string
	size     int64
}

func newSideFiles(ctx context.Context, l Loader, model string) *sideFiles {
	l.Listings = cmp.Or(l.Listings, new(listing.Cache))
	f := &sideFiles{
		Loader: l, folder: filepath.Dir(model), paths: []string{model},
		contents: map[string][]byte{}, resolved: map[string][]byte{},
		foreign: map[*byte]bool{}, missing: map[string]bool{},
		readFile: func(path string) ([]byte, error) { return readFile(ctx, path) },
	}
	f.root = sync.OnceValues(func() (string, error) {
		if l.Root != "" {
			return confine.Resolve(l.Root)
		}
		folder, err := confine.Resolve(f.folder)
		return cmp.Or(confine.Repository(folder), filepath.Dir(folder)), err
	})
	return f
}

// readURI reads the file that a glTF URI names. Many exporters do not escape
// them, so the text as it stands is the second guess.
func (f *sideFiles) readURI(uri string) ([]byte, error) {
	name := uri
	if scheme, rest, found := strings.Cut(uri, "://"); found {
		if !strings.EqualFold(scheme, "file") {
			return nil, notFound{fmt.Sprintf("%q is not a local file, and scenebatch never uses the network", uri)}
		}
		name = rest
	}
	unescaped, err := url.PathUnescape(name)
	if err != nil || unescaped == name {
		return f.read(name)
	}
	data, err := f.read(unescaped)
	if errors.Is(err, fs.ErrNotExist) {
		if data, err := f.read(name); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return data, err
}

// read reads a file named relative to the model. Its error wraps fs.ErrNotExist if there is none.
func (f *sideFiles) read(name string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, err := f.find(withSlashes(name))
	if err != nil {
		return nil, err
	}
	if data, known := f.contents[found]; known {
		return data, nil
	}
	resolved, err := f.admit(name, found)
	if err != nil {
		return nil, err
	}
	data, known := f.resolved[resolved] // links give one file any number of names
	if !known {
		data, err = f.readFile(resolved)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", found, err)
		}
		f.resolved[resolved] = data
		f.size += int64(len(data))
		folder, _ := confine.Resolve(f.folder) // it resolved for the root
		if len(data) > 0 && !confine.Within(folder, resolved) {
			f.foreign[&data[0]] = true
		}
	}
	if f.Observe != nil {
		f.Observe(found, data)
	}
	f.contents[found] = data
	f.paths = append(f.paths, found)
	return data, nil
}

// isForeign reports whether data is a file that was read and lies neither in nor below the model's folder.
func (f *sideFiles) isForeign(data []byte) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(data) > 0 && f.foreign[&data[0]]
}

// find returns the path that name means. An absolute name is usually from
// another computer, so its ever shorter endings are tried beside the model first.
func (f *sideFiles) find(name string) (string, error) {
	steps := strings.Split(path.Clean(name), "/")
	absolute := steps[0] == "" || len(steps[0]) == 2 && steps[0][1] == ':'
	if !absolute {
		if found, err := f.walk(f.folder, steps); found != "" || err != nil {
			return found, err
		}
	}
	for first := 1; absolute && first < len(steps); first++ {
		if found, err := f.walk(f.folder, steps[first:]); found != "" || err != nil {
			return found, err
		}
	}
	if local := filepath.FromSlash(name); filepath.IsAbs(local) && !confine.Remote(name) {
		if _, err := os.Stat(local); err == nil {
			return local, nil
		}
	}
	if absolute {
		steps = steps[len(steps)-1:]
	}
	if len(name) <= maxPathLength {
		f.missing[filepath.Join(f.folder, filepath.Join(steps...))] = true
	}
	folder, _ := filepath.Abs(f.folder)
	text := fmt.Sprintf("%q was not found in the folder %s", name, folder)
	if !utf8.ValidString(name) {
		text += ", as the file that names it is not UTF-8; for an OBJ, name its code page with --encoding"
	}
	return "", notFound{text}
}

// walk follows steps from folder, ignoring letter case and the form of accents
// where nothing has the exact name. It returns "" if there is no such file.
func (f *sideFiles) walk(folder string, steps []string) (string, error) {
	for _, step := range steps {
		next := filepath.Join(folder, step)
		if _, err := os.Stat(next); err != nil {
			alike := f.Listings.Alike(next)
			if f.Missed != nil {
				f.Missed(next, alike)
			}
			if len(alike) > 1 {
				return "", fmt.Errorf("%q could mean any of %q in %s; rename them or correct the letter case",
					step, alike, folder)
			}
			if len(alike) == 0 {
				return "", nil
			}
			next = filepath.Join(folder, alike[0])
		}
		folder = next
	}
	return folder, nil
}

// admit resolves the links in found, and refuses it unless it lies under the root.
func (f *sideFiles) admit(name, found string) (string, error) {
	root, err := f.root()
	if err != nil {
		return "", fmt.Errorf("--root: %w", err)
	}
	resolved, err := confine.Resolve(found)
	if err != nil {
		return "", err
	}
	if !confine.Within(root, resolved) {
		return "", fmt.Errorf("%q lies outside %s; if you trust this model, pass --root with a folder that holds both",
			name, root)
	}
	folder, _ := confine.Resolve(f.folder) // it resolved for the root
	// A model lying in ~/Downloads has the whole home folder for its default root.
	if f.Root == "" && confine.Hidden(folder, resolved) {
		return "", fmt.Errorf("%q is a hidden file or lies in a hidden folder; if you trust this model, pass --root %s",
			name, root)
	}
	return resolved, nil
}

// notFound is fs.ErrNotExist in our own words.
type notFound struct{ text string }

func (e notFound) Error() string { return e.text }
func (notFound) Unwrap() error   { return fs.ErrNotExist }
