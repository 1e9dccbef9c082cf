// Package process keeps a tree of asset folders up to date with a tree of source
// models, and opens single sub-assets from either.
//
// Rules in the tree's scenebatch.toml and beside each source send sub-assets
// through steps, built in or a program's own. A run redoes only what has changed,
// may be killed at any moment, and may share its output with readers and with
// other runs. docs/process.md is the manual.
package process

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/listing"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/pipeline"
)

// Options steers a run. The zero value is the default.
type Options struct {
	// Settings is the file of settings and rules, if not the tree's scenebatch.toml.
	Settings string
	// Override, if set, changes the settings after they are read, as flags do.
	Override func(*pipeline.Options) error
	// Steps are the program's own, which rules can then name.
	Steps []Step
	// Force accepts a tree that is empty or shares no source with the output, and
	// so removes all that the output held.
	Force bool
	// Progress, if set, is told how many of the changed sources are done.
	Progress func(done, total int64)
}

// Report is what a run did. Sources go by their paths in the tree, with slashes.
type Report struct {
	Processed []Outcome `json:"processed"`
	Failed    []Outcome `json:"failed"`
	Removed   []string  `json:"removed"`
	Unchanged int       `json:"unchanged"`
	// Messages are about rules, and about the sources that were processed.
	Messages []diag.Message `json:"warnings"`
}

// Outcome is a source that was read again. One that failed has kept its last good output, if it had one.
type Outcome struct {
	Source string `json:"source"`
	// Redone holds the labels of the sub-assets that are new, differ or were made anew.
	Redone []string `json:"redone,omitzero"`
	// Err and its Text are set for a source that failed.
	Text string `json:"error,omitempty"`
	Err  error  `json:"-"`
}

// Run brings output up to date with the tree at sources, which may also be a
// single model. It waits for any other run on that output. Sources that fail are
// in the report; an error means that the run was refused or cut short.
func Run(ctx context.Context, sources, output string, options Options) (*Report, error) {
	r := &run{Options: options, sources: sources, output: output}
	return r.all(ctx)
}

// run is one update of an output.
type run struct {
	Options
	sources, output string

	tree     *tree
	settings *settings
	listings listing.Cache

	mu     sync.Mutex
	state  *state
	report Report
	// inputs are the files that were read or looked for.
	inputs []string
}

func (r *run) all(ctx context.Context) (*Report, error) {
	r.report = Report{Processed: []Outcome{}, Failed: []Outcome{}, Removed: []string{}, Messages: []diag.Message{}}
	if err := checkPlaces(r.sources, r.output); err != nil {
		return nil, err
	}
	// A refused run must leave nothing behind, not even a lock.
	fresh := !hasState(r.output)
	if fresh {
		if err := r.load(ctx); err != nil {
			return nil, err
		}
	}
	unlock, waited, err := lockOutput(ctx, r.output)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !fresh || waited || hasState(r.output) {
		if err := r.load(ctx); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(r.update(ctx), r.state.save()); err != nil {
		return nil, err
	}
	return &r.report, nil
}

// load reads the settings, the tree and the state, and writes nothing.
func (r *run) load(ctx context.Context) (err error) {
	r.settings, err = readSettings(r.root(), r.Options)
	if err != nil {
		return err
	}
	for _, path := range []string{r.settings.path, r.settings.ViewsFile()} {
		if path != "" {
			r.noteInput(path)
		}
	}
	r.tree, err = r.findSources(ctx)
	if err != nil {
		return err
	}
	r.state, err = loadState(ctx, r.output)
	if err != nil {
		return err
	}
	r.tree.outages = r.findOutages()
	return r.checkSameTree()
}

func (r *run) update(ctx context.Context) error {
	err := parallel.For(ctx, len(r.tree.sources), func(i int) error {
		r.examine(r.tree.sources[i])
		return nil
	})
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(slices.Clone(r.tree.sources), func(s *source) bool { return s.current })
	r.report.Unchanged = len(r.tree.sources) - len(stale)
	// Whatever a killed run may have touched must be known to the next.
	deleted := r.deletedSources()
	for _, name := range deleted {
		r.invalidate(ctx, name)
	}
	for _, s := range stale {
		r.invalidate(ctx, s.name)
	}
	if err := r.state.save(); err != nil {
		return err
	}
	// Removing comes first: on some disks a renamed source's folder has the old one's name.
	if err := r.remove(ctx, deleted); err != nil {
		return err
	}
	if err := r.processAll(ctx, stale); err != nil {
		return err
	}
	for _, outage := range r.tree.outages {
		r.fail(outage.name, outage.err)
	}
	for _, s := range stale {
		r.report.Messages = append(r.report.Messages, s.messages...)
		if s.err != nil {
			r.fail(s.name, s.err)
			prune(r.folderOf(s.name), r.output)
		} else {
			redone := append([]string{}, s.redone...)
			r.report.Processed = append(r.report.Processed, Outcome{Source: s.name, Redone: redone})
		}
	}
	r.report.Messages = slices.Concat(r.report.Messages, r.tree.messages, r.unusedRules())
	return nil
}

func (r *run) fail(name string, err error) {
	r.report.Failed = append(r.report.Failed, Outcome{Source: name, Text: err.Error(), Err: err})
}

func (r *run) processAll(ctx context.Context, stale []*source) error {
	// A kill loses at most this much work. Saving more often would slow a large tree.
	const saveEvery = 5 * time.Second
	saved, done := time.Now(), int64(0)
	return parallel.For(ctx, len(stale), func(i int) error {
		s := stale[i]
		if s.err == nil {
			s.record, s.err = parallel.CatchIn(s.path, func() (*record, error) { return r.process(ctx, s) })
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if s.err == nil {
			r.state.put(s.name, s.record)
		}
		done++
		if r.Progress != nil {
			r.Progress(done, int64(len(stale)))
		}
		if time.Since(saved) < saveEvery {
			return ctx.Err()
		}
		saved = time.Now()
		return r.state.save()
	})
}
