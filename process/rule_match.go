package process

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/usertext"
)

func (r *rule) selects(asset folder.SubAsset) bool {
	return (r.Type == "" || r.Type == typeOf(asset)) &&
		(r.Label == "" || marks.MatchName(r.Label, asset.Label)) &&
		(r.Name == "" || asset.Name != "" && marks.MatchName(r.Name, asset.Name))
}

// coversType reports whether the rule has a step for a type, or says that there shall be none.
func (r *rule) coversType(t string) bool {
	return len(r.steps) == 0 || slices.ContainsFunc(r.steps, func(step *Step) bool { return step.Takes == t })
}

// ruleFor returns the most specific rule that applies to a
// sub-asset, the last of equals, or nil.
func ruleFor(rules []*rule, asset folder.SubAsset) (best *rule) {
	for _, r := range rules {
		applies := r.coversType(typeOf(asset)) && r.selects(asset)
		if applies && (best == nil || slices.Compare(r.specificity(), best.specificity()) >= 0) {
			best = r
		}
	}
	return best
}

// compressesAll reports whether every mesh is compressed, whatever its label and name.
func compressesAll(rules []*rule, settings *settings) bool {
	plain := func(r *rule) bool { return !settings.variant(r, r.stepsFor(Mesh)...).Compress }
	exception := func(r *rule) bool {
		only := cmp.Or(r.Type, typeOfLabel(r.Label), Mesh)
		return (r.Label != "" || r.Name != "") && only == Mesh && r.coversType(Mesh) && plain(r)
	}
	anyMesh := folder.SubAsset{Kind: refs.Mesh, Label: "Mesh"}
	return !plain(ruleFor(rules, anyMesh)) && !slices.ContainsFunc(rules, exception)
}

const wildcards = "*?[]{}"

// specificity is compared from the left: how a rule selects, then where it applies.
func (r *rule) specificity() []int {
	exact := func(pattern string) bool { return pattern != "" && !strings.ContainsAny(pattern, wildcards) }
	literal := func(pattern string) int {
		isWild := func(c rune) bool { return strings.ContainsRune(wildcards, c) }
		return len(strings.Join(strings.FieldsFunc(pattern, isWild), ""))
	}
	one := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	// "Mesh*" says no more than type = "mesh" does.
	label := max(0, literal(r.Label)-len(typeOfLabel(r.Label)))
	return []int{
		one(exact(r.Label)), one(exact(r.Name)), label, literal(r.Name), one(r.Type != "" || r.Label != ""),
		one(r.sidecar), one(exact(r.Path) && path.Ext(r.Path) != ""), literal(r.Path),
	}
}

// matchPath matches as .gitignore does: a pattern without a slash at any depth,
// and a folder for all that lies in it. A name with brackets also matches itself.
func matchPath(pattern, name string) bool {
	pattern, name = strings.TrimSuffix(usertext.Fold(pattern), "/"), usertext.Fold(name)
	anywhere := !strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	if at := strings.Index("/"+name+"/", "/"+pattern+"/"); at == 0 || at > 0 && anywhere {
		return true
	}
	if anywhere {
		pattern = "**/" + pattern
	}
	return marks.MatchPath(pattern, name) || marks.MatchPath(pattern+"/**", name)
}
