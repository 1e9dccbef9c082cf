package obj

import (
	"fmt"
	"testing"
)

func mustDecodeMaterials(t *testing.T, text string) []Material {
	t.Helper()
	materials, err := DecodeMaterials([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return materials
}

func TestMaterialValues(t *testing.T) {
	got := mustDecodeMaterials(t, "\uFEFFKd 9 9 9\r\nnewmtl Material #25\r\n\tKd .1 \\\r\n.2 .3 # brown\r\n"+
		"ks 0,5\nd -halo 0.25\nNs nan\nKa spectral ident.rfl 1\nKe xyz 0 1 0\nPr 1\nPm\nillum 2\nKm 1\nnewmtl empty")
	expect(t, got, []Material{
		{"Material #25", map[Property][3]float64{
			Diffuse: {.1, .2, .3}, Specular: {.5, .5, .5}, Opacity: {.25, .25, .25},
			Emissive: {-1.5372, 1.8758, -.204}, Roughness: {1, 1, 1}, Illumination: {2, 2, 2},
		}, map[Property]Texture{}},
		{"empty", map[Property][3]float64{}, map[Property]Texture{}},
	})
}

func TestTextureStatements(t *testing.T) {
	plain := func(file string, multiplier float64) Texture {
		return Texture{
			File: file, Scale: [3]float64{1, 1, 1}, BlendU: true, BlendV: true, BumpMultiplier: multiplier, Gain: 1,
		}
	}
	for text, want := range map[string]map[Property]Texture{
		`map_Kd C:\My  Maps\a - b #2.png `: {Diffuse: plain(`C:\My  Maps\a - b #2.png`, 1)},
		`MAP_KS "a b.png" # shiny`:         {Specular: plain("a b.png", 1)},
		"map_Bump -bm 0.5 1 wall.png":      {Bump: plain("1 wall.png", .5)},
		"bump a -s b.png -bm 2":            {Bump: plain("a -s b.png", 2)},
		"norm -n.png":                      {Normal: plain("-n.png", 1)},
		"map_Kd .":                         {},
		"map_Kd\u00A0a.png":                {Diffuse: plain("a.png", 1)},
		"map_Kd":                           {},
		"map_d -blendu off -blendv off -cc on -clamp on -boost 2 -mm .1 .9 -o 1 -2 -s 3 -t 4 5 6 -texres 512 " +
			"-bm 7 -imfchan M -type sphere -colorspace sRGB a.png": {Opacity: {
			File: "a.png", Offset: [3]float64{1, -2, 0}, Scale: [3]float64{3, 1, 1}, Turbulence: [3]float64{4, 5, 6},
			Clamp: true, BumpMultiplier: 7, Base: .1, Gain: .9,
			Channel: "m",
		}},
	} {
		expect(t, mustDecodeMaterials(t, "newmtl a\n"+text)[0].Textures, want)
	}
}

func TestMaterialErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"Kd red":              `line 2: "red" is not a number`,
		"\nmap_Kd -s a.png":   "line 3: the texture option -s lacks a valid value",
		"map_Kd -clamp a.png": "line 2: the texture option -clamp lacks a valid value",
	} {
		_, err := DecodeMaterials([]byte("newmtl a\n" + text))
		expect(t, fmt.Sprint(err), want)
	}
}
