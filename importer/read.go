package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// maxFileSize is the largest file that is read. Input is held in memory whole.
const maxFileSize int64 = 8 << 30

// readFile reads on all cores, since most of the time goes into faulting in fresh pages.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder, and a file is needed")
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("the file is larger than the limit of %d GiB", maxFileSize>>30)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const part = 4 << 20
	data := make([]byte, info.Size())
	err = parallel.For(context.Background(), (len(data)+part-1)/part, func(i int) error {
		_, err := file.ReadAt(data[i*part:min((i+1)*part, len(data))], int64(i)*part)
		if errors.Is(err, io.EOF) {
			return errors.New("the file became shorter while it was read")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, checkNotLFSPointer(data)
}

// openLargeOBJ opens path if it is an OBJ file worth reading piece by piece: its
// scene shares no memory with it. Otherwise, and on any error, it returns nil.
func (o Loader) openLargeOBJ(path string) (*os.File, int64) {
	const large, headSize = 4 << 20, 256 << 10
	if o.Encoding != "" { // it is converted whole
		return nil, 0
	}
	info, err := os.Stat(path)
	if err != nil || o.Observe != nil || !info.Mode().IsRegular() || info.Size() < large || info.Size() > maxFileSize {
		return nil, 0
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	head, formats := make([]byte, headSize), o.formats()
	_, err = file.ReadAt(head, 0)
	if err != nil || slices.IndexFunc(formats, func(f format) bool { return f.recognize(head) }) != len(formats)-1 {
		file.Close()
		return nil, 0
	}
	return file, info.Size()
}
