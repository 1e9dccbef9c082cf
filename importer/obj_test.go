package importer

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	objCorners  = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	objTriangle = "mtllib m.mtl\nusemtl m\n" + objCorners + "f 1 2 3\n"
)

// tryOBJ loads the file "model" of a folder that holds files.
func tryOBJ(t *testing.T, files map[string]string) (*Result, error) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "project", "models")
	for name, content := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(t.Context(), filepath.Join(folder, "model"), Options{})
}

func loadOBJ(t *testing.T, files map[string]string, wantMessages ...string) *scene.Scene {
	t.Helper()
	result, err := tryOBJ(t, files)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, message := range result.Messages {
		ids = append(ids, message.ID)
	}
	if !reflect.DeepEqual(ids, wantMessages) {
		t.Errorf("messages: %v, want %v", result.Messages, wantMessages)
	}
	return result.Scene
}

// printsAs compares got as fmt prints it.
func printsAs[T any](t *testing.T, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("\n got %s\nwant %s", text, want)
	}
}

// rowImage encodes one row of RGBA texels.
func rowImage(t *testing.T, encode func(io.Writer, image.Image) error, texels ...byte) string {
	t.Helper()
	var file strings.Builder
	err := encode(&file, &image.NRGBA{Pix: texels, Stride: len(texels), Rect: image.Rect(0, 0, len(texels)/4, 1)})
	if err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func slotImage(s *scene.Scene, slot string) scene.Image {
	return s.Images[s.Textures[s.Materials[0].Get(slot+".index").Int()].Get("source").Int()]
}

func slotTexels(t *testing.T, s *scene.Scene, slot string) []byte {
	t.Helper()
	m, err := texture.Decode(slotImage(s, slot).Data)
	if err != nil {
		t.Fatal(err)
	}
	return m.Pix
}

func TestOBJObjectsAndGroupsBecomeNodes(t *testing.T) {
	s := loadOBJ(t, map[string]string{
		"model": objCorners + "g loose\nf 1 2 3\no car\ng wheel\nf 1 2 3\nl 1 2\ng car\nusemtl (null)\np 1\n",
	})
	var nodes []string
	for _, n := range s.Nodes {
		nodes = append(nodes, fmt.Sprint(n.Name, n.Children))
		for _, p := range s.Meshes[n.Mesh].Primitives {
			nodes = append(nodes, p.Mode.String())
		}
	}
	printsAs(t, nodes, "[loose[] TRIANGLES car[2] POINTS wheel[] TRIANGLES LINES]")
	printsAs(t, s.Roots[0].Nodes, "[0 1]")
	printsAs(t, len(s.Materials), "0")
}

func TestOBJVerticesTakeGLTFConventions(t *testing.T) {
	s := loadOBJ(t, map[string]string{"model": "v 500000.25 0 0 1 0.5 0\nvt 0.25 0.25\no a\ng b\np 1/1"})
	attributes := s.Meshes[0].Primitives[0].Attributes
	printsAs(t, attributes.Floats(attrib.TexCoord0), "[0.25 0.75]")
	printsAs(t, fmt.Sprintf("%.4f", attributes.Floats(attrib.Color0)), "[1.0000 0.2140 0.0000]")
	printsAs(t, attributes.Floats(attrib.Position), "[0.25 0 0]")
	printsAs(t, []float64{s.Nodes[0].Translation[0], s.Nodes[1].Translation[0]}, "[500000 0]")
}

func TestMTLValues(t *testing.T) {
	const pbr, extensions = "pbrMetallicRoughness", "extensions.KHR_materials_"
	for _, c := range []struct{ mtl, path, want string }{
		{
			"", "@this",
			`{"name":"m","pbrMetallicRoughness":{"baseColorFactor":[1,1,1,1],"metallicFactor":0,"roughnessFactor":1}}`,
		},
		{
			"Kd .1 2 -1\nNs 250\nd .5\nTr .9", pbr,
			`{"baseColorFactor":[0.1,1,0,0.5],"metallicFactor":0,"roughnessFactor":0.5}`,
		},
		{"Kd 0 0 0\nTr .25", "pbrMetallicRoughness.baseColorFactor", "[0,0,0,0.75]"},
		{"Tr .25", "alphaMode", `"BLEND"`},
		{"Tr 1", "alphaMode", ""},
		{"Ks 0 0 0\nNs 250", pbr + ".roughnessFactor", "1"},
		{"Ns 250\nPr .2\nPm 1", pbr + ".[roughnessFactor,metallicFactor]", "[0.2,1]"},
		{"Ke 4 2 0", "[emissiveFactor," + extensions + "emissive_strength.emissiveStrength]", "[[1,0.5,0],4]"},
		{"Pc 1\nPcr .1", extensions + "clearcoat", `{"clearcoatFactor":1,"clearcoatRoughnessFactor":0.1}`},
		{"Ps .5\nPr .3", extensions + "sheen", `{"sheenColorFactor":[0.5,0.5,0.5],"sheenRoughnessFactor":0.3}`},
		{
			"aniso .5\nanisor .25", extensions + "anisotropy",
			`{"anisotropyStrength":0.5,"anisotropyRotation":1.57079633}`,
		},
		{"Pr 0\nNi 2.4", extensions + "ior.ior", "2.4"},
		{"Pr .5\nPs 0\nPc 0\nPcr .03\naniso 0\nNi 1.45\nKe 0 0 0", "extensions", ""},
	} {
		s := loadOBJ(t, map[string]string{
			"model": objTriangle, "m.mtl": "newmtl unused\nmap_Kd gone.png\nnewmtl m\n" + c.mtl,
		})
		printsAs(t, len(s.Materials), "1")
		printsAs(t, s.Materials[0].Get(c.path).Raw, c.want)
	}
}

func TestMTLTextureOptions(t *testing.T) {
	file := rowImage(t, png.Encode, 128, 128, 255, 255)
	s := loadOBJ(t, map[string]string{"model": objTriangle, "a.png": file, "m.mtl": `newmtl m
Kd 0 0 0
map_Ka a.png
map_Kd -s 2 4 -o 0.5 0.25 -clamp on a.png
map_Ke -blendu off -blendv off .\a.png
norm -bm 0.5 a.png`})
	printsAs(t, s.Materials[0].JSON, `{"name":"m","pbrMetallicRoughness":{"baseColorTexture":{"index":0,`+
		`"extensions":{"KHR_texture_transform":{"offset":[0.5,-3.25],"scale":[2,4]}}},`+
		`"baseColorFactor":[1,1,1,1],"metallicFactor":0,"roughnessFactor":1},`+
		`"emissiveTexture":{"index":1},"emissiveFactor":[1,1,1],"normalTexture":{"index":2,"scale":0.5}}`)
	printsAs(t, s.Textures, `[{"source":0,"sampler":0} {"source":0,"sampler":1} {"source":0}]`)
	printsAs(t, s.Samplers, `[{"wrapS":33071,"wrapT":33071} {"magFilter":9728,"minFilter":9986}]`)
	if len(s.Images) != 1 || string(s.Images[0].Data) != file {
		t.Errorf("images: %v", s.Images)
	}
	printsAs(t, s.Meshes[0].Primitives[0].Attributes.Get(attrib.TexCoord0).Count, "3")
}

func TestMTLImagesArePackedAndConverted(t *testing.T) {
	const color, metal = pbrPath + "baseColorTexture", pbrPath + "metallicRoughnessTexture"
	files := map[string]string{
		"model":     objTriangle,
		"color.png": rowImage(t, png.Encode, 10, 20, 30, 255),
		"leaf.png":  rowImage(t, png.Encode, 1, 2, 3, 0, 4, 5, 6, 255),
		"mask.png":  rowImage(t, png.Encode, 255, 255, 255, 255, 0, 0, 0, 255),
		"grey.png":  rowImage(t, png.Encode, 99, 99, 99, 255),
		"a.bmp":     rowImage(t, bmp.Encode, 7, 8, 9, 255),
		"a.tif": rowImage(t, func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }, 7,
			8, 9, 255),
		"a.tga": "\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x18\x00\x09\x08\x07",
	}
	for _, c := range []struct{ mtl, slot, texels, alphaMode string }{
		{"map_Kd leaf.png", color, "[1 2 3 0 4 5 6 255]", "MASK"},
		{"map_Kd leaf.png\nmap_d -imfchan m color.png", color, "[1 2 3 255 4 5 6 255]", ""},
		{"bump grey.png", "normalTexture", "[128 128 255 255]", ""},
		{"map_Kd leaf.png\nmap_d leaf.png", color, "[1 2 3 0 4 5 6 255]", "MASK"},
		{"map_Kd color.png\nmap_d mask.png", color, "[10 20 30 255 10 20 30 0]", "MASK"},
		{"map_d grey.png", color, "[255 255 255 99]", "BLEND"},
		{"map_Pr grey.png", metal, "[99 99 99 255]", ""},
		{"map_Pr grey.png\nPm 1", metal, "[255 99 255 255]", ""},
		{"map_Pr grey.png\nmap_Pm -imfchan r color.png", metal, "[255 99 10 255]", ""},
		{"map_RMA color.png", "occlusionTexture", "[30 10 20 255]", ""},
		{"map_ORM color.png", metal, "[10 20 30 255]", ""},
		{"map_Kd a.bmp", color, "[7 8 9 255]", ""},
		{"map_Kd a.tif", color, "[7 8 9 255]", ""},
		{"map_Kd a.tga", color, "[7 8 9 255]", ""},
	} {
		files["m.mtl"] = "newmtl m\n" + c.mtl
		s := loadOBJ(t, files)
		printsAs(t, slotTexels(t, s, c.slot), c.texels)
		printsAs(t, s.Materials[0].Get("alphaMode").Str, c.alphaMode)
		printsAs(t, len(s.Images), "1")
	}
}

func TestOBJSideFilesAreFoundAsTheyWereSaved(t *testing.T) {
	file := rowImage(t, png.Encode, 1, 2, 3, 255)
	for spelled, stored := range map[string]string{
		`My Maps\WOOD 1.PNG`:       "lib/my maps/wood 1.png",
		`maps\\wood.png`:           "maps/wood.png",
		`..\..\wood.png`:           "../wood.png",
		`old/wood.png`:             "lib/wood.png",
		`C:\Users\a\maps\wood.png`: "maps/wood.png",
	} {
		s := loadOBJ(t, map[string]string{
			"model":          strings.Replace(objTriangle, "m.mtl", `Lib\My Car.MTL`, 1),
			"lib/my car.mtl": "newmtl m\nmap_Kd " + spelled, stored: file,
		})
		if string(s.Images[0].Data) != file {
			t.Errorf("%s was not found", spelled)
		}
	}
}

func TestOBJReportsWhatItLeavesOut(t *testing.T) {
	s := loadOBJ(t, map[string]string{"model": "o T\xfcr\n" + objTriangle + "surf 0 1"},
		"obj-free-form", "mtl-missing", "material-undefined", "name-not-utf8")
	printsAs(t, s.Nodes[0].Name, "T\uFFFDr")
	printsAs(t, s.Materials[0].Name(), "m")

	s = loadOBJ(t, map[string]string{
		"model": objTriangle, "notes.txt": "private",
		"m.mtl": "newmtl m\nmap_Kd C:\\Users\\a\\my wood.png\nmap_Ke notes.txt\ndisp heights.png",
	}, "image-missing", "image-unreadable", "mtl-unsupported")
	printsAs(t, len(s.Images), "1")
	printsAs(t, s.Images[0].URI, "my%20wood.png")
}

func TestOBJInACodePageNamesTheCause(t *testing.T) {
	result, err := tryOBJ(t, map[string]string{
		"model": "o T\xfcr\n" + objTriangle + "o T\xe4r\nf 1 2 3", "m.mtl": "newmtl m\nmap_Kd gr\xfcn.png",
		"grün.png": "",
	})
	if err != nil {
		t.Fatal(err)
	}
	m := result.Messages
	if len(m) != 2 || m[0].ID != "image-missing" || !strings.Contains(m[0].Text, "--encoding") ||
		m[1].ID != "name-not-utf8" {
		t.Errorf("got %v, want the encoding named for the image, and once for all names", m)
	}
}

func TestOBJErrors(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"model: line 4: there is no vertex 4": {"model": objCorners + "f 1 2 4"},
		`model: m.mtl: line 2: "red" is not`:  {"model": objTriangle, "m.mtl": "newmtl m\nKd red"},
		"lies outside": {
			"model": objTriangle, "m.mtl": "newmtl m\nmap_Kd ../../a.png", "../../a.png": "private",
		},
	} {
		if _, err := tryOBJ(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
