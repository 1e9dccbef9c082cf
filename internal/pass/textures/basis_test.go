package textures_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/dev/transcoder"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

func describeImage(s *scene.Scene) string {
	f, err := ktx2.ParseBasis(s.Images[0].Data)
	if err != nil {
		return s.Images[0].MimeType
	}
	text := map[ktx2.Codec]string{ktx2.ETC1S: "ETC1S", ktx2.UASTC: "UASTC"}[f.Codec]
	text += fmt.Sprintf(" %d×%d, %d levels", f.Width, f.Height, f.LevelCount())
	if f.SRGB {
		text += ", sRGB"
	}
	if f.Alpha {
		text += ", alpha"
	}
	return text
}

func leaves(side int) texture.Image {
	m := photograph(side)
	for i := range side * side {
		m.Pix[4*i+3] = byte((i%side*7 + i/side*3) % 256)
	}
	return m
}

func TestEachImageGetsTheFormOfBasisThatItsUseAllows(t *testing.T) {
	const both = `{"emissiveTexture":{"index":0},"occlusionTexture":{"index":0}}`
	swatches := func(colors int) texture.Image {
		return paint(256, func(x, y int, _ *rand.Rand) [4]byte {
			n := (x/32 + y/32*8) % colors
			return [4]byte{byte(n * 37), byte(n * 91), byte(n * 13), 255}
		})
	}
	pixelArt := paint(256, func(x, y int, _ *rand.Rand) [4]byte {
		return [4]byte{byte(x * y % 4 * 60), byte(x % 3 * 90), byte(y % 2 * 200), 255}
	})
	for name, c := range map[string]struct {
		mode     textures.Mode
		m        texture.Image
		material scene.JSON
		want     string
		limit    float64
	}{
		"photograph":      {textures.KTX2, photograph(520), baseColor, "ETC1S 520×520, 10 levels, sRGB", 6},
		"magnified":       {textures.KTX2, photograph(128), baseColor, "UASTC 128×128, 8 levels, sRGB", 2},
		"normal map":      {textures.KTX2, photograph(128), normal, "UASTC 128×128, 8 levels", 2},
		"packed data":     {textures.KTX2, speckles(128, 30), packed, "UASTC 128×128, 8 levels", 6},
		"leaves":          {textures.KTX2, leaves(128), masked, "UASTC 128×128, 8 levels, sRGB, alpha", 4},
		"small odd mask":  {textures.UASTC, leaves(50), masked, "image/png", 0},
		"unread alpha":    {textures.UASTC, leaves(128), baseColor, "UASTC 128×128, 8 levels, sRGB", 2},
		"forced":          {textures.ETC1S, leaves(128), blended, "ETC1S 128×128, 8 levels, sRGB, alpha", 9},
		"few swatches":    {textures.ETC1S, swatches(20), baseColor, "UASTC 256×256, 9 levels, sRGB", 0},
		"many swatches":   {textures.KTX2, swatches(64), baseColor, "UASTC 256×256, 9 levels, sRGB", 0},
		"palette":         {textures.ETC1S, photograph(32), baseColor, "image/png", 0},
		"pixel art":       {textures.UASTC, pixelArt, baseColor, "image/png", 0},
		"colour and data": {textures.KTX2, photograph(128), both, "image/png", 0},
	} {
		t.Run(name, func(t *testing.T) {
			out, _ := run(t, cube(c.material, must(c.m.PNG())), textures.Images{Textures: c.mode})
			got, loss := describeImage(out), worstChannel(c.m, decoded(out))
			if got != c.want || loss > c.limit {
				t.Errorf("got %s, off by %.2f, want %s", got, loss, c.want)
			}
			want := scene.JSON(`{"sampler":0,"extensions":{"KHR_texture_basisu":{"source":0}}}`)
			isNamed := out.Textures[0] == want && slices.Equal(out.Required, []string{"KHR_texture_basisu"})
			if isNamed != (c.want != "image/png") {
				t.Errorf("the texture is %s, and %v is required", out.Textures[0], out.Required)
			}
		})
	}
}

func TestAnAtlasIsNotETC1S(t *testing.T) {
	s := cube(baseColor, must(photograph(520).PNG()))
	s.Images[0].IsAtlas = true
	out, _ := run(t, s, textures.Images{Textures: textures.KTX2})
	if got := describeImage(out); got != "UASTC 520×520, 10 levels, sRGB" {
		t.Errorf("got %s", got)
	}
}

func TestSidesBecomeWholeBlocksWithinTheLimit(t *testing.T) {
	source := cube(baseColor, must(photograph(149).PNG()))
	for limit, want := range map[int]string{
		0: "UASTC 152×152, 8 levels, sRGB", 150: "UASTC 148×148, 8 levels, sRGB", 63: "UASTC 60×60, 6 levels, sRGB",
	} {
		out, _ := run(t, source, textures.Images{Textures: textures.UASTC, MaxTextureSize: limit})
		if got := describeImage(out); got != want {
			t.Errorf("under a limit of %d: got %s, want %s", limit, got, want)
		}
	}
}

func TestBasisStaysBasisUnlessCoreIsAskedFor(t *testing.T) {
	source, _ := run(t, cube(baseColor, must(photograph(160).PNG())), textures.Images{Textures: textures.UASTC})
	for options, want := range map[textures.Images]string{
		{Textures: textures.KTX2}:                      "",
		{Textures: textures.WebP}:                      "",
		{Textures: textures.ETC1S}:                     "ETC1S 160×160, 8 levels, sRGB",
		{Textures: textures.Core}:                      "image/jpeg",
		{Textures: textures.WebP, MaxTextureSize: 100}: "UASTC 100×100, 7 levels, sRGB",
		{Textures: textures.KTX2, MaxTextureSize: 16}:  "UASTC 16×16, 5 levels, sRGB",
		{MaxTextureSize: 100}:                          "UASTC 100×100, 7 levels, sRGB",
	} {
		out, _ := run(t, source, options)
		got := describeImage(out)
		if bytes.Equal(out.Images[0].Data, source.Images[0].Data) {
			got = ""
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", options, got, want)
		}
	}
}

func TestTheTranscoderReadsEveryLevelInEveryFormat(t *testing.T) {
	for _, mode := range []textures.Mode{textures.ETC1S, textures.UASTC} {
		for _, material := range []scene.JSON{blended, packed} {
			out, _ := run(t, cube(material, must(leaves(150).PNG())), textures.Images{Textures: mode})
			levels := transcoder.Run(t, out.Images[0].Data,
				transcoder.RGBA, transcoder.BC7, transcoder.ASTC, transcoder.ETC1, transcoder.ETC2)
			if rgba := levels[transcoder.RGBA]; len(rgba) != 8 || !bytes.Equal(rgba[0], decoded(out).Pix) {
				t.Errorf("%s of %s: the transcoder has %d levels, or other texels", mode, material, len(rgba))
			}
		}
	}
}
