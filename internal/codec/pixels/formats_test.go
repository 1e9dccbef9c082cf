package pixels_test

import (
	"bytes"
	"image"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/dds"
	"github.com/scenebatch/scenebatch/internal/codec/mbm"
	"github.com/scenebatch/scenebatch/internal/codec/tga"
	"github.com/scenebatch/scenebatch/internal/dev/mutest"
)

var decoders = map[string]func([]byte) (*image.NRGBA, error){"dds": dds.Decode, "mbm": mbm.Decode, "tga": tga.Decode}

func ddsFile(width, height, flags int, code string, bits int, masks [4]uint32, data ...byte) []byte {
	return mutest.Bytes([]byte("DDS "), 124, 0, height, width, make([]byte, 56),
		32, flags, []byte(code), bits, masks, make([]byte, 20), data)
}

func compressed(width, height int, code string, data ...byte) []byte {
	return ddsFile(width, height, 4, code, 0, [4]uint32{}, data...)
}

func dx10(format int, data ...byte) []byte {
	return compressed(1, 1, "DX10", mutest.Bytes(format, 3, 0, 1, 0, data)...)
}

func mbmFile(width, height, bits int, data ...byte) []byte {
	return mutest.Bytes("KSP", width, height, 0, bits, data)
}

func tgaFile(kind byte, width, height uint16, bits, descriptor byte, data ...byte) []byte {
	return mutest.Bytes([]byte{0, 0, kind}, make([]byte, 9), width, height, bits, descriptor, data)
}

// mapped has an ID of two bytes, and a colour map whose entries are 5 and 6.
func mapped(indices ...byte) []byte {
	return append([]byte{2, 1, 1, 5, 0, 2, 0, 24, 0, 0, 0, 0, 2, 0, 1, 0, 8, 0, 'i', 'd', 3, 2, 1, 6, 5, 4}, indices...)
}

// A name starts with the format.
var pictures = map[string]struct{ file, want []byte }{
	"mbm 24 bits, bottom up": {mbmFile(1, 2, 24, 1, 2, 3, 4, 5, 6), []byte{4, 5, 6, 255, 1, 2, 3, 255}},
	"mbm 32 bits":            {mbmFile(1, 1, 32, 1, 2, 3, 4), []byte{1, 2, 3, 4}},

	"tga bottom up":       {tgaFile(2, 1, 2, 24, 0, 3, 2, 1, 6, 5, 4), []byte{4, 5, 6, 255, 1, 2, 3, 255}},
	"tga top down":        {tgaFile(2, 1, 2, 32, 0x28, 3, 2, 1, 9, 6, 5, 4, 8), []byte{1, 2, 3, 9, 4, 5, 6, 8}},
	"tga right to left":   {tgaFile(2, 2, 1, 24, 0x10, 3, 2, 1, 6, 5, 4), []byte{4, 5, 6, 255, 1, 2, 3, 255}},
	"tga 16 bits":         {tgaFile(2, 1, 1, 16, 0, 0x10, 0x7c), []byte{255, 0, 132, 255}},
	"tga 16 bits, alpha":  {tgaFile(2, 1, 1, 16, 1, 0x10, 0x7c), []byte{255, 0, 132, 0}},
	"tga grey with alpha": {tgaFile(3, 1, 1, 16, 8, 7, 9), []byte{7, 7, 7, 9}},
	"tga runs across rows": {
		tgaFile(11, 1, 3, 8, 0x20, 0x81, 7, 0, 9), []byte{7, 7, 7, 255, 7, 7, 7, 255, 9, 9, 9, 255},
	},
	"tga colour map": {mapped(6, 5), []byte{4, 5, 6, 255, 1, 2, 3, 255}},

	"dds DXT1": {
		compressed(2, 1, "DXT1", 0, 0xf8, 0x1f, 0, 0b0100, 0, 0, 0), []byte{255, 0, 0, 255, 0, 0, 255, 255},
	},
	"dds DXT3": {
		compressed(1, 1, "DXT3", 3, 0, 0, 0, 0, 0, 0, 0, 0xe0, 7, 0, 0, 0, 0, 0, 0), []byte{0, 255, 0, 51},
	},
	"dds DXT5": {
		compressed(1, 1, "DXT5", 77, 0, 0, 0, 0, 0, 0, 0, 0xe0, 7, 0, 0, 0, 0, 0, 0), []byte{0, 255, 0, 77},
	},
	"dds BC4":       {dx10(80, 9, 0, 0, 0, 0, 0, 0, 0), []byte{9, 9, 9, 255}},
	"dds BC5":       {compressed(1, 1, "ATI2", 9, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0), []byte{9, 7, 0, 255}},
	"dds BC7":       {dx10(98, 0xc0, 0x3f, 0, 0, 0, 0, 0xfe, 0, 0, 0, 0, 0, 0, 0, 0, 0), []byte{254, 0, 0, 254}},
	"dds DX10 BGRA": {dx10(87, 3, 2, 1, 4), []byte{1, 2, 3, 4}},
	"dds 565":       {ddsFile(1, 1, 0x40, "none", 16, [4]uint32{0xf800, 0x7e0, 0x1f}, 0xe0, 7), []byte{0, 255, 0, 255}},
	"dds luminance": {ddsFile(1, 2, 0x20000, "none", 8, [4]uint32{0xff}, 5, 6), []byte{5, 5, 5, 255, 6, 6, 6, 255}},
}

func TestPictures(t *testing.T) {
	for name, c := range pictures {
		decode := decoders[name[:3]]
		if img, err := decode(c.file); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !bytes.Equal(img.Pix, c.want) {
			t.Errorf("%s: got %v, want %v", name, img.Pix, c.want)
		}
		for length := range c.file {
			if _, err := decode(c.file[:length]); err == nil {
				t.Errorf("%s: no error when cut to %d bytes", name, length)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, file := range map[string][]byte{
		"mbm each side must be 1 to 16384": mbmFile(1<<30, 1<<30, 24),
		"mbm 8 bits a pixel":               mbmFile(1, 1, 8, 0),
		"dds ends before its 16384×16384":  compressed(16384, 16384, "DXT1"),
		"dds claims 0×4":                   compressed(0, 4, "DXT1"),
		`dds "DXGI 95" is not supported`:   dx10(95),
		"tga ends before its pixels":       tgaFile(10, 16384, 16384, 32, 0, 0xff, 1, 2, 3, 4),
		"tga colour 7 is not in":           mapped(5, 7),
	} {
		if _, err := decoders[name[:3]](file); err == nil || !strings.Contains(err.Error(), name[4:]) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	for _, c := range pictures {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for name, decode := range decoders {
			// No format packs more than 64 pixels into a byte.
			if img, err := decode(data); err == nil && (img.Rect.Empty() || len(img.Pix) > 4*64*len(data)) {
				t.Fatalf("%s: %v from %d bytes", name, img.Rect, len(data))
			}
		}
	})
}
