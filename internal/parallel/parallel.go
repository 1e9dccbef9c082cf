// Package parallel spreads work over GOMAXPROCS goroutines. Results and errors
// never depend on how many there are. A panic goes on in the calling goroutine once
// the others have stopped, as if the loop were a plain one, and [Catch] makes it an error.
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
	stop := func() { next.Store(int64(n)) }
	spread(n, stop, func() {
		var scratch Scratch
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = work(&scratch, i)
			}
			if err != nil {
				// Every lower i has been taken already, so the lowest failure is still found.
				stop()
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
	stop := func() { next.Store(int64(n)) }
	spread((n+grain-1)/grain, stop, func() {
		for lo := int(next.Add(1)-1) * grain; lo < n; lo = int(next.Add(1)-1) * grain {
			work(lo, min(lo+grain, n))
		}
	})
}

// spread runs worker on as many goroutines as there are CPUs, but at most limit.
// If one panics, stop must make the others return.
func spread(limit int, stop, worker func()) {
	var (
		wg    sync.WaitGroup
		first atomic.Pointer[PanicError]
	)
	guarded := func() {
		if caught := try(worker); caught != nil {
			first.CompareAndSwap(nil, caught)
			stop()
		}
	}
	for range min(limit, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(guarded)
	}
	guarded()
	wg.Wait()
	if caught := first.Load(); caught != nil {
		panic(caught)
	}
}
