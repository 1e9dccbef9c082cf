package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
)

// SizeError says that no batching meets the size limit.
type SizeError struct {
	Limit, Smallest int64
	Untried         []string // flags that would make the output smaller
}

func (e *SizeError) Error() string {
	return fmt.Sprintf("the output cannot be kept within %s: with no mesh copied it takes %s (%d bytes); %s",
		humanize.Bytes(uint64(e.Limit)), humanize.Bytes(uint64(e.Smallest)), e.Smallest,
		strings.Join(append([]string{"raise --size-limit"}, e.Untried...), ", or try "))
}

// limitBytes returns 0 where there is no size limit.
func (c *config) limitBytes() int64 {
	if bytes := c.SizeLimit.Of(c.job.SourceSize); c.job.Task == pass.Batch && bytes < math.MaxInt64 {
		return bytes
	}
	return 0
}

// bounds returns the sizes that an output keeps to by default, or zeros if the user has set or lifted a limit.
func (c *config) bounds() (modest, most int64) {
	if !c.softLimit && c.SizeLimit != (sizing.Size{}) {
		return 0, 0
	}
	input := sizing.Decoded(c.job.Source, c.job.SourceSize)
	return sizing.Modest.Of(input), sizing.Most.Of(input)
}

// bakingLimit returns nil where everything is to be baked. A size limit is for levels, but "none" lifts this one too.
func (c *config) bakingLimit() *batching.Limit {
	if c.Baking == BakeAlways || c.SizeLimit.Bytes == math.MaxInt64 {
		return nil
	}
	return &batching.Limit{Modest: sizing.Modest.Of(sizing.Decoded(c.job.Source, c.job.SourceSize))}
}

// sizeLimit returns what the planner is to keep to, or nil.
func (c *config) sizeLimit(ctx context.Context) *batching.Limit {
	modest, most := c.bounds()
	if c.limitBytes() == 0 && most == 0 {
		return nil
	}
	model := sizing.Model{
		Form: c.job.Form, Limit: min(cmp.Or(c.limitBytes(), modest), cmp.Or(modest, c.limitBytes())),
		Finish: func(s *scene.Scene) (*scene.Scene, error) {
			rough := *c
			rough.job.Estimating = true
			return rough.finish(ctx, s)
		},
	}
	if c.Compress || c.LZ4 && c.job.Form == bundle.Unity {
		model.Compress = func(sample *scene.Scene) (int64, error) { return c.measure(ctx, sample) }
	}
	return &batching.Limit{
		Bytes: c.limitBytes(), Modest: modest, Most: most, MayInstance: c.softLimit && c.Target.preset().instancing,
		Estimate: func(s *scene.Scene) (int64, error) { return c.calibration.Estimate(s, &model) },
	}
}

// finish runs the passes after batching on all of a scene, with no folder to write to.
// So each of them counts in the estimate without being named there.
func (c *config) finish(ctx context.Context, s *scene.Scene) (*scene.Scene, error) {
	dry := *c
	dry.job.Folder, dry.job.Only, dry.job.Progress = nil, nil, nil
	passes := dry.passes()
	s, _, err := passes[passes.Index(batchName)+1:].Run(ctx, s)
	return s, err
}

func (c *config) measure(ctx context.Context, s *scene.Scene) (int64, error) {
	return writer.Measure(ctx, s, c.job.Output, c.writing())
}

// fit calls produce, which runs the passes and returns the plan and the true size, and calls it again with a
// corrected estimate while the size is over the limit or needlessly far below it. The last call is the one that
// counts. A size that is over with no mesh copied fails the user's limit, and is a warning under the target's.
func (c *config) fit(produce func() (*batching.Plan, int64, error)) ([]diag.Message, error) {
	const (
		lastRefinement = 2 // the last try after which spare room is worth another
		lastResort     = 4 // the try after which all copies are given up
	)
	limit, full := c.limitBytes(), 0.975 // of the limit
	if c.LOD {
		full = 0.99 // the last bytes of stand-ins save far more than those of copies
	}
	share := func(bytes int64) float64 { return float64(bytes) / float64(limit) }
	for try := 1; ; try++ {
		plan, size, err := produce()
		if err != nil || limit == 0 {
			return nil, err
		}
		estimate := plan.Size
		plan.Size = size
		// A planner that took the limit for nearly full may have refused copies that have room.
		roomLeft := share(size) < full && share(estimate) > 0.9 && share(estimate-size) > 0.005
		switch {
		case size > limit && estimate > limit:
			return c.refuse(size)
		case size > limit && try >= lastResort:
			c.calibration.Correct(size)
		case size > limit, roomLeft && try <= lastRefinement:
			c.calibration.Correct(size - estimate)
		default:
			return nil, nil
		}
	}
}

func (c *config) refuse(smallest int64) ([]diag.Message, error) {
	failure := &SizeError{Limit: c.limitBytes(), Smallest: smallest, Untried: c.untriedSavings()}
	if !c.softLimit {
		return nil, failure
	}
	return []diag.Message{{ID: "size-limit", Text: failure.Error()}}, nil
}

// fitted returns a batch pass that holds itself to the size limit, for a caller that runs the passes and writes.
func (c *config) fitted(batch pass.Pass) pass.Pass {
	plan := batch.Run
	batch.Run = func(ctx context.Context, s *scene.Scene) (batched *scene.Scene, report pass.Report, _ error) {
		warnings, err := c.fit(func() (_ *batching.Plan, size int64, err error) {
			batched, report, err = plan(ctx, s)
			if err != nil {
				return nil, 0, err
			}
			finished, err := c.finish(ctx, batched)
			if err != nil {
				return nil, 0, err
			}
			size, err = c.measure(ctx, finished)
			return report.Plan, size, err
		})
		report.Messages = append(report.Messages, warnings...)
		return batched, report, err
	}
	return batch
}

func (c *config) untriedSavings() (flags []string) {
	if c.job.Form != bundle.Unity && !c.Compress && !c.job.Engine.CoreOnly {
		flags = append(flags, "--compress")
		if !c.Instancing {
			flags = append(flags, "--instancing")
		}
	}
	return flags
}
