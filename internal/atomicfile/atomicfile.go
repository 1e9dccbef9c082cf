// Package atomicfile writes a set of files so that a failure, an interruption
// or a kill leaves each previous one whole, and no file that was read is replaced.
// It does not flush to disk: surviving a power cut is left to the file system.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Set is the files of one output. Call Commit or Discard; Discard is harmless after Commit.
type Set struct {
	inputs  []fs.FileInfo
	files   []*File
	created []string // folders and published files, to remove on Discard
	retired []string
}

// File is an output under a temporary name in its final folder.
type File struct {
	*os.File
	target  string
	release func()
}

// NewSet returns an empty set that refuses to replace any of inputs.
func NewSet(inputs []string) *Set {
	s := new(Set)
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			s.inputs = append(s.inputs, info)
		}
	}
	return s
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
	if s.IsInput(path) {
		return nil, errors.New("this file was read as input and is never overwritten; choose another name")
	}
	previous, _ := os.Stat(path) // nil for a new file
	if previous != nil && !previous.Mode().IsRegular() {
		return nil, errors.New("this exists and is not a regular file")
	}
	if err := s.makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	target, err := finalPath(path)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.files, func(f *File) bool { return f.target == target }) {
		return nil, errors.New("two outputs have this name")
	}
	file, err := createBeside(target)
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, file)
	if previous != nil {
		_ = file.Chmod(previous.Mode().Perm()) // some file systems have no modes
	}
	return file, reserve(file.File, size)
}

// finalPath follows links, so that an output that is one stays one.
func finalPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, nil
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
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
		s.created = append(s.created, folder)
	} else if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// createBeside takes the first temporary name that no live process holds, and
// so clears away what a killed run left there.
func createBeside(target string) (*File, error) {
	base := filepath.Base(target)
	base = string([]rune(base)[:min(len([]rune(base)), 50)]) // names have a limit too
	for slot := 0; ; slot++ {
		name := filepath.Join(filepath.Dir(target), fmt.Sprintf(".%s.scenebatch-%d.tmp", base, slot))
		if release, abandoned := hold(name, nil); abandoned {
			_ = os.Remove(name) // if it stays, the next name is tried
			release()
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if release, ours := hold(name, file); ours {
			return &File{file, target, release}, nil
		}
		file.Close()
	}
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

// Publish moves a staged file to a name derived from its content at once, so
// that it is there before the file that names it. Discard takes it back if it is new.
func (s *Set) Publish(file *File, name string) error {
	file.target = filepath.Join(filepath.Dir(file.target), name)
	s.files = slices.DeleteFunc(s.files, func(f *File) bool { return f == file })
	if s.IsInput(file.target) {
		file.discard()
		return nil
	}
	if _, err := os.Lstat(file.target); err != nil {
		s.created = append(s.created, file.target)
	}
	err := errors.Join(file.Close(), file.rename())
	if err != nil {
		file.discard()
	}
	return Explain(file.target, err)
}

// Retire has Commit remove a file that only the previous output needed.
func (s *Set) Retire(path string) {
	if !s.IsInput(path) {
		s.retired = append(s.retired, path)
	}
}

// Commit puts the files in place, the first one last, since it names the others.
func (s *Set) Commit() error {
	for _, file := range s.files {
		if err := file.Close(); err != nil {
			return Explain(file.target, err)
		}
	}
	for len(s.files) > 0 {
		file := s.files[len(s.files)-1]
		if err := file.rename(); err != nil {
			return Explain(file.target, err)
		}
		s.files = s.files[:len(s.files)-1]
	}
	for _, path := range s.retired {
		_ = os.Remove(path) // a leftover harms nothing
	}
	s.created, s.retired = nil, nil
	return nil
}

// Discard removes all that the set has written and not committed.
func (s *Set) Discard() {
	for _, file := range s.files {
		file.discard()
	}
	for _, path := range slices.Backward(s.created) {
		_ = os.Remove(path) // fails, rightly, for a folder that someone else has filled
	}
	s.files, s.created, s.retired = nil, nil, nil
}

func (f *File) rename() error {
	err := os.Rename(f.Name(), f.target)
	if err == nil {
		f.release()
	}
	return err
}

func (f *File) discard() {
	f.Close()
	_ = os.Remove(f.Name())
	f.release()
}

// Explain puts the name that the user knows in place of a temporary one.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
