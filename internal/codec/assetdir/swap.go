package assetdir

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"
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

// swap publishes the draft.
func (p places) swap() error {
	old, err := os.Stat(p.live)
	if err != nil {
		return rename(p.draft, p.live)
	}
	_ = os.Chmod(p.draft, old.Mode()|0o700) // Some disks have no modes.
	if err := rename(p.draft, p.spare); err != nil {
		return err
	}
	if exchange(p.spare, p.live) != nil {
		// Without an atomic exchange the folder is absent until mend moves the spare in.
		if err := rename(p.live, p.retired); err != nil {
			return err
		}
	}
	return p.mend()
}

// mend completes a swap that has begun, and clears every place but live.
func (p places) mend() error {
	if exists(p.retired) && exists(p.spare) && !exists(p.live) {
		if err := rename(p.spare, p.live); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(p.draft), p.dissolve(p.spare), p.dissolve(p.retired))
}

// dissolve deletes our files from a version that is not live, and hands all
// others to the live one: they may have been saved just before the swap.
func (p places) dissolve(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	manifest, err := readManifest(dir)
	if err != nil && !errors.Is(err, errNotAssetFolder) {
		return err
	}
	ours := manifest.files()
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !isOurs(entry, ours) {
			err = p.handOver(path)
		} else if entry.Name() != ManifestName {
			err = os.Remove(path)
		} else {
			continue
		}
		if err != nil {
			return err
		}
	}
	// The manifest goes last, since it alone tells which files are ours.
	if err := os.Remove(filepath.Join(dir, ManifestName)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Remove(dir)
}

// handOver moves a file to the live folder, unless that has it or a later save.
func (p places) handOver(path string) error {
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
	return rename(path, target)
}

// rename is patient on Windows, which refuses while a file in a folder is open.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for wait := time.Millisecond; err != nil && runtime.GOOS == "windows" && wait < 4*time.Second; wait *= 2 {
		time.Sleep(wait)
		err = os.Rename(from, to)
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
