package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"
)

// ErrInUse is the cause of a rename that was refused for as long as it was tried.
var ErrInUse = errors.New("it is in use by another program, or protected")

// System is how names are changed. Tests put in calls that fail.
var System = struct {
	Rename, Exchange func(from, to string) error
	Sleep            func(time.Duration)
}{os.Rename, exchange, time.Sleep}

// Rename tries for two seconds, in which a virus scanner or an engine's importer lets go of a file.
func Rename(from, to string) error {
	err := System.Rename(from, to)
	for wait := time.Millisecond; isBusy(err); wait *= 2 {
		if wait > 2*time.Second {
			return fmt.Errorf("%w (%w); close it there and try again", ErrInUse, causeOf(err))
		}
		System.Sleep(wait)
		err = System.Rename(from, to)
	}
	return err
}

// isBusy recognizes how an open file is refused. Windows and its shares often call that a lack of permission.
func isBusy(err error) bool {
	const sharingViolation, lockViolation = syscall.Errno(32), syscall.Errno(33)
	if runtime.GOOS == "windows" && (errors.Is(err, sharingViolation) || errors.Is(err, lockViolation)) {
		return true
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.ETXTBSY)
}

// Explain puts the name that the user knows in place of a temporary one.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, causeOf(err))
}

func causeOf(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	if cause, ok := errors.AsType[*os.LinkError](err); ok {
		return cause.Err
	}
	return err
}
