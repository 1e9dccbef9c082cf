package webp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/webp"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/texture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func paint(width, height int, texel func(x, y int) [4]byte) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		*(*[4]byte)(m.Pix[4*i:]) = texel(i%width, i/width)
	}
	return m
}

// rings has edges in every direction, a flat corner, some grain, and chroma that changes slowly.
func rings(width, height int) *image.NRGBA {
	random := rand.New(rand.NewPCG(1, 2))
	return paint(width, height, func(x, y int) [4]byte {
		if x > 100 && y > 60 {
			return [4]byte{140, 120, 100, 255}
		}
		v := 60 + ((x-50)*(x-50)+(y-40)*(y-40))/150%2*90 + random.IntN(6)
		return [4]byte{byte(v + min(x/4, 60)), byte(v), byte(v - min(y/4, 50)), 255}
	})
}

// drawn returns an image of any size, number of colours and length of runs.
func drawn(seed uint64) *image.NRGBA {
	random := rand.New(rand.NewPCG(seed, 0))
	palette := make([][4]byte, []int{1, 2, 3, 5, 17, 256, 257, 5000}[seed%8])
	for i := range palette {
		palette[i] = [4]byte{byte(random.Uint32()), byte(i), byte(random.Uint32()), byte(255 - i*int(seed%3))}
	}
	width, height := 1+random.IntN(1<<(1+seed%7)), 1+random.IntN(70)
	run, slope, current := 1+random.IntN(9), byte(seed/8%2), palette[0]
	return paint(width, height, func(x, y int) [4]byte {
		if random.IntN(run) == 0 {
			current = palette[random.IntN(len(palette))]
		}
		return [4]byte{current[0] + slope*byte(x), current[1] + slope*byte(x+y), current[2], current[3]}
	})
}

// compare returns the PSNR of colour, and the largest errors of colour and alpha.
func compare(a, b []byte) (psnr float64, color, alpha int) {
	sum := 0
	for i := range a {
		d := int(max(a[i], b[i]) - min(a[i], b[i]))
		if i%4 == 3 {
			alpha = max(alpha, d)
		} else {
			sum += d * d
			color = max(color, d)
		}
	}
	return 10 * math.Log10(255*255*0.75*float64(len(a))/float64(sum)), color, alpha
}

func TestLosslessStaysWithinItsTolerance(t *testing.T) {
	images := []*image.NRGBA{rings(150, 90), paint(300, 40, func(int, int) [4]byte { return [4]byte{} })}
	for seed := range uint64(200) {
		images = append(images, drawn(seed))
	}
	for i, m := range images {
		for _, tolerance := range []int{0, 1, 4} {
			decoded, err := texture.Decode(must(webp.Lossless(m, tolerance)))
			if err != nil {
				t.Fatalf("image %d: %v", i, err)
			}
			if _, color, alpha := compare(m.Pix, decoded.Pix); color > tolerance || alpha > 0 {
				t.Errorf("image %d, tolerance %d: colour is off by %d and alpha by %d", i, tolerance, color, alpha)
			}
		}
	}
}

// A decoder that predicted from other samples than the encoder did would drift far below these.
func TestLossyTradesSizeForError(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {17, 3}, {16, 33}, {150, 90}} {
		m, lastSize := rings(size[0], size[1]), math.MaxInt
		for _, c := range []struct{ quantizer, psnr int }{{0, 46}, {20, 35}, {60, 25}, {127, 15}} {
			file := must(webp.Lossy(t.Context(), m, c.quantizer))
			psnr, _, _ := compare(m.Pix, must(texture.Decode(file)).Pix)
			if psnr < float64(c.psnr) || size[0] > 16 && len(file) >= lastSize || !webp.IsLossy(file) {
				t.Errorf("%v at %d: %.1f dB in %d bytes", size, c.quantizer, psnr, len(file))
			}
			lastSize = len(file)
		}
	}
}

func TestLossyKeepsAlphaAndTheColourUnderIt(t *testing.T) {
	m := rings(77, 50)
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = byte(i / 4 % 77 / 40 * i)
	}
	psnr, _, alpha := compare(m.Pix, must(texture.Decode(must(webp.Lossy(t.Context(), m, 5)))).Pix)
	if psnr < 40 || alpha != 0 {
		t.Errorf("colour has %.1f dB, and alpha is off by %d", psnr, alpha)
	}
}

func TestBytesAreTheSameEverywhere(t *testing.T) {
	m := rings(150, 90)
	got := ""
	for _, file := range [][]byte{must(webp.Lossy(t.Context(), m, 20)), must(webp.Lossless(m, 0))} {
		got += fmt.Sprintf("%d:%x ", len(file), crc32.ChecksumIEEE(file))
	}
	if want := "5262:fed5b547 10156:d93c49d6 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	wide := image.NewNRGBA(image.Rect(0, 0, webp.MaxSide+1, 1))
	if _, err := webp.Lossless(wide, 0); !errors.Is(err, webp.ErrSize) {
		t.Errorf("too wide: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := webp.Lossy(ctx, rings(20, 20), 20); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if webp.IsLossy(must(webp.Lossless(rings(20, 20), 0))) || webp.IsLossy([]byte("RIFF....WEBPVP8X\xff\xff\xff\xff")) {
		t.Error("a file without a lossy image is taken for one")
	}
}

func TestDwebpDecodesTheSame(t *testing.T) {
	dwebp, path := corpus.Program(t, "dwebp"), filepath.Join(t.TempDir(), "image.webp")
	check := func(name string, file []byte, want []byte, slack int) {
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		pam, err := exec.CommandContext(t.Context(), dwebp, "-quiet", "-pam", path, "-o", "-").Output()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, texels, _ := bytes.Cut(pam, []byte("ENDHDR\n"))
		if _, color, alpha := compare(want, texels); color > slack || alpha > 0 {
			t.Errorf("%s: colour differs by %d and alpha by %d", name, color, alpha)
		}
	}
	images := []*image.NRGBA{rings(150, 90)}
	for seed := range uint64(24) {
		images = append(images, drawn(seed))
	}
	for i, m := range images {
		check(fmt.Sprint("lossless ", i), must(webp.Lossless(m, 0)), m.Pix, 0)
		lossy := must(webp.Lossy(t.Context(), m, i*5))
		check(fmt.Sprint("lossy ", i), lossy, must(texture.Decode(lossy)).Pix, 2) // they round chroma differently
	}
}
