package texture

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/woozymasta/bcn"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

func roundTrip(tb testing.TB, m Image, usage Usage) Image {
	tb.Helper()
	blocks, err := Compress(tb.Context(), m, usage)
	if err != nil {
		tb.Fatal(err)
	}
	decode := bcn.DecodeBC7
	if usage.Kind == Normal {
		decode = bcn.DecodeBC5
	}
	pix, err := decode(blocks, m.Width, m.Height)
	if err != nil {
		tb.Fatal(err)
	}
	return Image{m.Width, m.Height, pix}
}

// colorPSNR is in decibels, over red, green and blue.
func colorPSNR(a, b Image) float64 {
	var sum float64
	for i := range a.Pix {
		if d := float64(a.Pix[i]) - float64(b.Pix[i]); i%4 < 3 {
			sum += d * d
		}
	}
	return 10 * math.Log10(255*255*float64(3*a.Width*a.Height)/sum)
}

func TestBC7KeepsEveryTexelInPlaceAtAnySize(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 7}, {4, 4}, {70, 61}} {
		m := paint(size[0], size[1], func(x, y int) rgba {
			return rgba{byte(x / 4 * 14), byte(y / 4 * 16), byte(x%4*50 + y%4*5), 255}
		})
		if psnr := colorPSNR(m, roundTrip(t, m, Usage{})); psnr < 40 {
			t.Errorf("%v: %.1f dB", size, psnr)
		}
	}
}

func TestBC7FindsBlocksThatNoSingleLineFits(t *testing.T) {
	colors := []rgba{{250, 0, 0, 255}, {0, 250, 0, 255}, {0, 0, 250, 255}, {250, 250, 250, 255}}
	m := paint(8, 8, func(x, y int) rgba { return colors[x%2+y/2%2*2] })
	if psnr := colorPSNR(m, roundTrip(t, m, Usage{})); psnr < 40 {
		t.Errorf("%.1f dB", psnr)
	}
}

func TestBC7KeepsTheCoverageOfMasks(t *testing.T) {
	usage := Usage{Alpha: Mask, Cutoff: 128}
	levels := Mips(foliage(128), usage, 0)
	for i, level := range levels {
		levels[i] = roundTrip(t, level, usage)
	}
	if drift := coverageDrift(levels, usage.Cutoff); drift > 0.02 {
		t.Errorf("coverage drifts by %.3f", drift)
	}
}

func TestBC5StoresUnitNormals(t *testing.T) {
	halfLength := strip(rgba{166, 128, 179, 255}) // towards (0.6, 0, 0.8)
	if got := roundTrip(t, halfLength, Usage{Kind: Normal}).at(0, 0); got[0] != 204 || got[1] != 128 {
		t.Errorf("got %v, want x 204 and y 128", got)
	}
}

func TestBC7Reaches38DecibelsOnRealTextures(t *testing.T) {
	for _, pattern := range []string{"corpus/models/*/*.jpg", "corpus/models/*/*.png", "corpus/models/tree/*/*.png"} {
		for _, path := range corpus.Glob(t, pattern) {
			m, usage := decodeFile(t, path), Usage{}
			if coverage(m, 128) < 1 {
				usage = Usage{Alpha: Mask, Cutoff: 128}
				bleed(m, usage)
			}
			psnr := colorPSNR(m, roundTrip(t, m, usage))
			t.Logf("%s: %.1f dB", filepath.Base(path), psnr)
			if psnr < 38 {
				t.Errorf("%s is below 38 dB", path)
			}
		}
	}
}

func BenchmarkCompress(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	grain := func(amount int) Image {
		return paint(512, 512, func(x, y int) rgba {
			return rgba{byte(x/4 + random.IntN(amount)), byte(y/4 + random.IntN(amount)),
				byte(200 + random.IntN(amount)), 255}
		})
	}
	for name, c := range map[string]struct {
		Image
		Kind
	}{"bc7-smooth": {grain(4), Color}, "bc7-noisy": {grain(20), Color}, "bc5": {grain(20), Normal}} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(c.Pix)))
			for b.Loop() {
				if _, err := Compress(b.Context(), c.Image, Usage{Kind: c.Kind}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
