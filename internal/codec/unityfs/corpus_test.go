package unityfs

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// The facts that another reader found in the bundles of the corpus.
type (
	bundleFacts struct {
		Unity     string
		Version   int    `json:"serialized_version"`
		Name      string `json:"bundle_name"`
		Platform  Platform
		Objects   int
		Nodes     []nodeFacts
		Container []entryFacts
		Meshes    []meshFacts
	}
	nodeFacts struct {
		Name string
		Size int
	}
	entryFacts struct {
		Key   string
		ID    int64 `json:"path_id,string"`
		Index int32 `json:"preload_index"`
		Size  int32 `json:"preload_size"`
	}
	meshFacts struct {
		storedFacts
		ID          int64     `json:"path_id,string"`
		VertexCount uint32    `json:"vertex_count"`
		Position    []float64 `json:"first_position"`
		UV          []float64 `json:"first_uv0"`
		Triangle    []uint32  `json:"first_triangle"`
		Bones       []float64 `json:"last_bone_indices"`
		Weights     []float64 `json:"last_bone_weights"`
		Positions   string    `json:"positions_sha256"`
	}
	storedFacts struct {
		Name        string
		IndexFormat IndexFormat `json:"index_format"`
		Compression uint8       `json:"mesh_compression"`
		Readable    bool
		Usage       int32 `json:"usage_flags"`
		Streamed    bool
		SubMeshes   []subMeshFacts
		Channels    []channelFacts
		Bounds      AABB
		Metrics     [2]float32 `json:"mesh_metrics"`
		BindPoses   int        `json:"bind_poses"`
		Hashes      []uint32   `json:"bone_name_hashes"`
		RootHash    uint32     `json:"root_bone_name_hash"`
	}
	subMeshFacts struct {
		FirstByte   uint32 `json:"first_byte"`
		IndexCount  uint32 `json:"index_count"`
		Topology    Topology
		BaseVertex  uint32 `json:"base_vertex"`
		FirstVertex uint32 `json:"first_vertex"`
		VertexCount uint32 `json:"vertex_count"`
		Bounds      AABB
	}
	channelFacts struct {
		Index int
		ChannelInfo
	}
)

func TestCorpus(t *testing.T) {
	var expected map[string]bundleFacts
	must(t, json.Unmarshal(readCorpus(t, "expected.json"), &expected))
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := readCorpus(t, name)
			bundle, err := Read(t.Context(), data)
			if want.Version < oldestVersion {
				if err == nil || !strings.Contains(err.Error(), want.Unity) {
					t.Errorf("got %v, want a refusal that names %s", err, want.Unity)
				}
				return
			}
			must(t, err)
			checkTables(t, bundle, want)
			meshes := objectsOf[Mesh](bundle)
			equal(t, "meshes", len(meshes), len(want.Meshes))
			for _, facts := range want.Meshes {
				object := meshes[0].Follow(Pointer{ID: facts.ID})
				checkStored(t, object, facts.storedFacts)
				mesh, err := DecodeMesh(object)
				must(t, err)
				checkGeometry(t, mesh, facts)
				if strings.HasPrefix(want.Unity, "2019.4") {
					checkMetrics(t, mesh)
				}
			}
			if strings.HasPrefix(want.Unity, "2019.4") {
				checkRewriting(t, bundle, meshClass())
				checkRewriting(t, bundle, bundleClass())
			}
		})
	}
}

func readCorpus(t *testing.T, name string) []byte {
	data, err := os.ReadFile(corpus.Path(t, "corpus/unity/"+name))
	must(t, err)
	return data
}

func checkTables(t *testing.T, bundle *Bundle, want bundleFacts) {
	table, err := Decode[AssetBundle](objectsOf[AssetBundle](bundle)[0])
	must(t, err)
	got := bundleFacts{
		Unity: bundle.Engine, Version: want.Version, Name: table.Name, Platform: bundle.Platform,
		Objects: len(bundle.Objects), Meshes: want.Meshes,
	}
	for _, node := range want.Nodes {
		got.Nodes = append(got.Nodes, nodeFacts{node.Name, len(bundle.files[fileKey(node.Name)].data)})
	}
	for _, entry := range table.Container {
		facts := entryFacts{entry.Key, entry.Value.Asset.ID, entry.Value.PreloadIndex, entry.Value.PreloadSize}
		got.Container = append(got.Container, facts)
	}
	equal(t, "bundle", got, want)
}

func checkStored(t *testing.T, object *Object, want storedFacts) {
	m, err := Decode[Mesh](object)
	must(t, err)
	got := storedFacts{
		Name: m.Name, IndexFormat: m.IndexFormat, Compression: m.Compression, Readable: m.Readable, Usage: m.Usage,
		Streamed: m.Stream.Size > 0, Channels: []channelFacts{}, Bounds: m.Bounds,
		Metrics:   [2]float32{m.UV0Metric, m.UV1Metric},
		BindPoses: len(m.BindPoses), Hashes: append([]uint32{}, m.BoneNameHashes...), RootHash: m.RootBoneNameHash,
	}
	for _, sub := range m.SubMeshes {
		got.SubMeshes = append(got.SubMeshes, subMeshFacts(sub))
	}
	for i, info := range m.Vertices.Channels {
		if info.Dimension != 0 {
			got.Channels = append(got.Channels, channelFacts{i, info})
		}
	}
	equal(t, "mesh", got, want)
}

func checkGeometry(t *testing.T, m *Mesh, want meshFacts) {
	equal(t, m.Name+" vertices", m.Vertices.Count, want.VertexCount)
	equal(t, m.Name+" first triangle", m.AppendIndices(nil, m.SubMeshes[0])[:3], want.Triangle)
	positions := floatsOf(m, Position)
	if want.Positions != "" {
		equal(t, m.Name+" positions", fmt.Sprintf("%x", sha256.Sum256(raw.Bytes(positions.Values))), want.Positions)
	}
	near := func(channel Channel, vertex uint32, want []float64) {
		values := floatsOf(m, channel)
		got := values.Values[int(vertex)*values.Stride:][:values.Stride]
		if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
			t.Errorf("%s: channel %d of vertex %d is %v, want %v", m.Name, channel, vertex, got, want)
		}
	}
	near(Position, 0, want.Position)
	near(UV0, 0, want.UV)
	near(BoneIndices, want.VertexCount-1, want.Bones)
	near(BoneWeights, want.VertexCount-1, want.Weights)
}

// checkMetrics compares the metrics that can be reproduced: those beside float32 UVs.
func checkMetrics(t *testing.T, m *Mesh) {
	var indices []uint32
	for _, sub := range m.SubMeshes {
		indices = m.AppendIndices(indices, sub)
	}
	var metric geometry.UVMetric
	metric.SetSurface(floatsOf(m, Position), indices)
	for set, stored := range []float32{m.UV0Metric, m.UV1Metric} {
		channel := UV0 + Channel(set)
		if info := m.Vertices.Channels[channel]; info.Dimension == 0 || info.Format != Float32 {
			continue
		}
		got := metric.Of(floatsOf(m, channel))
		t.Logf("%s: metric %d is %v, stored %v", m.Name, set, got, stored)
		if math.Abs(float64(got/stored-1)) > 1e-4 {
			t.Errorf("%s: metric %d is off by more than 0.01%%", m.Name, set)
		}
	}
}

// checkRewriting compares our type entry and our encoding of each object with the editor's.
func checkRewriting[T Class](t *testing.T, bundle *Bundle, class *typetree.Class[T]) {
	for _, object := range objectsOf[T](bundle) {
		if !bytes.Contains(object.file.data, appendTypeEntry(nil, object.kind.class, class.Tree)) {
			t.Fatalf("our type entry for %s is not the editor's", class.Tree.Type)
		}
		value, err := Decode[T](object)
		must(t, err)
		again := bytes.Repeat([]byte{0xaa}, class.Size(value))
		class.Encode(again, value)
		if !bytes.Equal(again, object.Data) {
			t.Errorf("object %d is written differently", object.ID)
		}
	}
}

func floatsOf(m *Mesh, channel Channel) geometry.Strided {
	info := m.Vertices.Channels[channel]
	data, stride := m.Vertices.Channel(channel)
	floats := geometry.Strided{Stride: info.Components()}
	for i := range int(m.Vertices.Count) * floats.Stride {
		switch bits := data[i/floats.Stride*stride+i%floats.Stride*info.Format.Size():]; info.Format {
		case Float16:
			floats.Values = append(floats.Values, float16.Frombits(le.Uint16(bits)).Float32())
		case UInt32:
			floats.Values = append(floats.Values, float32(le.Uint32(bits)))
		default:
			floats.Values = append(floats.Values, math.Float32frombits(le.Uint32(bits)))
		}
	}
	return floats
}

func objectsOf[T Class](bundle *Bundle) []*Object {
	return slices.DeleteFunc(slices.Clone(bundle.Objects), func(o *Object) bool { return !Is[T](o) })
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
