package process

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

// deletedSources returns the sources that the output knows and the tree has lost.
func (r *run) deletedSources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.state.Sources)), func(name string) bool {
		return r.tree.partial || r.tree.byName[name] != nil || r.tree.isHidden(name)
	})
}

// invalidate forgets what a source's folder holds. If the folder has lost its manifest,
// only the state tells our files from others, so they are removed first.
func (r *run) invalidate(ctx context.Context, name string) {
	if old := r.state.Sources[name]; old != nil && len(old.Outputs) > 0 {
		// Writing reports what is still wrong.
		_ = assetdir.Read(ctx, r.folderOf(name), func(f assetdir.Folder) error {
			if f.LostManifest() {
				removeOutputs(f.Path(""), old.Outputs)
			}
			return nil
		})
	}
	r.state.put(name, &record{})
}

// removeOutputs keeps a file with other content, since the folder may have been
// put to another use, unless it is empty or the remains of our manifest lie beside it.
func removeOutputs(folder string, outputs []stamp) {
	stillOurs := assetdir.Is(folder)
	for _, output := range outputs {
		path := filepath.Join(folder, filepath.Base(output.Path))
		hash, _ := assetdir.HashFile(path) // there is none for a file that is gone
		if stillOurs || hash == output.Hash || hash == assetdir.Hash(nil) {
			os.Remove(path)
		}
	}
}

func (r *run) remove(ctx context.Context, deleted []string) error {
	for _, name := range deleted {
		existed, err := removeFolder(ctx, r.folderOf(name), r.output)
		err = errors.Join(err, os.RemoveAll(memoFolder(r.output, name)))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			r.fail(name, fmt.Errorf("the output of %s could not be removed: %w", name, err))
			continue
		case existed:
			r.report.Removed = append(r.report.Removed, name)
		}
		r.state.put(name, nil)
	}
	return nil
}

// removeFolder deletes our files from an asset folder, and the folders that this
// leaves empty. It keeps one that an import has taken over.
func removeFolder(ctx context.Context, folder, output string) (existed bool, err error) {
	defer prune(folder, output)
	stage, err := assetdir.Begin(ctx, folder)
	if err != nil {
		return false, err
	}
	defer stage.Close()
	if stage.Published(assetdir.RootLabel).Source == "" {
		return false, nil
	}
	return true, stage.Remove()
}

// prune removes folder and those above it in output, as far as they are empty.
func prune(folder, output string) {
	for dir := folder; dir != filepath.Clean(output) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// A link to a folder is the user's, and removing it would succeed.
		if info, err := os.Lstat(dir); err == nil && (!info.IsDir() || os.Remove(dir) != nil) {
			return
		}
	}
}
