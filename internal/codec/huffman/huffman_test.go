package huffman

import (
	"slices"
	"testing"
)

func TestLengthsKeepToTheLimit(t *testing.T) {
	counts := []uint32{1, 0, 1, 2, 4, 8, 16}
	for limit, want := range map[uint8][]uint8{5: {5, 0, 5, 4, 3, 2, 1}, 3: {3, 0, 3, 3, 3, 2, 2}} {
		got := Lengths(counts, limit)
		if !slices.Equal(got, want) {
			t.Errorf("limit %d: got %v, want %v", limit, got, want)
		}
	}
}

func TestCodewordsAreWrittenFirstBitLowest(t *testing.T) {
	code := Canonical([]uint8{2, 1, 3, 3}) // 10, 0, 110 and 111
	var w Writer
	for _, symbol := range []int{0, 1, 2, 3} {
		w.WriteSymbol(code, symbol)
	}
	got, want := w.Finish(), []byte{0b11_011_0_01, 0b1}
	if !slices.Equal(got, want) {
		t.Errorf("got %08b, want %08b", got, want)
	}
}
