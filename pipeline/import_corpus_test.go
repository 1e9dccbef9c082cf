package pipeline_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/pipeline"
)

func importOrFail(t *testing.T, output string, options pipeline.Options, input string) []pipeline.Imported {
	t.Helper()
	models := importAll(t, output, options, input).Models
	for _, model := range models {
		if model.Err != nil {
			t.Fatal(model.Err)
		}
	}
	return models
}

func TestCorpusModelsImportTheSameByTheIndependentCheck(t *testing.T) {
	corpus.Program(t, "node")
	folder, out := corpus.Path(t, "corpus/models"), t.TempDir()+"/"
	files := importOrFail(t, out+"files/", pipeline.Options{Format: bundle.GLB}, folder)
	folders := importOrFail(t, out+"folders/", pipeline.Options{Images: textures.Images{Textures: "copy"}}, folder)
	for _, model := range slices.Concat(files, folders) {
		if filepath.Ext(model.Input) == ".obj" {
			continue
		}
		if os.IsPathSeparator(model.Output[len(model.Output)-1]) {
			model.Output += "scene.gltf"
		}
		t.Run(strings.TrimPrefix(model.Output, out), func(t *testing.T) {
			t.Parallel()
			corpus.Tool(t, "same", model.Input, model.Output)
		})
	}
}

const listValidatorErrors = `
const [validator, ...files] = process.argv.slice(1);
for (const file of files) {
	require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file))).then(({issues}) => {
		for (const m of issues.messages) if (m.severity === 0) console.log(file, m.pointer, m.message);
	});
}`

func TestKSPCorpusBecomesValidGLTF(t *testing.T) {
	folder := corpus.Path(t, "corpus/mu")
	var expected map[string]struct {
		Error             string
		Triangles         int
		ColliderTriangles int `json:"collider_triangles"`
	}
	if err := json.Unmarshal(readTree(t, folder)["expected.json"], &expected); err != nil {
		t.Fatal(err)
	}
	var outputs []string
	for _, model := range importOrFail(t, t.TempDir()+"/", pipeline.Options{Format: bundle.GLB}, folder) {
		name, _ := filepath.Rel(folder, model.Input)
		if want := expected[filepath.ToSlash(name)]; want.Error == "" {
			wantEqual(t, "triangles of "+name, model.Triangles, want.Triangles+want.ColliderTriangles)
		}
		outputs = append(outputs, model.Output)
	}
	wantEqual(t, "models", len(outputs), len(expected))

	args := append([]string{"-e", listValidatorErrors, corpus.NodePackage(t, "gltf-validator")}, outputs...)
	report, err := exec.CommandContext(t.Context(), "node", args...).CombinedOutput()
	if err != nil || len(report) > 0 {
		t.Errorf("%v\n%s", err, report)
	}
}
