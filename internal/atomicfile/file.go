package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is an output in its final folder that has not replaced anything yet.
// Where the system allows, it has no name at all while it is written, so that
// even a kill leaves nothing behind.
type File struct {
	*os.File
	target  string
	staged  string                  // its temporary name, once it has one
	link    func(name string) error // gives it that name
	release func()                  // lets go of the lock that says the name is in use
}

// Staged returns the temporary name under which f can be read from [Set.Reveal] until Commit.
func (f *File) Staged() string { return f.staged }

// Folder returns where f will lie, with links resolved.
func (f *File) Folder() string { return filepath.Dir(f.target) }

func newFile(target string) (*File, error) {
	f := &File{target: target}
	if f.openUnnamed() {
		return f, nil
	}
	return f, f.takeName(f.openNamed)
}

func (f *File) openNamed(name string) (err error) {
	if f.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return err
	}
	var ours bool
	if f.release, ours = hold(name, f.File); !ours {
		f.Close()
		return fs.ErrExist
	}
	return nil
}

// takeName calls create with temporary names until one is held by no live
// process, and so clears away what a killed run left there.
func (f *File) takeName(create func(name string) error) error {
	base := []rune(filepath.Base(f.target))
	base = base[:min(len(base), 50)] // names have a limit too
	for slot := 0; ; slot++ {
		name := filepath.Join(f.Folder(), fmt.Sprintf(".%s.scenebatch-%d.tmp", string(base), slot))
		if release, abandoned := hold(name, nil); abandoned {
			_ = os.Remove(name) // if it stays, the next name is tried
			release()
		}
		if err := create(name); err == nil {
			f.staged = name
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (f *File) reveal() error {
	if f.staged != "" {
		return nil
	}
	return f.takeName(f.link)
}

// moveTo puts the closed file in place.
func (f *File) moveTo(path string) error {
	err := f.reveal()
	if err == nil {
		err = os.Rename(f.staged, path)
	}
	if err == nil {
		f.release()
	}
	return err
}

func (f *File) discard() {
	f.Close()
	if f.staged != "" {
		_ = os.Remove(f.staged)
	}
	f.release()
}
