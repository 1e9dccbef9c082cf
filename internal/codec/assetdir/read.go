package assetdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Folder is an asset folder during a [Read].
type Folder struct{ dir string }

// Read calls read, which may open any of the folder's files, and returns its
// error. It first waits for a [Stage] at work on the folder. If the folder was
// replaced meanwhile it calls read again, so that the last call has seen a single
// version. Readers need no right to write, and never hold up a writer.
func Read(ctx context.Context, dir string, read func(Folder) error) error {
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	for missing := false; ; {
		waited, err := awaitWriter(ctx, workDir(dir))
		if err != nil {
			return err
		}
		// While this is open, no later folder can take on its identity.
		opened, err := os.Open(dir)
		if errors.Is(err, os.ErrNotExist) && (waited || !missing) {
			missing = true // We may have looked between the two renames of a swap.
			continue
		}
		if err != nil {
			return err
		}
		before, err := opened.Stat()
		if err != nil {
			return errors.Join(err, opened.Close())
		}
		err = read(Folder{dir})
		unchanged := isAt(before, dir)
		opened.Close()
		if unchanged {
			return err
		}
		missing = false
	}
}

func isAt(file os.FileInfo, path string) bool {
	current, err := os.Stat(path)
	return err == nil && os.SameFile(file, current)
}

// Is reports whether dir has a manifest of ours, even one that cannot be read.
func Is(dir string) bool {
	return strings.Contains(manifestStart(dir), formatName)
}

// manifestStart returns enough of a manifest to hold its format and version.
func manifestStart(dir string) string {
	manifest, err := os.Open(filepath.Join(dir, ManifestName))
	if err != nil {
		return ""
	}
	defer manifest.Close()
	var start [128]byte
	n, _ := manifest.Read(start[:])
	return string(start[:n])
}

// CheckVersion fails if a later release wrote the folder in a format that this one does not know.
func (f Folder) CheckVersion() error {
	return checkVersion(gjson.Get(manifestStart(f.dir), "version").Num)
}

// Path returns where one of the folder's files is.
func (f Folder) Path(name string) string {
	return filepath.Join(f.dir, name)
}

// ReadFile returns the content of one of the folder's files.
func (f Folder) ReadFile(name string) ([]byte, error) {
	if !isPlainName(name) {
		return nil, fmt.Errorf("%q is not a file in the folder", name)
	}
	return os.ReadFile(f.Path(name))
}

// Files returns every file of ours as we wrote it, the manifest and its index among them.
func (f Folder) Files() ([]File, error) {
	manifest, err := readManifest(f.dir)
	var files []File
	for _, asset := range manifest.Assets {
		files = append(files, asset.Files...)
	}
	for _, name := range []string{ManifestName, indexName} {
		data, readErr := f.ReadFile(name)
		files = append(files, File{name, int64(len(data)), Hash(data)})
		err = cmp.Or(err, readErr)
	}
	return files, err
}

// LostManifest reports whether the manifest is gone or damaged, as opposed to
// unreadable for now or of a later version.
func (f Folder) LostManifest() bool {
	_, err := readManifest(f.dir)
	return errors.Is(err, errNotAssetFolder) || errors.Is(err, errDamaged)
}

// Find is [Select]. For a key that is spelt exactly, the time does not grow with the number of assets.
func (f Folder) Find(key string) (Asset, error) {
	if candidates, err := f.candidates(key); err == nil {
		asset, err := selectBy(candidates, key, func(text string) bool { return text == key })
		if !errors.Is(err, fs.ErrNotExist) {
			return asset, err
		}
	}
	// Version control may also have changed the manifest's line ends, and so its offsets.
	manifest, err := readManifest(f.dir)
	if err != nil {
		return Asset{}, err
	}
	return Select(manifest.Assets, key)
}

func (f Folder) candidates(key string) ([]Asset, error) {
	index, err := os.Open(f.Path(indexName))
	if err != nil {
		return nil, err
	}
	defer index.Close()
	manifest, err := os.Open(f.Path(ManifestName))
	if err != nil {
		return nil, err
	}
	defer manifest.Close()
	info, err := manifest.Stat()
	if err != nil {
		return nil, err
	}
	found, err := searchIndex(index, manifest, info.Size(), key)
	if _, name, typed := strings.Cut(key, ":"); typed && err == nil {
		named, err := searchIndex(index, manifest, info.Size(), name)
		return append(found, named...), err
	}
	return found, err
}
