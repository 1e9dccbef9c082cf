package unity

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

func readFault(t *testing.T, name string) *scene.Geometry {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/faults/" + name)
	must(t, err)
	s, err := read(t, data, nil)
	must(t, err)
	equal(t, "meshes", len(s.Meshes), 1)
	return s.Meshes[0].Primitives[0].Geometry
}

func TestVersion6WithAPaddedHeaderIsRead(t *testing.T) {
	equal(t, "triangles", readFault(t, "v6-aligned.unity3d").Triangles(), 2)
}

func TestOneBoneAVertexHasWeightsOf1(t *testing.T) {
	g := readFault(t, "one-bone.unity3d")
	equal(t, "weights", g.Attributes.Floats(attrib.Weights0), slices.Repeat([]float32{1, 0, 0, 0}, g.VertexCount()))
}

func TestBonesAndWeightsMayDifferInNumber(t *testing.T) {
	for _, c := range []struct {
		weights []float32
		bones   []uint32
		want    string
	}{
		{nil, []uint32{2}, "[2 0 0 0] [1 0 0 0]"},
		{nil, []uint32{2, 1, 0, 0}, "[2 0 0 0] [1 0 0 0]"},
		{[]float32{0.75, 0.25}, []uint32{2, 1}, "[2 1 0 0] [0.75 0.25 0 0]"},
		{[]float32{0.75, 0.25}, []uint32{2, 1, 9, 9}, "[2 1 0 0] [0.75 0.25 0 0]"},
		{[]float32{0.375, 0.125, 0, 0}, []uint32{2, 1}, "[2 1 0 0] [0.75 0.25 0 0]"},
	} {
		m := storedMesh{Mesh: &unityfs.Mesh{BindPoses: make([]unityfs.Matrix, 3)}}
		v := &m.Vertices
		v.Count, v.Data = 1, slices.Concat(make([]byte, 12), raw.Bytes(c.weights), raw.Bytes(c.bones))
		v.Add(unityfs.Position, 0, unityfs.Float32, 3)
		v.Add(unityfs.BoneWeights, 0, unityfs.Float32, len(c.weights))
		v.Add(unityfs.BoneIndices, 0, unityfs.UInt32, len(c.bones))
		must(t, m.convert())
		got := fmt.Sprint(m.attributes.Floats(attrib.Joints0), m.attributes.Floats(attrib.Weights0))
		equal(t, fmt.Sprint(c.bones, c.weights), got, c.want)
	}
}

func TestAnyCombinationOfChannelsIsRead(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		count := 3 * random.IntN(3)
		mesh := unityfs.Mesh{
			SubMeshes: []unityfs.SubMesh{{IndexCount: uint32(count)}},
			BindPoses: make([]unityfs.Matrix, random.IntN(2)),
			Vertices:  unityfs.VertexData{Count: uint32(count)},
		}
		mesh.Shapes.Shapes = []unityfs.MeshBlendShape{{HasNormals: true, HasTangents: true}}
		mesh.Shapes.Channels = slices.Repeat([]unityfs.MeshBlendShapeChannel{{FrameCount: 1}}, random.IntN(2))
		for channel := range unityfs.ChannelCount {
			if channel == unityfs.Position || random.IntN(2) == 0 {
				format := unityfs.Format(random.IntN(len(components)))
				mesh.Vertices.Add(channel, random.IntN(unityfs.MaxStreams), format, 1+random.IntN(4))
			} else if random.IntN(2) == 0 {
				mesh.Vertices.Channels[channel].Dimension = 0x10 // no components, though not zero
			}
		}
		assets := []*unityfs.Asset{{Key: "m", Mesh: mesh, IndexCount: count}}
		layout, err := unityfs.Arrange("test", unityfs.Windows, assets)
		must(t, err)
		var file seekless
		zeros := func(_ *struct{}, _ int, m *unityfs.Mesh) {
			clear(m.Indices)
			clear(m.Vertices.Data)
		}
		_, err = unityfs.Write(t.Context(), &file, layout, unityfs.Packing{}, zeros)
		must(t, err)
		s, err := read(t, file.Bytes(), nil)
		if err != nil || len(s.Meshes) != min(count, 1) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestWhatIsNotReadOfAnEditorsBundleIsReported(t *testing.T) {
	data, err := os.ReadFile(corpus.Path(t, "corpus/unity/2019.4/eviesbackpacks"))
	must(t, err)
	noSteps := func() ([]byte, error) { return nil, fs.ErrNotExist }
	_, messages, err := Decode(t.Context(), data, SideFiles{Steps: noSteps})
	must(t, err)
	equal(t, "last message", messages[len(messages)-1].Text,
		"its textures (8) and clips (0) cannot be read, and are left out")
}
