//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const noFollow = syscall.O_NOFOLLOW

// hold locks the file at name until release or the death of the process. It
// reports false if another has it, or if it is not the open file that we expect.
func hold(name string, expected *os.File) (release func(), held bool) {
	file, err := os.OpenFile(name, os.O_RDONLY|noFollow|syscall.O_NONBLOCK, 0)
	if err != nil {
		return func() {}, expected != nil && !errors.Is(err, os.ErrNotExist)
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	// Where there are no locks we keep our own files, and take nobody else's.
	held = err == nil || expected != nil && !errors.Is(err, unix.EWOULDBLOCK)
	if expected == nil {
		expected = file
	}
	ours, _ := expected.Stat()
	there, _ := os.Stat(name)
	if !held || !os.SameFile(ours, there) {
		file.Close()
		return func() {}, false
	}
	return func() { file.Close() }, true
}
