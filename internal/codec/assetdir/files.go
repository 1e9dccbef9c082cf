package assetdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/zeebo/xxh3"
)

// nonBlocking means nothing to a regular file, but saves package os from setting and
// clearing it: four system calls, which is more than a small file takes otherwise.
const nonBlocking = syscall.O_NONBLOCK

// Write adds a file. One that has not changed keeps its modification time, so
// that engines do not import it again.
func (s *Stage) Write(name string, data []byte) (File, error) {
	file := File{name, int64(len(data)), Hash(data)}
	if s.carry(file) {
		return file, nil
	}
	return file, s.create(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is [Stage.Write] for content of a known size that may be too large to hold.
func (s *Stage) Stream(name string, size int64, write func(io.Writer) error) (File, error) {
	// Making a small file only to find it unchanged would take most of the time.
	if size <= 1<<20 {
		content := bytes.NewBuffer(make([]byte, 0, size))
		if err := write(content); err != nil {
			return File{}, err
		}
		return s.Write(name, content.Bytes())
	}
	var sum digest
	err := s.create(name, func(w io.Writer) error { return write(io.MultiWriter(w, &sum)) })
	file := sum.file(name)
	if err == nil && s.intact(file) {
		err = errors.Join(os.Remove(s.Path(name)), s.link(name))
	}
	return file, err
}

// create never opens an existing file, which may be a link to a published one.
func (s *Stage) create(name string, write func(io.Writer) error) error {
	out, err := os.OpenFile(s.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL|nonBlocking, 0o666)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("two files would have the name %s", name)
	} else if err != nil {
		return err
	}
	return errors.Join(write(out), out.Close())
}

// link brings a published file into the draft, by copy on a disk without links.
func (s *Stage) link(name string) error {
	from := filepath.Join(s.live, name)
	if os.Link(from, s.Path(name)) == nil {
		return nil
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := s.create(name, func(w io.Writer) error { return copyFile(w, from) }); err != nil {
		return err
	}
	return os.Chtimes(s.Path(name), info.ModTime(), info.ModTime())
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func copyFile(dst io.Writer, path string) error {
	in, err := os.OpenFile(path, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err = io.CopyBuffer(dst, struct{ io.Reader }{in}, buffer[:]) // a bare file would bring a buffer of its own
	return err
}

type digest struct {
	hasher xxh3.Hasher
	size   int64
}

func (d *digest) Write(data []byte) (int, error) {
	d.size += int64(len(data))
	return d.hasher.Write(data)
}

func (d *digest) file(name string) File {
	return File{name, d.size, hashText(d.hasher.Sum128())}
}
