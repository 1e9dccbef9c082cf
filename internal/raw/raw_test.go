package raw

import (
	"slices"
	"testing"
)

func TestAsReadsAlignedAndMisalignedBytes(t *testing.T) {
	data := Bytes([]uint32{0x04030201, 0x08070605})
	if got := As[uint16](data); !slices.Equal(got, []uint16{0x0201, 0x0403, 0x0605, 0x0807}) {
		t.Errorf("aligned: %x", got)
	}
	if got := As[uint16](data[1:]); !slices.Equal(got, []uint16{0x0302, 0x0504, 0x0706}) {
		t.Errorf("misaligned: %x", got)
	}
}
