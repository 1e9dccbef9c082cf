// Package parallel spreads work over GOMAXPROCS goroutines. Results and errors
// never depend on how many there are.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for every i in [0, n). It stops early on an error, and returns
// the one with the lowest i.
func For(ctx context.Context, n int, work func(i int) error) error {
	return ForWith(ctx, n, func(_ *struct{}, i int) error { return work(i) })
}

// ForWith is [For] with a scratch value for each goroutine, which starts as zero.
func ForWith[Scratch any](ctx context.Context, n int, work func(scratch *Scratch, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failure  error
		failedAt = n
	)
	spread(n, func() {
		var scratch Scratch
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = work(&scratch, i)
			}
			if err != nil {
				// Every lower i has been taken already, so the lowest failure is still found.
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failure, failedAt = err, i
				}
				mu.Unlock()
				return
			}
		}
	})
	return failure
}

// Ranges calls work for consecutive ranges of grain items that cover [0, n).
// A single range runs on the calling goroutine.
func Ranges(n, grain int, work func(lo, hi int)) {
	if n <= grain {
		if n > 0 {
			work(0, n)
		}
		return
	}
	var next atomic.Int64
	spread((n+grain-1)/grain, func() {
		for lo := int(next.Add(1)-1) * grain; lo < n; lo = int(next.Add(1)-1) * grain {
			work(lo, min(lo+grain, n))
		}
	})
}

// spread runs worker on as many goroutines as there are CPUs, but at most limit.
func spread(limit int, worker func()) {
	var wg sync.WaitGroup
	for range min(limit, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(worker)
	}
	worker()
	wg.Wait()
}
