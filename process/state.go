package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/goccy/go-json"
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
type state struct {
	Version int                `json:"version"`
	Sources map[string]*record `json:"sources"`

	output string
	dirty  bool
}

// record says what a folder was made from. It is empty while that is unknown.
type record struct {
	// Key stands for the tool, the rules and the keys of their passes.
	Key string `json:"recipe,omitempty"`
	// Inputs and Misses lie relative to the sources, and Outputs in the folder.
	Inputs  []stamp `json:"inputs,omitempty"`
	Misses  []miss  `json:"misses,omitempty"`
	Outputs []stamp `json:"outputs,omitempty"`
	// Selected holds the types that each of the source's rules found in it.
	Selected []typeSet `json:"selected,omitempty"`
	Shape    *shape    `json:"shape,omitempty"`
}

func statePath(output string) string { return filepath.Join(output, stateFolder, "state.json") }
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
		if lock.Close(); err == nil {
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
	s, err := decodeState(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", statePath(output), err)
	}
	if s == nil {
		s = recoverState(ctx, output)
	}
	s.output = output
	return s, nil
}

// decodeState returns nil for a state that is missing or damaged.
func decodeState(text []byte) (*state, error) {
	s := new(state)
	err := json.Unmarshal(text, s)
	if s.Version > stateVersion {
		return nil, fmt.Errorf("it has version %d, and this scenebatch reads up to %d; update it", s.Version, stateVersion)
	}
	sound := err == nil && s.Sources != nil
	for name, record := range s.Sources {
		sound = sound && record != nil && filepath.IsLocal(name) && filepath.Clean(name) != "."
	}
	if !sound {
		return nil, nil
	}
	return s, nil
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
	if s.dirty = true; r == nil {
		delete(s.Sources, name)
	} else {
		s.Sources[name] = r
	}
}

func (s *state) save() error {
	if !s.dirty {
		return nil
	}
	text, err := json.Marshal(s)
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
