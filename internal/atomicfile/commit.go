package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// change is a file that was put in place or removed, and can still be taken back.
type change struct {
	path   string
	placed fs.FileInfo // what we put there, or nil
	old    *File       // what was there, under a temporary name, or nil
}

// Commit puts the files in place, the first one last, since it names the others.
// If one cannot be, all are as they were.
func (s *Set) Commit() error {
	if len(s.files) == 0 {
		return s.CommitWith(func() error { return nil })
	}
	// Nothing can fail after the last rename, so that one needs no way back.
	first := s.files[0]
	return s.commit(s.files[1:], func() error { return Explain(first.target, first.moveTo(first.target)) })
}

// CommitWith is Commit for files that go with something else, such as a folder.
// It calls last when they are in place, and takes them back if that fails.
func (s *Set) CommitWith(last func() error) error { return s.commit(s.files, last) }

func (s *Set) commit(files []*File, last func() error) error {
	defer s.Discard()
	err := s.changeAll(files)
	if err == nil {
		err = last()
	}
	if err != nil {
		return errors.Join(err, s.undo())
	}
	for _, c := range s.changes {
		if c.old != nil {
			c.old.discard()
		}
	}
	for _, path := range s.retired {
		_ = os.Remove(path) // a leftover harms nothing
	}
	s.changes, s.folders = nil, nil
	return nil
}

func (s *Set) changeAll(files []*File) error {
	for _, file := range s.files {
		if err := file.Close(); err != nil {
			return Explain(file.target, err)
		}
	}
	if err := s.Reveal(); err != nil {
		return err
	}
	for _, path := range s.removed {
		old, err := setAside(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("cannot remove %s: %w", path, causeOf(err))
		}
		s.changes = append(s.changes, change{path: path, old: old})
	}
	for _, file := range slices.Backward(files) {
		if err := s.place(file, file.target); err != nil {
			return Explain(file.target, err)
		}
	}
	return nil
}

// place moves a revealed file to path, and keeps what was there.
func (s *Set) place(file *File, path string) error {
	placed, err := identify(file.staged)
	if err != nil {
		return err
	}
	c := change{path: path, placed: placed}
	if previous, err := os.Lstat(path); err == nil {
		if previous.IsDir() {
			return errNotRegular
		}
		c.old = file.exchangeWith(path)
		if c.old != nil {
			s.changes = append(s.changes, c)
			return nil
		}
		c.old, err = setAside(path)
		if err != nil {
			return err
		}
	}
	s.changes = append(s.changes, c)
	return file.moveTo(path)
}

// identify is Lstat for a file that is about to move. Windows looks up an identity by name when it is first compared.
func identify(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	os.SameFile(info, info)
	return info, err
}

// undo takes back the changes, the latest first. After one that it cannot take
// back it leaves new files, since that one may refer to them.
func (s *Set) undo() error {
	var stuck error
	for _, c := range slices.Backward(s.changes) {
		if stuck == nil || c.old != nil {
			stuck = errors.Join(stuck, c.undo())
		}
	}
	s.changes = nil
	return stuck
}

func (c change) undo() error {
	there, err := os.Lstat(c.path)
	if err == nil && !os.SameFile(there, c.placed) { // a run to another output has written it since
		if c.old != nil {
			c.old.discard()
		}
		return nil
	}
	if c.old == nil {
		if err := os.Remove(c.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the new %s could not be removed: %w", c.path, causeOf(err))
		}
		return nil
	}
	if err := c.old.moveTo(c.path); err != nil {
		c.old.release()
		return fmt.Errorf("the previous %s could not be put back, and lies at %s: %w",
			c.path, c.old.staged, causeOf(err))
	}
	return nil
}

// Discard removes all that the set has written and not committed, and ends its turns.
func (s *Set) Discard() {
	_ = s.undo() // only side files are left to it, and they harm nothing
	for _, file := range s.files {
		file.discard()
	}
	for _, side := range s.sides {
		side.discard()
	}
	// The next in turn must not see a folder go, unless it held the lock.
	s.removeFolders()
	for _, turn := range slices.Backward(s.turns) {
		turn.Release()
	}
	s.removeFolders()
	*s = Set{inputs: s.inputs}
}

func (s *Set) removeFolders() {
	for i, folder := range slices.Backward(s.folders) {
		if os.Remove(folder) == nil { // fails, rightly, for one that someone else has filled
			s.folders = slices.Delete(s.folders, i, i+1)
		}
	}
}
