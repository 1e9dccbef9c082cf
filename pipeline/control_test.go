package pipeline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
)

const villagePath = "../testdata/village.glb"

func readSettings(t *testing.T, text string) (pipeline.Options, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), settings.Name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return pipeline.ReadSettings(path)
}

// batchVillage batches by some settings, with --verify and --map.
func batchVillage(t *testing.T, settings string) (*picture, *batchmap.Map) {
	t.Helper()
	options, err := readSettings(t, "verify = true\nmap = 'map.json'\n"+settings)
	if err != nil {
		t.Fatal(err)
	}
	p, m := batchFile(t, villagePath, "out.glb", options), new(batchmap.Map)
	text, err := os.ReadFile(options.Map)
	if err == nil {
		err = json.Unmarshal(text, m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p, m
}

func TestMapFindsEveryObjectUnderEveryOption(t *testing.T) {
	for _, settings := range []string{
		"", "culling = 'range'", "ids = true\nkeep-nodes = true", "merge-blended = true\nmerge = ['*']",
		"keep = ['House']\nonly = ['House*']",
		"max-vertices = 100\nids = true", "max-extent = 7", "culling = 'range'\nmax-extent = 7\nmax-vertices = 500",
		"culling = 'range'\nids = true\ncompress = true", "quantize = true\nkeep = ['House*']",
		"instancing = true\nids = true", "size-limit = '4x'",
		"[[volume]]\ncenter = [30, 0, 30]\nsize = [50, 20, 20]\nrotation = [0, 30, 0]",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			p, m := batchVillage(t, settings)
			source := frame.Draws(p.result.Source.Scene) // one for each object
			triangles, boxes := map[int]int{}, map[int]aabb.Box{}
			for _, batch := range m.Batches {
				if node := p.Nodes[batch.Node]; node.Mesh != batch.Mesh || node.Name != batch.Name {
					t.Fatalf("%q is not node %d with mesh %d", batch.Name, batch.Node, batch.Mesh)
				}
				for k, box := range p.checkRanges(&batch, strings.Contains(settings, "ids")) {
					node := batch.Ranges[k].Node
					wantEqual(t, "a name", batch.Ranges[k].Name, p.result.Source.Scene.Nodes[node].Name)
					box = box.Transformed(&p.worlds[batch.Node])
					if triangles[node] > 0 {
						box.Add(new(boxes[node]))
					}
					triangles[node], boxes[node] = triangles[node]+batch.Ranges[k].Count/3, box
				}
			}
			instanced := map[int]bool{}
			for _, group := range m.Instanced {
				wantEqual(t, "the instances", len(p.Nodes[group.Node].InstanceMatrices()), len(group.Instances))
				for _, instance := range group.Instances {
					instanced[instance.Node] = true
				}
			}
			for i, draw := range source {
				if p.result.Plan.Objects[i].Reason != "" || instanced[draw.Node] {
					wantEqual(t, "the triangles of an object that was not copied", triangles[draw.Node], 0)
					continue
				}
				box := boxes[draw.Node]
				if triangles[draw.Node] == 0 || box.Centre().Sub(draw.Box.Centre()).Len() > 0.05 {
					t.Fatalf("node %d has %d triangles in %v, want them in %v", draw.Node, triangles[draw.Node], box,
						draw.Box)
				}
			}
		})
	}
}

// checkRanges compares a batch's ranges with the file, and returns their boxes.
func (p *picture) checkRanges(batch *batchmap.Batch, numbered bool) (boxes []aabb.Box) {
	primitive := p.Meshes[batch.Mesh].Primitives[batch.Primitive]
	indices, positions, end := primitive.AppendList(nil), primitive.Positions(), 0
	var ids []float32
	if numbered {
		ids = primitive.Attributes.Floats("_FEATURE_ID_0")
		wantEqual(p.t, "the feature count",
			int(primitive.Extensions.Get("EXT_mesh_features.featureIds.0.featureCount").Int()), len(batch.Ranges))
	}
	for k, r := range batch.Ranges {
		var corners []float32
		for _, v := range indices[end : end+r.Count] {
			corners = append(corners, positions[3*v:][:3]...)
			if numbered && ids[v] != float32(k) {
				p.t.Fatalf("range %d of %s has the id %v", k, batch.Name, ids[v])
			}
		}
		box := aabb.Of(corners)
		if r.First != end || !slices.Equal(box.Corners(), append(r.Min[:], r.Max[:]...)) {
			p.t.Fatalf("%s has %+v, want it from %d and with the box %v", batch.Name, r, end, box)
		}
		end, boxes = end+r.Count, append(boxes, box)
	}
	wantEqual(p.t, "the indices that the ranges cover", end, len(indices))
	return boxes
}

func TestLimitsHoldForEveryBatch(t *testing.T) {
	for _, culling := range []string{"box", "range"} {
		p, m := batchVillage(t, fmt.Sprintf("max-extent = 10\nmax-vertices = 300\nculling = %q", culling))
		for _, batch := range m.Batches {
			primitive := p.Meshes[batch.Mesh].Primitives[0]
			if box := primitive.Bounds(); box.Extent() > 10 || primitive.VertexCount() > 300 {
				t.Fatalf("%s: %s is %v long, with %d vertices", culling, batch.Name, box.Extent(),
					primitive.VertexCount())
			}
		}
	}
}

func TestKeepNodesKeepsEveryNumber(t *testing.T) {
	p, _ := batchVillage(t, "keep-nodes = true")
	for i, want := range p.result.Source.Scene.Nodes {
		if got := p.Nodes[i]; got.Name != want.Name || got.Transform != want.Transform {
			t.Fatalf("node %d is %+v, want %+v", i, got, want)
		}
	}
}

func TestControlsChangeNothingForTheIndependentCheck(t *testing.T) {
	corpus.Program(t, "node")
	p, _ := batchVillage(t, `culling = "range"
keep = ["House.00?", "material:tiles"]
only = ["House*", "Trunk*", "Ground*"]
keep-nodes = true
max-extent = 10
max-vertices = 150
volume = [{center = [30, 0, 30], size = [50, 20, 20], rotation = [0, 30, 0]}]`)
	source, _ := filepath.Abs(villagePath)
	corpus.Tool(t, "same", source, p.path)
}
