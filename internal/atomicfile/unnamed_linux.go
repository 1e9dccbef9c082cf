package atomicfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// openUnnamed reports false on a file system without O_TMPFILE, or without /proc to link it by.
func (f *File) openUnnamed() bool {
	file, err := os.OpenFile(f.Folder(), os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return false
	}
	// The second descriptor outlives Close, which must come first to report any failed write.
	anchor, err := os.Open(procPath(file))
	if err != nil {
		file.Close()
		return false
	}
	_ = unix.Flock(int(anchor.Fd()), unix.LOCK_EX|unix.LOCK_NB) // as in hold; nobody else can have it yet
	f.File, f.release = file, func() { anchor.Close() }
	f.link = func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, procPath(anchor), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}
	return true
}

func procPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
