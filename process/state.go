package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/modeltree"
)

const (
	stateFolder  = ".scenebatch"
	stateVersion = 1
	pollDelay    = 5 * time.Millisecond
)

// state is what an output remembers between runs. Losing it costs only time.
// It is stored as a gob, since parsing as much JSON would take a third of a run that has nothing to do.
type state struct {
	Version int
	Sources map[string]*record

	output string
	dirty  bool
}

// record says what a folder was made from. It is empty while that is unknown.
type record struct {
	// Key stands for the tool, the rules and the keys of their passes.
	Key string
	// Inputs and Misses lie relative to the sources, and Outputs in the folder.
	Inputs  []stamp
	Misses  []miss
	Outputs []stamp
	// Selected holds the types that each of the source's rules found in it.
	Selected  []typeSet
	Structure *structure
}

func statePath(output string) string { return filepath.Join(output, stateFolder, "state.gob") }
func lockPath(output string) string  { return filepath.Join(output, stateFolder, "lock") }

func hasState(output string) bool {
	_, err := os.Stat(statePath(output))
	return err == nil
}

// lockOutput makes the caller the only run on output, until it unlocks or dies.
func lockOutput(ctx context.Context, output string) (unlock func(), waited bool, err error) {
	if err := os.MkdirAll(filepath.Join(output, stateFolder), 0o777); err != nil {
		return nil, false, atomicfile.Explain(output, err)
	}
	lock := flock.New(lockPath(output), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		_, err = lock.TryLockContext(ctx, pollDelay)
	}
	return func() { lock.Close() }, !locked, err
}

// isRunning reports whether a run holds an output that path lies in.
func isRunning(path string) bool {
	for dir, _ := filepath.Abs(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		lock := flock.New(lockPath(filepath.Dir(dir)), flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryRLock()
		lock.Close()
		if err == nil {
			return !free
		}
	}
	return false
}

func loadState(ctx context.Context, output string) (*state, error) {
	text, err := os.ReadFile(statePath(output))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := decodeChecked[state](text)
	switch {
	case s != nil && s.Version > stateVersion:
		return nil, fmt.Errorf("%s: it has version %d, and this scenebatch reads up to %d; update it",
			statePath(output), s.Version, stateVersion)
	case s == nil || !s.isSound():
		s = recoverState(ctx, output)
	}
	s.output = output
	return s, nil
}

// isSound reports whether every source names a folder within the output.
func (s *state) isSound() bool {
	for name := range s.Sources {
		if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
			return false
		}
	}
	return s.Sources != nil
}

// recoverState finds the folders that runs have written, as opposed to imports,
// by the source that their manifests name.
func recoverState(ctx context.Context, output string) *state {
	s := &state{Version: stateVersion, Sources: map[string]*record{}, dirty: true}
	for _, found := range modeltree.Walk(ctx, output, "").Models {
		if assetdir.Is(found.Path) && sourceOf(ctx, found.Path) == found.Name {
			s.Sources[found.Name] = new(record)
		}
	}
	return s
}

// sourceOf returns the source that an asset folder was processed from, if any.
func sourceOf(ctx context.Context, path string) string {
	var root assetdir.Asset
	_ = assetdir.Read(ctx, path, func(f assetdir.Folder) (err error) { // a folder that cannot be read is left alone
		root, err = f.Find(assetdir.RootLabel)
		return err
	})
	return root.Source
}

// put sets a source's record, or with nil forgets the source.
func (s *state) put(name string, r *record) {
	s.dirty = true
	if r == nil {
		delete(s.Sources, name)
	} else {
		s.Sources[name] = r
	}
}

func (s *state) save() error {
	if !s.dirty {
		return nil
	}
	text, err := encodeChecked(s)
	if err != nil {
		return err
	}
	files := atomicfile.NewSet(nil)
	defer files.Discard()
	if _, err := files.WriteFile(statePath(s.output), text); err != nil {
		return err
	}
	if _, err := files.WriteFile(filepath.Join(s.output, stateFolder, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	s.dirty = false
	return files.Commit()
}
