package assetdir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
)

const (
	workSuffix = ".scenebatch"
	lockName   = "lock"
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

// lockWorkDir creates work and waits to be its only writer.
func lockWorkDir(ctx context.Context, work string) (*atomicfile.Lock, error) {
	makeFolder := func(folder string) error { return os.MkdirAll(folder, 0o777) }
	return atomicfile.Acquire(ctx, filepath.Join(work, lockName), makeFolder)
}

// awaitWriter returns once the writer that holds work, if any, has let go.
func awaitWriter(ctx context.Context, work string) (waited bool, err error) {
	lock := flock.New(filepath.Join(work, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	// A lock that cannot be tried is absent, or on a disk that has no locks.
	if free, err := lock.TryRLock(); free || err != nil {
		return false, ctx.Err()
	}
	_, _ = lock.TryRLockContext(ctx, atomicfile.PollDelay)
	return true, ctx.Err()
}
