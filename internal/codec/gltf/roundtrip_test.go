package gltf_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	library "github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// document returns a .gltf with some members, a buffer view for each of views
// (slices of numbers), and as many buffers.
func document(members string, views ...any) string {
	var buffers, bufferViews []string
	for i, values := range views {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		buffers = append(buffers, fmt.Sprintf(`{"byteLength":%d,"uri":"data:application/gltf-buffer;base64,%s"}`,
			len(data), base64.StdEncoding.EncodeToString(data)))
		bufferViews = append(bufferViews, fmt.Sprintf(`{"buffer":%d,"byteLength":%d}`, i, len(data)))
	}
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[%s],"bufferViews":[%s],%s}`,
		strings.Join(buffers, ","), strings.Join(bufferViews, ","), members)
}

var corners = []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}

const (
	cornersAccessor = `{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}`
	oneTriangle     = `"accessors":[` + cornersAccessor + `],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}]`
)

func decode(t *testing.T, data []byte, files fstest.MapFS) (*scene.Scene, []diag.Message, error) {
	s, messages, err := gltf.Decode(t.Context(), data,
		func(uri string) ([]byte, error) { return fs.ReadFile(files, uri) })
	if err == nil {
		err = validate.Scene(t.Context(), s)
	}
	return s, messages, err
}

// encode returns the file, its JSON and its side files.
func encode(t *testing.T, s *scene.Scene, form gltf.Form) (file, json []byte, files fstest.MapFS) {
	t.Helper()
	arranged, err := gltf.Arrange(t.Context(), s, form, gltf.Options{})
	must(t, err)
	if form == gltf.GLB {
		var glb bytes.Buffer
		_, write, err := arranged.GLBWriter()
		must(t, err)
		must(t, write(t.Context(), &glb))
		return glb.Bytes(), arranged.JSON(nil, nil), nil
	}
	files = fstest.MapFS{}
	var buffers, images []string
	for i := range arranged.BufferSizes() {
		var buffer bytes.Buffer
		must(t, arranged.WriteBuffer(t.Context(), i, &buffer))
		buffers = append(buffers, fmt.Sprint(i, ".bin"))
		files[buffers[i]] = &fstest.MapFile{Data: buffer.Bytes()}
	}
	for i, image := range s.Images {
		images = append(images, fmt.Sprint(i, ".png"))
		files[images[i]] = &fstest.MapFile{Data: image.Data}
	}
	json = arranged.JSON(buffers, images)
	return json, json, files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T any](t *testing.T, what string, got T, text string) {
	t.Helper()
	if fmt.Sprint(got) != text {
		t.Errorf("%s is %v, want %s", what, got, text)
	}
}

// trip is a file after it has gone through both forms.
type trip struct {
	*scene.Scene
	t        *testing.T
	json     []byte
	library  library.Document // as another reader sees it
	warnings []string         // the IDs, on first reading
}

func roundTrip(t *testing.T, source string) *trip {
	t.Helper()
	s, messages, err := decode(t, []byte(source), nil)
	must(t, err)
	r := &trip{t: t}
	for _, message := range messages {
		r.warnings = append(r.warnings, message.ID)
	}
	for _, form := range []gltf.Form{gltf.GLB, gltf.SideFiles, gltf.GLB} {
		file, json, files := encode(t, s, form)
		s, _, err = decode(t, file, files)
		must(t, err)
		r.Scene, r.json, r.library = s, json, library.Document{}
		must(t, library.NewDecoderFS(bytes.NewReader(file), files).Decode(&r.library))
	}
	return r
}

// holds checks the JSON at a path, byte for byte.
func (r *trip) holds(path, raw string) {
	r.t.Helper()
	want(r.t, path, gjson.GetBytes(r.json, path).Raw, raw)
}

func TestGraphIsWrittenAsItWasRead(t *testing.T) {
	for member, value := range map[string]string{
		"scenes": `[{"name":"Tür \"1\"","nodes":[0,1]},{"nodes":[1]},{}]`,
		"nodes": `[{"scale":[0,0,0]},{"matrix":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]},` +
			`{"matrix":[1,0,0,0,0.5,1,0,0,0,0,-1,0,1,2,3,1]},` +
			`{"translation":[4.123456789123457e+06,0.1,-1e-07],"rotation":[0,0.6,0,0.8],"children":[2]}]`,
		"cameras": `[{"type":"perspective","perspective":{"yfov":0.70,"znear":1E-1}},{"type":"orthographic",` +
			`"orthographic":{"xmag":1,"ymag":1,"zfar":9,"znear":0}}]`,
		"materials": `[{"alphaMode":"DITHER","pbrMetallicRoughness":{"metallicFactor":0,"shine":1.0},` +
			`"alphaCutoff":0.5},{}]`,
		"samplers": `[{"wrapS":33069,"magFilter":9729}]`,
		"extras":   `{"z":9007199254740993,"a":1.0,"none":null,"text":"\u00e9<&>"}`,
	} {
		source := fmt.Sprintf(`%q:%s`, member, value)
		if member == "scenes" {
			source += `,"nodes":[{},{}]`
		}
		roundTrip(t, document(source)).holds(member, value)
	}
}

func TestExtrasAndUnknownMembersSurviveEverywhere(t *testing.T) {
	source := document(
		`@,"scenes":[{@}],"nodes":[{@}],"images":[{"uri":"data:image/png;base64,iVBORw==",@}],
		"textures":[{"source":0,@}],
		"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3",@},{"bufferView":1,
		"componentType":5126,"count":3,"type":"SCALAR"}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0}},{"attributes":{"POSITION":0},@}],@}],
		"skins":[{"joints":[0],@}],
		"animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"scale",@},@}],
		"samplers":[{"input":1,"output":0,@}],@}]`, corners, []float32{0, 1, 2})
	for _, member := range [][2]string{
		{"extras", `{"id":9007199254740993, "f":1.0}`}, {"extras", `null`}, {"extras", `"text"`},
		{"extensions", `{"ACME_thing":{"accessor":1}}`},
		{"acme", `[1.50,{}]`}, {"Extras", `7`}, {"NAME", `"x"`},
	} {
		r := roundTrip(t, strings.ReplaceAll(source, "@", fmt.Sprintf("%q:%s", member[0], member[1])))
		for _, owner := range []string{
			"", "scenes.0.", "nodes.0.", "images.0.", "textures.0.", "accessors.0.", "meshes.0.",
			"meshes.0.primitives.1.", "skins.0.",
			"animations.0.", "animations.0.channels.0.", "animations.0.channels.0.target.", "animations.0.samplers.0.",
		} {
			r.holds(owner+member[0], member[1])
		}
		r.holds("meshes.0.primitives.0", `{"attributes":{"POSITION":0}}`)
	}
}

func TestKeysInAnotherCaseAreNotGLTFs(t *testing.T) {
	s, _, err := decode(t, []byte(document(oneTriangle+`,"nodes":[{"MESH":0,"Scale":"large","Name":"x"}]`, corners)),
		nil)
	must(t, err)
	_, json, _ := encode(t, s, gltf.GLB)
	want(t, "the node", gjson.GetBytes(json, "nodes.0").Raw, `{"MESH":0,"Scale":"large","Name":"x"}`)
}

func TestAccessorsKeepTheirValues(t *testing.T) {
	source := document(`"accessors":[
		{"bufferView":0,"componentType":5122,"count":3.0,"type":"VEC3"},
		{"bufferView":0,"byteOffset":8e0,"componentType":5123,"normalized":true,"count":3,"type":"VEC2"},
		{"bufferView":1,"componentType":5120,"count":3,"type":"SCALAR"},
		{"bufferView":2,"componentType":5121,"count":3,"type":"MAT2"},
		{"componentType":5126,"count":3,"type":"VEC3"},
		{"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":1,"indices":{"bufferView":3,
		"componentType":5121},"values":{"bufferView":4}}},
		{"bufferView":5,"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":1,"indices":{"bufferView":3,
		"componentType":5121},"values":{"bufferView":4}}},
		{"bufferView":3,"componentType":5121,"count":3,"type":"SCALAR"}],
		"meshes":[{"weights":[0.25,0,1],"primitives":[{"mode":6,"indices":7,"attributes":{"POSITION":0,
		"TEXCOORD_0":1,"_ID":2,"_M":3},
			"targets":[{"POSITION":4},{"POSITION":5},{"POSITION":6}]}]}],"nodes":[{"mesh":0,"weights":[1,0.5,0]}]`,
		[]int16{-5, 0, 0, 99, 0, -1, 7, 1, 0, 99, -1, 0, 0, 0, 300, 99, 0, 0}, []int8{-128, 0, 127},
		[]byte{1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0, 7, 8, 0, 0, 9, 10, 0, 0, 11, 12, 0, 0}, []byte{2, 1, 0},
		[]float32{7, 8, 9}, corners)
	r := roundTrip(t, strings.Replace(source, `{"buffer":0,`, `{"buffer":0,"byteStride":12,`, 1))
	p := r.Meshes[0].Primitives[0]
	want(t, "the positions", p.Positions(), "[-5 0 0 7 1 0 0 0 300]")
	want(t, "the UVs", p.Attributes.Floats("TEXCOORD_0"), "[0 1 1 0 0 0]")
	want(t, "the bytes", p.Attributes.Floats("_ID"), "[-128 0 127]")
	want(t, "the last matrix", p.Attributes.Get("_M").Element(2), "[9 10 0 0 11 12 0 0]")
	want(t, "the indices", arrays.AppendIndices(nil, p.Indices.Array), "[2 1 0]")
	for i, values := range []string{"[0 0 0 0 0 0 0 0 0]", "[0 0 0 0 0 0 7 8 9]", "[0 0 0 1 0 0 7 8 9]"} {
		want(t, "a target", p.Targets[i].Floats("POSITION"), values)
	}
	r.holds("[meshes.0.weights,nodes.0.weights,extensionsRequired]", `[[0.25,0,1],[1,0.5,0],["KHR_mesh_quantization"]]`)

	seen := r.library.Meshes[0].Primitives[0]
	positions, sparse := r.library.Accessors[seen.Attributes["POSITION"]],
		r.library.Accessors[seen.Targets[1]["POSITION"]]
	want(t, "the mode", seen.Mode == library.PrimitiveTriangleFan, "true")
	want(t, "the bounds", [][]float64{positions.Min, positions.Max, sparse.Max}, "[[-5 0 0] [7 1 300] [7 8 9]]")
	want(t, "the sparse count", sparse.Sparse.Count, "1")
	view := r.library.BufferViews[*positions.BufferView]
	want(t, "the second position's bytes", r.library.Buffers[0].Data[view.ByteOffset+view.ByteStride:][:6],
		"[7 0 1 0 0 0]")
}

func TestEveryModeSurvives(t *testing.T) {
	for mode := range 7 {
		r := roundTrip(t, document(strings.Replace(oneTriangle, `{"attributes"`,
			fmt.Sprintf(`{"mode":%d,"attributes"`, mode), 1), corners))
		want(t, "the mode", r.library.Meshes[0].Primitives[0].Mode.String(),
			strings.Fields("POINTS LINES LINE_LOOP LINE_STRIP TRIANGLES TRIANGLE_STRIP TRIANGLE_FAN")[mode])
	}
}

func TestSkinsAnimationsAndInstances(t *testing.T) {
	const channels = `[{"sampler":0,"target":{"path":"pointer",` +
		`"extensions":{"KHR_animation_pointer":{"pointer":"/nodes/1/scale"}}}},{"sampler":1,"target":{"node":1,` +
		`"path":"translation"}}]`
	r := roundTrip(t,
		document(`"accessors":[`+cornersAccessor+`,{"bufferView":1,"componentType":5126,"count":1,"type":"MAT4"},
		{"bufferView":1,"byteOffset":48,"componentType":5126,"count":3,"type":"SCALAR"},{"bufferView":1,
		"byteOffset":52,"componentType":5126,"count":1,"type":"SCALAR"}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
		"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0},"extras":1}}},{}],
		"skins":[{"name":"rig","joints":[1],"skeleton":1,"inverseBindMatrices":1}],
		"animations":[{"name":"go","channels":`+channels+
			`,"samplers":[{"input":2,"output":0,"interpolation":"STEP"},{"input":3,"output":0,`+
			`"interpolation":"CUBICSPLINE"}]}]`,
			corners, []float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1}))
	r.holds("animations.0.channels", channels)
	r.holds("animations.0.samplers.#.interpolation", `["STEP","CUBICSPLINE"]`)
	r.holds("extensionsUsed", `["EXT_mesh_gpu_instancing","KHR_animation_pointer"]`)
	r.holds("nodes.0.extensions.EXT_mesh_gpu_instancing.extras", "1")
	want(t, "the binds", r.Skins[0].InverseBinds.Floats(), "[1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1]")
	want(t, "the instances", r.Nodes[0].Instances.Floats("TRANSLATION"), "[0 0 0 1 0 0 0 1 0]")
	skin, times := r.library.Skins[0], r.library.Accessors[r.library.Animations[0].Samplers[0].Input]
	want(t, "the skin", fmt.Sprint(skin.Name, skin.Joints, *skin.Skeleton,
		r.library.Accessors[*skin.InverseBindMatrices].Type), "rig[1] 1 MAT4")
	want(t, "the span of the times", append(times.Min, times.Max...), "[4 6]")
}

func TestImagesOfAnyDataURI(t *testing.T) {
	r := roundTrip(t, document(
		`"images":[{"uri":"DATA:image/webp;BASE64,UklGRgAAAABXRUJQ"},{"uri":"data:image/svg+xml,%3Csvg%2F%3E"},
		{"uri":"data:application/octet-stream;base64,%2F9j%2FwAARCA=="},{"bufferView":0,"mimeType":"image/jpeg"}]`,
		[]byte("\x89PNG")))
	r.holds("images.#.mimeType", `["image/webp","image/svg+xml","image/jpeg","image/png"]`)
	want(t, "the second image", string(r.Images[1].Data), "<svg/>")
}

func TestUnknownExtensionsKeepEveryNumber(t *testing.T) {
	r := roundTrip(t, document(`"extensionsUsed":["ACME_nav"],"extensions":{"ACME_nav":{"bufferView":2,"accessor":2}},
		"accessors":[`+cornersAccessor+
		`,{"bufferView":1,"componentType":5126,"count":0,"type":"SCALAR"},{"bufferView":2,"byteOffset":2,`+
		`"componentType":5123,"count":1,"type":"SCALAR"}]`,
		corners, []byte{}, []uint16{41, 42}))
	want(t, "the view", r.Frozen.Views[2].Data, "[41 0 42 0]")
	want(t, "the accessor", r.Frozen.Accessors[2].Floats(), "[42]")
	r.holds("[accessors.#.count,bufferViews.1.byteLength]", "[[3,1,1],4]")
}
