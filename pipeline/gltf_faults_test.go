package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// mendedFile is a model after a verified batch.
type mendedFile struct {
	*scene.Scene
	bytes    []byte
	json     scene.JSON
	warnings string // the IDs of those from reading
}

func batchToGLB(t *testing.T, input string, options pipeline.Options) mendedFile {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.glb")
	options.Verify = true
	result, err := pipeline.Batch(t.Context(), input, output, options)
	if err != nil {
		t.Fatal(err)
	}
	written, err := importer.Load(t.Context(), output, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, message := range result.Source.Messages {
		ids = append(ids, message.ID)
	}
	data, _ := os.ReadFile(output) // it has just been loaded
	json := scene.JSON(data[20:][:binary.LittleEndian.Uint32(data[12:])])
	return mendedFile{written.Scene, data, json, strings.Join(ids, " ")}
}

func (f mendedFile) holds(t *testing.T, path, raw, warnings string) {
	t.Helper()
	if got := f.json.Get(path + "|@ugly").Raw; got != raw || f.warnings != warnings {
		t.Errorf("%s is %s with the warnings %q, want %s with %q", path, got, f.warnings, raw, warnings)
	}
}

// layOut writes files into a new folder, and returns the path of its download/model.gltf.
func layOut(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "download", "model.gltf")
}

// triangleWith returns a glTF of one triangle in material 0, with further buffers, views, accessors and members.
func triangleWith(buffers, views, accessors, members string) string {
	return `{"asset":{"version":"2.0"},"scenes":[{"nodes":[0,1]}],"nodes":[{"mesh":0},{"mesh":0,"translation":[2,0,0]}],
	"meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":1},"material":0}]}],
	"buffers":[{"byteLength":36,"uri":"data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}` + buffers + `],
	"bufferViews":[{"buffer":0,"byteLength":36}` + views + `],
	"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
	{"bufferView":0,"componentType":5126,"count":3,"type":"VEC2"}` + accessors + `],` + members + `}`
}

func greyPNG(t *testing.T, width int) string {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 1))); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

const (
	privateText   = "DUMMY_PRIVATE"
	texturedByOne = `"materials":[{"emissiveTexture":{"index":0}}],"textures":[{"source":0}],`
)

// leaks returns the forms of output that hold the private text.
func leaks(t *testing.T, input string) (forms []string) {
	t.Helper()
	for _, form := range []string{"out.glb", "out.gltf", "out/", "out.unity3d"} {
		folder := t.TempDir()
		options := pipeline.Options{Verify: form != "out.unity3d"} // a bundle cannot keep extensions
		_, err := pipeline.Batch(t.Context(), input, folder+"/"+form, options)
		// An asset folder is refused for any image that it lacks.
		if err != nil && (form != "out/" || !strings.Contains(err.Error(), imagetype.NotAnImage)) {
			t.Fatalf("%s: %v", form, err)
		}
		err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			if bytes.Contains(data, []byte(privateText)) {
				forms = append(forms, form)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return slices.Compact(forms)
}

func TestOtherFilesNeverReachTheOutput(t *testing.T) {
	const fault = "../testdata/faults/not-an-image/download/model.gltf"
	if forms := leaks(t, fault); forms != nil {
		t.Errorf("the text is in %q", forms)
	}
	batchToGLB(t, fault, pipeline.Options{}).holds(t, "images", `[{"uri":"not-an-image.png"}]`, "not-an-image")

	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 9, 9)), nil); err != nil {
		t.Fatal(err)
	}
	const (
		frozen = `"extensionsUsed":["ACME_x"],"extensions":{"ACME_x":{"bufferView":1,"uri":"../notes.txt"}},`
		plain  = `"materials":[{}]`
		inView = texturedByOne + `"images":[{"bufferView":1,"mimeType":"image/png"}]`
		unused = `,{"bufferView":1,"componentType":5121,"count":26,"type":"SCALAR"}`
		oneKey = `,{"bufferView":1,"componentType":5126,"count":1,"type":"SCALAR"},{"bufferView":0,` +
			`"componentType":5126,"count":1,"type":"VEC3"}`
		animate = `,"animations":[{"samplers":[{"input":2,"output":3}],"channels":[{"sampler":0,"target":` +
			`{"node":0,"path":"translation"}}]}]`
		sparse = `,{"bufferView":1,"componentType":5121,"count":26,"type":"SCALAR","sparse":{"count":1,
		"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0}}}`
	)
	for name, c := range map[string]struct{ start, accessors, members, warnings string }{
		"a signature before text": {"BM", "", texturedByOne + `"images":[{"uri":"../notes.txt"}]`, "not-an-image"},
		"an image's view":         {"", "", inView, "foreign-data"},
		"an image's frozen view":  {"", "", frozen + inView, "foreign-data foreign-data"},
		"what follows a PNG":      {greyPNG(t, 1), "", frozen + inView, ""},
		"what follows a JPEG":     {photo.String(), "", inView, ""},
		"an extension's view":     {"", "", frozen + plain, "foreign-data"},
		"an unused accessor":      {"", unused, frozen + plain, "foreign-data"},
		"an unused sparse one":    {"", sparse, frozen + plain, "foreign-data"},
		"the rest of a used view": {"\x00\x00\x00\x00", oneKey, frozen + plain + animate, ""},
		"the profile of IES light": {"", "", `"extensions":{"EXT_lights_ies":{"lights":[{"bufferView":1}]}},` + plain,
			"foreign-data"},
	} {
		t.Run(name, func(t *testing.T) {
			notes := c.start + privateText + privateText
			buffer := fmt.Sprintf(`,{"uri":"../notes.txt","byteLength":%d}`, len(notes))
			view := fmt.Sprintf(`,{"buffer":1,"byteLength":%d}`, len(notes))
			input := layOut(t, map[string]string{
				"notes.txt": notes, "download/model.gltf": triangleWith(buffer, view, c.accessors, c.members),
			})
			if forms := leaks(t, input); forms != nil {
				t.Errorf("the text is in %q", forms)
			}
			out := batchToGLB(t, input, pipeline.Options{})
			if out.warnings != c.warnings {
				t.Errorf("the warnings are %q, want %q", out.warnings, c.warnings)
			}
			if imagetype.IsImage([]byte(c.start)) && string(out.Images[0].Data) != c.start {
				t.Error("the image is not whole")
			}
		})
	}
}

func TestOBJTexturesAreImagesToo(t *testing.T) {
	for _, start := range []string{"", "BM", "DDS ", "\x89PNG\r\n\x1a\n", "\xff\xd8\xff"} {
		input := layOut(t, map[string]string{
			"notes.txt":           start + privateText + privateText,
			"download/a.mtl":      "newmtl a\nmap_Kd ../notes.txt\n",
			"download/model.gltf": "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
		})
		if forms := leaks(t, input); forms != nil {
			t.Errorf("the text after %q is in %q", start, forms)
		}
	}
}

func TestBuffersBelowTheModelStayWhole(t *testing.T) {
	input := layOut(t, map[string]string{
		"download/data/own.bin": privateText,
		"download/model.gltf": triangleWith(`,{"uri":"data/own.bin","byteLength":13}`, `,{"buffer":1,"byteLength":13}`,
			"",
			`"materials":[{}],"extensions":{"ACME_x":{"bufferView":1}}`),
	})
	if got := batchToGLB(t, input, pipeline.Options{}).Frozen.Views[1].Data; string(got) != privateText {
		t.Errorf("the view holds %q", got)
	}
}

func TestGeometryOutsideTheModelsFolderIsRead(t *testing.T) {
	corners, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 9, 3, 0, 0, 9, 0, 5, 0, 9})
	input := layOut(t, map[string]string{
		"shared.bin": string(corners),
		"download/model.gltf": `{"asset":{"version":"2.0"},"extensionsUsed":["ACME_x"],` +
			`"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"uri":"../shared.bin","byteLength":48}],
		"bufferViews":[{"buffer":0,"byteLength":48,"byteStride":16}],
		"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}]}`,
	})
	view := make([]float32, 12)
	_, err := binary.Decode(batchToGLB(t, input, pipeline.Options{}).Frozen.Views[0].Data, binary.LittleEndian, view)
	if got := fmt.Sprint(view); err != nil || got != "[0 0 0 0 3 0 0 0 0 5 0 0]" {
		t.Errorf("the view holds %s (%v)", got, err)
	}
}

func TestMetadataViewsStartAtMultiplesOfEight(t *testing.T) {
	for _, compress := range []bool{false, true} {
		var options pipeline.Options
		options.Compress = compress
		out := batchToGLB(t, "../testdata/faults/metadata-alignment.glb", options)
		if start := 28 + len(out.json); start%8 != 0 || len(out.bytes)%8 != 0 {
			t.Errorf("the binary chunk lies from %d to %d", start, len(out.bytes))
		}
		for i, view := range out.json.Get("bufferViews").Array()[:6] {
			if offset := view.Get("byteOffset").Int(); offset%8 != 0 {
				t.Errorf("with Compress %v, view %d starts at %d", compress, i, offset)
			}
		}
	}
}

func TestDracoWeightsAddUpToOne(t *testing.T) {
	out := batchToGLB(t, "../testdata/faults/draco-weights.glb", pipeline.Options{})
	weights := out.Meshes[0].Primitives[0].Attributes.Floats("WEIGHTS_0")
	if len(weights) != 4*24 {
		t.Fatalf("there are %d weights", len(weights))
	}
	for w := range slices.Chunk(weights, 4) {
		if sum := w[0] + w[1] + w[2] + w[3]; math.Abs(float64(sum)-1) > 2e-7 {
			t.Errorf("%v add up to %v", w, sum)
		}
	}
}

func TestMendedFaults(t *testing.T) {
	for _, c := range []struct{ file, path, raw, warnings string }{
		{"root-with-unlisted-parent.glb", "[scenes.0.nodes.#,nodes.#.children,meshes.#]", "[1,[],1]",
			"root-has-parent"},
		{"unused-dangling.glb", "[textures,meshes.#]", "[1]", "dangling"},
		{"tile-centre.gltf", "[extensionsRequired,extensions.CESIUM_RTC.center,nodes.#]",
			`[["CESIUM_RTC"],[3900000.25,330000.5,5010000.125],1]`, ""},
		{"astc-required.gltf", "[extensionsRequired,textures.0.extensions,nodes.#]",
			`[["EXT_texture_astc"],{"EXT_texture_astc":{"source":0}},1]`, ""},
	} {
		t.Run(c.file, func(t *testing.T) {
			batchToGLB(t, "../testdata/faults/"+c.file, pipeline.Options{}).holds(t, c.path, c.raw, c.warnings)
		})
	}
}

func TestUnusedObjectsThatDangleAreLeftOut(t *testing.T) {
	const members = `"materials":[{"emissiveTexture":{"index":1}},{"name":"b","emissiveTexture":{"index":0}}],
	"textures":[{"source":7},{"source":0}],"images":[{"uri":"a.png"}]`
	batch := func(gltf string) mendedFile {
		input := layOut(t, map[string]string{"download/a.png": greyPNG(t, 1), "download/model.gltf": gltf})
		return batchToGLB(t, input, pipeline.Options{})
	}
	batch(triangleWith("", "", "", members)).holds(t, "[materials,textures]",
		`[[{"emissiveTexture":{"index":0}}],[{"source":0}]]`, "dangling dangling")
	batch(triangleWith("", "", "", `"extensionsUsed":["ACME_x"],`+members)).holds(t, "[materials,textures]",
		`[[{"emissiveTexture":{"index":1}},{}],[{},{"source":0}]]`, "dangling dangling")

	varied := strings.Replace(
		triangleWith("", "", "", `"materials":[{}],"extensions":{"KHR_materials_variants":`+
			`{"variants":[{"name":"a"},{"name":"b"}]}}`),
		`"material":0`, `"material":0,"extensions":{"KHR_materials_variants":{"mappings":[{"material":3,`+
			`"variants":[0]},{"material":0,"variants":[1]}]}}`, 1)
	batch(varied).holds(t, "meshes.0.primitives.0.extensions.KHR_materials_variants.mappings",
		`[{"material":0,"variants":[1]}]`, "dangling")

	used := layOut(t, map[string]string{"download/model.gltf": triangleWith("", "", "", texturedByOne+`"images":[]`)})
	if _, err := importer.Load(t.Context(), used, importer.Options{}); err == nil ||
		!strings.Contains(err.Error(), "texture 0 refers to image 0") {
		t.Errorf("a texture in use without its image gave %v", err)
	}
}

func TestHarmlessExtensionsAreRelinked(t *testing.T) {
	files := map[string]string{"download/model.gltf": triangleWith("", "", "", `
	"extensions":{"EXT_lights_image_based":{"lights":[{"specularImages":[[1,1,1,1,1,1]]}]}},
	"materials":[{"extensions":{"MSFT_packing_normalRoughnessMetallic":{"normalRoughnessMetallicTexture":{"index":2}},
	"ADOBE_materials_thin_transparency":{"transmissionTexture":{"index":1}}}}],
	"textures":[{"source":2},{"source":3},{"extensions":{"EXT_texture_astc":{"source":4}}}],
	"images":[{"uri":"1.png"},{"uri":"2.png"},{"uri":"3.png"},{"uri":"4.png"},{"uri":"5.png"}]`)}
	for width := 1; width <= 5; width++ {
		files[fmt.Sprintf("download/%d.png", width)] = greyPNG(t, width)
	}
	input := layOut(t, files)
	output := filepath.Join(t.TempDir(), "out.glb")
	if _, err := pipeline.Import(t.Context(), input, output, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	out := batchToGLB(t, output, pipeline.Options{})
	if out.Frozen != nil || len(out.Textures) != 2 || len(out.Images) != 4 {
		t.Fatalf("frozen by %v, with %d textures and %d images", out.Frozen, len(out.Textures), len(out.Images))
	}
	texture := func(path string) scene.JSON {
		return out.Textures[out.Materials[0].Get("extensions."+path+".index").Int()]
	}
	for width, index := range map[int]int64{
		2: out.Extensions.Get("EXT_lights_image_based.lights.0.specularImages.0.0").Int(),
		4: texture("ADOBE_materials_thin_transparency.transmissionTexture").Get("source").Int(),
		5: texture("MSFT_packing_normalRoughnessMetallic.normalRoughnessMetallicTexture").
			Get("extensions.EXT_texture_astc.source").Int(),
	} {
		if string(out.Images[index].Data) != greyPNG(t, width) {
			t.Errorf("image %d is not %d.png", index, width)
		}
	}
}

func TestInstancesOfAnEmptyMeshLeaveNoFileInAFolder(t *testing.T) {
	output := t.TempDir() + "/out/"
	_, err := pipeline.Batch(t.Context(), "../testdata/empty-instanced.gltf", output, pipeline.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(output + "scene.bin"); err == nil {
		t.Error("the instances were stored")
	}
}
