package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

const panels = "../testdata/hazards/mirror-scale.gltf"

type jsonEdit = func(document scene.JSON) scene.JSON

// editedCopy writes a .gltf file again beside itself, with its JSON changed.
func editedCopy(t *testing.T, path string, edit jsonEdit) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	copied := strings.TrimSuffix(path, ".gltf") + "-edited.gltf"
	if err := os.WriteFile(copied, []byte(edit(scene.JSON(text))), 0o666); err != nil {
		t.Fatal(err)
	}
	return copied
}

func removing(member string) jsonEdit {
	return func(document scene.JSON) scene.JSON { return document.Without(member) }
}

// bounding sets the min or max of the last mesh's attributes at a path, or removes it.
func bounding(attributes, member string, value scene.JSON) jsonEdit {
	return func(document scene.JSON) scene.JSON {
		accessors := document.Get("meshes.#.primitives.0." + attributes + ".POSITION").Array()
		path := fmt.Sprintf("accessors.%s.%s", accessors[len(accessors)-1].Raw, member)
		if value == "" {
			return document.Without(path)
		}
		return document.With(path, value)
	}
}

func firstDifference(t *testing.T, source, output string, options pipeline.Options) string {
	report, _, err := pipeline.Verify(t.Context(), source, output, options)
	if err != nil {
		t.Fatal(err)
	}
	if report.Same() {
		return ""
	}
	return report.Differences[0].String()
}

func TestVerifyChecksWhatTheOutputDeclares(t *testing.T) {
	var plain, instanced pipeline.Options
	instanced.Instancing, instanced.DrawCost, instanced.SizeLimit = true, new(1e9), sizing.Size{Factor: 2}
	quantized, compressed := storing(bundle.Vertices{Quantize: true}), storing(bundle.Vertices{Compress: true})
	for _, c := range []struct {
		name, source string
		options      pipeline.Options
		edit         jsonEdit
		want         string
	}{
		{"zero max", panels, plain, bounding("attributes", "max", "[0,0,0]"), "POSITION: lies between"},
		{"high min", panels, quantized, bounding("attributes", "min", "[9000,0,0]"), "POSITION: lies between"},
		{"no min", panels, plain, bounding("attributes", "min", ""), "POSITION: has no valid min and max"},
		{"roomy max", panels, plain, bounding("attributes", "max", "[99,99,99]"), ""},
		{
			"morph target", "../testdata/hazards/morph-targets.gltf", plain,
			bounding("targets.0", "max", "[-1,-1,-1]"), "POSITION of morph target 0",
		},
		{"quantized", panels, quantized, removing("extensionsUsed"), `extensionsUsed: lacks "KHR_mesh_quantization"`},
		{"quantized", panels, quantized, removing("extensionsRequired"), `Required: lacks "KHR_mesh_quantization"`},
		{"compressed", panels, compressed, removing("extensionsUsed"), `Used: lacks "EXT_meshopt_compression"`},
		{"compressed", panels, compressed, removing("extensionsRequired"), `Required: lacks "EXT_meshopt_compression"`},
		{"instanced", village, instanced, removing("extensionsUsed"), `Used: lacks "EXT_mesh_gpu_instancing"`},
		{"instanced", village, instanced, removing("extensionsRequired"), `Required: lacks "EXT_mesh_gpu_instancing"`},
		{
			"hidden", "../testdata/hazards/node-visibility.gltf", plain,
			removing("extensionsUsed"), `extensionsUsed: lacks "KHR_node_visibility"`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "out.gltf")
			if _, err := pipeline.Batch(t.Context(), c.source, output, c.options); err != nil {
				t.Fatal(err)
			}
			wantEqual(t, "the difference before the edit", firstDifference(t, c.source, output, c.options), "")
			edited := editedCopy(t, output, c.edit)
			got := firstDifference(t, c.source, edited, c.options)
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
			wantEqual(t, "the difference from a source as faulty", firstDifference(t, edited, edited, c.options), "")
		})
	}
}

func TestWrongBoundsInTheSourceExcuseNoOthers(t *testing.T) {
	sound := filepath.Join(t.TempDir(), "out.gltf")
	if _, err := pipeline.Batch(t.Context(), panels, sound, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	source := editedCopy(t, sound, bounding("attributes", "max", "[1,1,1]"))
	output := editedCopy(t, source, bounding("attributes", "max", "[0,0,0]"))
	if got := firstDifference(t, source, output, pipeline.Options{}); !strings.Contains(got, "are [") {
		t.Errorf("got %q, want the bounds", got)
	}
}

func TestTinyTangentVerifies(t *testing.T) {
	wantVerified(t, []string{"../testdata/faults/tiny-tangent.gltf"})
}
