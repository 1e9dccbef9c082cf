package pipeline_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/mutest"
	"github.com/scenebatch/scenebatch/internal/pass/bake"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// writeTree returns a new folder that holds some files.
func writeTree(tb testing.TB, files map[string][]byte) string {
	tb.Helper()
	root := tb.TempDir()
	for name, data := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return root
}

func readTree(tb testing.TB, root string) map[string][]byte {
	tb.Helper()
	files := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = os.ReadFile(filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

func listTree(tb testing.TB, root string) string {
	return strings.Join(slices.Sorted(maps.Keys(readTree(tb, root))), " ")
}

func importAll(tb testing.TB, output string, options pipeline.Options, inputs ...string) *pipeline.Imports {
	tb.Helper()
	result, err := pipeline.ImportAll(tb.Context(), inputs, output, options)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

// importVerified imports a model, has the output proved the same, and reads it back.
func importVerified(t *testing.T, input string, options pipeline.Options) (*pipeline.Imported, *picture) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.glb")
	options.Verify = true
	model, err := pipeline.Import(t.Context(), input, output, options)
	if err != nil {
		t.Fatal(err)
	}
	return model, look(t, output)
}

func TestEveryHazardImportsTheSame(t *testing.T) {
	inputs, _ := filepath.Glob("../testdata/hazards/*.gl*")
	wantEqual(t, "found some", len(inputs) > 20, true)
	for _, input := range inputs {
		for _, when := range []bake.When{bake.Auto, pipeline.BakeAlways, pipeline.BakeNever} {
			t.Run(filepath.Base(input)+"/"+string(when), func(t *testing.T) {
				importVerified(t, input, pipeline.Options{Baking: when})
			})
		}
	}
}

func TestWhatIsBaked(t *testing.T) {
	for _, c := range []struct {
		hazard string
		bake   bake.When
		want   bool
	}{
		{"mirror-scale", "", true},
		{"mirror-scale", pipeline.BakeNever, false},
		{"animated-parent", "", false},
		{"animated-parent", pipeline.BakeAlways, true},
		{"skin-and-joint-prop", "", false},
	} {
		model, _ := importVerified(t, "../testdata/hazards/"+c.hazard+".gltf", pipeline.Options{Baking: c.bake})
		wantEqual(t, fmt.Sprint(c.hazard, " ", c.bake), model.Baked, c.want)
	}
	_, p := importVerified(t, "../testdata/hazards/mirror-scale.gltf", pipeline.Options{})
	wantEqual(t, "nodes, meshes and primitives", [3]int{len(p.Nodes), len(p.Meshes), len(p.Meshes[0].Primitives)},
		[3]int{1, 1, 1})
	wantEqual(t, "trace of the transform", p.Nodes[0].Mat4().Trace(), 4)
	p.wantFacesAlongNormals()
}

func TestOnlyUsedMaterialsAndDistinctImages(t *testing.T) {
	folder := writeTree(t, map[string][]byte{
		"a.png": []byte("\x89PNG one"), "b.png": []byte("\x89PNG one"), "c.png": []byte("\x89PNG two"),
		"zeros.bin": make([]byte, 36),
		"model.gltf": []byte(`{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
			"buffers":[{"uri":"zeros.bin","byteLength":36}],"bufferViews":[{"buffer":0,"byteLength":36}],
			"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
				{"bufferView":0,"componentType":5126,"count":3,"type":"VEC2"}],
			"meshes":[{"primitives":[{"attributes":{"POSITION":0}},{"attributes":{"POSITION":0,"TEXCOORD_0":1},
				"material":1}]}],
			"materials":[{"name":"unused","emissiveTexture":{"index":0}},{"name":"used","emissiveTexture":{"index":1},
				"occlusionTexture":{"index":2}}],
			"textures":[{"source":2},{"source":0},{"source":1,"sampler":0}],"samplers":[{"wrapS":33071}],
			"images":[{"uri":"a.png"},{"uri":"b.png"},{"uri":"c.png"}]}`),
	})
	_, p := importVerified(t, filepath.Join(folder, "model.gltf"), pipeline.Options{})
	wantEqual(t, "materials and images", [2]int{len(p.Materials), len(p.Images)}, [2]int{1, 1})
	wantEqual(t, "textures and samplers", fmt.Sprint(p.Textures, p.Samplers),
		`[{"source":0} {"source":0,"sampler":0}] [{"wrapS":33071}]`)
}

func TestKSPModelKeepsItsObjects(t *testing.T) {
	input := filepath.Join(writeTree(t, map[string][]byte{"part.mu": mutest.Part()}), "part.mu")
	model, p := importVerified(t, input, pipeline.Options{})
	wantEqual(t, "baked", model.Baked, false)
	wantEqual(t, "meshes and clips", [2]int{model.Meshes, model.Animations}, [2]int{3, 1})
	p.wantNodeAt("hand", -1, 2, 3)

	// Baking the hull renumbers its collider's mesh.
	options := pipeline.Options{
		Baking: pipeline.BakeAlways, Batching: pipeline.Batching{Patterns: scene.Patterns{Merge: []string{"hull"}}},
	}
	_, p = importVerified(t, input, options)
	collider := p.Nodes[p.node("hull")].Extras.Get("unity.components.0.mesh").Int()
	wantEqual(t, "the collider's mesh", fmt.Sprint(collider, p.Meshes[collider].Name), "0hull_collider")
}

func TestComponentsReachABundleOnceThroughGLTF(t *testing.T) {
	folder := writeTree(t, map[string][]byte{"part.mu": mutest.Part()})
	for _, step := range [][2]string{{"part.mu", "part.glb"}, {"part.glb", "part.unity3d"}} {
		if _, err := pipeline.Import(t.Context(), filepath.Join(folder, step[0]), filepath.Join(folder, step[1]),
			pipeline.Options{Verify: true}); err != nil {
			t.Fatal(err)
		}
	}
	steps := string(readTree(t, folder)["part.unity3d.json"])
	for _, kind := range []string{"light", "camera", "animation", "meshCollider", "particleEmitter"} {
		wantEqual(t, kind, strings.Count(steps, `{"type":"`+kind+`"`), 1)
	}
}

const triangleOBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

// outcomes lists each model's name with its output, or what became of it.
func outcomes(result *pipeline.Imports) string {
	var lines []string
	for _, m := range result.Models {
		outcome := filepath.Base(m.Output)
		if m.Err != nil {
			outcome = "failed"
		} else if m.Skipped != "" {
			outcome = "skipped"
		}
		lines = append(lines, filepath.Base(m.Input)+":"+outcome)
	}
	return strings.Join(lines, " ")
}

func TestModFolderInNumberedBundles(t *testing.T) {
	part := mutest.Part()
	first := writeTree(t, map[string][]byte{
		"Mod/a.mu": part, "Mod/b.mu": part[:300], "Mod/c.MU": part, "Mod/._c.mu": part[:9],
		"Mod/c.obj": []byte(triangleOBJ),
		"Mod/d.dae": nil, "Mod/part.cfg": nil, "Mod/sub/e.mu": part,
	})
	second := writeTree(t, map[string][]byte{"Mod/a.mu": part, "Mod/f.obj": []byte(triangleOBJ), "Mod/g.mu": part})
	out := t.TempDir()
	run := func(groupSize int) *pipeline.Imports {
		return importAll(t, filepath.Join(out, "p.unity3d"), pipeline.Options{GroupSize: &groupSize}, first, second)
	}
	result := run(2)
	wantEqual(t, "outcomes", outcomes(result),
		"a.mu:p-1.unity3d b.mu:failed c.MU:p-1.unity3d c.obj:failed d.dae:skipped e.mu:p-2.unity3d "+
			"a.mu:skipped f.obj:p-2.unity3d g.mu:p-3.unity3d")
	wantEqual(t, "the clash names both", strings.Contains(result.Models[3].Err.Error(), "c.MU would both become Mod/c"),
		true)
	wantEqual(t, "keys", bytes.Contains(readTree(t, out)["p-2.unity3d.json"], []byte(`"mesh":"mod/sub/e/hull"`)), true)
	wantEqual(t, "drawn by the first bundle", len(look(t, result.Bundles[0]).Skins), 2)

	// A later run takes away the bundles of the earlier one, and no others.
	importAll(t, filepath.Join(out, "p-9.unity3d"), pipeline.Options{}, second)
	run(5)
	wantEqual(t, "files", listTree(t, out), "p-9.unity3d p-9.unity3d.json p.unity3d p.unity3d.json")
	run(4)
	wantEqual(t, "files", listTree(t, out),
		"p-1.unity3d p-1.unity3d.json p-2.unity3d p-2.unity3d.json p-9.unity3d p-9.unity3d.json")
}

func TestFailureOfAllKeepsTheBundle(t *testing.T) {
	out := writeTree(t, map[string][]byte{"p.unity3d": []byte("old")})
	result := importAll(t, filepath.Join(out, "p.unity3d"), pipeline.Options{},
		writeTree(t, map[string][]byte{"a.mu": []byte("no")}))
	wantEqual(t, "outcomes", outcomes(result), "a.mu:failed")
	wantEqual(t, "bundle", string(readTree(t, out)["p.unity3d"]), "old")
}

func TestAModelThatBreaksIsNotLostFromItsBundle(t *testing.T) {
	part, out := mutest.Part(), filepath.Join(t.TempDir(), "p.unity3d")
	importAll(t, out, pipeline.Options{}, writeTree(t, map[string][]byte{"a.mu": part, "b.mu": part}))
	before := readTree(t, filepath.Dir(out))
	broken := writeTree(t, map[string][]byte{"a.mu": part, "b.mu": part[:300]})
	_, err := pipeline.ImportAll(t.Context(), []string{broken}, out, pipeline.Options{})
	if err == nil || !strings.Contains(err.Error(), `holds "b", which has failed`) ||
		!strings.Contains(err.Error(), "b.mu: ") {
		t.Errorf("got %v", err)
	}
	wantEqual(t, "the bundle is as it was", reflect.DeepEqual(readTree(t, filepath.Dir(out)), before), true)
}

func TestSameBytesFromAnyFolderOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	files := map[string][]byte{
		"paint.mbm": mutest.Bytes("KSP", 1, 1, 0, 24, []byte{1, 2, 3}), "z.obj": []byte(triangleOBJ),
	}
	for i := range 5 {
		files[fmt.Sprint(i, ".mu")] = mutest.Part()
	}
	var trees [2]map[string][]byte
	for i, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		in, out := writeTree(t, files), t.TempDir()
		importAll(t, filepath.Join(out, "p.unity3d"), pipeline.Options{GroupSize: new(4)}, in)
		for _, format := range []bundle.Form{bundle.Folder, bundle.GLB, bundle.GLTF, bundle.Unity} {
			result := importAll(t, out+"/", pipeline.Options{Format: format}, in)
			wantEqual(t, "some failed", strings.Contains(outcomes(result), "failed"), false)
		}
		trees[i] = readTree(t, out)
	}
	wantEqual(t, "equal", maps.EqualFunc(trees[0], trees[1], bytes.Equal), true)
}

func TestKSPMeshesReachABundleInTheirVertexOrder(t *testing.T) {
	folder := writeTree(t, map[string][]byte{"part.mu": mutest.Part()})
	input, output := filepath.Join(folder, "part.mu"), filepath.Join(folder, "part.unity3d")
	if _, err := pipeline.Import(t.Context(), input, output, pipeline.Options{}); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "a triangle's vertices", fmt.Sprint(look(t, output).elements[0].vertices),
		fmt.Sprint(look(t, input).elements[0].vertices))
}
