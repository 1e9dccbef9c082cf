package parallel

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// PanicError is a panic that was caught.
type PanicError struct {
	cause string
	place string // such as "unity/decode.go:12"
}

func (e *PanicError) Error() string { return fmt.Sprintf("internal error at %s: %s", e.place, e.cause) }

// Catch returns the error of work, or a [*PanicError] if it panics. That covers
// the goroutines of this package too, since they hand their panics to whoever waits for them.
func Catch(work func() error) (err error) {
	if caught := try(func() { err = work() }); caught != nil {
		return caught
	}
	return err
}

// CatchIn is [Catch] for work on one of many files, whose name it puts before the message of a panic.
func CatchIn[T any](file string, work func() (T, error)) (result T, err error) {
	if caught := try(func() { result, err = work() }); caught != nil {
		return result, fmt.Errorf("%s: %w", file, caught)
	}
	return result, err
}

// Start runs work on a goroutine of its own. The function that it returns waits for the result.
func Start[T any](work func() T) (wait func() T) {
	var (
		result T
		caught *PanicError
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		caught = try(func() { result = work() })
	}()
	return func() T {
		<-done
		if caught != nil {
			panic(caught)
		}
		return result
	}
}

func try(work func()) (caught *PanicError) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *PanicError:
			caught = value
		default:
			oneLine := strings.Join(strings.Fields(fmt.Sprint(value)), " ")
			caught = &PanicError{cause: oneLine, place: placeOfPanic()}
		}
	}()
	work()
	return nil
}

// placeOfPanic finds the first caller below the runtime's own, while a panic unwinds.
func placeOfPanic() string {
	const ownFrames = 3 // Callers, this function and the deferred one
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			folder, file := path.Split(frame.File)
			return fmt.Sprintf("%s/%s:%d", path.Base(folder), file, frame.Line)
		}
	}
}
