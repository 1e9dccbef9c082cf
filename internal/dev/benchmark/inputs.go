package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// madeByTools are the arguments of the independent tools that generate levels.
var madeByTools = map[string]string{
	"city":         "makelevel city --objects 40000",
	"city×10":      "makelevel city --objects 400000",
	"small city":   "makelevel city --objects 4000",
	"keep":         "makelevel dungeon --objects 8000",
	"baked":        "makelevel dungeon --objects 6000 --unique",
	"halls":        "makemap halls",
	"meadow":       "makemap meadow",
	"small meadow": "makemap meadow --objects 10000",
}

// input returns the path of a corpus level or of a generated input, which it makes on first use.
func (b *bench) input(name string) string {
	switch {
	case madeByTools[name] != "":
		return b.cached(name+".glb", func(path string) {
			run(slices.Concat([]string{b.tools()}, strings.Fields(madeByTools[name]), []string{path})...)
		})
	case b.generators()[name] != nil:
		// A child inherits its parent's peak memory, so this process must stay small.
		return b.cached(name+".glb", func(path string) {
			run(must(os.Executable()), "-work", b.work, "-build", name, path)
		})
	case name == "GameData":
		return b.cached(name, b.modFolder)
	case name == "terrain.obj":
		return b.cached(name, func(path string) {
			run("go", "test", "./internal/codec/obj",
				"-run=^$", "-bench=Decode/triangles", "-benchtime=1x", "-terrain", path)
		})
	case name == "scrapyard":
		return filepath.Join(b.shared, "corpus", "more-levels", name, "scrapyardStatic.gltf")
	}
	return must(filepath.Glob(filepath.Join(b.shared, "corpus", "*levels", name+".glb")))[0]
}

func (b *bench) cached(name string, generate func(path string)) string {
	path := filepath.Join(b.work, name)
	if _, err := os.Stat(path); err != nil {
		generate(path)
	}
	return path
}

// modFolder is 3,500 copies of the corpus's .mu models, without their textures.
func (b *bench) modFolder(path string) {
	root := filepath.Join(b.shared, "corpus", "mu")
	models := must(doublestar.Glob(os.DirFS(root), "**/*.mu"))
	for i := range 3500 {
		model := models[i%len(models)]
		target := filepath.Join(path, fmt.Sprint("mod", i/len(models)), model)
		check(os.MkdirAll(filepath.Dir(target), 0o777))
		check(os.WriteFile(target, must(os.ReadFile(filepath.Join(root, model))), 0o666))
	}
}
