package parallel

import (
	"errors"
	"io"
	"regexp"
	"runtime"
	"testing"
)

func TestAPanicOnAnyGoroutineIsCaught(t *testing.T) {
	const n = 200
	ctx := t.Context()
	fine := func(*int, int) error { return nil }
	type visitor = func(i int) error
	slotted := func(visit visitor) func(*int, int) error { return func(_ *int, i int) error { return visit(i) } }
	loops := map[string]func(visitor){
		"For":     func(visit visitor) { _ = For(ctx, n, visit) },
		"Ranges":  func(visit visitor) { Ranges(n, 1, func(lo, _ int) { _ = visit(lo) }) },
		"produce": func(visit visitor) { _ = Ordered(ctx, n, slotted(visit), fine) },
		"consume": func(visit visitor) { _ = Ordered(ctx, n, fine, slotted(visit)) },
		"Start":   func(visit visitor) { _ = Start(func() error { return For(ctx, n, visit) })() },
	}
	want := regexp.MustCompile(`^internal error at parallel/panic_test.go:\d+: runtime error: integer divide by zero$`)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cpus := range []int{1, 4} {
		runtime.GOMAXPROCS(cpus)
		for name, loop := range loops {
			for bad := range n {
				err := Catch(func() error {
					loop(func(i int) error {
						runtime.Gosched()
						_ = 1 / (i - bad)
						return nil
					})
					return nil
				})
				if !errors.As(err, new(*PanicError)) || !want.MatchString(err.Error()) {
					t.Fatalf("%s on %d CPUs, item %d: got %v", name, cpus, bad, err)
				}
			}
		}
	}
}

func TestCatchPassesErrorsOn(t *testing.T) {
	if err := Catch(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want EOF", err)
	}
}
