package texture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encodePNG(m image.Image) []byte {
	var file bytes.Buffer
	return must(&file, png.Encode(&file, m)).Bytes()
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
	return map[string]sample{
		"rgba":    {must(strip(white, hidden).PNG()), hidden, 0},
		"rgb":     {must(strip(white, solid).PNG()), solid, 0},
		"palette": {encodePNG(image.NewPaletted(one, color.Palette{color.NRGBA{200, 30, 10, 0}})), hidden, 0},
		"grey":    {encodePNG(&image.Gray{Pix: []byte{77}, Stride: 1, Rect: one}), rgba{77, 77, 77, 255}, 0},
		"16 bits": {encodePNG(&image.NRGBA64{Pix: []byte{200, 200, 29, 255, 10, 10, 0, 0}, Stride: 8, Rect: one}), hidden, 0},
		"jpeg":    {must(strip(solid, solid, solid).JPEG()), solid, 2},
		"webp":    {webp("UklGRiAAAABXRUJQVlA4TBQAAAAvB8ABEA8wHoM8CvMfh5j/iP7HAw=="), hidden, 0},
		"lossy webp": {webp("UklGRmgAAABXRUJQVlA4WAoAAAAQAAAABwAABwAAQUxQSAwAAAABDzD/ERFi/iP6Hw9WUDggNgAAAFACAJ0BKggACAAAAAAl" +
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
		"not a readable":                    []byte("DDS |"),
		"damaged png":                       small[:len(small)-20],
		"each side must be from 1 to 16384": claiming(16385, 1),
		"cannot hold 16384×16384":           claiming(16384, 16384),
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
