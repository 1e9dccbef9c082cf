package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// maxFileSize is the largest file that is read. Input is held in memory whole.
const maxFileSize int64 = 8 << 30

// readFile reads on all cores, since most of the time goes into faulting in fresh pages.
func readFile(ctx context.Context, path string) ([]byte, error) {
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
	err = parallel.For(ctx, (len(data)+part-1)/part, func(i int) error {
		_, err := file.ReadAt(data[i*part:min((i+1)*part, len(data))], int64(i)*part)
		if errors.Is(err, io.EOF) {
			return errors.New("the file became shorter while it was read")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("this is a Git LFS pointer and not the file itself; run `git lfs pull`")
	}
	return data, nil
}

// openLargeOBJ opens path if it is an OBJ file worth reading piece by piece: its
// scene shares no memory with it. Otherwise, and on any error, it returns nil.
func (l Loader) openLargeOBJ(path string) (*os.File, int64) {
	const large, headSize = 4 << 20, 256 << 10
	if l.Encoding != "" || l.Observe != nil { // both need the whole file
		return nil, 0
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() < large || info.Size() > maxFileSize {
		return nil, 0
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	head := make([]byte, headSize)
	if _, err := file.ReadAt(head, 0); err != nil || !isOBJ(head) {
		file.Close()
		return nil, 0
	}
	return file, info.Size()
}
