package pipeline

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/quantize"
	"github.com/scenebatch/scenebatch/scene"
)

// Size is a number of bytes or a multiple of the input's size; with both, the
// larger. The zero Size is none.
type Size struct {
	Bytes  int64
	Factor float64
}

// UnmarshalText reads "50MB", "1.5 GiB", "3x" or "none".
func (s *Size) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(strings.TrimSpace(string(text)))
	if spelled == "none" {
		*s = Size{Bytes: math.MaxInt64}
		return nil
	}
	if number, relative := strings.CutSuffix(strings.ReplaceAll(spelled, "×", "x"), "x"); relative {
		if factor, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && factor > 0 && factor < 1e6 {
			*s = Size{Factor: factor}
			return nil
		}
	} else if bytes, err := humanize.ParseBytes(spelled); err == nil && bytes > 0 && bytes < math.MaxInt64 && !strings.Contains(spelled, ",") {
		*s = Size{Bytes: int64(bytes)} // a comma might be a decimal one, so it is refused
		return nil
	}
	return fmt.Errorf("%q is not a size such as 50MB, 1.5GiB or 3x", text)
}

// of returns the bytes that s means for an input of some size.
func (s Size) of(input int64) int64 { return max(s.Bytes, int64(s.Factor*float64(input))) }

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
	bytes := c.SizeLimit.of(c.job.SourceSize)
	if bytes == 0 || bytes == math.MaxInt64 {
		return nil
	}
	measure := func(s *scene.Scene) (int64, error) {
		s, _, err := pass.List{quantize.Pass(c.Vertices, &pass.Job{Form: c.job.Form, Patterns: c.Patterns})}.Run(ctx, s)
		if err != nil {
			return 0, err
		}
		return bundle.Measure(ctx, s, c.job.Output, c.writing())
	}
	return &batching.Limit{Bytes: bytes, MayInstance: c.softLimit && c.Target.preset().instancing, Estimate: measure}
}

// checkSize fails for a size over the user's limit, and warns of one over the target's.
func (c *config) checkSize(size int64) ([]diag.Message, error) {
	limit := c.SizeLimit.of(c.job.SourceSize)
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
