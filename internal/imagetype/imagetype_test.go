package imagetype_test

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/scenebatch/scenebatch/internal/imagetype"
)

func TestImagesAreToldByTheirHeaders(t *testing.T) {
	for mimeType, encode := range map[string]func(io.Writer, image.Image) error{
		"image/png":  png.Encode,
		"image/bmp":  bmp.Encode,
		"image/jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		"image/gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		"":           func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
	} {
		var file bytes.Buffer
		if err := encode(&file, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil {
			t.Fatal(err)
		}
		if got := imagetype.Of(file.Bytes()); got != mimeType || !imagetype.IsImage(file.Bytes()) {
			t.Errorf("%q is taken for %q", mimeType, got)
		}
	}
	for _, file := range []string{
		"\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x18\x00rgb",
		"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\nrgbe",
		"\ufeff<?xml version=\"1.0\" encoding=\"iso-8859-1\"?>\n<!-- a logo -->\n<svg/>",
	} {
		if !imagetype.IsImage([]byte(file)) {
			t.Errorf("%q is taken for no image", file)
		}
	}
}

func TestTextAfterASignatureIsNoImage(t *testing.T) {
	for _, start := range []string{
		"", "BM", "DDS ", "GIF8", "GIF89a", "RIFF1234WEBP", "RIFF1234WEBPVP8 ", "the ftypavif", "\x89PNG",
		"\x89PNG\r\n\x1a\n",
		"\xff\xd8\xff", "\xff\xd8\xff\xe0", "\xabKTX 20\xbb\r\n\x1a\n", "#?RADIANCE\n", "<html><svg>", "See <svg>",
		"sB", "qoif",
	} {
		if imagetype.IsImage([]byte(start + strings.Repeat("a private note; ", 5000))) {
			t.Errorf("text after %q is taken for an image", start)
		}
	}
}
