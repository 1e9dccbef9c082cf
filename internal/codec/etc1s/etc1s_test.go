package etc1s

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/dev/transcoder"
)

// A pattern gives the colour at u, v in [0, 1).
type pattern func(u, v float64, random *rand.Rand) color.NRGBA

func waves(u, v float64, random *rand.Rand) color.NRGBA {
	light := 100 + 40*math.Sin(40*u*v) + 8*random.Float64()
	return color.NRGBA{uint8(light + 60*u), uint8(light), uint8(light - 40*v), uint8(255 * u * v)}
}

func grayWaves(u, v float64, random *rand.Rand) color.NRGBA {
	gray := waves(u, v, random).G
	return color.NRGBA{gray, gray, gray, 255}
}

func noise(_, _ float64, random *rand.Rand) color.NRGBA {
	n := random.Uint32()
	return color.NRGBA{uint8(n), uint8(n >> 8), uint8(n >> 16), uint8(n >> 24)}
}

// cutout is a disc on nothing, which makes runs of all lengths.
func cutout(u, v float64, random *rand.Rand) color.NRGBA {
	if math.Hypot(u-0.5, v-0.5) > 0.3 {
		return color.NRGBA{}
	}
	c := waves(u, v, random)
	c.A = 255
	return c
}

func flat(c color.NRGBA) pattern {
	return func(_, _ float64, _ *rand.Rand) color.NRGBA { return c }
}

// chain draws a pattern at all sizes from the given one down to 1×1.
func chain(width, height int, p pattern) (levels []*image.NRGBA) {
	random := rand.New(rand.NewPCG(1, 2))
	for ; width > 0 || height > 0; width, height = width/2, height/2 {
		w, h := max(width, 1), max(height, 1)
		m := image.NewNRGBA(image.Rect(0, 0, w, h))
		for i := range w * h {
			m.SetNRGBA(i%w, i/w, p(float64(i%w)/float64(w), float64(i/w)/float64(h), random))
		}
		levels = append(levels, m)
	}
	return levels
}

func decodeLevel(t *testing.T, texture Texture, level int, size image.Point) *image.NRGBA {
	t.Helper()
	m, err := Decode(texture.Global, len(texture.Levels), level, texture.Levels[level], size.X, size.Y)
	if err != nil {
		t.Fatalf("level %d: %v", level, err)
	}
	return m
}

func psnr(a, b *image.NRGBA) float64 {
	var sum float64
	for i := range a.Pix {
		sum += math.Pow(float64(a.Pix[i])-float64(b.Pix[i]), 2)
	}
	return 10 * math.Log10(255*255*float64(len(a.Pix))/sum)
}

var samples = []struct {
	name          string
	width, height int
	pattern       pattern
	alpha         bool
	leastPSNR     float64
	mostBytes     int
}{
	{"waves", 200, 132, waves, true, 38, 8500},
	{"gray", 100, 12, grayWaves, false, 32.5, 800},
	{"noise", 64, 64, noise, true, 13, 5000},
	{"cutout", 256, 256, cutout, true, 46, 10200},
	{"white", 256, 64, flat(color.NRGBA{255, 255, 255, 255}), false, math.Inf(1), 360},
	{"one texel", 1, 1, flat(color.NRGBA{200, 100, 50, 0}), true, 48, 150},
}

func TestImagesStayCloseAndSmall(t *testing.T) {
	for _, s := range samples {
		levels := chain(s.width, s.height, s.pattern)
		texture := encoded(levels, s.alpha)
		got := psnr(levels[0], decodeLevel(t, texture, 0, levels[0].Rect.Max))
		size := len(texture.Global) + len(bytes.Join(texture.Levels, nil))
		if got < s.leastPSNR || size > s.mostBytes {
			t.Errorf("%s: %.1f dB in %d bytes, want %.1f in %d", s.name, got, size, s.leastPSNR, s.mostBytes)
		}
	}
}

func TestTranscoderAgrees(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			levels := chain(s.width, s.height, s.pattern)
			texture := encoded(levels, s.alpha)
			b := ktx2.Basis{Codec: ktx2.ETC1S, Width: s.width, Height: s.height, Alpha: s.alpha, Global: texture.Global}
			file, err := b.Encode(texture.Levels)
			if err != nil {
				t.Fatal(err)
			}
			got := transcoder.Run(t, file,
				transcoder.RGBA, transcoder.BC7, transcoder.ASTC, transcoder.ETC1, transcoder.ETC2)
			for level, m := range levels {
				if !bytes.Equal(got[transcoder.RGBA][level], decodeLevel(t, texture, level, m.Rect.Max).Pix) {
					t.Errorf("level %d differs from the transcoder's", level)
				}
			}
		})
	}
}

func TestSameBytesOnAnyNumberOfCPUs(t *testing.T) {
	levels := chain(256, 200, waves)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := encoded(levels, true)
	runtime.GOMAXPROCS(7)
	if !reflect.DeepEqual(encoded(levels, true), want) {
		t.Error("seven CPUs give other bytes than one")
	}
}

func TestSolidAlphaIsExact(t *testing.T) {
	// Among noise, bits are dear enough that a shade near 0 or 255 would be the cheaper choice.
	m := chain(128, 128, noise)[0]
	solid := map[image.Point]uint8{{20, 20}: 0, {80, 40}: 255}
	for corner, alpha := range solid {
		for i := range 16 {
			m.Pix[m.PixOffset(corner.X+i%4, corner.Y+i/4)+3] = alpha
		}
	}
	decoded := decodeLevel(t, encoded([]*image.NRGBA{m}, true), 0, m.Rect.Max)
	for corner, want := range solid {
		for i := range 16 {
			got := decoded.NRGBAAt(corner.X+i%4, corner.Y+i/4).A
			if got != want {
				t.Fatalf("the block at %v has alpha %d, want %d", corner, got, want)
			}
		}
	}
}

func TestFitForetellsTheError(t *testing.T) {
	for _, p := range []pattern{waves, grayWaves, cutout} {
		m := chain(122, 90, p)[0]
		fitted := psnr(m, Fit(m, true))
		encoded := psnr(m, decodeLevel(t, encoded([]*image.NRGBA{m}, true), 0, m.Rect.Max))
		if encoded > fitted+1 || encoded < fitted-3 {
			t.Errorf("Fit gives %.1f dB and Encode %.1f", fitted, encoded)
		}
	}
}

func encoded(levels []*image.NRGBA, alpha bool) Texture {
	texture, _ := Encode(context.Background(), levels, alpha) // fails only if cancelled
	return texture
}
