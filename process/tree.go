package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	settingsfile "github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/internal/usertext"
)

// sidecarEnding follows a source's name in that of its own rules.
const sidecarEnding = "." + settingsfile.Name

// tree is the sources of a run.
type tree struct {
	sources []*source
	byName  map[string]*source
	folders []string // that were searched
	links   []modeltree.Model
	outages []outage
	// partial is set for a single model, which says nothing of the others.
	partial  bool
	messages []diag.Message
}

// root returns the folder that sources are named from.
func (r *run) root() string {
	if modeltree.IsModel(r.sources) {
		return filepath.Join(r.sources, "..")
	}
	return r.sources
}

func (r *run) folderOf(name string) string {
	return filepath.Join(r.output, filepath.FromSlash(name))
}

func (r *run) findSources(ctx context.Context) (*tree, error) {
	found, root := r.walk(ctx), r.root()
	t := &tree{byName: map[string]*source{}, folders: found.Folders, links: found.Links,
		partial: modeltree.IsModel(r.sources),
	}
	sidecars, messages := findSidecars(root, found)
	for _, model := range found.Models {
		switch {
		case r.settings.excludes(model.Name) || model.Skipped != "":
		case errors.Is(model.Err, modeltree.ErrUnreachable): // an outage, which stops no other source
		case model.Err != nil:
			// Its sources would pass for deleted ones.
			return nil, fmt.Errorf("%w; nothing was changed", model.Err)
		default:
			s := &source{name: model.Name, path: model.Path, root: root, sidecar: sidecars[model.Name]}
			t.sources, t.byName[s.name] = append(t.sources, s), s
		}
	}
	t.messages = messages
	return t, ctx.Err()
}

// findSidecars returns the file of each model's own rules, and warns of rules that no model gets.
// Letter case counts only where it tells two models apart.
func findSidecars(root string, found *modeltree.Tree) (sidecars map[string]string, messages []diag.Message) {
	sidecars = map[string]string{}
	if len(found.Settings) == 0 {
		return sidecars, nil
	}
	models := map[string][]string{}
	for _, model := range found.Models {
		folded := usertext.Fold(model.Name) + sidecarEnding
		models[folded] = append(models[folded], model.Name)
	}
	for _, name := range found.Settings {
		folded, file := usertext.Fold(name), filepath.Join(root, filepath.FromSlash(name))
		owners := models[folded]
		exact := slices.IndexFunc(owners, func(owner string) bool { return strings.HasPrefix(name, owner) })
		if exact >= 0 {
			owners = owners[exact : exact+1]
		}
		for _, owner := range owners {
			sidecars[owner] = file
		}
		switch {
		case owners == nil && strings.HasSuffix(folded, sidecarEnding):
			messages = append(messages, diag.Message{
				ID: unmatchedID, File: file,
				Text: "these rules have no source beside them", Remedy: "rename or delete the file",
			})
		case strings.HasSuffix(folded, "/"+settingsfile.Name) && holdsRules(file):
			messages = append(messages, diag.Message{
				ID: unmatchedID, File: file, Text: "rules are not read from a subfolder",
				Remedy: "move them to the top of the tree, and give them a path",
			})
		}
	}
	return sidecars, messages
}

func holdsRules(path string) bool {
	text, _ := os.ReadFile(path) // the run does not depend on it
	return regexp.MustCompile(`(?im)^\s*\[\[\s*rule\s*\]\]`).Match(usertext.Decode(text))
}

func (r *run) walk(ctx context.Context) *modeltree.Tree {
	if !modeltree.IsModel(r.sources) {
		return modeltree.Walk(ctx, r.sources, r.output)
	}
	whole, _ := filepath.Abs(r.sources) // it was found, so there is a working directory
	name := filepath.Base(whole)
	model := modeltree.Model{Path: filepath.Clean(r.sources), Name: name}
	found := &modeltree.Tree{Models: []modeltree.Model{model}, Folders: []string{r.root()}}
	if _, err := os.Lstat(filepath.Join(r.root(), name+sidecarEnding)); err == nil {
		found.Settings = []string{name + sidecarEnding}
	}
	return found
}

// checkPlaces refuses sources that do not exist, and trees that lie in each other.
func checkPlaces(sources, output string) error {
	from, err := os.Stat(sources)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cmp.Or(modeltree.CheckLinks(sources), fmt.Errorf("%s: %w", sources, cause.Err))
	}
	if isBelow(output, from) {
		return fmt.Errorf("the output %s lies inside the sources %s; choose a folder beside them", output, sources)
	}
	to, err := os.Stat(output)
	_, linkErr := os.Readlink(filepath.Clean(output))
	switch {
	case err != nil && linkErr == nil:
		return fmt.Errorf("the output %s is a link that leads nowhere; create its folder", output)
	case err != nil:
		return nil
	case !to.IsDir() || assetdir.Is(output):
		return fmt.Errorf("the output %s is a file or a single asset folder; "+
			"choose a folder for the whole tree", output)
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
	case r.Force, r.tree.partial, slices.ContainsFunc(slices.Collect(maps.Keys(r.state.Sources)), r.tree.isHidden):
	case len(r.tree.sources) == 0 && len(r.tree.outages) > 0:
		return r.tree.outages[0].err
	case len(r.tree.sources) == 0:
		return fmt.Errorf("%s holds no model that ends in %s, so %s was left as it is; "+
			"check the path, or pass --force to empty the output",
			r.sources, strings.Join(modeltree.Endings, ", "), r.output)
	case r.holdsOutputs() && !slices.ContainsFunc(r.tree.sources, known):
		return fmt.Errorf("%s shares no source with %s, which holds %s and was left as it is; "+
			"check the path, or pass --force to go on",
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
