package texture

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// maxTexelsInUse is for the whole process, so that memory does not grow with the CPUs or the models in flight.
// A texel takes up to about 20 bytes while its image is worked on.
const maxTexelsInUse = 4 * 4096 * 4096

var texelsInUse = semaphore.NewWeighted(maxTexelsInUse)

// Reserve waits until there is room to work on some texels. Work on more than the budget has it alone.
// Whoever holds a reservation must not make another.
func Reserve(ctx context.Context, texels int) (release func(), err error) {
	weight := int64(min(texels, maxTexelsInUse))
	if err := texelsInUse.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { texelsInUse.Release(weight) }, nil
}

// Examine decodes a file within the budget of [Reserve], and returns what look makes of it.
// It returns at once when ctx is cancelled, so look must have no side effects.
func Examine[T any](ctx context.Context, file []byte, look func(Image) T) (result T, err error) {
	width, height, err := Size(file)
	if err != nil {
		return result, err
	}
	release, err := Reserve(ctx, width*height)
	if err != nil {
		return result, err
	}
	defer release()
	return parallel.Await(ctx, func() (result T, err error) {
		decoded, err := Decode(file)
		if err != nil {
			return result, err
		}
		return look(decoded), nil
	})
}

// IsSolid reports whether a file has no alpha below 1. It is false for one that cannot be read, which proves nothing,
// and once ctx is cancelled.
func IsSolid(ctx context.Context, file []byte) bool {
	if _, _, err := Size(file); err != nil {
		return false
	}
	if !MayHaveAlpha(file) {
		return true
	}
	solid, _ := Examine(ctx, file, Image.Solid)
	return solid
}
