package gltf_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
)

var nan = float32(math.NaN())

func TestFaultsThatEnginesPutUpWith(t *testing.T) {
	for name, c := range map[string]struct{ members, path, raw, warnings string }{
		"a scene lists a child too": {
			`"scenes":[{"nodes":[2,0,1,0]}],"nodes":[{"children":[1,1]},{"children":[2]},{}]`, "[scenes,nodes.0]",
			`[[{"nodes":[0]}],{"children":[1]}]`,
			"node-twice node-twice node-twice node-twice",
		},
		"roots below nodes in no scene": {
			`"scenes":[{"nodes":[3,1]}],"nodes":[{"children":[1,4],"scale":[2,2,2]},{"children":[2]},` +
				`{"children":[3]},{},{}]`,
			"[scenes,nodes.0.children]", `[[{"nodes":[1]}],[4]]`, "root-has-parent node-twice",
		},
		"-1 for no index": {
			`"scene":-1,"nodes":[{"mesh":-1,"skin":-1,"camera":-1}],"textures":[{"sampler":-1,"source":-1}],
			"materials":[{"normalTexture":{"index":-1},"name":"a"}],
			"accessors":[` + cornersAccessor +
				`],"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":-1},"indices":-1,"material":-1,` +
				`"mode":-1}]}]`,
			"[scene,nodes,textures,materials,meshes.0.primitives]",
			`[[{}],[{}],[{"name":"a"}],[{"attributes":{"POSITION":0}}]]`, "",
		},
		"null and [] for nothing": {
			`"nodes":[{"name":null,"children":[],"extensions":null},{"extensions":[],"mesh":null}],"skins":null,` +
				`"images":[]`, "[nodes,skins,images]", `[[{},{}]]`, "",
		},
		"empty primitives": {
			`"accessors":[` + cornersAccessor +
				`,{"bufferView":1,"componentType":5123,"count":0,"type":"SCALAR"},{"componentType":5126,"count":0,
				"type":"VEC3"}],
			"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1},{"attributes":{"POSITION":2}},
			{"attributes":{}},{"attributes":{"POSITION":0,"NORMAL":2}}]}]`,
			"[meshes,accessors.#.count]", `[[{"primitives":[{"attributes":{"POSITION":0}}]}],[3]]`, "",
		},
		"a mesh without primitives": {
			`"meshes":[{"name":"void","primitives":[]}],"nodes":[{"name":"a","mesh":0}]`,
			"[nodes,meshes.0.name,meshes.0.primitives.#]", `[[{"name":"a"}],"void",1]`, "",
		},
		"no instances": {
			`"accessors":[` + cornersAccessor +
				`,{"componentType":5126,"count":0,"type":"VEC3"}],
				"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
			"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":1}}}}]`, "nodes", `[{}]`,
			"no-instances",
		},
		"animations without keys": {
			`"accessors":[` + cornersAccessor +
				`,{"componentType":5126,"count":0,"type":"SCALAR"},{"componentType":5126,"count":1,
				"type":"SCALAR"}],"nodes":[{}],
			"animations":[{"name":"none"},{"samplers":[{"input":1,"output":0},{"input":2,"output":0}],
			"channels":[{"sampler":0,"target":{"node":0,"path":"scale"}},{"sampler":1,"target":{"node":0,
			"path":"translation"}}]}]`,
			"animations.#.channels", `[[{"sampler":0,"target":{"node":0,"path":"translation"}}]]`,
			"no-keys no-channels",
		},
		"an empty animation whose number may matter": {
			`"extensionsUsed":["ACME_x"],"animations":[{"name":"none"}]`, "animations.0.[name,channels]",
			`["none",[{"sampler":0,"target":{"path":"translation"}}]]`, "",
		},
		"an empty image": {
			`"images":[{"bufferView":1,"mimeType":"image/png"}]`, "bufferViews.#(byteLength==0)", "", "image-empty",
		},
		"Latin-1": {
			"\"nodes\":[{\"name\":\"T\xfcr\",\"extras\":\"\xe9\"}]", "nodes",
			"[{\"name\":\"T\ufffdr\",\"extras\":\"\ufffd\"}]", "not-utf8",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := roundTrip(t, document(c.members, corners, []byte{}))
			r.holds(c.path, c.raw)
			want(t, "the warnings", strings.Join(r.warnings, " "), c.warnings)
		})
	}
}

func TestNaNThatOnlyShadesIsReplaced(t *testing.T) {
	for _, pin := range []string{"", `"extensionsUsed":["ACME_x"],`} {
		r := roundTrip(t, document(
			pin+`"accessors":[`+cornersAccessor+`,{"bufferView":1,"componentType":5126,"count":3,"type":"VEC3"},
			{"bufferView":2,"componentType":5126,"count":3,"type":"VEC2"},{"bufferView":2,"componentType":5126,
			"count":3,"type":"SCALAR"}],
			"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2,"_BITS":3}}]}]`,
			corners, []float32{0, 0, 1, 0, 0, -1, 0, 0, nan}, []float32{float32(math.Inf(1)), 1, 2, 3, 4, 5}))
		attributes := r.Meshes[0].Primitives[0].Attributes
		want(t, "the normals", attributes.Floats("NORMAL"), "[0 0 1 0 0 -1 0 1 0]")
		want(t, "the UVs", attributes.Floats("TEXCOORD_0"), "[0 0 2 3 4 5]")
		want(t, "the custom values", attributes.Floats("_BITS"), "[+Inf 1 2]")
		want(t, "the warnings", r.warnings, "[not-finite not-finite]")
	}
}

func skinned(weight float32) string {
	return document(`"accessors":[`+cornersAccessor+
		`,{"bufferView":1,"componentType":5121,"count":3,"type":"VEC4"},{"bufferView":2,"componentType":5126,
		"count":3,"type":"VEC4"}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2}}]}],
		"nodes":[{"mesh":0,"skin":0},{},{}],"skins":[{"joints":[1,2]}]`,
		corners, []byte{1, 255, 255, 255, 0, 0, 0, 0, 0, 1, 2, 0},
		[]float32{1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, weight, 0})
}

func TestWeightlessJointsOutOfRangeBecomeZero(t *testing.T) {
	joints := roundTrip(t, skinned(0)).Meshes[0].Primitives[0].Attributes.Get("JOINTS_0")
	want(t, "the joints", joints.Data, "[1 0 0 0 0 0 0 0 0 1 0 0]")
}

func TestContainersThatAreALittleOff(t *testing.T) {
	s, _, err := decode(t, []byte(document(oneTriangle, corners)), nil)
	must(t, err)
	glb, json, _ := encode(t, s, gltf.GLB)
	withLength := func(file []byte, length int) []byte {
		return slices.Concat(file[:8], binary.LittleEndian.AppendUint32(nil, uint32(length)), file[12:])
	}
	junk := slices.Concat(glb, []byte("trailing junk"))
	for name, file := range map[string][]byte{
		"trailing bytes":           junk,
		"junk within the length":   withLength(junk, len(junk)),
		"a length without headers": withLength(glb, len(glb)-28),
		"zeros after the JSON": slices.Concat(glb[:12], binary.LittleEndian.AppendUint32(nil, uint32(len(json)+3)),
			[]byte("JSON"), json, []byte{0, 0, 0}, glb[len(glb)-44:]),
		"a byte order mark, spaces": []byte("\ufeff\r\n " + document(oneTriangle, corners) + strings.Repeat(" ", 5000)),
	} {
		if name == "zeros after the JSON" {
			file = withLength(file, len(file))
		}
		if s, _, err := decode(t, file, nil); err != nil || !gltf.Recognize(file) {
			t.Errorf("%s: %v", name, err)
		} else {
			want(t, name, s.Meshes[0].Primitives[0].Positions(), "[0 0 0 1 0 0 0 1 0]")
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	with := func(members string) string { return document(members, corners, []float32{0, nan, 0}) }
	accessor := func(members string) string { return with(`"accessors":[{` + members + `}]`) }
	for _, c := range [][2]string{
		{`{"nodes":[]}`, "no asset.version"},
		{
			`{"asset":{"version":"2.0"},"buffers":[null],"bufferViews":[{"buffer":0,"byteLength":4}]}`,
			"buffer 0 has no data",
		},
		{
			`{"asset":{"version":"2.0"},"buffers":[{"uri":"data:,a","byteLength":1099511627776}]}`,
			"should have 1099511627776 bytes, but has 1",
		},
		{`{"asset":{"version":"2.0"},"buffers":[{"uri":"data:,a","byteLength":-4}]}`, "should have -4 bytes"},
		{
			`{"asset":{"version":"2.0"},"buffers":[{"uri":"data:;base64,!","byteLength":1}]}`,
			"buffer 0: its data URI is damaged",
		},
		{
			accessor(`"bufferView":0,"componentType":5124,"count":1,"type":"VEC3"`),
			"accessor 0: 5124 is not a component type",
		},
		{accessor(`"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"`), "4 elements do not fit the 36 bytes"},
		{accessor(`"bufferView":0,"componentType":5126,"count":1.5,"type":"VEC3"`), "1.5 is not a count"},
		{accessor(`"componentType":5126,"count":1e12,"type":"VEC3"`), "far more than the file has data for"},
		{with(`"meshes":[{"primitives":[{"mode":7}]}]`), "7 is not a primitive mode"},
		{with(`"nodes":[{"name":"a","scale":[2]}]`), `node 0 "a": translation and scale need 3 numbers`},
		{with(`"nodes":[{"mesh":-3}]`), "node 0 refers to a mesh by a number that is no index"},
		{with(`"nodes":[{"children":[2]},{"children":[2]},{}]`), "node 2 is listed as a child twice"},
		{with(`"nodes":[{"children":[1]},{}],"scenes":[{"nodes":[1]},{"nodes":[0]}]`), "scene 0 lists node 1"},
		{with(`"nodes":[{}],"skins":[{"joints":[0,4]}]`), "skin 0 refers to node 4, but there are 1 nodes"},
		{with(`"skins":[{"joints":[]}]`), "skin 0 has no joints"},
		{
			with(`"nodes":[{"scale":[1e20,1,1],"children":[1]},{"name":"a","scale":[1,1,1e20]}]`),
			`node 1 "a" is scaled or moved past the limit of 1e+36`,
		},
		{with(`"nodes":[{"translation":[0,-1e39,0]}]`), "node 0 is scaled or moved past"},
		{
			document(oneTriangle+`,"nodes":[{"mesh":0,"scale":[1e19,1,1]}]`, []float32{0, 0, 0, 1, 0, 0, -2e18, 0, 0}),
			"node 0 is scaled",
		},
		{with(`"materials":[null]`), "material 0 is not a JSON object"},
		{
			with(`"textures":[{}],"materials":[{"normalTexture":{"index":0},"normalTexture":{"index":1}}]`),
			"material 0 refers to texture 1",
		},
		{skinned(0.1), "mesh 0: JOINTS_0 gives weight to joint 2, but its skin has 2 joints"},
		{with(
			`"accessors":[{"bufferView":0,"componentType":5126,"count":1,"type":"SCALAR"},{"bufferView":1,
			"componentType":5126,"count":1,"type":"VEC3"}],
			"animations":[{"name":"go","samplers":[{"input":0,"output":1}]}]`),
			`animation 0 "go": a key's value holds NaN`},
	} {
		if _, _, err := decode(t, []byte(c[0]), nil); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}
