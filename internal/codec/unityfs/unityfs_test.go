package unityfs

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz/lzma"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// memoryFile is a file in memory that can be rewound.
type memoryFile struct {
	data []byte
	at   int
}

func (f *memoryFile) Write(p []byte) (int, error) {
	n := copy(f.data[f.at:], p)
	f.data = append(f.data, p[n:]...)
	f.at += len(p)
	return len(p), nil
}

func (f *memoryFile) Seek(offset int64, _ int) (int64, error) {
	f.at = int(offset)
	return offset, nil
}

type sample struct {
	LZ4    bool
	Assets []*Asset
	Fill   func(*struct{}, int, *Mesh)
}

// sampleContents has a mesh of two streams for each count of vertices. Odd meshes are noise, which LZ4 cannot shrink.
func sampleContents(lz4 bool, counts ...int) sample {
	contents := sample{LZ4: lz4, Fill: fillSample}
	for i, count := range counts {
		mesh := Mesh{
			Name: fmt.Sprint("mesh", i), SubMeshes: []SubMesh{{IndexCount: 3}},
			Vertices: VertexData{Count: uint32(count)},
		}
		mesh.Vertices.Add(Position, 0, Float32, 3)
		mesh.Vertices.Add(Normal, 1, Float16, 3)
		asset := &Asset{Key: fmt.Sprint("key", len(counts)-i), Mesh: mesh, IndexCount: 3}
		contents.Assets = append(contents.Assets, asset)
	}
	return contents
}

func fillSample(_ *struct{}, i int, m *Mesh) {
	copy(m.Indices, raw.Bytes([]uint16{2, 0, 1}))
	for stream := range 2 {
		if data, _ := m.Vertices.Stream(stream); i%2 == 1 {
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(data)
		} else {
			copy(data, bytes.Repeat([]byte{byte(i + 1)}, len(data)))
		}
	}
	m.UV0Metric = float32(i)
}

func written(tb testing.TB, contents sample) []byte {
	var file memoryFile
	layout, err := Arrange("sample", Linux, contents.Assets)
	must(tb, err)
	size, err := Write(tb.Context(), &file, layout, Packing{LZ4: contents.LZ4}, contents.Fill)
	must(tb, err)
	if size != int64(len(file.data)) || !contents.LZ4 && size != layout.Size() {
		tb.Errorf("wrote %d bytes, reported %d and planned %d", len(file.data), size, layout.Size())
	}
	return file.data
}

func TestTypeEntriesAreTheEditors(t *testing.T) {
	digest := func(entry []byte) string { return fmt.Sprintf("%d %.8x", len(entry), sha256.Sum256(entry)) }
	equal(t, "Mesh", digest(appendTypeEntry(nil, meshID, meshClass().Tree)), "8734 ecfda5c672ce8a34")
	equal(t, "AssetBundle", digest(appendTypeEntry(nil, assetBundleID, bundleClass().Tree)), "2133 57391d757c605bcc")
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, counts := range [][]int{{}, {3}, {5, 60_001, 7, 3, 65_535, 20_000, 40_003, 9}} {
		for _, lz4 := range []bool{false, true} {
			contents := sampleContents(lz4, counts...)
			bundle, err := Read(t.Context(), written(t, contents))
			must(t, err)
			equal(t, "platform", bundle.Platform, Linux)
			table, err := Decode[AssetBundle](bundle.Objects[0])
			must(t, err)
			equal(t, "keys", len(table.Container), len(counts))
			for rank, entry := range table.Container {
				i := len(counts) - 1 - rank
				want := contents.Assets[i].Mesh
				want.Indices, want.Vertices.Data = make([]byte, 6), make([]byte, want.Vertices.Size())
				fillSample(nil, i, &want)
				got, err := DecodeMesh(bundle.Objects[0].Follow(entry.Value.Asset))
				must(t, err)
				equal(t, "key", entry.Key, contents.Assets[i].Key)
				equal(t, entry.Key, *got, want)
			}
		}
	}
}

func TestBytesDoNotDependOnTheNumberOfCPUs(t *testing.T) {
	contents := sampleContents(true, 60_001, 60_003, 7, 60_005, 55_555, 60_007)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := written(t, contents)
	runtime.GOMAXPROCS(5)
	if !bytes.Equal(written(t, contents), alone) {
		t.Error("five workers wrote other bytes than one")
	}
}

func TestStreamsStartAtMultiplesOf16(t *testing.T) {
	v := VertexData{Count: 95}
	v.Add(Position, 0, Float32, 3)
	v.Add(Normal, 0, Float16, 3)
	v.Add(UV0, 1, Float16, 2)
	v.Add(BoneIndices, 2, UInt32, 4)
	starts, size := v.starts()
	equal(t, "normal", v.Channels[Normal], ChannelInfo{Offset: 12, Format: Float16, Dimension: 0x34})
	equal(t, "starts", starts, [MaxStreams]int{0, 1904, 2288})
	equal(t, "size", size, 3808)
}

func TestArrangeRefuses(t *testing.T) {
	twins := sampleContents(false, 3, 3)
	twins.Assets[1].Key = twins.Assets[0].Key
	for want, contents := range map[string]sample{
		`two meshes have the key "key2"`: twins,
		"larger than the 2 GiB":          sampleContents(false, 110e6),
		"exceed the 4 GiB":               sampleContents(false, 80e6, 80e6, 80e6),
	} {
		if _, err := Arrange("sample", Linux, contents.Assets); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	data := written(t, sampleContents(true, 3))
	for n := range data {
		if _, err := Read(t.Context(), data[:n]); err == nil {
			t.Fatalf("%d of %d bytes were accepted", n, len(data))
		}
	}
}

// packedBits packs numbers as a compressed mesh does.
func packedBits(bits uint8, values ...uint32) PackedIntegers {
	p := PackedIntegers{Count: uint32(len(values)), Bits: bits, Data: make([]byte, (len(values)*int(bits)+7)/8)}
	for i := range len(values) * int(bits) {
		p.Data[i/8] |= byte(values[i/int(bits)]>>(i%int(bits))&1) << (i % 8)
	}
	return p
}

// compressedSample is a skinned triangle whose values are tenths from -1 on.
func compressedSample() Mesh {
	tenths := func(values ...uint32) PackedFloats {
		p := packedBits(5, values...)
		return PackedFloats{Count: p.Count, Start: -1, Range: 3.1, Data: p.Data, Bits: p.Bits}
	}
	return Mesh{Compression: 2, SubMeshes: []SubMesh{{IndexCount: 3}}, Compressed: CompressedMesh{
		Positions:    tenths(10, 10, 10, 30, 10, 10, 10, 0, 15),
		Normals:      tenths(10, 10, 16, 10, 10, 20),
		NormalSigns:  packedBits(1, 1, 0, 1),
		Tangents:     tenths(10, 10, 10, 10, 20, 10),
		TangentSigns: packedBits(1, 1, 0, 0, 1, 1, 1),
		UVs:          tenths(10, 10, 20, 10, 10, 15),
		UVInfo:       0x50,
		Weights:      packedBits(5, 31, 21, 10, 10, 10, 10),
		BoneIndices:  packedBits(3, 7, 1, 2, 3, 4, 5, 6),
		Indices:      packedBits(2, 0, 2, 1),
	}}
}

func TestCompressedMeshUnpacks(t *testing.T) {
	m := compressedSample()
	must(t, m.decompress())
	equal(t, "indices", m.AppendIndices(nil, m.SubMeshes[0]), []uint32{0, 2, 1})
	for channel, want := range map[Channel]string{
		Position:    "[0.00 0.00 0.00 2.00 0.00 0.00 0.00 -1.00 0.50]",
		Normal:      "[0.00 0.00 1.00 0.60 0.00 -0.80 0.00 1.00 0.00]",
		Tangent:     "[0.00 0.00 1.00 -1.00 0.00 0.00 -1.00 1.00 1.00 0.00 0.00 1.00]",
		UV0:         "[]",
		UV0 + 1:     "[0.00 0.00 1.00 0.00 0.00 0.50]",
		BoneWeights: "[1.00 0.00 0.00 0.00 0.68 0.32 0.00 0.00 0.32 0.32 0.32 0.03]",
		BoneIndices: "[7.00 0.00 0.00 0.00 1.00 2.00 0.00 0.00 3.00 4.00 5.00 6.00]",
	} {
		got := fmt.Sprintf("%.2f", floatsOf(&m, channel).Values)
		equal(t, fmt.Sprint("channel ", channel), strings.ReplaceAll(got, "-0.00", "0.00"), want)
	}
}

// asLZMA repacks a stored bundle as the editor does by default.
func asLZMA(tb testing.TB, stored []byte) []byte {
	const blockAt = 64 + 16 + 4
	size := int(be.Uint32(stored[blockAt:]))
	var packed bytes.Buffer
	w, err := lzma.WriterConfig{Size: int64(size), DictCap: 1 << 16}.NewWriter(&packed)
	must(tb, err)
	_, err = w.Write(stored[len(stored)-size:])
	must(tb, err)
	must(tb, w.Close())
	data := slices.Concat(stored[:len(stored)-size], packed.Bytes()[:5], packed.Bytes()[lzma.HeaderLen:])
	be.PutUint64(data[30:], uint64(len(data)))
	be.PutUint32(data[blockAt+4:], uint32(packed.Len()-8))
	be.PutUint16(data[blockAt+8:], codecLZMA)
	return data
}

func TestLZMAIsRead(t *testing.T) {
	bundle, err := Read(t.Context(), asLZMA(t, written(t, sampleContents(false, 3, 4))))
	must(t, err)
	m, err := DecodeMesh(bundle.Objects[2])
	must(t, err)
	equal(t, "name", m.Name, "mesh1")
}

func FuzzRead(f *testing.F) {
	compressed := sampleContents(false)
	compressed.Assets = []*Asset{{Key: "compressed", Mesh: compressedSample()}}
	compressed.Fill = func(*struct{}, int, *Mesh) {}
	f.Add(written(f, compressed))
	f.Add(written(f, sampleContents(false, 3, 4)))
	f.Add(written(f, sampleContents(true, 3)))
	f.Add(asLZMA(f, written(f, sampleContents(false, 3))))
	f.Fuzz(func(t *testing.T, data []byte) {
		bundle, err := Read(t.Context(), data)
		if err != nil {
			return
		}
		for _, object := range bundle.Objects {
			_, _ = Decode[AssetBundle](object)
			if m, err := DecodeMesh(object); err == nil {
				for channel := range ChannelCount {
					data, stride := m.Vertices.Channel(channel)
					if stride > 0 && len(data) < int(m.Vertices.Count-1)*stride+m.Vertices.Channels[channel].size() {
						t.Errorf("channel %d is cut short", channel)
					}
				}
			}
		}
	})
}

func BenchmarkWriteSmallMeshes(b *testing.B) {
	counts := make([]int, 10_000)
	contents := sampleContents(false, counts...)
	contents.Fill = func(*struct{}, int, *Mesh) {}
	for b.Loop() {
		written(b, contents)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(counts)), "ns/mesh")
}
