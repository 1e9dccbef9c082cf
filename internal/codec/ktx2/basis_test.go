package ktx2

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/transcoder"
)

// solidBlocks returns UASTC blocks of the colour 1, 2, 3, 4.
func solidBlocks(count int) []byte {
	return bytes.Repeat(appendLongs(nil, 0x17|0x04030201<<5, 0), count)
}

func encodeBasis(t *testing.T, b Basis, levels ...[]byte) []byte {
	t.Helper()
	file, err := b.Encode(levels)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestBasisIsReadAsItWasWritten(t *testing.T) {
	levels := [][]byte{solidBlocks(6), solidBlocks(2), solidBlocks(1)}
	for _, want := range []Basis{
		{UASTC, 12, 8, true, false, []byte{}},
		{UASTC, 12, 8, false, true, []byte{}},
		{ETC1S, 12, 8, false, false, []byte("global")},
		{ETC1S, 12, 8, true, true, []byte("global")},
	} {
		got, err := ParseBasis(encodeBasis(t, want, levels...))
		if err != nil || !reflect.DeepEqual(got.Basis, want) || got.LevelCount() != 3 {
			t.Fatalf("got %+v, %v, want %+v", got, err, want)
		}
		for i := range levels {
			if level, err := got.Level(i); err != nil || !bytes.Equal(level, levels[i]) {
				t.Errorf("%+v: level %d is %x, %v", want, i, level, err)
			}
		}
	}
}

func TestBasisDescriptors(t *testing.T) {
	for want, b := range map[string]Basis{
		"2c000000 00000000 02002800 a6010200 03030000 10000000 00000000" +
			"00007f03 00000000 00000000 ffffffff": {Codec: UASTC, SRGB: true, Alpha: true},
		"3c000000 00000000 02003800 a3000100 03030000 08080000 00000000" +
			"00003f00 00000000 00000000 ffffffff 40003f0f 00000000 00000000 ffffffff": {Codec: ETC1S, Alpha: true},
	} {
		if got := hex.EncodeToString(b.layout().descriptor()); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDamagedBasisIsRefused(t *testing.T) {
	const widthAt, heightAt, facesAt, levelsAt = 20, 24, 36, 40
	whole := encodeBasis(t, Basis{Codec: UASTC, Width: 64, Height: 64}, solidBlocks(256))
	with := func(words map[int]uint32) []byte {
		file := bytes.Clone(whole)
		for at, word := range words {
			binary.LittleEndian.PutUint32(file[at:], word)
		}
		return file
	}
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"cut short", whole[:len(whole)-1]},
		{"cut short", with(map[int]uint32{widthAt: 8192, heightAt: 8192})},
		{"level 0 is damaged", with(map[int]uint32{widthAt: 4})},
		{"has 4096 bytes, want 8192", with(map[int]uint32{widthAt: 128})},
		{"a cube", with(map[int]uint32{facesAt: 6})},
		{"cannot have 8 levels", with(map[int]uint32{levelsAt: 8})},
	} {
		f, err := ParseBasis(c.file)
		if err == nil {
			_, err = f.Level(0)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheTranscoderReadsTheContainer(t *testing.T) {
	file := encodeBasis(t, Basis{Codec: UASTC, Width: 8, Height: 4, Alpha: true}, solidBlocks(2), solidBlocks(1))
	texel := []byte{1, 2, 3, 4}
	want := [][]byte{bytes.Repeat(texel, 32), bytes.Repeat(texel, 8)}
	if got := transcoder.Run(t, file, transcoder.RGBA)[transcoder.RGBA]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
