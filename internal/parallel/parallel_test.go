package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestForReturnsTheLowestFailure(t *testing.T) {
	for range 100 {
		err := For(t.Context(), 1000, func(i int) error {
			if i >= 500 {
				return fmt.Errorf("item %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "item 500" {
			t.Fatalf("got %v, want item 500", err)
		}
	}
}

func TestRangesCoverEveryItemOnce(t *testing.T) {
	visits := make([]int, 7)
	Ranges(len(visits), 3, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			visits[i]++
		}
	})
	if want := []int{1, 1, 1, 1, 1, 1, 1}; !slices.Equal(visits, want) {
		t.Fatalf("visits = %v, want %v", visits, want)
	}
}

func TestOrderedConsumesInOrderUntilCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var squares []int
	err := Ordered(ctx, 100_000,
		func(slot *int, i int) error { *slot = i * i; return nil },
		func(slot *int, i int) error {
			squares = append(squares, *slot)
			if i == 4 {
				cancel()
			}
			return nil
		})
	if !errors.Is(err, context.Canceled) || !slices.Equal(squares[:5], []int{0, 1, 4, 9, 16}) {
		t.Fatalf("got %v, %v", squares, err)
	}
}
