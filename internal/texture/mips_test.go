package texture

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

type rgba = [4]byte

func paint(width, height int, color func(x, y int) rgba) Image {
	m := newImage(width, height)
	for i := range width * height {
		*(*rgba)(m.Pix[4*i:]) = color(i%width, i/width)
	}
	return m
}

func strip(texels ...rgba) Image {
	return paint(len(texels), 1, func(x, _ int) rgba { return texels[x] })
}

func (m Image) at(x, y int) rgba { return rgba(m.row(y)[4*x:]) }

// foliage draws thin green leaves with soft edges on transparent black.
func foliage(side int) Image {
	m, random := newImage(side, side), rand.New(rand.NewPCG(1, 2))
	for range 600 {
		cx, cy, length := random.IntN(side), random.IntN(side), float64(side)/30
		sin, cos := math.Sincos(random.Float64() * math.Pi)
		green := byte(120 + random.IntN(100))
		for dy := -int(length); dy <= int(length); dy++ {
			for dx := -int(length); dx <= int(length); dx++ {
				along, across := (float64(dx)*cos+float64(dy)*sin)/length, (float64(dy)*cos-float64(dx)*sin)/length*7
				p := m.row(Repeat.Index(cy+dy, side))[4*Repeat.Index(cx+dx, side):]
				if alpha := saturate(int(600 * (1 - along*along - across*across))); alpha > p[3] {
					*(*rgba)(p) = rgba{green / 2, green, 40, alpha}
				}
			}
		}
	}
	return m
}

func decodeFile(tb testing.TB, path string) Image {
	tb.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	m, err := Decode(file)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

var black, white = rgba{0, 0, 0, 255}, rgba{255, 255, 255, 255}

func TestTwoTexelsAverageAccordingToTheirUse(t *testing.T) {
	red, clearGreen := rgba{255, 0, 0, 255}, rgba{0, 255, 0, 0}
	for name, c := range map[string]struct {
		usage      Usage
		a, b, want rgba
	}{
		"colour in linear light": {Usage{Kind: Color}, black, white, rgba{188, 188, 188, 255}},
		"data as it is": {Usage{Kind: Data}, rgba{0, 10, 20, 30}, rgba{200, 30, 40, 50},
			rgba{100, 20, 30, 40}},
		"normals renormalized": {Usage{Kind: Normal}, rgba{255, 128, 128, 255}, rgba{128, 128, 255, 255},
			rgba{218, 128, 218, 255}},
		"opposed normals": {Usage{Kind: Normal}, rgba{255, 127, 127, 255}, rgba{0, 128, 128, 255},
			rgba{128, 128, 255, 255}},
		"blending hides colour":      {Usage{Alpha: Blend}, red, clearGreen, rgba{255, 1, 0, 128}},
		"unused alpha hides nothing": {Usage{}, red, clearGreen, rgba{188, 188, 0, 128}},
	} {
		if got := Mips(strip(c.a, c.b), c.usage, 0)[1].at(0, 0); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFlatImagesStayFlatAtAnySize(t *testing.T) {
	for v := range 256 {
		color := rgba{byte(v), byte(255 - v), byte(v * 7), byte(v * 3)}
		usage := Usage{Kind: Kind(v % 2), Alpha: Alpha(v / 2 % 2), WrapS: Wrap(v % 3), WrapT: Wrap(v / 3 % 3)}
		for _, level := range Mips(paint(1+v%23, 1+v%17, func(_, _ int) rgba { return color }), usage, 0) {
			if !bytes.Equal(level.Pix, bytes.Repeat(color[:], level.Width*level.Height)) {
				t.Fatalf("%v under %+v became %v", color, usage, level)
			}
		}
	}
}

func TestLevelSizes(t *testing.T) {
	for _, c := range []struct {
		width, height, limit int
		want                 string
	}{
		{1, 1, 0, "1×1 "},
		{13, 5, 0, "13×5 6×2 3×1 1×1 "},
		{4, 8, 8, "4×8 2×4 1×2 1×1 "},
		{30, 20, 8, "8×5 4×2 2×1 1×1 "},
		{1, 100, 2, "1×2 1×1 "},
		{9, 9, 1, "1×1 "},
	} {
		got := ""
		for _, level := range Mips(newImage(c.width, c.height), Usage{}, c.limit) {
			got += fmt.Sprintf("%d×%d ", level.Width, level.Height)
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEdgesFollowTheWrapMode(t *testing.T) {
	row := strip(black, black, black, black, black, black, black, white)
	column := Image{1, 8, row.Pix}
	for wrap, want := range map[Wrap][2]byte{Repeat: {32, 96}, Clamp: {0, 128}, Mirror: {0, 128}} {
		across := Mips(row, Usage{Kind: Data, WrapS: wrap}, 0)[1]
		down := Mips(column, Usage{Kind: Data, WrapT: wrap}, 0)[1]
		if got := [2]byte{across.Pix[0], across.Pix[12]}; got != want || !bytes.Equal(across.Pix, down.Pix) {
			t.Errorf("%v: across %v, down %v, want ends of %v", wrap, across.Pix, down.Pix, want)
		}
	}
}

// boxMips is the chain that a GPU would generate, for sides that are powers of two.
func boxMips(m Image) []Image {
	if min(m.Width, m.Height) == 1 {
		return []Image{m}
	}
	return append([]Image{m}, boxMips(paint(m.Width/2, m.Height/2, func(x, y int) rgba {
		sum := 2
		for i := range 4 {
			sum += int(m.at(2*x+i%2, 2*y+i/2)[3])
		}
		return rgba{3: byte(sum / 4)}
	}))...)
}

// coverageDrift returns the greatest relative change in coverage over the levels
// of 8×8 or more, beyond the half texel that rounding forces.
func coverageDrift(levels []Image, cutoff uint8) (worst float64) {
	passing := func(m Image) (n float64) {
		for i := range m.Width * m.Height {
			if m.Pix[4*i+3] >= cutoff {
				n++
			}
		}
		return n
	}
	share := passing(levels[0]) / float64(levels[0].Width*levels[0].Height)
	for _, level := range levels {
		if want := share * float64(level.Width*level.Height); min(level.Width, level.Height) >= 8 {
			worst = max(worst, (math.Abs(passing(level)-want)-0.5)/want)
		}
	}
	return worst
}

func TestMasksKeepTheirCoverageWhereABoxFilterDoesNot(t *testing.T) {
	for name, load := range map[string]func(*testing.T) Image{
		"leaves": func(*testing.T) Image { return foliage(256) },
		"fence": func(*testing.T) Image {
			return paint(64, 64, func(x, y int) rgba { return rgba{3: byte(255 * (x & y & 1))} })
		},
		"birch": func(t *testing.T) Image {
			return decodeFile(t, corpus.Path(t, "corpus/models/tree/textures/Leav_material_baseColor.png"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := load(t)
			for _, cutoff := range []uint8{1, 64, 128, 230, 255} {
				levels := Mips(m.Clone(), Usage{Alpha: Mask, Cutoff: cutoff}, 0)
				ours, box := coverageDrift(levels, cutoff), coverageDrift(boxMips(m), cutoff)
				t.Logf("cutoff %d: %.2f%%, box filter %.2f%%", cutoff, 100*ours, 100*box)
				if ours > 1e-9 || box <= 0.02 {
					t.Errorf("cutoff %d: coverage drifts by %.3f, and by %.3f with a box filter", cutoff, ours, box)
				}
				for i := 3; i < len(m.Pix); i += 4 {
					if levels[0].Pix[i] != m.Pix[i] {
						t.Fatalf("cutoff %d: the alpha of texel %d changed", cutoff, i/4)
					}
				}
			}
		})
	}
}

func TestLeavesGetNoDarkEdges(t *testing.T) {
	for _, level := range Mips(foliage(100), Usage{Alpha: Mask, Cutoff: 128}, 0) {
		for i := 1; i < len(level.Pix); i += 4 {
			if level.Pix[i] < 120 {
				t.Fatalf("level of width %d has a green of %d, darker than any leaf", level.Width, level.Pix[i])
			}
		}
	}
}

func TestBleedFindsTheNearestPassingTexel(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		usage := Usage{Alpha: Mask, Cutoff: 100, WrapS: Wrap(random.IntN(3)), WrapT: Wrap(random.IntN(3))}
		rarity := 1 + random.IntN(80)
		var passing [][2]int
		before := paint(1+random.IntN(24), 1+random.IntN(24), func(x, y int) rgba {
			if random.IntN(rarity) > 0 {
				return rgba{byte(x), byte(y), 0, byte(random.IntN(100))}
			}
			passing = append(passing, [2]int{x, y})
			return rgba{byte(x), byte(y), 1, 100}
		})
		after := before.Clone()
		bleed(after, usage)

		squared := func(d, n int, wrap Wrap) int {
			d = max(d, -d)
			if wrap == Repeat {
				d = min(d, n-d)
			}
			return d * d
		}
		for i := range before.Width * before.Height {
			x, y := i%before.Width, i/before.Width
			distance := func(p [2]int) int {
				return squared(p[0]-x, before.Width, usage.WrapS) + squared(p[1]-y, before.Height, usage.WrapT)
			}
			got := after.at(x, y)
			from := [2]int{int(got[0]), int(got[1])}
			nearer := slices.ContainsFunc(passing, func(p [2]int) bool { return distance(p) < distance(from) })
			if nearer || got[3] != before.at(x, y)[3] || (got[2] == 1) != (len(passing) > 0) {
				t.Fatalf("seed %d: texel (%d, %d) became %v", seed, x, y, got)
			}
		}
	}
}

func TestMipsAreTheSameOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m, usage := foliage(601), Usage{Alpha: Mask, Cutoff: 128}
	one := Mips(m.Clone(), usage, 0)
	runtime.GOMAXPROCS(5)
	if !slices.EqualFunc(one, Mips(m, usage, 0), func(a, b Image) bool { return bytes.Equal(a.Pix, b.Pix) }) {
		t.Fatal("the chains differ")
	}
}

func BenchmarkMips4096(b *testing.B) {
	m := foliage(4096)
	usages := map[string]Usage{"mask": {Alpha: Mask, Cutoff: 128}, "color": {}, "normal": {Kind: Normal}}
	for name, usage := range usages {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Mips(m, usage, 0)
			}
		})
	}
}
