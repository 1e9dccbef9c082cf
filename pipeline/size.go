package pipeline

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/quantize"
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

// sizeLimit returns nil if there is none.
func (c *config) sizeLimit(ctx context.Context) *batching.Limit {
	bytes := c.SizeLimit.Of(c.job.SourceSize)
	if bytes == 0 || bytes == math.MaxInt64 {
		return nil
	}
	measure := func(s *scene.Scene) (int64, error) {
		s, _, err := pass.List{quantize.Pass(c.Vertices, &pass.Job{Form: c.job.Form, Patterns: c.Patterns})}.Run(ctx, s)
		if err != nil {
			return 0, err
		}
		return writer.Measure(ctx, s, c.job.Output, c.writing())
	}
	return &batching.Limit{Bytes: bytes, MayInstance: c.softLimit && c.Target.preset().instancing, Estimate: measure}
}

// checkSize fails for a size over the user's limit, and warns of one over the target's.
func (c *config) checkSize(size int64) ([]diag.Message, error) {
	limit := c.SizeLimit.Of(c.job.SourceSize)
	if limit == 0 || size <= limit {
		return nil, nil
	}
	failure := &SizeError{Limit: limit, Smallest: size, Untried: c.untriedSavings()}
	if !c.softLimit {
		return nil, failure
	}
	return []diag.Message{{ID: "size-limit", Text: failure.Error()}}, nil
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
