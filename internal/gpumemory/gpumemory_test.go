package gpumemory

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/scene"
)

func pngOf(t *testing.T, width, height int) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// blocks returns a KTX2 file of 8 × 8 texels with two levels.
func blocks(t *testing.T) []byte {
	levels := [][]byte{make([]byte, 64), make([]byte, 16)}
	file, err := ktx2.Texture{Format: ktx2.BC7, Width: 8, Height: 8, Levels: levels}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// basis is [blocks] with the descriptor of a Basis Universal file, which states no size of a block.
func basis(t *testing.T, model byte, samples uint32) []byte {
	file := blocks(t)
	descriptor := file[binary.LittleEndian.Uint32(file[48:]):]
	descriptor[12], descriptor[20] = model, 0
	binary.LittleEndian.PutUint32(file[52:], 28+16*samples)
	return file
}

func TestImagesAreMeasuredByTheirHeaders(t *testing.T) {
	const avif = "\x00\x00\x00\x0cftypavif\x00\x00\x00\x14ispe\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x02"
	for name, c := range map[string]struct {
		file []byte
		want int64
	}{
		"PNG":              {pngOf(t, 8, 2), 4 * (16 + 4 + 2 + 1)},
		"AVIF":             {[]byte(avif), 4 * (4 + 1)},
		"BC7":              {blocks(t), 80},
		"ETC1S":            {basis(t, 163, 1), 40},
		"ETC1S with alpha": {basis(t, 163, 2), 80},
		"UASTC":            {basis(t, 166, 1), 80},
		"missing":          {nil, 0},
	} {
		if got := ofImage(c.file, RGBA8); got != c.want {
			t.Errorf("%s: got %d bytes, want %d", name, got, c.want)
		}
		for length := range c.file {
			if got := ofImage(c.file[:length], RGBA8); got != 0 && got != c.want {
				t.Errorf("%s, cut at %d: got %d bytes", name, length, got)
			}
		}
	}
}

func TestOnlyThePreferredImageOfATextureCountsAndOnce(t *testing.T) {
	s := scene.New()
	s.Images = []scene.Image{{Data: pngOf(t, 64, 64)}, {Data: blocks(t)}, {Data: pngOf(t, 4, 4)}}
	s.Textures = []scene.JSON{
		`{"source":0,"extensions":{"KHR_texture_basisu":{"source":1}}}`, `{"source":2}`, `{"source":2}`, `{}`,
	}
	for format, want := range map[Format]int64{RGBA8: 80 + 84, BC7: 80 + 48} {
		if got := OfTextures(s, format); got != want {
			t.Errorf("as %v: got %d bytes, want %d", format, got, want)
		}
	}
}
