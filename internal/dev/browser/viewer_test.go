package browser_test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

func TestEveryEngineHasItsDecoders(t *testing.T) {
	dir, hazards := t.TempDir(), filepath.Join(corpus.Root(t), "testdata", "hazards")
	viewer := browser.NewViewer(t, dir)
	for name, file := range map[string]string{
		"draco.glb":   filepath.Join(hazards, "draco.glb"),
		"meshopt.glb": filepath.Join(hazards, "meshopt.glb"),
		"webp.glb":    corpus.Path(t, "corpus/more-levels/room.glb"),
		"ktx2.glb":    corpus.Path(t, "corpus/models/mx-lightmap.glb"),
	} {
		orFail(t, os.Symlink(file, filepath.Join(dir, name)))
	}
	for engine, names := range map[browser.Engine][]string{
		browser.Three:      {"draco.glb", "meshopt.glb", "webp.glb", "ktx2.glb"},
		browser.Babylon:    {"draco.glb", "meshopt.glb", "webp.glb"},
		browser.PlayCanvas: {"draco.glb", "meshopt.glb", "webp.glb", "ktx2.glb"},
	} {
		viewer.Use(engine)
		for _, name := range names {
			view := browser.Overview(t, filepath.Join(dir, name))
			if shown := browser.Difference(viewer.Pictures(name, view)[0], image.Black, 8); shown < 0.005 {
				t.Errorf("%s: %s covers %.4f of the picture", engine, name, shown)
			}
		}
	}
	for _, url := range viewer.Requests() {
		if strings.HasPrefix(url, "http") && !strings.HasPrefix(url, "http://127.0.0.1:") {
			t.Errorf("a page asked for %s", url)
		}
	}

	viewer.Call(nil, `() => console.warn("heard")`)
	expect(t, "the warnings", viewer.Warnings(), []string{`console.warning: "heard"`})
}

func TestTheManualShowsTheLoadersThatRunHere(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(corpus.Root(t), "docs", "engines.md"))
	orFail(t, err)
	for _, engine := range []browser.Engine{browser.Three, browser.Babylon, browser.PlayCanvas} {
		path := "examples/loaders/" + string(engine) + ".js"
		code, err := os.ReadFile(filepath.Join(corpus.Root(t), path))
		orFail(t, err)
		if !strings.Contains(string(manual), "```js from="+path+"\n"+string(code)+"```\n") {
			t.Errorf("docs/engines.md does not show %s", path)
		}
	}
}
