package process

import (
	"cmp"
	"fmt"
	"slices"

	settingsfile "github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
)

// settings is all that the tree's settings file, the flags and the program say.
type settings struct {
	pipeline.Options
	path    string // or "" without a file
	exclude []string
	rules   []*rule
	steps   []Step
	// key changes whenever the options would make something else of a source without rules.
	key string
}

func readSettings(root string, options Options) (*settings, error) {
	steps, err := allSteps(options.Steps)
	if err != nil {
		return nil, err
	}
	s := &settings{path: cmp.Or(options.Settings, settingsfile.Find(root)), steps: steps}
	var file struct {
		Version int      `toml:"version"`
		Exclude []string `toml:"exclude"`
		Rules   []*rule  `toml:"rule"`
		pipeline.Options
	}
	if s.path != "" {
		if err := settingsfile.Read(s.path, &file); err != nil {
			return nil, err
		}
	}
	s.Options, s.exclude, s.rules = file.Options, file.Exclude, file.Rules
	for setting := range settingsfile.Of(&s.Options) {
		if options.Settings == "" && setting.IsRead {
			if err := setting.CheckFound(s.path); err != nil {
				return nil, err
			}
		}
	}
	if options.Override != nil {
		if err := options.Override(&s.Options); err != nil {
			return nil, err
		}
	}
	passes, err := s.variant(nil).key()
	if err != nil {
		return nil, err
	}
	s.key = fmt.Sprintln(s.Encoding, s.Streams, passes)
	return s, s.compile(s.path, s.rules)
}

func (s *settings) compile(file string, rules []*rule) error {
	for i, r := range rules {
		r.file, r.number, r.sidecar = file, i+1, file != s.path
		if err := r.compile(s); err != nil {
			return fmt.Errorf("%s: %v: %w", file, r, err)
		}
	}
	return nil
}

func (s *settings) excludes(name string) bool {
	return slices.ContainsFunc(s.exclude, func(pattern string) bool { return matchPath(pattern, name) })
}

// rulesFor returns the rules that apply to a source: the tree's, then its own.
func (s *settings) rulesFor(source *source) ([]*rule, error) {
	elsewhere := func(r *rule) bool { return r.Path != "" && !matchPath(r.Path, source.name) }
	rules := slices.DeleteFunc(slices.Clone(s.rules), elsewhere)
	if source.sidecar == "" {
		return rules, nil
	}
	var file struct {
		Version int     `toml:"version"`
		Rules   []*rule `toml:"rule"`
	}
	if err := settingsfile.Read(source.sidecar, &file); err != nil {
		return nil, err
	}
	return append(rules, file.Rules...), s.compile(source.sidecar, file.Rules)
}
