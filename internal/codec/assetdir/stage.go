package assetdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
)

// A Stage builds the next version of a folder, which is untouched until
// [Stage.Commit]. Files may be written from several goroutines.
type Stage struct {
	// KeepForeign carries over every file that we did not write. Otherwise only
	// those that engines and systems put beside ours are, and others are refused.
	KeepForeign bool

	places
	lock *atomicfile.Lock
	// existing is the innermost folder around ours that we did not have to create.
	existing string

	old       listing
	oldFiles  map[string]File
	oldAssets map[string]Asset // by label
	oldByKey  map[string]Asset
	derived   sync.Map // of [Derived], by label
}

// Begin waits until no other stage holds dir, and cleans up what a killed one left.
// Readers wait until [Stage.Close].
func Begin(ctx context.Context, dir string) (*Stage, error) {
	dir, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, not a folder", dir)
	} else if err == nil && isAt(info, ".") {
		return nil, fmt.Errorf("%s is the working directory, which cannot be replaced: name a folder inside it", dir)
	}
	s := &Stage{places: placesOf(dir), existing: filepath.Dir(dir)}
	for !exists(s.existing) && s.existing != filepath.Dir(s.existing) {
		s.existing = filepath.Dir(s.existing)
	}
	s.lock, err = lockWorkDir(ctx, workDir(dir))
	if err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return s, nil
}

func (s *Stage) start() error {
	if err := s.cleanUp(); err != nil {
		return err
	}
	old, err := readManifest(s.live)
	if err != nil && !errors.Is(err, errNotAssetFolder) {
		return err
	}
	s.old = old
	s.oldFiles, s.oldAssets, s.oldByKey = s.old.files(), map[string]Asset{}, map[string]Asset{}
	for _, asset := range s.old.Assets {
		s.oldAssets[asset.Label], s.oldByKey[asset.Key] = asset, asset
	}
	return os.Mkdir(s.draft, 0o777)
}

// Close discards whatever was not committed and frees the folder.
func (s *Stage) Close() {
	if s.lock == nil {
		return
	}
	_ = s.cleanUp() // What fails now is tried again, and reported, by the next Begin.
	s.lock.Release()
	s.lock = nil
	_ = os.Remove(workDir(s.live)) // The next writer may be in it already.
	for dir := filepath.Dir(s.live); dir != s.existing && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
}

// Path returns where a file lies until the stage is committed.
func (s *Stage) Path(name string) string {
	return filepath.Join(s.draft, name)
}

// Check returns an error if the folder holds a file that must not be carried
// over. [Stage.Commit] checks again; calling this first saves wasted work.
func (s *Stage) Check() error {
	_, err := s.foreign()
	return err
}

// foreign returns what the published folder holds besides our files.
func (s *Stage) foreign() ([]os.DirEntry, error) {
	entries, err := os.ReadDir(s.live)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return isOurs(e, s.oldFiles) })
	for _, entry := range entries {
		if !s.KeepForeign && !isSidecar(entry) {
			return nil, fmt.Errorf("%s holds %q, which scenebatch did not write: move it away or choose another folder",
				s.live, entry.Name())
		}
	}
	return entries, nil
}

func isOurs(entry os.DirEntry, ours map[string]File) bool {
	_, listed := ours[entry.Name()]
	return listed && !entry.IsDir()
}

// isSidecar recognizes what Unity, Godot, macOS and Windows put beside files.
func isSidecar(entry os.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && (slices.Contains([]string{".meta", ".import", ".uid", ".ds_store"}, filepath.Ext(name)) ||
		name == "thumbs.db" || name == "desktop.ini" || strings.HasPrefix(name, "._"))
}

// Seal adds the manifest, and checks that the files written are exactly those of
// the assets and that every reference among them resolves.
func (s *Stage) Seal(ctx context.Context, assets []Asset) error {
	if err := checkReferences(ctx, s.draft, assets); err != nil {
		return fmt.Errorf("%s was left as it was, since its replacement is unsound: %w", s.live, err)
	}
	manifest, spans, err := encodeManifest(assets)
	if err != nil {
		return err
	}
	index := encodeIndex(assets, spans, len(manifest))
	for name, data := range map[string][]byte{ManifestName: manifest, indexName: index} {
		old, err := s.ReadPublished(name)
		if err == nil && bytes.Equal(old, data) && s.link(name) == nil {
			continue
		}
		if _, err := s.Write(name, data); err != nil {
			return err
		}
	}
	return nil
}

// Commit publishes a sealed stage. If it fails, the folder is as it was.
func (s *Stage) Commit() error {
	if !exists(s.Path(ManifestName)) {
		return errors.New("assetdir: Commit before Seal")
	}
	foreign, err := s.foreign()
	if err != nil {
		return err
	}
	for _, entry := range foreign {
		if exists(s.Path(entry.Name())) {
			return fmt.Errorf("%s holds %q, which scenebatch did not write and would replace: move it away",
				s.live, entry.Name())
		}
		// An engine must never see a file without its .meta. All else follows after the swap.
		if entry.Type().IsRegular() {
			if err := s.link(entry.Name()); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
	}
	if err := s.swap(); err != nil {
		return errors.Join(atomicfile.Explain(s.live, err), s.cleanUp())
	}
	return nil
}

// Remove deletes our files from the folder at once, and the folder unless it
// holds others.
func (s *Stage) Remove() error {
	if len(s.oldFiles) == 0 {
		return nil
	}
	if err := atomicfile.Rename(s.live, s.retired); err != nil {
		return err
	}
	return s.cleanUp()
}
