package atlas

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/scenebatch/scenebatch/internal/texture"
)

func TestGuttersFollowTheWrapMode(t *testing.T) {
	source := texture.Image{Width: 3, Height: 1, Pix: []byte{10, 0, 0, 255, 20, 0, 0, 255, 30, 0, 0, 255}}
	for _, c := range []struct {
		wrap    texture.Wrap
		tile    int
		nearest bool
		want    []byte
	}{
		{texture.Repeat, 3, false, []byte{20, 30, 10, 20, 30, 10, 20, 99}},
		{texture.Clamp, 3, false, []byte{10, 10, 10, 20, 30, 30, 30, 99}},
		{texture.Mirror, 3, false, []byte{20, 10, 10, 20, 30, 30, 20, 99}},
		{texture.Repeat, 6, false, []byte{28, 25, 15, 13, 18, 23, 28, 99}},
		{texture.Repeat, 6, true, []byte{30, 30, 10, 10, 20, 20, 30, 99}},
	} {
		patch := Patch{
			Area: image.Rect(0, 0, 7, 1), Source: source, Wrap: [2]texture.Wrap{c.wrap}, Tile: image.Pt(c.tile, 1),
			Nearest: c.nearest, Origin: image.Pt(-2, 0), Tone: Occlusion(1),
		}
		page := Compose(image.Pt(8, 1), [4]byte{99}, []Patch{patch})
		var got []byte
		for x := range 8 {
			got = append(got, page.Pix[4*x])
		}
		if !bytes.Equal(got, c.want) {
			t.Errorf("%v at a width of %d: got %v, want %v", c.wrap, c.tile, got, c.want)
		}
	}
}

func TestTones(t *testing.T) {
	for name, c := range map[string]struct {
		tone Tone
		want [4]byte
	}{
		"half the light is 188 in sRGB": {Color([4]float64{0.5, 1, 0, 0.5}, false), [4]byte{188, 128, 0, 50}},
		"opaque":                        {Color([4]float64{1, 1, 1, 0.5}, true), [4]byte{255, 128, 200, 7}},
		"metal and roughness":           {MetalRoughness(0.25, 0.5), [4]byte{7, 64, 50, 7}},
		"occlusion":                     {Occlusion(0.5), [4]byte{255, 7, 7, 7}},
		"a flattened normal":            {Normal(0), [4]byte{128, 128, 255, 7}},
		"half the slope":                {Normal(0.5), [4]byte{212, 128, 223, 7}},
	} {
		got := [4]byte{7, 7, 7, 7}
		c.tone(got[:], []byte{255, 128, 200, 100})
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPNGOfSeveralBandsIsLossless(t *testing.T) {
	for _, solid := range []bool{true, false} {
		page := texture.Image{Width: 1000, Height: 300, Pix: make([]byte, 4*1000*300)}
		random := rand.New(rand.NewPCG(1, 2))
		for i := range page.Pix {
			page.Pix[i] = byte(i/4000 + random.IntN(3))
			if solid && i%4 == 3 {
				page.Pix[i] = 255
			}
		}
		file, err := PNG(t.Context(), page)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := texture.Decode(file)
		if err != nil || !bytes.Equal(decoded.Pix, page.Pix) || texture.MayHaveAlpha(file) == solid {
			t.Errorf("solid %v: the file does not hold the page: %v", solid, err)
		}
	}
}
