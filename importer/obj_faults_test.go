package importer

import (
	"fmt"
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

func TestTheAlphaOfADiffuseMapSetsTheMode(t *testing.T) {
	withAlphas := func(encode func(io.Writer, image.Image) error, alphas ...byte) string {
		var texels []byte
		for _, a := range alphas {
			texels = append(texels, 9, 9, 9, a)
		}
		return rowImage(t, encode, texels...)
	}
	paletted := func(encode func(io.Writer, image.Image) error) string {
		return withAlphas(func(w io.Writer, m image.Image) error {
			colors := color.Palette{color.Transparent, color.White}
			return encode(w, &image.Paletted{Pix: []byte{0, 1}, Stride: 2, Rect: m.Bounds(), Palette: colors})
		}, 0, 255)
	}
	encodeTIFF := func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }
	const tga = "\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x01\x00\x20\x08"
	for name, c := range map[string]struct{ file, more, want string }{
		"png":         {withAlphas(png.Encode, 0, 128, 255, 255, 255), "", "MASK"},
		"palette":     {paletted(png.Encode), "", "MASK"},
		"gif":         {paletted(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }), "", "MASK"},
		"tiff":        {withAlphas(encodeTIFF, 0, 255), "", "MASK"},
		"tga":         {tga + "abc\x00abc\xff", "", "MASK"},
		"all opaque":  {tga + "abc\xffabc\xff", "", ""},
		"left at 0":   {tga + "abc\x00abc\x00", "", ""},
		"a soft rim":  {withAlphas(png.Encode, append(slices.Repeat([]byte{255}, 63), 128)...), "", ""},
		"glass":       {withAlphas(png.Encode, 128, 128), "", "BLEND"},
		"a faded cut": {withAlphas(png.Encode, 0, 255), "d 0.5", "BLEND"},
	} {
		s := loadOBJ(t, map[string]string{"model": objTriangle, "a": c.file, "m.mtl": "newmtl m\nmap_Kd a\n" + c.more})
		if got := s.Materials[0].Get("alphaMode").Str; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABumpMapOfColoursHoldsNormalsUnlessItIsTheDiffuseMap(t *testing.T) {
	for mtl, want := range map[string]string{"bump a": "[200 90 220 255]", "bump a\nmap_Kd a": "[128 128 255 255]"} {
		s := loadOBJ(t, map[string]string{
			"model": objTriangle, "a": rowImage(t, png.Encode, 200, 90, 220, 255), "m.mtl": "newmtl m\n" + mtl,
		})
		printsAs(t, slotTexels(t, s, "normalTexture"), want)
	}
}

func TestALibraryIsFoundAfterARename(t *testing.T) {
	const red, green = "newmtl m\nKd 1 0 0", "newmtl m\nKd 0 1 0"
	renamed, lost := []string{"mtl-renamed"}, []string{"mtl-missing", "material-undefined"}
	naming := func(line string) string { return strings.Replace(objTriangle, "mtllib m.mtl", line, 1) }
	for _, c := range []struct {
		files    map[string]string
		color    string
		messages []string
	}{
		{map[string]string{"model": objTriangle, "MODEL.MTL": red}, "[1 0 0 1]", renamed},
		{map[string]string{"model": naming(""), "model.mtl": red}, "[1 0 0 1]", renamed},
		{map[string]string{"model": naming(`mtllib old\m.mtl`), "m.mtl": red}, "[1 0 0 1]", renamed},
		{map[string]string{"model": objTriangle, "m.mtl": "newmtl x", "model.mtl": red}, "[1 0 0 1]", renamed},
		{map[string]string{"model": objTriangle, "m.mtl": green, "model.mtl": red}, "[0 1 0 1]", nil},
		{map[string]string{"model": objTriangle, "model.mtl": "newmtl x"}, "[1 1 1 1]", lost},
	} {
		s := loadOBJ(t, c.files, c.messages...)
		printsAs(t, fmt.Sprint(s.Materials[0].Get(pbrPath+"baseColorFactor").Array()), c.color)
	}
}
