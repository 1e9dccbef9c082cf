package pass

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

type runFunc = func(context.Context, *scene.Scene) (*scene.Scene, Report, error)

// Interruptible makes a [Pass.Run] return as soon as it is cancelled, however large the mesh or image in hand.
// The pass goes on until it next looks at its context, so it must write no output and tell of no progress.
func Interruptible(run runFunc) runFunc {
	type result struct {
		scene  *scene.Scene
		report Report
	}
	return func(ctx context.Context, s *scene.Scene) (*scene.Scene, Report, error) {
		done, err := parallel.Await(ctx, func() (result, error) {
			next, report, err := run(ctx, s)
			return result{next, report}, err
		})
		return done.scene, done.report, err
	}
}
