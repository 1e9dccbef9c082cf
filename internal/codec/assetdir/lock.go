package assetdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	workSuffix = ".scenebatch"
	lockName   = "lock"
	pollDelay  = 2 * time.Millisecond
)

// workDir returns the folder that holds dir's lock and its versions in transit.
// It exists only during a replacement, or after one was killed. The leading dot
// keeps engines from importing it.
func workDir(dir string) string {
	return filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+workSuffix)
}

// resolve follows a link to the folder, so that the folder is swapped and not
// the link, and makes paths such as "." end in the folder's name.
func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err == nil && info.Mode()&os.ModeSymlink != 0 {
		target, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", fmt.Errorf("%s is a link that leads nowhere: %w", dir, err)
		}
		return target, nil
	}
	return dir, nil
}

// lockWorkDir creates work and waits to be its only writer. The system frees the
// lock when its holder dies.
func lockWorkDir(ctx context.Context, work string) (*flock.Flock, error) {
	const maxRaces = 100
	for races := 0; ctx.Err() == nil; {
		lock := flock.New(filepath.Join(work, lockName), flock.SetPermissions(0o666))
		err := os.MkdirAll(work, 0o777)
		if err == nil {
			_, err = lock.TryLockContext(ctx, pollDelay)
		}
		// The last holder removes the file and the folder, perhaps under our hands.
		if (errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrExist)) && races < maxRaces {
			races++
			continue
		}
		if err != nil {
			return nil, err
		}
		if held, err := lock.Stat(); err == nil && isAt(held, lock.Path()) {
			return lock, nil
		}
		lock.Close()
	}
	return nil, ctx.Err()
}

func unlockWorkDir(lock *flock.Flock) {
	// Where an open file can be removed, that must happen while it is locked.
	// Where it cannot, removal fails for as long as anyone waits on it.
	err := os.Remove(lock.Path())
	lock.Close()
	if err != nil {
		os.Remove(lock.Path())
	}
	os.Remove(filepath.Dir(lock.Path()))
}

// awaitWriter returns once the writer that holds work, if any, has let go.
func awaitWriter(ctx context.Context, work string) (waited bool, err error) {
	lock := flock.New(filepath.Join(work, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	// A lock that cannot be tried is absent, or on a disk that has no locks.
	if free, err := lock.TryRLock(); free || err != nil {
		return false, ctx.Err()
	}
	_, _ = lock.TryRLockContext(ctx, pollDelay)
	return true, ctx.Err()
}
