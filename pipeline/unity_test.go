package pipeline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestUnityBundlesShowTheSameOrSayWhatTheyLack(t *testing.T) {
	lacking := map[string]string{
		"animation-pointer.gltf":  "animation of anything but transforms",
		"custom-attributes.gltf":  "the attribute _WIND",
		"lod.gltf":                "the extension MSFT_lod",
		"material-variants.gltf":  "the extension KHR_materials_variants",
		"scenes.gltf":             "nodes that are not in the default scene",
		"unknown-extensions.gltf": "the extension ACME_collider",
	}
	inputs, _ := filepath.Glob("../testdata/hazards/*.gltf")
	for _, input := range append(inputs, "../testdata/village.glb") {
		t.Run(filepath.Base(input), func(t *testing.T) {
			lacks := lacking[filepath.Base(input)]
			said := fmt.Sprint(batchFile(t, input, "out.unity3d",
				pipeline.Options{Verify: lacks == ""}).result.Messages)
			if strings.Contains(said, "cannot carry") != (lacks != "") || !strings.Contains(said, lacks) {
				t.Errorf("warnings are %s, want %q", said, lacks)
			}
		})
	}
}

func staticRenderers(t *testing.T, p *picture) []gjson.Result {
	steps, err := os.ReadFile(p.path + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return gjson.GetBytes(steps, `steps.#(type=="staticRenderer")#`).Array()
}

func TestEachBatchedObjectGetsASubMeshOfACombinedMesh(t *testing.T) {
	p := batchFile(t, "../testdata/village.glb", "village.unity3d", pipeline.Options{})
	renderers := staticRenderers(t, p)
	wantEqual(t, "renderers", len(renderers), p.result.Summary.Merged)
	next := map[string]int64{}
	for _, renderer := range renderers {
		key := renderer.Get("mesh").Str
		wantEqual(t, "first submesh in "+key, renderer.Get("firstSubMesh").Int(), next[key])
		next[key] += renderer.Get("subMeshCount").Int()
	}
	if len(next) >= p.result.Summary.Batches {
		t.Errorf("%d batches are in the meshes %v", p.result.Summary.Batches, next)
	}

	var options pipeline.Options
	options.Culling, options.Verify = frame.CullBox, true
	p = batchFile(t, "../testdata/village.glb", "village.unity3d", options)
	wantEqual(t, "renderers under box culling", len(staticRenderers(t, p)), p.result.Summary.Batches)
}

func TestADryRunKnowsTheSizeOfABundle(t *testing.T) {
	for _, lz4 := range []bool{false, true} {
		var options pipeline.Options
		options.LZ4 = lz4
		p := batchFile(t, "../testdata/hazards/second-uv-lightmap.gltf", "out.unity3d", options)
		files, _ := filepath.Glob(p.path + "*")
		var size int64
		for _, file := range files {
			info, _ := os.Stat(file)
			size += info.Size()
		}
		options.DryRun = true
		dry, err := pipeline.Batch(t.Context(), "../testdata/hazards/second-uv-lightmap.gltf", p.path, options)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "sizes when written and when dry", [2]int64{p.result.Summary.After.Bytes, dry.Summary.After.Bytes},
			[2]int64{size, size})
	}
}

func TestCombinedMeshesKeepTo16Bits(t *testing.T) {
	p := batchFile(t, corpus.Path(t, "corpus/levels/plaza-street.glb"), "out.unity3d", pipeline.Options{Verify: true})
	total := 0
	for _, mesh := range p.result.Scene.Meshes {
		vertices := 0
		for _, primitive := range mesh.Primitives {
			vertices += primitive.VertexCount()
		}
		total += vertices
		if len(mesh.Primitives) > 1 && vertices > 65535 {
			t.Errorf("%s combines %d vertices", mesh.Name, vertices)
		}
	}
	if total <= 65535 {
		t.Errorf("the level has only %d vertices, and so proves nothing", total)
	}
}

func TestEditorsBundlesFaceTheWayOfTheirNormals(t *testing.T) {
	for _, name := range []string{"2019.4/cockpit-buttons", "other/2020.3.33-clutterbundle"} {
		shaded := slices.DeleteFunc(look(t, corpus.Path(t, "corpus/unity/"+name)).elements, func(e element) bool {
			return e.value(attrib.Normal, 0) == nil
		})
		wantEqual(t, name+" has normals", len(shaded) > 0, true)
		for _, e := range shaded {
			positions := e.primitive.Positions()
			local := element{}
			for _, v := range e.vertices {
				local.corners = append(local.corners,
					[3]float64{float64(positions[3*v]), float64(positions[3*v+1]), float64(positions[3*v+2])})
			}
			if local.face().Dot([3]float64(e.value(attrib.Normal, 0))) < 0 {
				t.Fatalf("%s: the triangle at %v faces away from its normal", name, e.centre())
			}
		}
	}
}

// The third-party reader shares no code with the product.
func TestAnotherReaderUnderstandsOurBundles(t *testing.T) {
	type channel struct{ Stream, Offset, Format, Dimension int }
	type mesh struct {
		Key                                         string
		Vertices, Triangles, IndexFormat, BindPoses int
		SubMeshes                                   []struct{ IndexCount int }
		Channels                                    []channel
		BoneHashes                                  []uint32
	}
	dump := func(t *testing.T, input string, options pipeline.Options) (meshes []mesh) {
		corpus.Program(t, "node")
		options.Verify = true
		p := batchFile(t, input, "out.unity3d", options)
		if err := json.Unmarshal(corpus.Tool(t, "unitydump", p.path), &meshes); err != nil {
			t.Fatal(err)
		}
		var ours, theirs []int
		for _, m := range p.result.Scene.Meshes {
			ours = append(ours, 0)
			for _, primitive := range m.Primitives {
				ours[len(ours)-1] += primitive.Triangles()
			}
		}
		for _, m := range meshes {
			theirs = append(theirs, m.Triangles)
		}
		wantEqual(t, "triangles", fmt.Sprint(slices.Sorted(slices.Values(theirs))),
			fmt.Sprint(slices.Sorted(slices.Values(ours))))
		return meshes
	}
	t.Run("static with many submeshes, two streams and half floats", func(t *testing.T) {
		var options pipeline.Options
		options.Streams, options.Formats = vertexstore.TwoStreams, []vertexstore.Choice{"normal=float16"}
		meshes := dump(t, "../testdata/village.glb", options)
		m := meshes[slices.IndexFunc(meshes, func(m mesh) bool { return m.Key == "out/combined_0" })]
		wantEqual(t, "position and normal", [2]channel(m.Channels), [2]channel{{1, 0, 0, 3}, {0, 0, 1, 0x34}})
		wantEqual(t, "many submeshes", len(m.SubMeshes) > 10, true)
	})
	t.Run("skinned", func(t *testing.T) {
		m := dump(t, corpus.Path(t, "corpus/models/rigged-figure.glb"), pipeline.Options{})[0]
		wantEqual(t, "bind poses and hashes", [2]int{m.BindPoses, len(m.BoneHashes)}, [2]int{19, 19})
		wantEqual(t, "weights and bones", [2]channel(m.Channels[12:]), [2]channel{{2, 0, 0, 4}, {2, 16, 10, 4}})
	})
	t.Run("32-bit in LZ4", func(t *testing.T) {
		meshes := dump(t, corpus.Path(t, "corpus/models/big-mesh.glb"),
			pipeline.Options{UnityOptions: bundle.UnityOptions{LZ4: true}})
		wantEqual(t, "a 32-bit mesh",
			slices.ContainsFunc(meshes, func(m mesh) bool { return m.IndexFormat == 1 && m.Vertices > 65535 }), true)
	})
}
