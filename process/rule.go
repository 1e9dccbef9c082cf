package process

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-json"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/scene"
)

// rule is a [[rule]] table: which sub-assets, their steps, and the steps' parameters.
type rule struct {
	Path  string `toml:"path"`
	Label string `toml:"label"`
	Name  string `toml:"name"`
	Type  Type   `toml:"type"`

	Steps            []string          `toml:"steps"`
	MaxSize          int               `toml:"max-size"`
	Precision        float64           `toml:"precision"`
	MeshletVertices  int               `toml:"meshlet-vertices"`
	MeshletTriangles int               `toml:"meshlet-triangles"`
	Options          map[string]string `toml:"options"`

	file    string
	number  int
	sidecar bool
	steps   []*Step
	recipe  string
}

func (r *rule) String() string {
	var selectors []string
	for _, s := range [][2]string{{"path", r.Path}, {"label", r.Label}, {"name", r.Name}, {"type", string(r.Type)}} {
		if s[1] != "" {
			selectors = append(selectors, fmt.Sprintf("%s %q", s[0], s[1]))
		}
	}
	return fmt.Sprintf("rule %d (%s)", r.number, cmp.Or(strings.Join(selectors, ", "), "for everything"))
}

// compile finds the rule's steps, and refuses what is wrong whatever the sources hold.
func (r *rule) compile(s *settings) error {
	r.Type = Type(marks.Fold(string(r.Type)))
	switch {
	case r.Type != "" && r.Type.bit() == 0:
		return fmt.Errorf("the type must be one of %q", baseTypes)
	case r.Path != "" && r.sidecar:
		return errors.New("a source's own rules take no path")
	case !doublestar.ValidatePattern(marks.Fold(r.Path)):
		return errors.New("the path has a bracket that is not closed")
	case r.Steps == nil:
		return errors.New("it has no steps; write steps = [] to give its sub-assets none")
	}
	recipe, err := json.Marshal(r)
	if err != nil {
		return err
	}
	r.recipe = fmt.Sprint(string(recipe), r.sidecar)
	only := cmp.Or(r.Type, typeOfLabel(r.Label))
	for _, name := range r.Steps {
		step, err := findStep(s.steps, name)
		if err != nil {
			return err
		}
		if only != "" && step.Takes != only {
			return fmt.Errorf("the step %q takes the type %s, not %s", step.Name, step.Takes, only)
		}
		r.steps, r.recipe = append(r.steps, step), r.recipe+fmt.Sprintln(step.Takes, step.Gives, step.Version)
	}
	return r.checkParameters(s)
}

// typeOfLabel returns the type that a label or a pattern such as "Mesh*" starts with, or "".
func typeOfLabel(label string) Type {
	for _, t := range baseTypes {
		if strings.HasPrefix(marks.Fold(label), string(t)) {
			return t
		}
	}
	return ""
}

func (r *rule) has(name string) bool {
	return slices.ContainsFunc(r.steps, func(step *Step) bool { return step.Name == name })
}

func (r *rule) checkParameters(s *settings) error {
	limits := meshlet.Limits{Vertices: r.MeshletVertices, Triangles: r.MeshletTriangles}
	switch {
	case r.has("limit") && r.MaxSize < 1:
		return errors.New(`the step "limit" needs a max-size above zero`)
	case !r.has("limit") && r.MaxSize != 0:
		return errors.New(`max-size is for the step "limit"; add that to the steps`)
	case !r.has("quantize") && !r.has("compress") && r.Precision != 0:
		return errors.New(`precision is for the steps "quantize" and "compress"; add one to the steps`)
	case !r.has("meshlets") && limits != meshlet.Limits{}:
		return errors.New(`meshlet-vertices and meshlet-triangles are for the step "meshlets"; add that to the steps`)
	}
	options := s.Options
	options.Vertices = r.treatment(Mesh, &options.Writing).Vertices
	return errors.Join(limits.Check(), options.Validate())
}

// stepsFor returns those of the rule's steps that take a type. There are none without a rule.
func (r *rule) stepsFor(t Type) []*Step {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.steps), func(step *Step) bool { return step.Takes != t })
}

// treatment returns how the rule's steps have a sub-asset stored, on top of the defaults.
func (r *rule) treatment(t Type, defaults *bundle.Options) bundle.Treatment {
	treatment := bundle.Treatment{Type: string(t), Vertices: defaults.Vertices, Textures: defaults.Textures}
	for _, step := range r.stepsFor(t) {
		treatment.Steps, treatment.Type = append(treatment.Steps, step.Name), cmp.Or(string(step.Gives), treatment.Type)
		if step.store != nil {
			step.store(&treatment, r)
		}
	}
	return treatment
}

func (r *rule) selects(asset bundle.SubAsset) bool {
	return (r.Type == "" || r.Type == typeOf(asset)) &&
		(r.Label == "" || marks.MatchName(r.Label, asset.Label)) &&
		(r.Name == "" || asset.Name != "" && marks.MatchName(r.Name, asset.Name))
}

// speaksOf reports whether the rule has a step for a type, or says that there shall be none.
func (r *rule) speaksOf(t Type) bool {
	return len(r.steps) == 0 || slices.ContainsFunc(r.steps, func(step *Step) bool { return step.Takes == t })
}

// ruleFor returns the most specific rule that has something to say about a
// sub-asset, the last of equals, or nil.
func ruleFor(rules []*rule, asset bundle.SubAsset) (best *rule) {
	for _, r := range rules {
		if r.speaksOf(typeOf(asset)) && r.selects(asset) && (best == nil || slices.Compare(r.specificity(), best.specificity()) >= 0) {
			best = r
		}
	}
	return best
}

// compressesAll reports whether every mesh is compressed, whatever its label and name.
func compressesAll(rules []*rule, defaults *bundle.Options) bool {
	plain := func(r *rule) bool { return !r.treatment(Mesh, defaults).Vertices.Compress }
	exception := func(r *rule) bool {
		only := cmp.Or(r.Type, typeOfLabel(r.Label), Mesh)
		return (r.Label != "" || r.Name != "") && only == Mesh && r.speaksOf(Mesh) && plain(r)
	}
	return !plain(ruleFor(rules, bundle.SubAsset{Kind: scene.KindMesh, Label: "Mesh"})) && !slices.ContainsFunc(rules, exception)
}

const wildcards = "*?[]{}"

// specificity is compared from the left: how a rule selects, then where it applies.
func (r *rule) specificity() []int {
	exact := func(pattern string) bool { return pattern != "" && !strings.ContainsAny(pattern, wildcards) }
	literal := func(pattern string) int {
		return len(strings.Join(strings.FieldsFunc(pattern, func(c rune) bool { return strings.ContainsRune(wildcards, c) }), ""))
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
	pattern, name = strings.TrimSuffix(marks.Fold(pattern), "/"), marks.Fold(name)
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

// The IDs of messages about rules.
const (
	unmatchedID = "rule-unmatched"
	wrongTypeID = "rule-wrong-type"
)

// idleRules reports the rules that selected nothing, or nothing that one of their steps takes.
func (r *run) idleRules() (messages []diag.Message) {
	rules, found := slices.Clone(r.settings.rules), map[*rule]typeSet{}
	for _, s := range r.tree.sources {
		for i, rule := range s.rules {
			if s.record == nil {
				found[rule] = ^typeSet(0) // Nobody knows what a source that failed holds.
			} else if found[rule] |= s.record.Selected[i]; rule.sidecar {
				rules = append(rules, rule)
			}
		}
	}
	for _, rule := range rules {
		message := diag.Message{File: rule.file, Object: rule.String()}
		idle := slices.IndexFunc(rule.steps, func(step *Step) bool { return found[rule]&step.Takes.bit() == 0 })
		switch {
		case r.tree.partial && !rule.sidecar:
			continue
		case found[rule] == 0:
			message.ID, message.Text = unmatchedID, "it matches nothing"
			message.Remedy = "check the path, and the labels and names in the source's manifest.json"
		case idle >= 0:
			message.ID = wrongTypeID
			message.Text = fmt.Sprintf("the step %q takes the type %s, and the rule matches only %s", rule.steps[idle].Name, rule.steps[idle].Takes, found[rule])
		default:
			continue
		}
		messages = append(messages, message)
	}
	return messages
}
