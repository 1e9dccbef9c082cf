package pipeline

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

const (
	defaultGroupSize = 512
	// A bundle's table comes before its data, so a whole group is in memory at
	// once. It is closed early when it has this many bytes.
	groupBytes = 128 << 20
)

// grouper fills bundles with models in their order.
type grouper struct {
	*run
	size     int
	compiled []bundle.UnityModel // for each source, until it is written
	waiting  []int               // the sources that are compiled and not written
	next     int                 // the first that has not been tried
}

func (r *run) intoBundles(ctx context.Context, depfile string) error {
	r.refuseClashes(withoutEnding)
	options := r.Writing
	options.Inputs = slices.Clone(r.Inputs)
	for _, s := range r.sources {
		options.Inputs = append(options.Inputs, s.Path)
	}
	series, err := bundle.NewSeries(r.output, options)
	if err != nil {
		return err
	}
	defer series.Discard()
	g := grouper{run: r, size: defaultGroupSize, compiled: make([]bundle.UnityModel, len(r.sources))}
	if r.GroupSize != nil {
		g.size = min(*r.GroupSize, len(r.sources))
	}
	if err := g.writeAll(ctx, series); err != nil || len(series.Paths) == 0 {
		return err
	}
	if depfile != "" {
		if err := r.stageDepfile(depfile, series.AddCompanion); err != nil {
			return err
		}
	}
	r.Bundles, r.Bytes = series.Paths, series.Size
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
			if g.compiled[g.next] != (bundle.UnityModel{}) {
				g.waiting = append(g.waiting, g.next)
			}
		}
	}
	return nil
}

func (g *grouper) compile(ctx context.Context, i int) (*Imported, error) {
	s := &g.sources[i]
	j, err := convert(ctx, s.Path, g.output, g.Options)
	if err != nil {
		return nil, err
	}
	var messages []diag.Message
	if g.compiled[i], messages, err = bundle.CompileUnity(ctx, j.scene, withoutEnding(s.Name), s.Path, j.Writing); err != nil {
		g.compiled[i] = bundle.UnityModel{}
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	j.messages = append(j.messages, messages...)
	return j.imported(), nil
}

// writeAll writes each group while it compiles the next, since a file takes its bytes on one core.
func (g *grouper) writeAll(ctx context.Context, series *bundle.Series) error {
	err := g.fill(ctx)
	for err == nil && len(g.waiting) > 0 {
		count, _ := g.group()
		members := g.waiting[:count]
		g.waiting = g.waiting[count:]
		last := len(g.waiting) == 0
		both, ctx := errgroup.WithContext(ctx)
		write := func() error { return g.write(ctx, series, members, last) }
		fill := func() error { return g.fill(ctx) }
		both.Go(func() error { return parallel.Catch(write) })
		both.Go(func() error { return parallel.Catch(fill) })
		err = both.Wait()
	}
	return err
}

func (g *grouper) write(ctx context.Context, series *bundle.Series, members []int, last bool) error {
	models := make([]bundle.UnityModel, len(members))
	for k, i := range members {
		models[k], g.compiled[i] = g.compiled[i], bundle.UnityModel{}
	}
	output, err := series.Add(ctx, models, last)
	for _, i := range members {
		g.Models[i].Output = output
	}
	return err
}
