package texture

import (
	"bytes"
	"context"
	"errors"
	"math"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/codec/uastc"
)

// waves is the same picture in UV space at any size, and tiles.
func waves(width, height int) Image {
	m := newImage(width, height)
	for i := range width * height {
		u, v := (float64(i%width)+0.5)/float64(width), (float64(i/width)+0.5)/float64(height)
		wave := func(turns float64) byte { return byte(128 + 127*math.Sin(2*math.Pi*turns)) }
		copy(m.Pix[4*i:], []byte{wave(3 * u), wave(2 * v), wave(u + v), wave(u - v)})
	}
	return m
}

func TestStretchMovesNothingInUVSpace(t *testing.T) {
	got, want := Stretch(waves(41, 30), Usage{Kind: Data}, 44, 28), waves(44, 28)
	for i := range want.Pix {
		if max(got.Pix[i], want.Pix[i])-min(got.Pix[i], want.Pix[i]) > 1 {
			t.Fatalf("texel %d, %d has %d, want %d", i/4%44, i/4/44, got.Pix[i], want.Pix[i])
		}
	}
}

func TestStretchDoesNotWrapOvershoot(t *testing.T) {
	black, white := []byte{0, 0, 0, 0}, []byte{255, 255, 255, 255}
	edge := Image{6, 1, append(bytes.Repeat(black, 3), bytes.Repeat(white, 3)...)}
	got := Stretch(edge, Usage{WrapS: Clamp, Alpha: Blend}, 8, 1).Pix
	if !bytes.HasPrefix(got, bytes.Repeat(black, 3)) || !bytes.HasSuffix(got, bytes.Repeat(white, 3)) {
		t.Errorf("got %v", got)
	}
}

func TestBoxMipsAreMeansWhateverAlphaDoes(t *testing.T) {
	m := Image{5, 1, []byte{10, 0, 0, 255, 20, 0, 0, 0, 60, 0, 0, 0, 100, 0, 0, 0, 200, 0, 0, 100}}
	levels := BoxMips(m, Usage{Kind: Data, Alpha: Mask, Cutoff: 128})
	if len(levels) != 3 || !bytes.Equal(levels[1].Pix, []byte{24, 0, 0, 102, 132, 0, 0, 40}) {
		t.Errorf("got %v", levels)
	}
}

func FuzzDecodeBasis(f *testing.F) {
	levels := BoxMips(waves(12, 8), Usage{})
	for _, codec := range []ktx2.Codec{ktx2.ETC1S, ktx2.UASTC} {
		file, err := EncodeBasis(f.Context(), levels, codec, Color)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	bare, _ := uastc.Encode(f.Context(), levels[0].NRGBA())
	f.Add(bare)
	f.Fuzz(func(t *testing.T, file []byte) {
		// Few changes get past Zstandard, so the bytes are tried as bare blocks too.
		if blocks := len(file) / 16; blocks > 0 {
			_, _ = uastc.Decode(file[:16*blocks], 4*blocks-1, 3)
		}
		width, height, _ := Size(file)
		if !ktx2.Detect(file) || width*height > 1<<18 {
			return
		}
		if m, err := Decode(file); err == nil && len(m.Pix) != 4*width*height {
			t.Fatalf("%d bytes for %d×%d", len(m.Pix), width, height)
		}
	})
}

func TestEncodingBasisStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, codec := range []ktx2.Codec{ktx2.ETC1S, ktx2.UASTC} {
		if _, err := EncodeBasis(ctx, []Image{waves(12, 8)}, codec, Color); !errors.Is(err, context.Canceled) {
			t.Errorf("codec %d: got %v", codec, err)
		}
	}
}
