// Package atomicfile writes a set of files so that a failure, an interruption
// or a kill leaves each previous one whole, and no file that was read is replaced.
// Sets for one output take turns, and a commit that fails halfway is taken back.
// It does not flush to disk: surviving a power cut is left to the file system.
package atomicfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/scenebatch/scenebatch/internal/confine"
)

var errNotRegular = errors.New("this exists and is not a regular file")

// Set is the files of one output. Call Commit or Discard; Discard is harmless after Commit.
type Set struct {
	inputs  []fs.FileInfo
	files   []*File
	sides   []side
	turns   []*Lock
	changes []change
	folders []string // that the set has made
	removed []string // as a part of the commit
	retired []string // after the commit
}

// side is a file that waits to be moved to a name derived from its content.
type side struct {
	*File
	path string
}

// NewSet returns an empty set that refuses to replace any of inputs.
func NewSet(inputs []string) *Set {
	s := new(Set)
	s.Protect(inputs)
	return s
}

// Protect adds to the files that are never replaced.
func (s *Set) Protect(inputs []string) {
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			s.inputs = append(s.inputs, info)
		}
	}
}

// IsInput reports whether path names a file that was read, by any name.
func (s *Set) IsInput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(s.inputs, func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

// Create starts the file that Commit will put at path. The size, if known, is reserved at once.
func (s *Set) Create(path string, size int64) (*File, error) {
	file, err := s.create(path, size)
	if err != nil {
		return nil, Explain(path, err)
	}
	return file, nil
}

func (s *Set) create(path string, size int64) (*File, error) {
	// An output that is a link stays one. All checks are of the target, which "absent/../name" has too.
	target, err := confine.Resolve(path)
	if err != nil {
		return nil, err
	}
	if s.IsInput(target) {
		return nil, errors.New("this file was read as input and is never overwritten; choose another name")
	}
	previous, _ := os.Stat(target) // nil for a new file
	if previous != nil && !previous.Mode().IsRegular() {
		return nil, errNotRegular
	}
	if err := s.makeFolder(filepath.Dir(target)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.files, func(f *File) bool { return f.target == target }) {
		return nil, errors.New("two outputs have this name")
	}
	file, err := newFile(target)
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, file)
	if previous != nil {
		_ = file.Chmod(previous.Mode().Perm()) // some file systems have no modes
	}
	return file, reserve(file.File, size)
}

func (s *Set) makeFolder(folder string) error {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
		return err
	}
	if err := s.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	err := os.Mkdir(folder, 0o777)
	if err == nil {
		s.folders = append(s.folders, folder)
	} else if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// WriteFile stages a small file.
func (s *Set) WriteFile(path string, data []byte) (*File, error) {
	file, err := s.Create(path, 0)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(data); err != nil {
		return nil, Explain(path, err)
	}
	return file, nil
}

// AddSide writes a file beside another, under the name that write returns. The
// name must follow from the content, since the file is put in place before the
// one that refers to it. One that is there already is left untouched.
func (s *Set) AddSide(beside *File, size int64, write func(io.Writer) (name string, err error)) error {
	// A side file without a name holds a descriptor, so this many are put in place at a time. A kill may leave those.
	const mostOpen = 128
	file, err := newFile(beside.target)
	if err != nil {
		return err
	}
	var name string
	err = reserve(file.File, size)
	if err == nil {
		name, err = write(file)
	}
	path := filepath.Join(file.Folder(), name)
	if err := cmp.Or(err, file.Close()); err != nil || s.IsInput(path) {
		file.discard()
		return err
	}
	s.sides = append(s.sides, side{file, path})
	if file.staged != "" || len(s.sides) == mostOpen {
		return s.placeSides()
	}
	return nil
}

func (s *Set) placeSides() error {
	for ; len(s.sides) > 0; s.sides = s.sides[1:] {
		next := s.sides[0]
		if err := next.reveal(); err != nil {
			return Explain(next.path, err)
		}
		if sameContent(next.staged, next.path) {
			next.discard()
		} else if err := s.place(next.File, next.path); err != nil {
			return Explain(next.path, err)
		}
	}
	return nil
}

// Reveal puts the side files in place, and gives the others their temporary names.
func (s *Set) Reveal() error {
	for _, file := range s.files {
		if err := file.reveal(); err != nil {
			return Explain(file.target, err)
		}
	}
	return s.placeSides()
}

// Retire has Commit remove, if it can, a side file that only the previous output needed.
func (s *Set) Retire(path string) {
	if !s.IsInput(path) {
		s.retired = append(s.retired, path)
	}
}

// Remove has Commit remove a file that would pass for a part of the new output, or else fail.
func (s *Set) Remove(path string) {
	if !s.IsInput(path) {
		s.removed = append(s.removed, path)
	}
}
