package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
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
	f.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	var ours bool
	f.release, ours = hold(name, f.File)
	if !ours {
		f.Close()
		return fs.ErrExist
	}
	return nil
}

// takeName calls create with temporary names until one is held by no live
// process, and so clears away what a killed run left there.
func (f *File) takeName(create func(name string) error) error {
	base := filepath.Base(f.target)
	if runes := []rune(base); len(runes) > 50 { // names have a limit too
		base = fmt.Sprintf("%s-%08x", string(runes[:50]), uint32(xxh3.HashString(base)))
	}
	for slot := 0; ; slot++ {
		name := filepath.Join(f.Folder(), fmt.Sprintf(".%s.scenebatch-%d.tmp", base, slot))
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
	if err := Rename(f.staged, path); err != nil {
		return err
	}
	f.staged = ""
	f.release()
	return nil
}

// exchangeWith puts the closed file in place in one step, and returns the one that
// was there, which now has the temporary name. It returns nil where that cannot be done.
func (f *File) exchangeWith(path string) *File {
	release, _ := hold(path, nil) // so that it does not pass for a leftover
	if System.Exchange(f.staged, path) != nil {
		release()
		return nil
	}
	old := &File{target: path, staged: f.staged, release: release}
	f.staged = ""
	f.release()
	return old
}

// setAside moves the file at path to a temporary name.
func setAside(path string) (*File, error) {
	old := &File{target: path}
	if err := old.takeName(old.openNamed); err != nil {
		return nil, err
	}
	// Windows replaces no file that is open, even one that only keeps a name for us.
	old.Close()
	old.release()
	old.release, _ = hold(path, nil)
	if err := Rename(path, old.staged); err != nil {
		old.discard()
		return nil, err
	}
	return old, nil
}

func (f *File) discard() {
	f.Close()
	if f.staged != "" {
		_ = os.Remove(f.staged)
	}
	f.release()
}

// sameContent reports whether two regular files can be read and are equal.
func sameContent(a, b string) bool {
	var files [2]*os.File
	var left int64
	for i, path := range []string{b, a} {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || i > 0 && info.Size() != left {
			return false
		}
		files[i], err = os.Open(path)
		if err != nil {
			return false
		}
		defer files[i].Close()
		left = info.Size()
	}
	size := min(left, 64<<10)
	first, second := make([]byte, size), make([]byte, size)
	for ; left > 0; left -= size {
		size = min(size, left)
		_, errFirst := io.ReadFull(files[0], first[:size])
		_, errSecond := io.ReadFull(files[1], second[:size])
		if errFirst != nil || errSecond != nil || !bytes.Equal(first[:size], second[:size]) {
			return false
		}
	}
	return true
}
