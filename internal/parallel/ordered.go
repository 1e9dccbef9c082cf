package parallel

import (
	"context"
	"runtime"
	"sync"
)

// Ordered calls produce for every i in [0, n) in parallel, and consume for each
// in rising order, one at a time. Both get the same slot, and there are under two slots
// for each goroutine, which bounds memory however large n is.
func Ordered[Slot any](ctx context.Context, n int, produce, consume func(slot *Slot, i int) error) error {
	q := &queue[Slot]{produce: produce, consume: consume, n: n, entries: make([]entry[Slot], 2*runtime.GOMAXPROCS(0)-1)}
	q.moved.L = &q.mu
	spread(n, q.stop, func() { q.work(ctx) })
	return q.failure
}

// queue has no goroutine of its own for consuming. Whoever finds the next
// result ready takes it, so nobody sleeps unless every slot is full.
type queue[Slot any] struct {
	produce, consume func(slot *Slot, i int) error
	n                int

	mu         sync.Mutex
	moved      sync.Cond
	entries    []entry[Slot] // a ring
	next, turn int           // to produce; to consume
	failure    error
}

type entry[Slot any] struct {
	slot  Slot
	ready bool
	err   error
}

func (q *queue[Slot]) work(ctx context.Context) {
	q.mu.Lock()
	for q.failure == nil && q.next < q.n {
		if q.next == q.turn+len(q.entries) {
			q.moved.Wait()
			continue
		}
		i, e := q.next, &q.entries[q.next%len(q.entries)]
		q.next++
		q.mu.Unlock()
		e.err = ctx.Err()
		if e.err == nil {
			e.err = q.produce(&e.slot, i)
		}
		q.mu.Lock()
		e.ready = true
		q.drain()
	}
	q.mu.Unlock() // not deferred, since produce and consume may panic, and run without the lock
}

func (q *queue[Slot]) stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.next = q.n
	q.moved.Broadcast()
}

// drain consumes what is ready. Clearing the flag first keeps the others from doing so too.
func (q *queue[Slot]) drain() {
	for e := &q.entries[q.turn%len(q.entries)]; e.ready && q.failure == nil; e = &q.entries[q.turn%len(q.entries)] {
		e.ready = false
		i, err := q.turn, e.err
		if err == nil {
			q.mu.Unlock()
			err = q.consume(&e.slot, i)
			q.mu.Lock()
		}
		q.turn, q.failure = i+1, err
		q.moved.Broadcast()
	}
}
