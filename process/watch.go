package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/scenebatch/scenebatch/internal/confine"
)

const (
	// An exporter writes several files, so a run waits for a pause, but not for ever.
	quietTime, longestWait = 100 * time.Millisecond, 2 * time.Second
	// Network drives, a drive that is mounted and a folder that comes back send no events, so the tree
	// is polled too. The interval grows with the time that a run takes, to keep an idle watch cheap.
	shortestPoll, longestPoll, pollPerRun = 2 * time.Second, time.Minute, 100
)

// Watch is [Run], again whenever a source, a side file or a rule changes, until
// ctx ends. It calls done after the first run and after each that had something to
// do or a new error to tell. Only an error of the first run ends it early.
func Watch(ctx context.Context, sources, output string, options Options, done func(*Report, error)) error {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", sources, err)
	}
	defer events.Close()
	watcher := &watcher{events, map[string]fs.FileInfo{}}
	var told string
	for first := true; ; first = false {
		r := &run{Options: options, sources: sources, output: output}
		options.Force = false // It was meant for the tree as it stood.
		start := time.Now()
		report, err := r.all(ctx)
		interval := shortestPoll
		// The time of a run that had work to do says nothing of an idle one.
		if err == nil && len(report.Processed) == 0 {
			interval = min(max(pollPerRun*time.Since(start), shortestPoll), longestPoll)
		}
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && first {
			return err
		}
		problems := problemsOf(report, err)
		if first || problems != told || err == nil && len(report.Processed)+len(report.Removed) > 0 {
			told = problems
			done(report, err)
		}
		added, watchErr := watcher.cover(r.folders())
		if watchErr != nil {
			return watchErr
		}
		// What changed in a folder before it was watched gave no event.
		if !added && !watcher.awaitChange(ctx, interval) {
			return nil
		}
	}
}

// problemsOf returns what every run would repeat until the user has mended it.
func problemsOf(report *Report, err error) string {
	if err != nil {
		return err.Error()
	}
	text := ""
	for _, failure := range report.Failed {
		text += failure.Text + "\n"
	}
	for _, message := range report.Messages {
		if message.ID == unmatchedID || message.ID == wrongTypeID {
			text += message.Error() + "\n"
		}
	}
	return text
}

// folders returns those in which a change may matter, each under its one real name.
func (r *run) folders() map[string]fs.FileInfo {
	paths := []string{r.root()}
	if r.tree != nil {
		paths = append(paths, r.tree.folders...)
	}
	for _, input := range r.inputs {
		paths = append(paths, filepath.Dir(input))
		// An edit to a linked file shows only where that lies.
		if info, err := os.Lstat(input); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if target, err := filepath.EvalSymlinks(input); err == nil {
				paths = append(paths, filepath.Dir(target))
			}
		}
	}
	slices.Sort(paths)
	folders := map[string]fs.FileInfo{}
	for _, path := range slices.Compact(paths) {
		if path, err := confine.Resolve(path); err == nil {
			if info, err := os.Stat(path); err == nil {
				folders[path] = info
			}
		}
	}
	return folders
}

// watcher knows which folder each watch is on, since a watch follows a folder that is moved.
type watcher struct {
	*fsnotify.Watcher
	folders map[string]fs.FileInfo
}

// cover watches folders and no others, and reports whether any was not watched before.
func (w *watcher) cover(folders map[string]fs.FileInfo) (added bool, err error) {
	for _, path := range w.WatchList() {
		if !os.SameFile(folders[path], w.folders[path]) {
			_ = w.Remove(path) // It may have gone with its folder.
		}
	}
	w.folders = folders
	kept := w.WatchList()
	slices.Sort(kept)
	for path := range folders {
		if _, watched := slices.BinarySearch(kept, path); watched {
			continue
		}
		if err := w.Add(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot watch %s: %w", path, err)
		}
	}
	return len(w.WatchList()) > len(kept), nil
}

// awaitChange returns once changes pause or the polling interval has passed, and false once ctx ends.
func (w *watcher) awaitChange(ctx context.Context, interval time.Duration) bool {
	var quiet, overdue <-chan time.Time
	poll := time.After(interval)
	for {
		select {
		case <-ctx.Done():
			return false
		case <-quiet:
			return true
		case <-overdue:
			return true
		case <-poll:
			return true
		case <-w.Errors: //nolint:errcheck // Events were lost, which a run makes up for.
		case <-w.Events:
		}
		quiet, poll = time.After(quietTime), nil
		if overdue == nil {
			overdue = time.After(longestWait)
		}
	}
}
