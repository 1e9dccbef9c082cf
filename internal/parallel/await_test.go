package parallel_test

import (
	"context"
	"errors"
	"testing"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

func TestAwaitGivesUpOnWorkThatGoesOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	got, err := parallel.Await(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 1, nil
	})
	if got != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestAwaitHandsOnAPanic(t *testing.T) {
	err := parallel.Catch(func() error {
		_, err := parallel.Await(t.Context(), func() (int, error) { panic("broken") })
		return err
	})
	if !errors.As(err, new(*parallel.PanicError)) {
		t.Errorf("got %v", err)
	}
}
