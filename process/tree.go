package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/pipeline"
)

// sidecarEnding follows a source's name in that of its own rules.
const sidecarEnding = "." + pipeline.SettingsName

// tree is the sources of a run.
type tree struct {
	sources []*source
	byName  map[string]*source
	// partial is set for a single model, which says nothing of the others.
	partial  bool
	messages []diag.Message
}

func isModel(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.IsDir() || assetdir.Is(path))
}

// root returns the folder that sources are named from.
func (r *run) root() string {
	if isModel(r.sources) {
		return filepath.Join(r.sources, "..")
	}
	return r.sources
}

func (r *run) folderOf(name string) string {
	return filepath.Join(r.output, filepath.FromSlash(name))
}

func (r *run) findSources(ctx context.Context) (*tree, error) {
	t := &tree{byName: map[string]*source{}, partial: isModel(r.sources)}
	found := r.walk(ctx)
	for _, folder := range found.Folders {
		r.folders[folder] = true
	}
	if r.settings.path != "" {
		r.noteInput(r.settings.path, false)
	}
	sidecars := map[string]string{}
	for _, name := range found.Settings {
		if owner, ok := strings.CutSuffix(marks.Fold(name), sidecarEnding); ok {
			sidecars[owner] = filepath.Join(r.root(), filepath.FromSlash(name))
		}
	}
	unowned, root := maps.Clone(sidecars), r.root()
	for _, model := range found.Models {
		folded := marks.Fold(model.Name)
		delete(unowned, folded)
		switch {
		case r.settings.excludes(model.Name) || model.Skipped != "":
		case model.Err != nil:
			// Its sources would pass for deleted ones.
			return nil, fmt.Errorf("%w; nothing was changed", model.Err)
		default:
			s := &source{name: model.Name, path: model.Path, root: root, sidecar: sidecars[folded]}
			t.sources, t.byName[s.name] = append(t.sources, s), s
		}
	}
	for _, path := range slices.Sorted(maps.Values(unowned)) {
		t.messages = append(t.messages, diag.Message{ID: unmatchedID, File: path, Text: "these rules have no source beside them", Remedy: "rename or delete the file"})
	}
	return t, ctx.Err()
}

func (r *run) walk(ctx context.Context) *modeltree.Tree {
	if !isModel(r.sources) {
		return modeltree.Walk(ctx, r.sources, r.output)
	}
	whole, _ := filepath.Abs(r.sources) // it was found, so there is a working directory
	name := filepath.Base(whole)
	found := &modeltree.Tree{Models: []modeltree.Model{{Path: filepath.Clean(r.sources), Name: name}}, Folders: []string{r.root()}}
	if _, err := os.Lstat(filepath.Join(r.root(), name+sidecarEnding)); err == nil {
		found.Settings = []string{name + sidecarEnding}
	}
	return found
}

// checkPlaces refuses sources that do not exist, and trees that lie in each other.
func checkPlaces(sources, output string) error {
	from, err := os.Stat(sources)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", sources, cause.Err)
	}
	if isBelow(output, from) {
		return fmt.Errorf("the output %s lies inside the sources %s; choose a folder beside them", output, sources)
	}
	to, err := os.Stat(output)
	switch {
	case err != nil:
		return nil
	case !to.IsDir() || assetdir.Is(output):
		return fmt.Errorf("the output %s is a file or a single asset folder; choose a folder for the whole tree", output)
	case isBelow(sources, to):
		return fmt.Errorf("the sources %s lie inside the output %s; choose a folder beside them", sources, output)
	}
	return nil
}

// isBelow reports whether path, which need not exist, is folder or lies in it, through any links.
func isBelow(path string, folder fs.FileInfo) bool {
	path, _ = filepath.Abs(path) // without a working directory, nothing else works either
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		if filepath.Dir(path) == path {
			return false
		}
		path = filepath.Dir(path)
	}
}

// checkSameTree keeps a mistyped path from emptying the output.
func (r *run) checkSameTree() error {
	known := func(s *source) bool { return r.state.Sources[s.name] != nil }
	switch {
	case r.Force:
	case len(r.tree.sources) == 0:
		return fmt.Errorf("%s holds no model that ends in %s, so %s was left as it is; check the path, or pass --force to empty the output",
			r.sources, strings.Join(modeltree.Endings, ", "), r.output)
	case r.holdsOutputs() && !slices.ContainsFunc(r.tree.sources, known):
		return fmt.Errorf("%s shares no source with %s, which holds %s and was left as it is; check the path, or pass --force to go on",
			r.sources, r.output, slices.Min(slices.Collect(maps.Keys(r.state.Sources))))
	}
	return nil
}

func (r *run) holdsOutputs() bool {
	for name := range r.state.Sources {
		if assetdir.Is(r.folderOf(name)) {
			return true
		}
	}
	return false
}

// removeFolder deletes our files from an asset folder, and the folders that this leaves empty.
func removeFolder(ctx context.Context, folder, output string) (existed bool, err error) {
	defer prune(folder, output)
	claim, err := bundle.ClaimFolder(ctx, folder)
	if err != nil {
		return false, err
	}
	defer claim.Release()
	return assetdir.Is(folder), claim.Remove()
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
