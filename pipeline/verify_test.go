package pipeline_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/verify"
)

// wantVerified batches each input as it comes, and with the options that change most.
func wantVerified(t *testing.T, inputs []string) {
	plain := pipeline.Options{Verify: true}
	lossy := plain
	lossy.Compress, lossy.Instancing, lossy.IDs, lossy.MergeBlended, lossy.MergeMaterials = true, true, true, true,
		"colors"
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			t.Parallel()
			for _, options := range []pipeline.Options{plain, lossy} {
				result, err := pipeline.Batch(t.Context(), input, filepath.Join(t.TempDir(), "out.glb"), options)
				if err != nil {
					t.Fatalf("with%s: %v", describeOptions(options), err)
				}
				if result.Verified == nil {
					t.Fatal("the output was not verified")
				}
			}
		})
	}
}

func TestHazardsVerify(t *testing.T) {
	inputs, _ := filepath.Glob("../testdata/hazards/*.gl*")
	wantVerified(t, append(inputs, "../testdata/hazards/uri-escapes/level.gltf",
		"../testdata/hazards/windows-export/LEVEL.GLTF"))
}

func TestOptimizedHazardsAndFaultsVerify(t *testing.T) {
	var inputs []string
	for _, pattern := range []string{"hazards/*.gl*", "hazards/uri-escapes/*.gltf", "faults/*.gl*", "faults/*.obj"} {
		found, _ := filepath.Glob("../testdata/" + pattern)
		if len(found) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		inputs = append(inputs, found...)
	}
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			t.Parallel()
			options := pipeline.Options{Verify: true}
			options.ViewCount = 1 // close-ups show all of such small files
			result, err := pipeline.Optimize(t.Context(), input, filepath.Join(t.TempDir(), "out.glb"), options)
			if err != nil || result.Verified == nil {
				t.Fatalf("the output was not verified: %v", err)
			}
		})
	}
}

func TestCorpusVerifies(t *testing.T) {
	wantVerified(t, slices.Concat(corpus.Glob(t, "corpus/levels/*.glb"), corpus.Glob(t, "corpus/models/*.gl*"),
		corpus.Glob(t, "corpus/models/*/*.gltf")))
}

func TestVerifyJudgesOtherTools(t *testing.T) {
	peers := map[string]func(source, output string) []string{
		"join": func(source, output string) []string { return []string{"join", source, output} },
		"gltfpack": func(source, output string) []string {
			return []string{"gltfpack", "-noq", "-km", "-i", source, "-o", output}
		},
	}
	for _, c := range []struct {
		peer, hazard string
		want         verify.Difference // the first, without its text
	}{
		{"join", "mirror-scale.gltf", verify.Difference{Object: `node 1 "mirror_x"`, Attribute: "TANGENT"}},
		{"gltfpack", "node-visibility.gltf", verify.Difference{Object: `node 2 "ghost"`, Attribute: "extensions"}},
		{"gltfpack", "triangle-topologies.gltf", verify.Difference{}},
	} {
		t.Run(c.peer+" on "+c.hazard, func(t *testing.T) {
			source, output := filepath.Join(corpus.Root(t), "testdata", "hazards", c.hazard),
				filepath.Join(t.TempDir(), "out.glb")
			corpus.Tool(t, peers[c.peer](source, output)...)
			report, _, err := pipeline.Verify(t.Context(), source, output, pipeline.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if first := append(report.Differences, verify.Difference{})[0]; first.Object != c.want.Object ||
				first.Attribute != c.want.Attribute {
				t.Errorf("got\n%v\nwant %v", report, c.want)
			}
		})
	}
}
