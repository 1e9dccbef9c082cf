package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve allocates a file's blocks in one go. That finds a full disk early,
// and spares ext4 allocating them page by page.
func reserve(file *os.File, size int64) error {
	if size < 1<<20 {
		return nil
	}
	if err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size); errors.Is(err, unix.ENOSPC) {
		return err
	}
	return nil
}
