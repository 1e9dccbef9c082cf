package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// An exporter writes several files, so a run waits for a pause, but not for ever.
	quietTime, longestWait = 100 * time.Millisecond, 2 * time.Second
	// After a refusal there may be no folder left to watch.
	retryTime = time.Second
)

// Watch is [Run], again whenever a source, a side file or a rule changes, until
// ctx ends. It calls done after the first run and after each that had something to
// do or a new error to tell. Only an error of the first run ends it early.
func Watch(ctx context.Context, sources, output string, options Options, done func(*Report, error)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", sources, err)
	}
	defer watcher.Close()
	var told string
	for first := true; ; first = false {
		r := &run{Options: options, sources: sources, output: output}
		options.Force = false // It was meant for the tree as it stood.
		report, err := r.all(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && first {
			return err
		}
		if troubles := troublesOf(report, err); first || troubles != told || err == nil && len(report.Processed)+len(report.Removed) > 0 {
			told = troubles
			done(report, err)
		}
		added, watchErr := watchFolders(watcher, r.folders)
		if watchErr != nil {
			return watchErr
		}
		// What changed in a folder before it was watched gave no event.
		if !added && !awaitChange(ctx, watcher, err != nil) {
			return nil
		}
	}
}

// troublesOf returns what every run would repeat until the user has mended it.
func troublesOf(report *Report, err error) string {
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

func watchFolders(watcher *fsnotify.Watcher, folders map[string]bool) (added bool, err error) {
	before := watcher.WatchList()
	slices.Sort(before)
	for folder := range folders {
		// A folder is watched under one name, however many links lead to it.
		folder, err := filepath.EvalSymlinks(folder)
		if err == nil {
			folder, err = filepath.Abs(folder)
		}
		if _, watched := slices.BinarySearch(before, folder); err == nil && !watched {
			err = watcher.Add(folder)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot watch %s: %w", folder, err)
		}
	}
	return len(watcher.WatchList()) > len(before), nil
}

// awaitChange returns after a change and the pause that follows it, or false once ctx ends.
func awaitChange(ctx context.Context, watcher *fsnotify.Watcher, retry bool) bool {
	var quiet, overdue <-chan time.Time
	if retry {
		overdue = time.After(retryTime)
	}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-quiet:
			return true
		case <-overdue:
			return true
		case <-watcher.Errors: //nolint:errcheck // Events were lost, which a run makes up for.
		case <-watcher.Events:
		}
		if quiet = time.After(quietTime); overdue == nil {
			overdue = time.After(longestWait)
		}
	}
}
