package parallel

import "context"

// Await returns the result of work, or the error of ctx as soon as that is cancelled. It is for long work that cannot
// look at a context often, such as a library's decoder. That work then runs on unobserved, so it must touch no file
// and nothing that the caller goes on to use.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var (
		result, none T
		err          error
		caught       *PanicError
	)
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		caught = try(func() { result, err = work() })
	}()
	select {
	case <-ctx.Done():
	case <-done:
	}
	// Work that has seen the cancellation may have cut its result short.
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if caught != nil {
		panic(caught)
	}
	return result, err
}
