package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/pipeline"
)

const village = "../testdata/village.glb"

func storing(vertices bundle.Vertices) (options pipeline.Options) {
	options.Vertices = vertices
	return options
}

func TestMeshopt(t *testing.T) {
	p := batchHazard(t, "meshopt.glb")
	p.wantCounts(1, 4)
	for _, x := range []float64{0, 1, 2, 3} {
		p.wantCorner(0, x, 0, -3)
		p.wantCorner(0, x, 1, -3)
	}
	p.wantValue(p.elements, attrib.Normal, 0, 0, 1)
	wantEqual(t, "the output's compression", p.Compression, "")
	wantEqual(t, "the hints", fmt.Sprint(p.result.Summary.Hints),
		"[the input was compressed with EXT_meshopt_compression and the output is not; --compress writes "+
			"EXT_meshopt_compression]")
}

func TestEditedMeshopt(t *testing.T) {
	file, err := os.ReadFile("../testdata/hazards/meshopt.glb")
	if err != nil {
		t.Fatal(err)
	}
	length := int(binary.LittleEndian.Uint32(file[12:]))
	document := gjson.ParseBytes(file[20 : 20+length])
	view := document.Get("accessors." + document.Get("meshes.0.primitives.0.indices").Raw + ".bufferView").Raw
	stream := document.Get("bufferViews." + view + ".extensions.EXT_meshopt_compression")
	load := func(edited []byte) (*importer.Result, error) {
		path := filepath.Join(t.TempDir(), "edited.glb")
		if err := os.WriteFile(path, edited, 0o666); err != nil {
			t.Fatal(err)
		}
		return importer.Load(t.Context(), path, importer.Options{})
	}

	khr, err := load(bytes.ReplaceAll(file, []byte("EXT_meshopt"), []byte("KHR_meshopt")))
	if err != nil || khr.Scene.Compression != "KHR_meshopt_compression" || khr.Scene.Frozen != nil {
		t.Errorf("under the Khronos name: %+v, %v", khr, err)
	}

	damaged := bytes.Clone(file)
	damaged[28+length+int(stream.Get("byteOffset").Int())+1] = 0x40 // an edge, before there is one
	want := "primitive 0: indices: buffer view " + view + ": EXT_meshopt_compression: the compressed data " +
		"refers to a triangle before the first"
	if _, err := load(damaged); err == nil || !strings.Contains(err.Error(), "mesh 0") ||
		!strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want mesh 0 and %q", err, want)
	}
}

func TestEveryWayOfStoringPassesVerify(t *testing.T) {
	inputs, _ := filepath.Glob("../testdata/hazards/*.gl*")
	narrow := []vertexstore.Choice{"normal=snorm16", "tangent=snorm16", "color=unorm8", "weights=unorm8"}
	for name, vertices := range map[string]bundle.Vertices{
		"quantize":    {Quantize: true},
		"compress":    {Compress: true},
		"precision":   {Compress: true, Precision: 0.01},
		"grid":        {Grid: 0.01},
		"interleaved": {Compress: true, Storage: vertexstore.Storage{Streams: vertexstore.Interleaved}},
		"two streams": {Storage: vertexstore.Storage{Streams: vertexstore.TwoStreams}},
		"formats":     {Storage: vertexstore.Storage{Formats: narrow}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options, output := storing(vertices), filepath.Join(t.TempDir(), "out.glb")
			options.Verify = true
			for _, input := range append(inputs, village) {
				if filepath.Base(input) == "index-limit.gltf" && name != "compress" {
					continue // it takes longer than all the others together
				}
				result, err := pipeline.Batch(t.Context(), input, output, options)
				if err != nil {
					t.Error(err)
				} else if r := result.Summary.Rounding; r != nil && r.WorstError > r.Precision {
					t.Errorf("%s: %+v", input, *r)
				}
			}
		})
	}
}

func TestMapOfQuantizedOutputIsInTheNodesSpace(t *testing.T) {
	options := storing(bundle.Vertices{Compress: true})
	options.Map = filepath.Join(t.TempDir(), "map.json")
	p := batchFile(t, village, "out.glb", options)
	var m batchmap.Map
	if text, _ := os.ReadFile(options.Map); json.Unmarshal(text, &m) != nil || len(m.Batches) == 0 {
		t.Fatalf("no batches in the map %q", text)
	}
	for _, batch := range m.Batches {
		g := p.Meshes[batch.Mesh].Primitives[0]
		positions, indices := g.Positions(), g.AppendList(nil)
		for _, r := range batch.Ranges {
			low, high := float32(math.Inf(1)), float32(math.Inf(-1))
			for _, v := range indices[r.First:][:r.Count] {
				low, high = min(low, positions[3*v]), max(high, positions[3*v])
			}
			wantEqual(t, r.Name+" along x", [2]float32{r.Min[0], r.Max[0]}, [2]float32{low, high})
		}
	}
}
