package writer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
)

// series is Unity bundles that replace an earlier series together: the one at the
// output's path, or parts-1.unity3d, parts-2.unity3d and so on for parts.unity3d.
type series struct {
	paths   []string
	earlier []string // the bundles that were there, and whose steps name this series
}

// Group is the models of one bundle in a series.
type Group struct {
	Models []*unity.Model
	Last   bool
	// Failed, if set, reports whether the model of some name could not be made.
	// An earlier series that holds such a model is not replaced.
	Failed func(model string) bool
}

// WriteGroup stages the next bundle of a series, and returns its path. That has a number unless it is the only one.
func (o *Output) WriteGroup(ctx context.Context, group Group, options Options) (string, error) {
	if len(o.series.paths) == 0 {
		if err := o.beginSeries(ctx); err != nil {
			return "", err
		}
	}
	if err := o.series.checkKept(group.Failed); err != nil {
		return "", err
	}
	path, ending := o.path, filepath.Ext(o.path)
	if !group.Last || len(o.series.paths) > 0 {
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ending), len(o.series.paths)+1, ending)
	}
	if err := o.files.TakeTurn(ctx, path); err != nil {
		return "", err
	}
	if err := o.stageModels(ctx, group.Models, path, filepath.Base(o.path), options); err != nil {
		return "", err
	}
	o.series.paths = append(o.series.paths, path)
	if group.Last {
		o.retireEarlier()
	}
	return path, nil
}

// beginSeries waits for the series, and then for each bundle of the earlier one, which may be written alone too.
func (o *Output) beginSeries(ctx context.Context) error {
	if err := o.files.TakeTurn(ctx, o.path); err != nil {
		return err
	}
	dir, name, ending := filepath.Dir(o.path), filepath.Base(o.path), filepath.Ext(o.path)
	numbered := regexp.MustCompile(`^(-[0-9]+)?` + regexp.QuoteMeta(ending) + `$`)
	entries, _ := os.ReadDir(dir) // what cannot be listed stays
	for _, entry := range entries {
		other := atomicfile.OutputOf(entry.Name()) // a killed run may have left only the lock
		suffix, found := strings.CutPrefix(other, strings.TrimSuffix(name, ending))
		if !found || !numbered.MatchString(suffix) {
			continue
		}
		path := filepath.Join(dir, other)
		if err := o.files.TakeTurn(ctx, path); err != nil {
			return err
		}
		if readSteps(path).Get("series").Str == name && !slices.Contains(o.series.earlier, path) {
			o.series.earlier = append(o.series.earlier, path)
		}
	}
	return nil
}

func readSteps(bundle string) gjson.Result {
	text, _ := os.ReadFile(bundle + unity.StepsSuffix) // a bundle without steps belongs to no series
	return gjson.ParseBytes(text)
}

// checkKept fails if replacing the earlier series would lose a model that has failed now.
func (s *series) checkKept(failed func(model string) bool) error {
	if failed == nil {
		return nil
	}
	for _, path := range s.earlier {
		for _, model := range readSteps(path).Get(`steps.#(type=="model")#.name`).Array() {
			if failed(model.Str) {
				return fmt.Errorf("no bundle was replaced, since %s holds %q, which has failed now; "+
					"mend or remove its source", path, model.Str)
			}
		}
	}
	return nil
}

// retireEarlier has the commit remove the bundles of the earlier series that none replaces.
func (o *Output) retireEarlier() {
	for _, path := range o.series.earlier {
		replaces := func(current string) bool { return filepath.Base(current) == filepath.Base(path) }
		if slices.ContainsFunc(o.series.paths, replaces) || o.files.IsInput(path) {
			continue
		}
		o.files.Remove(path)
		o.files.Remove(path + unity.StepsSuffix)
		o.retireUnnamed(newSideFiles(path+unity.StepsSuffix), unityImages)
	}
}
