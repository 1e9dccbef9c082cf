package pipeline_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/mutest"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestMakeFollowsTheDepfile(t *testing.T) {
	program, folder := corpus.Program(t, "make"), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const level, texture = "my #1 $level (old)/", "my #1 $level (old)/tex/mur béton.png"
	must(os.CopyFS(folder+"/"+level, os.DirFS("../testdata/hazards/uri-escapes")))
	t.Chdir(folder)
	must(os.WriteFile("Makefile", []byte("out.glb:\n\t@echo batching\n-include out.d\n"), 0o644))
	_, err := pipeline.Batch(t.Context(), level+"level.gltf", "out.glb", pipeline.Options{Depfile: "out.d"})
	must(err)
	wantRebuild := func(when string, want bool) {
		t.Helper()
		out, err := exec.Command(program).CombinedOutput()
		if err != nil || strings.Contains(string(out), "batching") != want {
			t.Errorf("%s, make said %q (%v)", when, out, err)
		}
	}
	wantRebuild("with nothing changed", false)
	must(os.Chtimes(texture, time.Time{}, time.Now().Add(time.Minute)))
	wantRebuild("with a texture changed", true)
	must(os.Remove(texture))
	wantRebuild("with a texture removed", true)
}

func TestMakeRebuildsWhenAMissingFileAppears(t *testing.T) {
	program := corpus.Program(t, "make")
	const obj = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
	picture := greyPNG(t, 1)
	for name, c := range map[string]struct {
		files, arriving map[string]string
	}{
		"glTF image": {
			map[string]string{"model.gltf": triangleWith("", "", "",
				texturedByOne+`"images":[{"uri":"tex/a%20b.png"}]`)},
			map[string]string{"tex/a b.png": picture},
		},
		"MTL library": {map[string]string{"model.gltf": obj}, map[string]string{"A.MTL": "newmtl a\n"}},
		"OBJ texture": {
			map[string]string{"model.gltf": obj, "a.mtl": "newmtl a\nmap_Kd C:\\art\\a.png\n"},
			map[string]string{"a.png": picture},
		},
		".mu textures": {
			map[string]string{"model.gltf": string(mutest.Part())},
			map[string]string{"paint.png": picture, "paint_nrm.png": picture},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			past := time.Now().Add(-time.Hour)
			add := func(files map[string]string) {
				for name, content := range files {
					path := filepath.Join("src", name)
					err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
						os.WriteFile(path, []byte(content), 0o666),
						os.Chtimes(path, past, past))
					if err != nil {
						t.Fatal(err)
					}
				}
			}
			batch := func() {
				_, err := pipeline.Batch(t.Context(), "src/model.gltf", "out.glb", pipeline.Options{Depfile: "out.d"})
				err = errors.Join(err, os.Chtimes("out.glb", past, past.Add(time.Minute)))
				if err != nil {
					t.Fatal(err)
				}
			}
			rebuilds := func() bool {
				out, err := exec.Command(program, "-f", "src/Makefile").CombinedOutput()
				if err != nil {
					t.Fatalf("make said %q (%v)", out, err)
				}
				return strings.Contains(string(out), "batching")
			}
			add(map[string]string{"Makefile": "out.glb:\n\t@echo batching\n-include out.d\n"})
			add(c.files)
			batch()
			add(c.arriving)
			if !rebuilds() {
				t.Error("make did not rebuild when the file appeared")
			}
			batch()
			if rebuilds() {
				t.Error("make rebuilds although nothing is missing")
			}
		})
	}
}

func TestDepfileTakesNoTargetsFromAModel(t *testing.T) {
	model := triangleWith("", "", "", texturedByOne+
		`"images":[{"uri":"clean"},{"uri":".IGNORE"},{"uri":"%25.png"},{"uri":"a;b.png"},{"uri":"a.a(b)"},`+
		`{"uri":"tex/a.png"}]`)
	t.Chdir(filepath.Dir(layOut(t, map[string]string{"download/model.gltf": model})))
	if _, err := pipeline.Batch(t.Context(), "model.gltf", "out.glb", pipeline.Options{Depfile: "out.d"}); err != nil {
		t.Fatal(err)
	}
	const want = "out.glb: \\\n  model.gltf \\\n  ./. \\\n  tex/a.png\n\nmodel.gltf:\n\n./.:\n\ntex/a.png:\n"
	if got, err := os.ReadFile("out.d"); string(got) != want {
		t.Errorf("the depfile is %q (%v)", got, err)
	}
}
