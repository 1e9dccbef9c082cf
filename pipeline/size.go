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

// Of returns the bytes that s means for an input of some size.
func (s Size) Of(input int64) int64 { return max(s.Bytes, int64(s.Factor*float64(input))) }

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
func (j *job) sizeLimit(ctx context.Context) *batching.Limit {
	bytes := j.SizeLimit.Of(j.source.Size)
	if bytes == 0 || bytes == math.MaxInt64 {
		return nil
	}
	return &batching.Limit{
		Bytes: bytes, MayInstance: j.softLimit && j.Target.preset().instancing,
		Measure: func(s *scene.Scene) (int64, error) { return bundle.Measure(ctx, s, j.output, j.Writing) },
	}
}

// checkSize fails if the plan is over the user's limit, and warns if it is over the target's.
func (j *job) checkSize() error {
	limit := j.SizeLimit.Of(j.source.Size)
	if limit == 0 || j.plan.Size <= limit {
		return nil
	}
	failure := &SizeError{Limit: limit, Smallest: j.plan.Size, Untried: j.untriedSavings()}
	if !j.softLimit {
		return failure
	}
	j.messages = append(j.messages, diag.Message{ID: "size-limit", Text: failure.Error()})
	return nil
}

func (j *job) untriedSavings() (flags []string) {
	if !hasForm(j.output, bundle.Unity) && !j.Compress && !j.Target.preset().coreOnly {
		flags = append(flags, "--compress")
		if !j.Instancing {
			flags = append(flags, "--instancing")
		}
	}
	return flags
}
