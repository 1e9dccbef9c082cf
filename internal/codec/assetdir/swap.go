package assetdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
)

// places are where the versions of a folder lie. The name of a place says enough
// about its content to go on after a kill at any moment.
type places struct {
	// live is the published folder.
	live string
	// draft is being written, and holds nothing that cannot be made again.
	draft string
	// spare is complete: the new version before an exchange, the old one after.
	spare string
	// retired is the old version where it left by a plain rename.
	retired string
}

func placesOf(dir string) places {
	work := workDir(dir)
	return places{dir, filepath.Join(work, "draft"), filepath.Join(work, "spare"), filepath.Join(work, "retired")}
}

// swap publishes the draft. After an error, cleanUp leaves the old version live.
func (p places) swap() error {
	info, err := os.Stat(p.live)
	if err != nil {
		return atomicfile.Rename(p.draft, p.live)
	}
	_ = os.Chmod(p.draft, info.Mode()|0o700) // Some disks have no modes.
	if err := atomicfile.Rename(p.draft, p.spare); err != nil {
		return err
	}
	old, err := p.makeLive(p.spare, p.retired)
	if err != nil {
		return err
	}
	ours, err := p.moveForeignFiles(old)
	if err != nil {
		free := p.retired
		if old == p.retired {
			free = p.spare
		}
		_, undoErr := p.makeLive(old, free)
		return errors.Join(err, undoErr)
	}
	_ = removeVersion(old, ours) // The new one is whole, and the next cleanUp tries again.
	return nil
}

// makeLive makes a version live, and returns where the one that was live has gone.
func (p places) makeLive(version, free string) (string, error) {
	if atomicfile.System.Exchange(version, p.live) == nil {
		return version, nil
	}
	// Without an atomic exchange the folder is absent for a moment.
	if err := atomicfile.Rename(p.live, free); err != nil {
		return "", err
	}
	return free, atomicfile.Rename(version, p.live)
}

// cleanUp takes back a swap that stopped between its renames, and clears every place but live.
func (p places) cleanUp() error {
	if exists(p.retired) && exists(p.spare) && !exists(p.live) {
		if err := atomicfile.Rename(p.retired, p.live); err != nil {
			return fmt.Errorf("the previous version could not be put back, and lies at %s: %w", p.retired, err)
		}
	}
	return errors.Join(os.RemoveAll(p.draft), p.discardVersion(p.spare), p.discardVersion(p.retired))
}

// discardVersion deletes our files from a version that is not live, and hands all
// others to the live one: they may have been saved just before the swap.
func (p places) discardVersion(dir string) error {
	if !exists(dir) {
		return nil
	}
	ours, err := p.moveForeignFiles(dir)
	if err != nil {
		return err
	}
	return removeVersion(dir, ours)
}

// moveForeignFiles leaves only our files in a version, and returns their names.
func (p places) moveForeignFiles(dir string) (ours []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	manifest, err := readManifest(dir)
	if err != nil && !errors.Is(err, errNotAssetFolder) {
		return nil, err
	}
	files := manifest.files()
	for _, entry := range entries {
		if isOurs(entry, files) {
			ours = append(ours, entry.Name())
		} else if err := p.moveToLive(filepath.Join(dir, entry.Name())); err != nil {
			return nil, err
		}
	}
	return ours, nil
}

func removeVersion(dir string, ours []string) error {
	for _, name := range ours {
		if name == ManifestName {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	// The manifest goes last, since it alone tells which files are ours.
	if err := os.Remove(filepath.Join(dir, ManifestName)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Remove(dir)
}

// moveToLive moves a file to the live folder, unless that has it or a later save.
func (p places) moveToLive(path string) error {
	file, err := os.Lstat(path)
	if err != nil {
		return err
	}
	target := filepath.Join(p.live, file.Name())
	if there, err := os.Lstat(target); err == nil && !file.ModTime().After(there.ModTime()) {
		return os.Remove(path)
	}
	if err := os.MkdirAll(p.live, 0o777); err != nil {
		return err
	}
	return atomicfile.Rename(path, target)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
