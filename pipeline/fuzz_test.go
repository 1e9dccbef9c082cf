package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
)

// FuzzWholeWay takes a file through import, prepare, batch and write, and reads the result back.
func FuzzWholeWay(f *testing.F) {
	for i, data := range fuzzSeeds(f) {
		f.Add(data, []byte{}, uint32(0))
		f.Add(data, []byte{0, byte(7 * i), byte(i)}, uint32(i)*2654435761)
	}
	f.Fuzz(func(t *testing.T, data, edits []byte, choices uint32) {
		wholeWay(t, withNumbers(data, edits), choices)
	})
}

// fuzzSeeds returns the small hazards, broken ones included.
func fuzzSeeds(tb testing.TB) (seeds [][]byte) {
	whole, _ := filepath.Glob("../testdata/hazards/*.gl*")
	broken, _ := filepath.Glob("../testdata/hazards/broken/*.gl*")
	for _, path := range slices.Concat(whole, broken, []string{"../testdata/sloppy.gltf"}) {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		if len(data) < 16<<10 {
			seeds = append(seeds, data)
		}
	}
	return seeds
}

var jsonNumber = regexp.MustCompile(`[:,\[]\s*(-?[0-9][0-9.eE+-]*)[\s,\]}]`)

// withNumbers replaces a number in the JSON for each three bytes of edits.
// Changing single bytes would mostly try the syntax errors.
func withNumbers(data, edits []byte) []byte {
	values := strings.Fields("0 1 2 3 4 5 6 7 8 12 -1 0.5 1e-30 1e-300 1e9 1e30 3e38 -1e39 1e300 5120 5121 " +
		"5122 5123 5125 5126 65535 null")
	for edit := range slices.Chunk(edits[:min(len(edits)/3, 16)*3], 3) {
		if numbers := jsonNumber.FindAllSubmatchIndex(data, -1); len(numbers) > 0 {
			at := numbers[(int(edit[0])<<8|int(edit[1]))%len(numbers)]
			data = slices.Concat(data[:at[2]], []byte(values[int(edit[2])%len(values)]), data[at[3]:])
		}
	}
	return data
}

// chooser deals out the digits of a number as choices.
type chooser uint32

func choose[T any](c *chooser, among ...T) T {
	chosen := among[int(*c)%len(among)]
	*c /= chooser(len(among))
	return chosen
}

func wholeWay(t *testing.T, data []byte, choices uint32) {
	c, folder := new(chooser(choices)), t.TempDir()
	input, output := filepath.Join(folder, "in"), folder+choose(c, "/out.glb", "/out.gltf", "/out.unity3d", "/out/")
	if err := os.WriteFile(input, data, 0o666); err != nil {
		t.Fatal(err)
	}
	var o pipeline.Options
	o.Root = folder
	o.DrawCost = choose(c, nil, new(0.0), new(1e9))
	o.MergeMaterials = choose[batching.MaterialMerge](c, "", "colors")
	o.Culling = choose(c, "", frame.CullSphere, frame.CullRange)
	o.Tangents = choose(c, "", meshprep.AllTangents)
	o.Merge = choose(c, nil, []string{"*"})
	o.MaxVertices, o.MaxExtent = choose(c, 0, 0, 3), choose(c, 0, 0, 0.5)
	o.Instancing, o.IDs, o.KeepNodes = choose(c, false, true), choose(c, false, true), choose(c, false, true)
	o.Quantize, o.Compress = choose(c, false, true), choose(c, false, false, true)
	o.Verify, o.Map = true, choose(c, "", filepath.Join(folder, "map.json"))
	o.Textures = textures.Mode(choose(c, "", "copy"))

	run := batchOnly
	if choose(c, false, false, true) {
		run = importOnly
	}
	_, err := run(t.Context(), input, output, o)
	if errors.As(err, new(*pipeline.VerifyError)) && strings.HasSuffix(output, ".unity3d") {
		// A bundle cannot hold all of glTF. It may differ if it says what it leaves out.
		unverified := o
		unverified.Verify = false
		messages, _ := run(t.Context(), input, output, unverified)
		if !slices.ContainsFunc(messages, func(m diag.Message) bool { return m.ID == "unity-not-carried" }) {
			t.Fatalf("with%s: %v", describeOptions(o), err)
		}
		err = nil
	}
	if err == nil {
		wantSound(t, output)
	} else if left, _ := os.ReadDir(folder); len(left) > 1 {
		t.Errorf("%v, and it left %v", err, left)
	} else if isOurFault(err) {
		t.Errorf("to %s with%s: %v", filepath.Base(output), describeOptions(o), err)
	}
}

func batchOnly(ctx context.Context, input, output string, o pipeline.Options) ([]diag.Message, error) {
	result, err := pipeline.Batch(ctx, input, output, o)
	if err != nil {
		return nil, err
	}
	return result.Messages, nil
}

func importOnly(ctx context.Context, input, output string, o pipeline.Options) ([]diag.Message, error) {
	result, err := pipeline.Import(ctx, input, output, o)
	if err != nil {
		return nil, err
	}
	return result.Messages, nil
}

// isOurFault tells an output that is wrong from an input that is refused.
func isOurFault(err error) bool {
	return errors.As(err, new(*pipeline.VerifyError)) || strings.Contains(err.Error(), "unsound") ||
		strings.Contains(err.Error(), "cannot be read back") && !nearTheLimit(err)
}

// nearTheLimit reports whether err is the limit on coordinates. That is checked
// by an estimate, so a level just within it may come out just past it.
func nearTheLimit(err error) bool {
	return err != nil && strings.Contains(err.Error(), "scaled or moved past the limit")
}

// wantSound reads an output, which must need no repair.
func wantSound(t *testing.T, output string) {
	result, err := importer.Load(t.Context(), output, importer.Options{})
	if nearTheLimit(err) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	for _, message := range result.Messages {
		if slices.Contains([]string{"not-finite", "not-utf8", "node-twice", "no-instances", "no-keys"}, message.ID) {
			t.Error(message)
		}
	}
	if text, err := os.ReadFile(output); err == nil && strings.HasSuffix(output, ".gltf") && !json.Valid(text) {
		t.Errorf("the output is not JSON: %s", text)
	}
}

// soundSettings between them use most kinds of key.
var soundSettings = []string{
	"version = 1\nkeep = ['Door*', 'tree:a/b', 'property:k=v']\ndraw-cost = 500\ntarget = 'web'\nsize-limit = '3x'\n",
	"\ufeffmax-extent = 2.5\r\nculling = 'range'\r\nmap = 'a\\b.json'\r\n[[volume]]\r\nname = 'hall'\r\n" +
		"center = [0, 1, 2]\r\nsize = [4, 4, 4]\r\nrotation = [0, 45, 0]\r\npriority = 2\r\n",
	"position-grid = 0.25\nstreams = 'two'\nsecond-stream = ['uv']\nvertex-format = ['normal=snorm8']\n",
	"precision = 0.01\ncompress = true\n",
	"only = ['material:*']\nmerge = ['*']\nmerge-materials = 'colors'\nmax-vertices = 3\nindex-bits = 16\n" +
		"tangents = 'all'\nids = true\ninstancing = true\n",
}

// A seed that is refused would leave the fuzzer nothing to start from.
func TestSoundSettingsAreUsed(t *testing.T) {
	for _, text := range soundSettings {
		if err := batchWithSettings(t, text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// FuzzSettingsInUse reads a settings file, and batches a level with what it accepts.
func FuzzSettingsInUse(f *testing.F) {
	for _, text := range soundSettings {
		f.Add(text)
	}
	f.Add("kep = 1\n[volume.a]\nb = {c = [[1]]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if err := batchWithSettings(t, text); err != nil && isOurFault(err) {
			t.Error(err)
		}
	})
}

func batchWithSettings(t *testing.T, text string) error {
	path := filepath.Join(t.TempDir(), settings.Name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	options, err := pipeline.ReadSettings(path)
	if err != nil {
		if !strings.Contains(err.Error(), settings.Name) {
			t.Errorf("the error does not name the file: %v", err)
		}
		return err
	}
	options.DryRun, options.Verify = true, true
	result, err := pipeline.Batch(t.Context(), "../testdata/hazards/mirror-scale.gltf", "out.glb", options)
	if err == nil && result.Summary.After.Draws == 0 {
		t.Error("the level is gone")
	}
	return err
}
