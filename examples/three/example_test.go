package three_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/browsertest"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// site returns a folder with the example and source.glb: a row of crates at x = 0, 4, 8, …, with a chest among them.
func site(t *testing.T) string {
	dir, l := t.TempDir(), sample.NewLevel()
	crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 0.5, 0.3, 0.1, 1))
	for i := range 30 {
		l.Place(scene.None, fmt.Sprintf("<b>Crate.%03d", i*7%30), crate, float64(i*7%30*4), 0, 0)
	}
	l.Nodes[l.Place(scene.None, "Chest.001", crate, 42, 0, 0)].Extras = `{"loot":"key"}`
	three := corpus.NodePackage(t, "three")
	for _, err := range []error{
		bundle.Write(t.Context(), l.Scene, filepath.Join(dir, "source.glb"), bundle.Options{}),
		os.Mkdir(filepath.Join(dir, "node_modules"), 0o755),
		os.Symlink(three, filepath.Join(dir, "node_modules", "three")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"index.html", "main.js", "level.js"} {
		path, _ := filepath.Abs(name)
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestExampleCullsAndPicks(t *testing.T) {
	dir := site(t)
	var page *browsertest.Page
	for _, test := range []struct {
		name string
		edit func(*pipeline.Options)
		load string
	}{
		// Three crates in one run, and the chest.
		{"ranges", func(*pipeline.Options) {}, "2 draws, 48 triangles"},
		{"ids", func(o *pipeline.Options) { o.IDs, o.Compress = true, true }, "2 draws, 48 triangles"},
		{"instances", func(o *pipeline.Options) { o.Instancing = true }, "2 draws, 372 triangles"},
	} {
		options := pipeline.Options{Map: filepath.Join(dir, test.name+".json")}
		options.Culling = "range"
		test.edit(&options)
		if _, err := pipeline.Batch(t.Context(), filepath.Join(dir, "source.glb"), filepath.Join(dir, test.name+".glb"), options); err != nil {
			t.Fatal(err)
		}
		query := fmt.Sprintf("?level=%[1]s.glb&map=%[1]s.json", test.name)
		if page == nil {
			page = browsertest.Open(t, dir, query)
		} else {
			var origin string
			page.Call(&origin, "() => location.origin")
			page.Do(chromedp.Navigate(origin + "/" + query))
		}
		page.Call(nil, `async () => {
			const { camera, controls } = await import('./main.js');
			camera.position.set(40, 0.5, 6.5);
			controls.target.set(40, 0.5, 0);
			controls.update();
		}`)
		wantLabel := func(id, want string) {
			t.Helper()
			var got string
			if page.Call(&got, "(id) => document.getElementById(id).textContent", id); got != want {
				t.Errorf("%s: the %s is %q, want %q", test.name, id, got, want)
			}
		}
		wantLabel("load", test.load)
		var numbered bool
		page.Call(&numbered, `async () => {
			const [batch] = (await import('./main.js')).level.batches.values();
			return batch?.ranges.every((range, i) => batch.byId(24 * i) === range) ?? false;
		}`)
		if numbered != options.IDs {
			t.Errorf("%s: ids name the ranges: %v", test.name, numbered)
		}
		const pixelsPerUnit = 130 // 6 units from the camera
		for x, want := range map[float64]string{-4: "<b>Crate.009", -2: "", 0: "<b>Crate.010", 2: "Chest.001", 4: "<b>Crate.011"} {
			page.Do(chromedp.MouseEvent(input.MouseMoved, browsertest.Width/2+x*pixelsPerUnit, browsertest.Height/2))
			wantLabel("name", want)
		}
	}
}
