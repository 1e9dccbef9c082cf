package textures_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/webp"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func paint(side int, texel func(x, y int, random *rand.Rand) [4]byte) texture.Image {
	m, random := texture.Image{Width: side, Height: side}, rand.New(rand.NewPCG(1, 2))
	for i := range side * side {
		color := texel(i%side, i/side, random)
		m.Pix = append(m.Pix, color[:]...)
	}
	return m
}

func photograph(side int) texture.Image {
	return paint(side, func(x, y int, random *rand.Rand) [4]byte {
		v := 70 + (x*x+y*y)/300%2*60 + random.IntN(9)
		return [4]byte{byte(v + 60*x/side), byte(v), byte(v - 50*y/side), 255}
	})
}

// speckles has channels that change on their own from texel to texel.
func speckles(side, amplitude int) texture.Image {
	return paint(side, func(_, _ int, random *rand.Rand) [4]byte {
		speck := func() byte { return byte(128 - amplitude/2 + random.IntN(amplitude)) }
		return [4]byte{speck(), speck(), speck(), 255}
	})
}

const (
	baseColor = `{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`
	masked    = `{"alphaMode":"MASK","alphaCutoff":0.3,"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`
	blended   = `{"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`
	normal    = `{"normalTexture":{"index":0}}`
	packed    = `{"pbrMetallicRoughness":{"metallicRoughnessTexture":{"index":0}}}`
)

// cube is 2 units wide, with all of an image on each face.
func cube(material scene.JSON, file []byte) *scene.Scene {
	level := sample.NewLevel()
	level.Materials = []scene.Material{{JSON: material}}
	level.Textures, level.Samplers = []scene.JSON{`{"source":0,"sampler":0}`}, []scene.JSON{`{}`}
	level.Images = []scene.Image{{MimeType: imagetype.Of(file), Data: file}}
	level.Place(scene.None, "Cube", level.AddMesh(sample.Box(2, 2, 2), 0), 0, 0, 0)
	return level.Scene
}

func run(t *testing.T, s *scene.Scene, options textures.Images) (*scene.Scene, pass.Report) {
	t.Helper()
	job := &pass.Job{Source: s, Form: bundle.GLB}
	out, report, err := textures.Pass(options, job, new(textures.Memo)).Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return out, report
}

func decoded(s *scene.Scene) texture.Image { return must(texture.Decode(s.Images[0].Data)) }

// worstChannel returns the largest root mean square error of red, green and blue.
func worstChannel(a, b texture.Image) float64 {
	var sums [4]float64
	for i := range a.Pix {
		d := float64(a.Pix[i]) - float64(b.Pix[i])
		sums[i%4] += d * d
	}
	return math.Sqrt(slices.Max(sums[:3]) / float64(a.Width*a.Height))
}

var asWebP = textures.Images{Textures: textures.WebP}

func TestEachImageIsEncodedAsItsUseAllows(t *testing.T) {
	pixelArt := paint(200, func(x, y int, _ *rand.Rand) [4]byte {
		return [4]byte{byte(x * y % 4 * 60), byte(x % 3 * 90), 0, 255}
	})
	for name, c := range map[string]struct {
		m                 texture.Image
		material, sampler scene.JSON
		lossy             bool
		limit             float64
	}{
		"photograph":         {photograph(200), baseColor, `{}`, true, 9},
		"nearest":            {photograph(200), baseColor, `{"magFilter":9728}`, false, 0},
		"in no material":     {photograph(200), `{}`, `{}`, false, 0},
		"palette":            {photograph(32), baseColor, `{}`, false, 0},
		"large palette":      {speckles(150, 256), baseColor, `{}`, false, 0},
		"pixel art":          {pixelArt, baseColor, `{}`, false, 0},
		"rough normal map":   {speckles(300, 30), normal, `{}`, false, 3},
		"unrelated channels": {speckles(300, 30), packed, `{}`, false, 3},
	} {
		for _, mode := range []textures.Mode{textures.WebP, textures.Core} {
			s := cube(c.material, must(c.m.PNG()))
			s.Samplers[0] = c.sampler
			out, _ := run(t, s, textures.Images{Textures: mode})
			file := out.Images[0].Data
			lossy, rms := webp.IsLossy(file) || out.Images[0].MimeType == "image/jpeg", worstChannel(c.m, decoded(out))
			if lossy != c.lossy || rms > c.limit || len(file) > len(s.Images[0].Data) {
				t.Errorf("%s as %s: lossy is %v, with an error of %.1f in %d bytes", name, mode, lossy, rms, len(file))
			}
		}
	}
}

func TestQualityTradesSizeForError(t *testing.T) {
	m, lastSize, lastError := photograph(200), 0, math.Inf(1)
	for _, quality := range []int{20, 80, 92, 100} {
		out, _ := run(t, cube(baseColor, must(m.PNG())), textures.Images{Textures: "webp", TextureQuality: quality})
		size, rms := len(out.Images[0].Data), worstChannel(m, decoded(out))
		if size <= lastSize || rms >= lastError || quality == 100 && rms != 0 {
			t.Errorf("quality %d: an error of %.1f in %d bytes", quality, rms, size)
		}
		lastSize, lastError = size, rms
	}
}

func TestTexturesFollowTheTypeOfTheirImage(t *testing.T) {
	source := cube(baseColor, must(photograph(100).PNG()))
	s, report := run(t, source, asWebP)
	got := fmt.Sprint(s.Textures, s.Required, report.Images.Encoded)
	if want := `[{"sampler":0,"extensions":{"EXT_texture_webp":{"source":0}}}] [EXT_texture_webp] 1`; got != want {
		t.Errorf("as WebP: %s", got)
	}
	s, _ = run(t, s, textures.Images{Textures: textures.Core})
	if got := fmt.Sprint(s.Textures, s.Images[0].MimeType); got != `[{"sampler":0,"source":0}]image/jpeg` {
		t.Errorf("and back: %s", got)
	}
	if source.Images[0].MimeType != "image/png" || len(source.Required) > 0 {
		t.Error("the source changed")
	}
}

func TestWhatStaysAsItIs(t *testing.T) {
	png := must(photograph(100).PNG())
	fallback, unused := cube(baseColor, png), cube(`{}`, png)
	fallback.Images = append(fallback.Images, scene.Image{URI: "missing.ktx2"})
	fallback.Textures[0] = `{"source":0,"extensions":{"KHR_texture_basisu":{"source":1}}}`
	unused.Textures = nil
	for name, s := range map[string]*scene.Scene{
		"lean WebP": cube(baseColor, must(webp.Lossy(t.Context(), photograph(100).NRGBA(), 70))),
		"lean JPEG": cube(normal, must(speckles(100, 200).JPEG(50))),
		"damaged":   cube(baseColor, png[:len(png)/2]),
		"fallback":  fallback,
		"unused":    unused,
	} {
		out, report := run(t, s, asWebP)
		if !bytes.Equal(out.Images[0].Data, s.Images[0].Data) || !slices.Equal(out.Textures, s.Textures) {
			t.Errorf("%s: it changed", name)
		}
		if warned := len(report.Messages) > 0; warned != (name == "damaged") || report.Images.Kept != 1 {
			t.Errorf("%s: the report is %+v", name, report)
		}
	}
}

func TestAlpha(t *testing.T) {
	m := photograph(200)
	for i := range 200 * 200 {
		m.Pix[4*i+3] = byte(max(i%200+i/200-140, 0) % 256)
	}
	const cutoff = 77
	for material, holds := range map[scene.JSON]func(before, after byte) bool{
		baseColor: func(_, after byte) bool { return after == 255 },
		blended:   func(before, after byte) bool { return after == before },
		masked: func(before, after byte) bool {
			isNear := before >= cutoff-24 && before <= cutoff+24
			return before >= cutoff == (after >= cutoff) && (after == before || !isNear)
		},
	} {
		out, _ := run(t, cube(material, must(m.PNG())), asWebP)
		got := decoded(out)
		if rms := worstChannel(m, got); !webp.IsLossy(out.Images[0].Data) || rms > 9 {
			t.Errorf("%s: colour, hidden or not, has an error of %.1f", material, rms)
		}
		for i := 3; i < len(m.Pix); i += 4 {
			if !holds(m.Pix[i], got.Pix[i]) {
				t.Fatalf("%s: alpha %d became %d", material, m.Pix[i], got.Pix[i])
			}
		}
	}
}

func TestAMaskUnderVertexAlphaKeepsAllOfItsOwn(t *testing.T) {
	m := leaves(200)
	s := cube(masked, must(m.PNG()))
	g := s.Meshes[0].Primitives[0].Geometry
	g.Attributes = g.Attributes.With(attrib.Color0, scene.FloatAccessor(slices.Repeat([]float32{1, 1, 1, 0.5}, 24), 4))
	out, _ := run(t, s, asWebP)
	got := decoded(out)
	for i := 3; i < len(m.Pix); i += 4 {
		if got.Pix[i] != m.Pix[i] {
			t.Fatalf("alpha %d became %d", m.Pix[i], got.Pix[i])
		}
	}
}

func TestSizes(t *testing.T) {
	const tiled = `{"emissiveTexture":{"index":0,"extensions":{"KHR_texture_transform":{"scale":[4,4]}}}}`
	png, dense := must(photograph(256).PNG()), textures.Images{TexelDensity: 16}
	enlarged, nearest := cube(baseColor, png), cube(baseColor, png)
	enlarged.Nodes[0].Scale[1] = 4
	nearest.Samplers[0] = `{"magFilter":9728}`
	pair := sample.Level{Scene: cube(baseColor, png)}
	pair.Place(scene.None, "Twin", 0, 3, 0, 0)
	batched, _, err := batching.Run(t.Context(), pair.Scene, batching.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		s       *scene.Scene
		options textures.Images
		want    int
	}{
		"limit":          {cube(baseColor, png), textures.Images{MaxTextureSize: 100}, 100},
		"limit and WebP": {cube(baseColor, png), textures.Images{MaxTextureSize: 100, Textures: "webp"}, 100},
		"nearest":        {nearest, textures.Images{MaxTextureSize: 100}, 256},
		"density":        {cube(baseColor, png), dense, 32},
		"in a batch":     {batched, dense, 32},
		"a little more":  {cube(baseColor, png), textures.Images{TexelDensity: 17}, 64},
		"never enlarged": {cube(baseColor, png), textures.Images{TexelDensity: 1000}, 256},
		"scaled node":    {enlarged, dense, 128},
		"tiled":          {cube(tiled, png), dense, 8},
		"no such UVs":    {cube(`{"emissiveTexture":{"index":0,"texCoord":1}}`, png), dense, 256},
		"palette":        {cube(baseColor, must(photograph(32).PNG())), textures.Images{TexelDensity: 2}, 32},
	} {
		if out, _ := run(t, c.s, c.options); decoded(out).Width != c.want {
			t.Errorf("%s: the side is %d, want %d", name, decoded(out).Width, c.want)
		}
	}
}

func TestARunEncodesAnImageOnce(t *testing.T) {
	s, memo := cube(baseColor, must(photograph(200).PNG())), new(textures.Memo)
	var files [2][]byte
	for i := range files {
		out, _, err := textures.Pass(asWebP, &pass.Job{Source: s, Form: bundle.GLB}, memo).Run(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		files[i] = out.Images[0].Data
	}
	if !webp.IsLossy(files[0]) || &files[0][0] != &files[1][0] {
		t.Error("the second pass made a file of its own")
	}
}

func TestErrorsThatNoDetailHidesStaySmall(t *testing.T) {
	// Waves of strong colour, which are smooth however steep they are.
	waves := func(side, period int) texture.Image {
		return paint(side, func(x, y int, _ *rand.Rand) [4]byte {
			wave := func(at int) byte { return byte(128 + 100*math.Sin(2*math.Pi*float64(at)/float64(period))) }
			return [4]byte{wave(x), wave(2*y + 5), wave(x + y), 255}
		})
	}
	for _, mode := range []textures.Mode{textures.WebP, textures.Core} {
		small := waves(100, 61)
		out, _ := run(t, cube(baseColor, must(small.PNG())), textures.Images{Textures: mode})
		for i, got := range decoded(out).Pix {
			if math.Abs(float64(got)-float64(small.Pix[i])) > 6 {
				t.Fatalf("as %s, a texel of a small image went from %d to %d", mode, small.Pix[i], got)
			}
		}
		large := waves(300, 97)
		out, _ = run(t, cube(baseColor, must(large.PNG())), textures.Images{Textures: mode})
		if rms := worstChannel(large, decoded(out)); rms > 4 {
			t.Errorf("as %s, gradients have an error of %.1f", mode, rms)
		}
	}
}
