package texture

import (
	"context"
	"errors"
	"testing"
)

func TestAnImageAboveTheBudgetIsWorkedOnAlone(t *testing.T) {
	release, err := Reserve(t.Context(), 16384*16384)
	if err != nil {
		t.Fatal(err)
	}
	if texelsInUse.TryAcquire(1) {
		t.Fatal("there is room beside it")
	}
	file, _ := waves(12, 8).PNG()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := Examine(ctx, file, Image.Solid); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v while there was no room", err)
	}
	release()
	if width, err := Examine(t.Context(), file, func(m Image) int { return m.Width }); width != 12 || err != nil {
		t.Errorf("got %d, %v", width, err)
	}
}
