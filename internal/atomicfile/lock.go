package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/confine"
	"github.com/scenebatch/scenebatch/internal/usertext"
)

const lockSuffix = ".scenebatch.lock"

// PollDelay is the time between tries at a lock. A blocking call could not be interrupted.
const PollDelay = 2 * time.Millisecond

// A Lock keeps out other processes and goroutines until [Lock.Release] or the death of its holder.
// Its file exists only while it is held, or from a kill until the next holder is done.
type Lock struct {
	file *flock.Flock
	info fs.FileInfo
}

// Acquire waits for the lock at path. It calls makeFolder before each try, since
// the last holder may have removed the folder with the file.
func Acquire(ctx context.Context, path string, makeFolder func(string) error) (*Lock, error) {
	const maxRaces = 100
	for races := 0; ctx.Err() == nil; {
		var lock *Lock
		err := makeFolder(filepath.Dir(path))
		if err == nil {
			lock, err = tryLock(path)
		}
		switch {
		case lock != nil:
			return lock, nil
		case err == nil:
			races = 0
		case isRace(err) && races < maxRaces:
			races++
		default:
			return nil, err
		}
		time.Sleep(PollDelay)
	}
	return nil, ctx.Err()
}

// isRace recognizes a file or folder that is being removed, which Windows refuses to open.
func isRace(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || runtime.GOOS == "windows" && isBusy(err)
}

func lacksLocks(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK)
}

// tryLock returns nil while another has the lock.
func tryLock(path string) (*Lock, error) {
	var file *flock.Flock
	var locked bool
	var err error
	// NFS locks only what is open for writing, and another user's file may only be read.
	for _, access := range []int{os.O_RDWR, os.O_RDONLY} {
		file = flock.New(path, flock.SetFlag(access|os.O_CREATE|noFollow), flock.SetPermissions(0o666))
		locked, err = file.TryLock()
		if !errors.Is(err, fs.ErrPermission) {
			break
		}
	}
	if lacksLocks(err) {
		_ = os.Remove(path) // nobody can hold it
	}
	if !locked {
		return nil, err
	}
	held, err := file.Stat()
	there, _ := os.Stat(path) // nil if the last holder removed it after we had opened it
	if err != nil || !os.SameFile(held, there) {
		file.Close()
		return nil, err
	}
	return &Lock{file, held}, nil
}

// Release removes the lock's file and lets the next one in.
func (l *Lock) Release() {
	// Where an open file can be removed, that must happen while it is locked.
	// On Windows removal fails while anyone has it open, and is then left to them.
	err := os.Remove(l.file.Path())
	l.file.Close()
	if err != nil && runtime.GOOS == "windows" {
		_ = os.Remove(l.file.Path())
	}
}

// Close frees the lock as a kill would, and leaves its file.
func (l *Lock) Close() error { return l.file.Close() }

// TakeTurn waits until no other set has the output at path, and keeps it until Commit or Discard.
// Call it before reading the previous output or adding a side file. Sets that take several turns
// must all begin with the same one. On a disk without locks it does not wait.
func (s *Set) TakeTurn(ctx context.Context, path string) error {
	target, err := confine.Resolve(path)
	if err != nil {
		return Explain(path, err)
	}
	name := lockName(target)
	there, _ := os.Stat(name) // mostly there is none
	if slices.ContainsFunc(s.turns, func(held *Lock) bool { return os.SameFile(held.info, there) }) {
		return nil
	}
	lock, err := Acquire(ctx, name, s.makeFolder)
	if err == nil {
		s.turns = append(s.turns, lock)
	} else if !lacksLocks(err) {
		return Explain(path, err)
	}
	return nil
}

// lockName holds the output's own name where there is room, so that the disk decides which spellings are one.
func lockName(target string) string {
	const longest = 200
	folder, name := filepath.Split(target)
	if len(name) > longest {
		name = fmt.Sprintf("%016x", xxh3.HashString(usertext.Fold(name)))
	}
	return filepath.Join(folder, "."+name+lockSuffix)
}

// OutputOf returns the name of the output that a file is the lock of, or else the file's own.
func OutputOf(name string) string {
	if hidden, isLock := strings.CutSuffix(name, lockSuffix); isLock {
		return strings.TrimPrefix(hidden, ".")
	}
	return name
}
