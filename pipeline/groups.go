package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/writer"
)

const (
	defaultGroupSize = 512
	// A bundle's table comes before its data, so a whole group is in memory at
	// once. It is closed early when it has this many bytes.
	groupBytes = 128 << 20
)

// grouper fills bundles with models in their order.
type grouper struct {
	*multiImport
	series   *writer.Output
	size     int
	compiled []*unity.Model // for each source, until it is written
	waiting  []int          // the sources that are compiled and not written
	next     int            // the first that has not been tried
}

func (r *multiImport) intoBundles(ctx context.Context) error {
	r.refuseClashes(withoutEnding)
	inputs := slices.Clone(r.Inputs)
	for _, s := range r.sources {
		inputs = append(inputs, s.Path)
	}
	series, err := writer.Begin(ctx, r.output, inputs)
	if err != nil {
		return err
	}
	defer series.Discard()
	g := grouper{multiImport: r, series: series, size: defaultGroupSize, compiled: make([]*unity.Model, len(r.sources))}
	if r.GroupSize != nil {
		g.size = min(*r.GroupSize, len(r.sources))
	}
	if err := g.writeAll(ctx); err != nil || len(r.Bundles) == 0 {
		return err
	}
	if r.Depfile != "" {
		text, inputs, err := r.depfile()
		if err != nil {
			return err
		}
		if err := series.Add(r.Depfile, text, inputs...); err != nil {
			return err
		}
	}
	r.Bytes = series.Size
	return series.Commit()
}

func withoutEnding(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// group returns how many of the waiting models the next bundle has room for, and their bytes.
func (g *grouper) group() (count int, bytes int64) {
	for ; count < min(len(g.waiting), g.size) && bytes < groupBytes; count++ {
		bytes += g.compiled[g.waiting[count]].Size()
	}
	return count, bytes
}

// fill compiles a group and one model more, which shows that the group is not the last.
func (g *grouper) fill(ctx context.Context) error {
	const fewest = 16 // models in a round, to keep every core busy
	for count, bytes := g.group(); count == len(g.waiting) && g.next < len(g.sources); count, bytes = g.group() {
		// A round is measured in bytes of input, so it is short: those may be compressed.
		room, end := min(groupBytes-bytes, groupBytes/4), g.next
		for ; end < len(g.sources) && end-g.next <= max(g.size-count, fewest) && (room > 0 || end == g.next); end++ {
			if info := g.sources[end].Info; info != nil {
				room -= info.Size()
			}
		}
		if err := g.each(ctx, g.next, end, func(i int) (*Imported, error) { return g.compile(ctx, i) }); err != nil {
			return err
		}
		for ; g.next < end; g.next++ {
			if g.compiled[g.next] != nil {
				g.waiting = append(g.waiting, g.next)
			}
		}
	}
	return nil
}

func (g *grouper) compile(ctx context.Context, i int) (*Imported, error) {
	s := &g.sources[i]
	q := g.request(s.Path, g.output)
	source, err := q.load(ctx)
	if err != nil {
		return nil, err
	}
	r := q.newRun(source)
	if err := r.transform(ctx); err != nil {
		return nil, err
	}
	model, messages, err := unity.Compile(r.scene, withoutEnding(s.Name), s.Path, &r.Storage)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	g.compiled[i] = model
	r.warn(messages...)
	return r.imported(), nil
}

// writeAll writes each group while it compiles the next, since a file takes its bytes on one core.
func (g *grouper) writeAll(ctx context.Context) error {
	err := g.fill(ctx)
	for err == nil && len(g.waiting) > 0 {
		count, _ := g.group()
		members := g.waiting[:count]
		g.waiting = g.waiting[count:]
		last := len(g.waiting) == 0
		both, ctx := errgroup.WithContext(ctx)
		write := func() error { return g.write(ctx, members, last) }
		fill := func() error { return g.fill(ctx) }
		both.Go(func() error { return parallel.Catch(write) })
		both.Go(func() error { return parallel.Catch(fill) })
		err = both.Wait()
	}
	return err
}

func (g *grouper) write(ctx context.Context, members []int, last bool) error {
	group := writer.Group{Last: last}
	for _, i := range members {
		group.Models = append(group.Models, g.compiled[i])
		g.compiled[i] = nil
	}
	var failures []error
	if last {
		group.Failed, failures = g.failures()
	}
	output, err := g.series.WriteGroup(ctx, group, writer.Options{Storage: g.Storage, UnityOptions: g.UnityOptions})
	if err != nil {
		return errors.Join(append(failures, err)...)
	}
	g.Bundles = append(g.Bundles, output)
	for _, i := range members {
		g.Models[i].Output = output
	}
	return nil
}

// failures returns the errors of the sources that failed, and a test for the models that are missing for
// that reason: their own, or those of a folder that could not be read. Without any, it returns nil.
func (g *grouper) failures() (missing func(model string) bool, errs []error) {
	var prefixes []string
	made := map[string]bool{}
	for i, s := range g.sources {
		if err := g.Models[i].Err; err != nil {
			prefixes, errs = append(prefixes, s.Name+"/", withoutEnding(s.Name)+"/"), append(errs, err)
		} else if s.Skipped == "" {
			made[withoutEnding(s.Name)] = true
		}
	}
	if errs == nil {
		return nil, nil
	}
	return func(model string) bool {
		covers := func(prefix string) bool { return strings.HasPrefix(model+"/", prefix) }
		return !made[model] && slices.ContainsFunc(prefixes, covers)
	}, errs
}
