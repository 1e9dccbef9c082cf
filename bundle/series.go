package bundle

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
)

// Series is Unity bundles that replace an earlier series together: the one at
// its path, or parts-1.unity3d, parts-2.unity3d and so on for parts.unity3d.
// Call Commit or Discard; Discard is harmless after Commit. From the first Add
// until then, other writers of these bundles wait.
type Series struct {
	Paths []string
	Size  int64 // of all its files

	path    string
	options Options
	output  Output
	begun   bool
	earlier []string // the bundles that have the names of this series
}

// NewSeries returns a series without bundles.
func NewSeries(path string, options Options) (*Series, error) {
	options.series = filepath.Base(path)
	return &Series{path: path, options: options, output: Output{files: atomicfile.NewSet(options.Inputs)}}, options.checkUnity()
}

// Add stages the next bundle. It has a number unless it is both the first and the last.
func (s *Series) Add(ctx context.Context, models []UnityModel, last bool) (path string, err error) {
	if path = s.path; !last || len(s.Paths) > 0 {
		ending := filepath.Ext(path)
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ending), len(s.Paths)+1, ending)
	}
	if err := s.begin(ctx); err != nil {
		return "", err
	}
	if err := s.output.files.TakeTurn(ctx, path); err != nil {
		return "", err
	}
	compiled := make([]*unity.Model, len(models))
	for i, model := range models {
		compiled[i] = model.compiled
	}
	if err := s.output.stageModels(ctx, compiled, path, s.options); err != nil {
		return "", err
	}
	s.Paths, s.Size = append(s.Paths, path), s.Size+s.output.Size
	return path, nil
}

// AddCompanion stages a file, such as a depfile, that is committed with the bundles. It follows the last Add.
func (s *Series) AddCompanion(path string, data []byte, inputs []string) error {
	s.output.files.Protect(inputs)
	return s.output.Add(path, data)
}

// begin waits for the series, and then for each bundle of the earlier one, which may be written alone too.
func (s *Series) begin(ctx context.Context) error {
	if s.begun {
		return nil
	}
	if err := s.output.files.TakeTurn(ctx, s.path); err != nil {
		return err
	}
	folder, ending := filepath.Dir(s.path), filepath.Ext(s.path)
	stem := strings.TrimSuffix(s.options.series, ending)
	numbered := regexp.MustCompile(`^(-[0-9]+)?` + regexp.QuoteMeta(ending) + `$`)
	entries, _ := os.ReadDir(folder) // what cannot be listed stays
	for _, entry := range entries {
		name := atomicfile.OutputOf(entry.Name()) // a killed run may have left only the lock
		path := filepath.Join(folder, name)
		if suffix, found := strings.CutPrefix(name, stem); found && numbered.MatchString(suffix) {
			if err := s.output.files.TakeTurn(ctx, path); err != nil {
				return err
			}
			s.earlier = append(s.earlier, path)
		}
	}
	s.begun = true
	return nil
}

// Commit puts the bundles in place, and removes those of the earlier series that
// none replaces. Their steps name it, so a bundle that only has such a name stays.
func (s *Series) Commit() error {
	if err := s.begin(context.Background()); err != nil {
		return err
	}
	current := map[string]bool{}
	for _, path := range s.Paths {
		current[filepath.Base(path)] = true
	}
	for _, path := range s.earlier {
		if current[filepath.Base(path)] {
			continue
		}
		steps, _ := os.ReadFile(path + unity.StepsSuffix)
		if gjson.GetBytes(steps, "series").Str == s.options.series && !s.output.files.IsInput(path) {
			s.output.files.Remove(path)
			s.output.files.Remove(path + unity.StepsSuffix)
			s.output.retireUnnamed(newSideFiles(path+unity.StepsSuffix), unityImages)
		}
	}
	return s.output.Commit()
}

// Discard removes what was staged.
func (s *Series) Discard() { s.output.Discard() }
