package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

func readSettings(root string, options Options) (s *settings, err error) {
	s = &settings{path: cmp.Or(options.Settings, settingsfile.Find(root))}
	if s.steps, err = allSteps(options.Steps); err != nil {
		return nil, err
	}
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

// rulesFor returns the rules that bear on a source: the tree's, then its own.
func (s *settings) rulesFor(source *source) ([]*rule, error) {
	rules := slices.DeleteFunc(slices.Clone(s.rules), func(r *rule) bool { return r.Path != "" && !matchPath(r.Path, source.name) })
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

// Init writes a commented scenebatch.toml into the tree at sources, and returns its path.
func Init(sources string) (string, error) {
	if existing := settingsfile.Find(sources); existing != "" {
		return "", fmt.Errorf("%s exists already, and was left as it is", existing)
	}
	path := filepath.Join(sources, settingsfile.Name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(startingSettings)
	return path, errors.Join(err, file.Close())
}

const startingSettings = `# Settings for "scenebatch process". Take the # from a line to use it.
version = 1

# Every option of the command line can stand here, above the first rule.
#textures = "mips"
#exclude = ["drafts", "*_old.glb"]

# A rule selects sub-assets by label, name or type, in the sources that match its
# path, and lists their steps. The most specific rule wins: label, then name, then
# type. A file such as house.gltf.scenebatch.toml holds rules for one source.
#
#   scene  batch, bake
#   mesh   tangents, quantize, compress, meshlets
#   image  mips, bc, copy, limit

#[[rule]]
#type = "image"
#steps = ["limit", "bc"]
#max-size = 2048

#[[rule]]
#path = "levels/**"
#type = "scene"
#steps = ["batch"]

#[[rule]]
#path = "scenes/house.gltf"
#label = "Mesh0"
#steps = ["tangents", "meshlets"]
`
