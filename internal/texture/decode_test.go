package texture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/tiff"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encodeAs(encode func(io.Writer, image.Image) error, m image.Image) []byte {
	var file bytes.Buffer
	return must(&file, encode(&file, m)).Bytes()
}

func encodePNG(m image.Image) []byte { return encodeAs(png.Encode, m) }

func encodeTIFF(m image.Image) []byte {
	return encodeAs(func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }, m)
}

type sample struct {
	file      []byte
	last      rgba
	tolerance int
}

// samples are files of each kind, with the value of their last texel.
func samples() map[string]sample {
	one := image.Rect(0, 0, 1, 1)
	hidden, solid := rgba{200, 30, 10, 0}, rgba{200, 30, 10, 255}
	webp := func(text string) []byte { return must(base64.StdEncoding.DecodeString(text)) }
	premultiplied := &image.RGBA{Pix: []byte{40, 6, 2, 51}, Stride: 4, Rect: one}
	turned := insert(must(strip(solid, white).PNG()), afterPNGHeader, exifChunk(exifData(binary.BigEndian, 8)))
	return map[string]sample{
		"rgba":    {must(strip(white, hidden).PNG()), hidden, 0},
		"rgb":     {must(strip(white, solid).PNG()), solid, 0},
		"palette": {encodePNG(image.NewPaletted(one, color.Palette{color.NRGBA{200, 30, 10, 0}})), hidden, 0},
		"grey":    {encodePNG(&image.Gray{Pix: []byte{77}, Stride: 1, Rect: one}), rgba{77, 77, 77, 255}, 0},
		"16 bits": {encodePNG(&image.NRGBA64{Pix: []byte{200, 200, 29, 255, 10, 10, 0, 0}, Stride: 8, Rect: one}),
			hidden, 0},
		"jpeg": {must(strip(solid, solid, solid).JPEG(95)), solid, 2},
		"gif": {encodeAs(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
			image.NewPaletted(image.Rect(1, 1, 2, 2), color.Palette{color.NRGBA{200, 30, 10, 255}})), solid, 0},
		"tiff":               {encodeTIFF(strip(white, hidden).NRGBA()), hidden, 0},
		"premultiplied tiff": {encodeTIFF(premultiplied), rgba{200, 30, 10, 51}, 0},
		"exif":               {turned, solid, 0},
		"webp":               {webp("UklGRiAAAABXRUJQVlA4TBQAAAAvB8ABEA8wHoM8CvMfh5j/iP7HAw=="), hidden, 0},
		"lossy webp": {webp("UklGRmgAAABXRUJQVlA4WAoAAAAQAAAABwAABwAAQUxQSAwAAAABDzD/ERFi/iP6Hw9W" +
			"UDggNgAAAFACAJ0BKggACAAAAAAl" +
			"oAJ0ugH4AfoB/AAHkAD+/1Vh//wjFXFKX/+EZf/72vIwiFf//vWgAA=="), hidden, 2},
	}
}

func TestDecodeGivesStraightRGBA(t *testing.T) {
	for name, s := range samples() {
		m, err := Decode(s.file)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := m.at(m.Width-1, m.Height-1)
		for c := range got {
			if d := int(got[c]) - int(s.last[c]); max(d, -d) > s.tolerance {
				t.Errorf("%s: got %v, want %v", name, got, s.last)
			}
		}
	}
}

// The file is from cwebp -q 90, and the texels are those that dwebp gives for it.
func TestLossyWebPHasTheColoursOfTheReference(t *testing.T) {
	m := must(Decode(must(base64.StdEncoding.DecodeString(
		"UklGRpgAAABXRUJQVlA4IIwAAAAQAwCdASoFAAMAAMASJbACdLoBQAHMAdJyRZAauSLmLAAA/vS4kbhF/MZ//oeeGFOHTfvA/kNcgf/6" +
			"HX/Ru//7iPCeEolP/NF/Ir5f98Ft/+WzzAF9zXl//nGz/5V//CD+82X/6HX0TbP9ZL/73T/+8hYh+Tv9mj9epps//VvK/" +
			"cyTftH/vgv8egAAAA=="))))
	for i, want := range []byte{
		19, 0, 14, 255, 248, 255, 82, 85, 84, 48, 82, 57, 87, 160, 103,
		88, 84, 83, 72, 66, 63, 141, 129, 121, 0, 6, 0, 217, 255, 255,
		110, 149, 107, 0, 10, 0, 255, 244, 227, 109, 72, 89, 40, 67, 140,
	} {
		if d := int(m.Pix[i/3*4+i%3]) - int(want); max(d, -d) > 2 {
			t.Errorf("channel %d of texel %d is off by %d", i%3, i/3, d)
		}
	}
}

func TestMayHaveAlphaSparesOnlySolidImages(t *testing.T) {
	var spared []string
	for name, s := range samples() {
		if !MayHaveAlpha(s.file) {
			spared = append(spared, name)
		}
	}
	slices.Sort(spared)
	if !slices.Equal(spared, []string{"exif", "grey", "jpeg", "rgb"}) {
		t.Errorf("got %q", spared)
	}
}

func TestNormalsLeanAwayFromHighGround(t *testing.T) {
	m := newImage(3, 3)
	m.row(1)[4] = 255
	normals := NormalsOfHeights(m)
	got := []rgba{normals.at(0, 1), normals.at(2, 1), normals.at(1, 0), normals.at(1, 2), normals.at(1, 1)}
	want := []rgba{
		{70, 128, 242, 255}, {185, 128, 242, 255}, {128, 185, 242, 255}, {128, 70, 242, 255}, {128, 128, 255, 255},
	}
	if !slices.Equal(got, want) {
		t.Errorf("left, right, above, below and on top: got %v, want %v", got, want)
	}
}

func TestDecodeRefusesWhatItCannotHold(t *testing.T) {
	small := samples()["rgba"].file
	claiming := func(width, height uint32) []byte {
		file := bytes.Clone(small)
		binary.BigEndian.PutUint32(file[16:], width)
		binary.BigEndian.PutUint32(file[20:], height)
		binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
		return file
	}
	for want, file := range map[string][]byte{
		"not a readable":               []byte("DDS |"),
		"damaged png":                  small[:len(small)-20],
		"each side must be 1 to 16384": claiming(16385, 1),
		"cannot hold 16384×16384":      claiming(16384, 16384),
	} {
		if _, err := Decode(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range samples() {
		f.Add(s.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if width, height, _ := Size(file); width*height > 1<<16 {
			t.Skip("valid, but slow")
		}
		m, err := Decode(file)
		if err != nil {
			return
		}
		if len(m.Pix) != 4*m.Width*m.Height {
			t.Fatalf("%d bytes for %d×%d", len(m.Pix), m.Width, m.Height)
		}
		Mips(m, Usage{Alpha: Mask, Cutoff: 128}, 0)
	})
}
