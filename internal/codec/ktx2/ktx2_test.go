package ktx2

import (
	"encoding/hex"
	"strings"
	"testing"
)

func fromHex(t *testing.T, text string) string {
	t.Helper()
	data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEncodeLaysOutAWholeFile(t *testing.T) {
	large, small := strings.Repeat("L", 32), strings.Repeat("s", 16)
	got, err := Texture{BC7SRGB, 5, 3, [][]byte{[]byte(large), []byte(small)}}.Encode()
	want := fromHex(t, `ab4b5458 203230bb 0d0a1a0a
		92000000 01000000 05000000 03000000 00000000 00000000 01000000 02000000 00000000
		80000000 2c000000 ac000000 1c000000 0000000000000000 0000000000000000
		e000000000000000 2000000000000000 2000000000000000
		d000000000000000 1000000000000000 1000000000000000
		2c000000 00000000 02002800 86010200 03030000 10000000 00000000
		00007f00 00000000 00000000 ffffffff
		15000000`) + "KTXwriter\x00scenebatch\x00" + strings.Repeat("\x00", 3+8) + small + large
	if err != nil || string(got) != want {
		t.Fatalf("got %v\n%s\nwant\n%s", err, hex.Dump(got), hex.Dump([]byte(want)))
	}
}

func TestDescriptors(t *testing.T) {
	for format, want := range map[Format]string{
		RGBA8SRGB: `5c000000 00000000 02005800 01010200 00000000 04000000 00000000
			00000700 00000000 00000000 ff000000  08000701 00000000 00000000 ff000000
			10000702 00000000 00000000 ff000000  1800071f 00000000 00000000 ff000000`,
		BC5: `3c000000 00000000 02003800 84000100 03030000 10000000 00000000
			00003f00 00000000 00000000 ffffffff  40003f01 00000000 00000000 ffffffff`,
	} {
		l, _ := format.layout()
		if got := l.descriptor(); string(got) != fromHex(t, want) {
			t.Errorf("%v:\n%s", format, hex.Dump(got))
		}
	}
}

func TestEncodeRefusesLevelsThatDoNotFit(t *testing.T) {
	texel := make([]byte, 4)
	for want, texture := range map[string]Texture{
		"unknown format 7":            {7, 1, 1, [][]byte{texel}},
		"cannot have 2 levels":        {RGBA8, 1, 1, [][]byte{texel, texel}},
		"level 0 has 4 bytes, want 8": {RGBA8, 2, 1, [][]byte{texel}},
	} {
		if _, err := texture.Encode(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
