package gltf_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// list returns n elements with commas between them. A # in element becomes its number.
func list(n int, element string) string {
	elements := make([]string, n)
	for i := range elements {
		elements[i] = strings.ReplaceAll(element, "#", fmt.Sprint(i))
	}
	return strings.Join(elements, ",")
}

func TestPastALimitTheRefusalTakesLittleMemory(t *testing.T) {
	const primitive, many = `{"attributes":{"POSITION":0}}`, `{"bufferView":1,"componentType":5126,"count":30000,` +
		`"type":"VEC3"}`
	placed := func(accessor, mesh string, nodes int, node string) string {
		return `"accessors":[` + accessor + `],"meshes":[{` + mesh + `}],"nodes":[` + list(nodes,
			`{"mesh":0`+node+`}`) + `]`
	}
	primitives := func(n int) string { return `"primitives":[` + list(n, primitive) + `]` }
	deep := strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000)
	for _, c := range [][2]string{
		{"limit of 8388608 primitives on nodes", placed(cornersAccessor, primitives(3000), 3000, "")},
		{
			"limit of 16777216 instances",
			placed(many, primitives(30), 20, `,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":0}}}`),
		},
		{"limit of 1024 scenes", `"nodes":[{}],"scenes":[` + list(1025, `{"nodes":[0]}`) + `]`},
		{
			"in all scenes together",
			placed(cornersAccessor, primitives(1000), 40, "") + `,"scenes":[` + list(1000,
				`{"nodes":[`+list(40, "#")+`]}`) + `]`,
		},
		{"skinned and morphed vertices", placed(many, primitives(400), 400, `,"skin":0`) + `,"skins":[{"joints":[0]}]`},
		{
			"bytes of extras", placed(cornersAccessor, primitives(1)+`,"extras":"`+strings.Repeat("x", 300_000)+`"`,
				4000, ""),
		},
		{
			"limit of 256 attributes",
			placed(cornersAccessor, `"primitives":[{"attributes":{`+list(257, `"_#":0`)+`}}]`, 1, ""),
		},
		{"limit of 256 textures", `"textures":[{}],"materials":[{` + list(257, `"texture#":{"index":0}`) + `}]`},
		{"the same data over and over", `"accessors":[` + list(1000, many) + `]`},
		{"the same data over and over", `"images":[` + list(1000, `{"bufferView":1}`) + `]`},
		{
			"the same data over and over",
			`"accessors":[` + many + `],"meshes":[{"primitives":[` + list(1000,
				`{"attributes":{"POSITION":0,"_#":0}}`) + `]}]`,
		},
		{"limit of 128 levels", `"extras":` + deep[199_800:200_200]},
		{"limit of 128 levels", `"nodes":[{"acme":` + deep[199_800:200_200] + `}]`},
		{"depth", `"acme":` + deep},
		{"limit of 16777216 objects", `"skins":[` + strings.Repeat("{},", 1<<24) + `{}]`},
	} {
		file := []byte(document(c[1], corners, make([]float32, 90_000)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := decode(t, file, nil)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("got %v, want %q", err, c[0])
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 32<<20+2*uint64(len(file)) {
			t.Errorf("%s: refusing %d bytes took %d", c[0], len(file), taken)
		}
	}
}

func TestNamingAFileAgainAllowsNoMore(t *testing.T) {
	data := make([]byte, 1000)
	file := `{"asset":{"version":"2.0"},"buffers":[` + list(1000, `{"uri":"a.bin","byteLength":1000}`) + `],
		"accessors":[{"componentType":5126,"count":1e8,"type":"SCALAR"}]}`
	_, _, err := gltf.Decode(t.Context(), []byte(file), func(string) ([]byte, error) { return data, nil })
	want(t, "the error", err, "accessor 0: it claims 100000000 elements, far more than the file has data for")
}

// unmade is lazy geometry that must never be made.
type unmade struct{ scene.Recipe }

func (unmade) Bounds() aabb.Box { return aabb.Box{} }

func TestPastFourGiBOnlySideFilesServe(t *testing.T) {
	s := scene.New()
	for range 9 {
		positions := &scene.Accessor{Array: vertexfmt.Array{Format: vertexfmt.Float(3), Count: 40_000_000, Stride: 12}}
		geometry := &scene.Geometry{
			Attributes: scene.Attributes{{Semantic: attrib.Position, Accessor: positions}}, Recipe: unmade{},
		}
		s.Meshes = append(s.Meshes, scene.Mesh{
			Primitives: []scene.Primitive{{Geometry: geometry, Material: scene.None}},
		})
	}
	file, err := gltf.Arrange(t.Context(), s, gltf.GLB, gltf.Options{})
	must(t, err)
	_, _, err = file.GLBWriter()
	want(t, "the error", err,
		"it would take 4.0 GiB, and a .glb holds at most 4 GiB; write a .gltf instead, or set --size-limit")

	file, err = gltf.Arrange(t.Context(), s, gltf.SideFiles, gltf.Options{})
	must(t, err)
	want(t, "the buffers", file.BufferSizes(), "[960000000 960000000 960000000 960000000 480000000]")
}
