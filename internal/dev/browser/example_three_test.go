package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// site returns a folder with examples/three and source.glb: a row of crates
// at x = 0, 4, 8, …, with a chest among them.
func site(t *testing.T) string {
	dir, l := t.TempDir(), sample.NewLevel()
	crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 0.5, 0.3, 0.1, 1))
	for i := range 30 {
		l.Place(scene.None, fmt.Sprintf("<b>Crate.%03d", i*7%30), crate, float64(i*7%30*4), 0, 0)
	}
	l.Nodes[l.Place(scene.None, "Chest.001", crate, 42, 0, 0)].Extras = `{"loot":"key"}`
	store(t, l.Scene, filepath.Join(dir, "source.glb"), pipeline.Options{})
	orFail(t, os.Mkdir(filepath.Join(dir, "node_modules"), 0o755))
	orFail(t, os.Symlink(corpus.NodePackage(t, "three"), filepath.Join(dir, "node_modules", "three")))
	for _, name := range []string{"index.html", "main.js"} {
		orFail(t, os.Symlink(filepath.Join(corpus.Root(t), "examples", "three", name), filepath.Join(dir, name)))
	}
	return dir
}

func TestExampleCullsAndPicks(t *testing.T) {
	dir := site(t)
	var page *browser.Page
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
		batch(t, filepath.Join(dir, "source.glb"), filepath.Join(dir, test.name+".glb"), options)
		query := fmt.Sprintf("?level=%[1]s.glb&map=%[1]s.json", test.name)
		if page == nil {
			page = browser.Open(t, dir, query)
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
			page.Call(&got, "(id) => document.getElementById(id).textContent", id)
			expect(t, test.name+": the "+id, got, want)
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
		names := map[float64]string{-4: "<b>Crate.009", -2: "", 0: "<b>Crate.010", 2: "Chest.001", 4: "<b>Crate.011"}
		for x, want := range names {
			page.Do(chromedp.MouseEvent(input.MouseMoved, browser.Width/2+x*pixelsPerUnit, browser.Height/2))
			wantLabel("name", want)
		}
	}
}

func TestExampleNamesWhatIsTappedAndRefusesAnotherMap(t *testing.T) {
	dir := site(t)
	// Both rows have three crates, so their batches agree in name and size.
	for name, spacing := range map[string]float64{"level": 4, "other": 5} {
		l := sample.NewLevel()
		crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 0.5, 0.3, 0.1, 1))
		for i := range 3 {
			l.Place(scene.None, "", crate, spacing*float64(i), 0, 0)
		}
		l.Nodes[l.Place(scene.None, "", crate, 6, 0, 0)].Extras = `{"loot":"key"}`
		store(t, l.Scene, filepath.Join(dir, "row.glb"), pipeline.Options{})
		options := pipeline.Options{Map: filepath.Join(dir, name+".map.json")}
		options.Culling = "range"
		batch(t, filepath.Join(dir, "row.glb"), filepath.Join(dir, name+".glb"), options)
	}
	page := reportPage{browser.Open(t, dir, "")}
	const lookAtTheRow = `async () => {
		const { camera, controls } = await import('./main.js');
		camera.position.set(4, 0.5, 6.5);
		controls.target.set(4, 0.5, 0);
		controls.update();
	}`
	page.Call(nil, lookAtTheRow)
	expect(t, "with its own map", page.text("#warning"), "")
	page.Do(touch([][2]float64{{browser.Width / 2, browser.Height / 2}}))
	expect(t, "tapped", page.text("#name"), "node 1")
	page.Do(chromedp.MouseClickXY(browser.Width/2+260, browser.Height/2))
	expect(t, "clicked", page.text("#name"), "node 0 of the batched file")

	var origin string
	page.Call(&origin, "() => location.origin")
	page.Do(chromedp.Navigate(origin + "/?map=other.map.json"))
	page.Call(nil, lookAtTheRow)
	expect(t, "with another", page.text("#warning"),
		"Drawn without the map, because the map is from another run: batch_wood_0 is not as it says.")
	expect(t, "all is drawn", page.text("#load"), "2 draws, 48 triangles")
}
