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
type SizeError struct{ Limit, Smallest int64 }

func (e *SizeError) Error() string {
	return fmt.Sprintf("the output cannot be kept within %s: with no mesh copied it takes %s (%d bytes); raise --size-limit, or try --instancing or --compress",
		humanize.Bytes(uint64(e.Limit)), humanize.Bytes(uint64(e.Smallest)), e.Smallest)
}

// attempt is one batching under a budget for copies, with the size that it comes to.
type attempt struct {
	scene *scene.Scene
	plan  *batching.Plan
	size  int64
}

// batchWithin batches s as well as the size limit allows. Only the writer knows
// a size exactly, so the budget for copies is found by false position.
func (j *job) batchWithin(ctx context.Context, s *scene.Scene, limit int64) (attempt, error) {
	options := j.Batching
	try := func(budget int64) (a attempt, err error) {
		options.CopyBudget = &budget
		if a.scene, a.plan, err = batching.Run(ctx, s, options); err == nil {
			a.size, err = bundle.Measure(ctx, a.scene, j.output, j.Writing)
		}
		return a, err
	}
	over, err := try(math.MaxInt64)
	if err != nil || over.size <= limit {
		return over, err
	}
	options.Instancing = options.Instancing || j.softLimit && j.Target.preset().instancing
	best, err := try(0)
	if err != nil {
		return best, err
	}
	if best.size > limit {
		failure := &SizeError{Limit: limit, Smallest: min(best.size, over.size)}
		if !j.softLimit {
			return best, failure
		}
		j.messages = append(j.messages, diag.Message{ID: "size-limit", Text: failure.Error()})
		return best, nil
	}
	const maxTries, closeEnough = 4, 0.98
	for tries := 0; tries < maxTries && float64(best.size) < closeEnough*float64(limit); tries++ {
		aim := float64(limit) * (1 + closeEnough) / 2
		share := (aim - float64(best.size)) / float64(over.size-best.size)
		next, err := try(best.plan.CopiedBytes + int64(share*float64(over.plan.CopiedBytes-best.plan.CopiedBytes)))
		switch {
		case err != nil:
			return next, err
		case next.size > limit:
			over = next
		case next.plan.CopiedBytes == best.plan.CopiedBytes:
			return best, nil
		default:
			best = next
		}
	}
	return best, nil
}
