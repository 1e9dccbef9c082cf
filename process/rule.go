package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/usertext"
)

// rule is a [[rule]] table: which sub-assets, their steps, and the steps' parameters.
type rule struct {
	Path  string `toml:"path"`
	Label string `toml:"label"`
	Name  string `toml:"name"`
	Type  string `toml:"type"`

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
	key     string // changes whenever the rule would make something else of a source
}

func (r *rule) String() string {
	var selectors []string
	for _, s := range [][2]string{{"path", r.Path}, {"label", r.Label}, {"name", r.Name}, {"type", r.Type}} {
		if s[1] != "" {
			selectors = append(selectors, fmt.Sprintf("%s %q", s[0], s[1]))
		}
	}
	return fmt.Sprintf("rule %d (%s)", r.number, cmp.Or(strings.Join(selectors, ", "), "for everything"))
}

// compile finds the rule's steps, and refuses what is wrong whatever the sources hold.
func (r *rule) compile(s *settings) error {
	r.Type = usertext.Fold(r.Type)
	switch {
	case r.Type != "" && bitOf(r.Type) == 0:
		return fmt.Errorf("the type must be one of %q", baseTypes)
	case r.Path != "" && r.sidecar:
		return errors.New("a source's own rules take no path")
	case !doublestar.ValidatePattern(usertext.Fold(r.Path)):
		return errors.New("the path has a bracket that is not closed")
	case r.Steps == nil:
		return errors.New("it has no steps; write steps = [] to give its sub-assets none")
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	r.key = fmt.Sprint(string(text), r.sidecar)
	only := cmp.Or(r.Type, typeOfLabel(r.Label))
	for _, name := range r.Steps {
		step, err := findStep(s.steps, name)
		if err != nil {
			return err
		}
		if only != "" && step.Takes != only {
			return fmt.Errorf("the step %q takes the type %s, not %s", step.Name, step.Takes, only)
		}
		r.steps = append(r.steps, step)
		r.key += fmt.Sprintln(step.Takes, step.Gives, step.Version)
	}
	if err := r.checkParameters(); err != nil {
		return err
	}
	for _, v := range s.variants(r) {
		key, err := v.key()
		if err != nil {
			return err
		}
		r.key += key
	}
	return nil
}

// typeOfLabel returns the type that a label or a pattern such as "Mesh*" starts with, or "".
func typeOfLabel(label string) string {
	for _, t := range baseTypes {
		if strings.HasPrefix(usertext.Fold(label), t) {
			return t
		}
	}
	return ""
}

func (r *rule) has(name string) bool {
	return slices.ContainsFunc(r.steps, func(step *Step) bool { return step.Name == name })
}

func (r *rule) checkParameters() error {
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
	return limits.Check()
}

// stepsFor returns those of the rule's steps that take a type. There are none without a rule.
func (r *rule) stepsFor(t string) []*Step {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.steps), func(step *Step) bool { return step.Takes != t })
}
