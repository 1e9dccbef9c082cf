package parallel

import "sync"

// Progress returns a function by which workers add to what is done of a total.
// It calls report, unless that is nil, for one of them at a time.
func Progress(total int64, report func(done, total int64)) (advance func(amount int64)) {
	if report == nil {
		return func(int64) {}
	}
	var (
		mu   sync.Mutex
		done int64
	)
	return func(amount int64) {
		mu.Lock()
		defer mu.Unlock()
		done += amount
		report(min(done, total), total)
	}
}
