package browser_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// house has two storeys under a roof, on a ground a hundred times as wide. Each has something in its middle.
func house() *scene.Scene {
	l := sample.NewLevel()
	stone, wood := l.AddMaterial("stone", 1, 1, 1, 1), l.AddMaterial("wood", 0.5, 0.3, 0.1, 1)
	l.Place(scene.None, "Ground", l.AddMesh(sample.Ground(1000, 40), stone), -500, -0.2, -500)
	slab, chair := l.AddMesh(sample.Box(10, 0.2, 10), stone), l.AddMesh(sample.Box(1, 1, 1), wood)
	for i, name := range []string{"Floor", "Landing", "Roof"} {
		l.Place(scene.None, name, slab, 0, 4*float64(i)-0.2, 0)
	}
	l.Place(scene.None, "Stove", chair, 0, 0, 0)
	l.Place(scene.None, "Bed", chair, 0, 4, 0)
	for i := range 6 {
		l.Place(scene.None, "Chair", chair, 1.5*float64(i)-4, 0, 3)
	}
	return l.Scene
}

func TestAHouseIsFramedAndCutByStorey(t *testing.T) {
	page := reportOf(t, house(), pipeline.Options{})
	pointAt := func(right float64) string {
		x, y := page.middle("#plan-before")
		page.Do(chromedp.MouseEvent("mouseMoved", x+right, y))
		return page.text("#tip b")
	}
	expect(t, "opens with", page.text("#storey"), "Storey 1 of 2, cut at Y = 2.6")
	expect(t, "far from the middle", pointAt(140), "Floor")
	expect(t, "downstairs", pointAt(0), "Stove")
	for storey, want := range []string{"Bed", "Roof"} {
		heat := page.picture("#heat-after")
		page.set("#height", fmt.Sprint(storey+1))
		page.until(fmt.Sprintf("document.querySelector('#heat-after').toDataURL() !== %q", heat))
		expect(t, page.text("#storey"), pointAt(float64(storey+1)), want)
	}
	page.set("#search", "bed")
	expect(t, "a search goes to the storey", strings.HasPrefix(page.text("#storey"), "Storey 2 of 2"), true)
}

// marks reports whether a plan has rings to the left and to the right of its middle.
func (p reportPage) marks(canvas string) (sides [2]bool) {
	p.settle()
	p.Call(&sides, `(selector) => {
		const c = document.querySelector(selector), sides = [false, false];
		new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer).forEach((pixel, i) => {
			if (pixel === 0xff4de1ff) sides[+(i % c.width > c.width / 2)] = true;
		});
		return sides;
	}`, canvas)
	return sides
}

func TestSearchFindsAndMarksUnnamedNodesByTheSourcesNumbers(t *testing.T) {
	l := sample.NewLevel()
	crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 1, 1, 1))
	for i := range 12 {
		l.Place(scene.None, "", crate, 2*float64(i), 0, 0)
	}
	l.Place(scene.None, "", l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("glass", 1, 1, 1, 0.5)), 20, 0, 4)
	options := pipeline.Options{}
	options.DrawCost = new(1e9)
	page := reportOf(t, l.Scene, options)
	expect(t, "left alone", page.text("#left-alone li .name"), "node 12")
	expect(t, "no marks", page.marks("#plan-after"), [2]bool{})
	for query, want := range map[string]struct {
		draw  string
		sides [2]bool
	}{"node 12": {"node 12", [2]bool{false, true}}, "node 1": {"batch_wood_0", [2]bool{true, false}}} {
		page.set("#search", query)
		expect(t, query+": objects", page.text("#details li .name"), query)
		expect(t, query+": draws", page.text("#batches td:first-child"), want.draw)
		expect(t, query+": marks before", page.marks("#plan-before"), want.sides)
		expect(t, query+": marks after", page.marks("#plan-after"), want.sides)
	}
}

func TestACutObjectLeadsToAllItsBatches(t *testing.T) {
	l := sample.NewLevel()
	l.Place(scene.None, "Terrain", l.AddMesh(sample.Ground(100, 150), l.AddMaterial("grass", 0, 1, 0, 1)), 0, 0, 0)
	page := reportOf(t, l.Scene, pipeline.Options{})
	batches := len(page.texts("#batches tbody tr"))
	page.click("#plan-before")
	expect(t, "heading", page.texts("#details p")[0], fmt.Sprintf("Cut into %d draws of b.glb", batches))
	expect(t, "pieces", len(page.texts("#details li")), batches)
}

func TestLeftAloneGivesTheAdviceOfTheSummary(t *testing.T) {
	s := house()
	for i := range s.Nodes {
		if s.Nodes[i].Name == "Chair" {
			s.Nodes[i].Extras = `{"<b>seat":1}`
		}
	}
	page := reportOf(t, s, pipeline.Options{})
	expect(t, "step", page.text("#left-alone .step code"), "--merge 'property:<b>seat'")
	page = reportOf(t, house(), pipeline.Options{Target: pipeline.Godot})
	expect(t, "hint", strings.Contains(page.text("#left-alone .hint"), "Force Disable Compression"), true)
}

func TestAHeapOfObjectsIsDrawn(t *testing.T) {
	l := sample.NewLevel()
	crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 1, 1, 1))
	for range 4000 {
		l.Place(scene.None, "Crate", crate, 0, 0, 0)
	}
	page := reportOf(t, l.Scene, pipeline.Options{})
	page.click("#plan-before")
	expect(t, "in the middle", page.text("#tip b"), "Crate")
}

// threeFiles opens the page of a house, of it batched, and of it in red with many more chairs.
func threeFiles(t *testing.T) reportPage {
	dir := t.TempDir()
	files := []string{"house-as-exported.glb", "house-after-batching.glb", "house-from-another-tool.glb"}
	for i := range files {
		files[i] = filepath.Join(dir, files[i])
	}
	store(t, house(), files[0], pipeline.Options{})
	batch(t, files[0], files[1], pipeline.Options{})
	l := sample.NewLevel()
	chair := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("red", 1, 0, 0, 1))
	for i := range 400 {
		l.Place(scene.None, "Chair", chair, float64(i%20)-10, 0, float64(i/20)-10)
	}
	store(t, l.Scene, files[2], pipeline.Options{})
	_, err := pipeline.Stats(t.Context(), files, nil, pipeline.Options{HTML: filepath.Join(dir, "s.html")})
	orFail(t, err)
	return openReport(t, dir, "s.html")
}

func TestThreeFilesShareOneScaleAndFitThePage(t *testing.T) {
	page := threeFiles(t)
	for _, width := range []int64{390, 1280} {
		page.Do(chromedp.EmulateViewport(width, 900))
		expect(t, fmt.Sprint("clipped at ", width), page.clipped(), []string{})
	}
	expect(t, "batching", page.text("#shots .note"), "no pixel differs|no pixel differs")
	scale, heat := page.text(".scale"), page.picture("#heat-before")
	page.set("h1 select", "house-from-another-tool.glb")
	page.until("document.title.includes('another')")
	expect(t, "scale", page.text(".scale"), scale)
	expect(t, "the first file's heat map stays", page.picture("#heat-before") == heat, true)

	expect(t, "shots", page.text("#shots h2"), "Worst view|Typical view")
	expect(t, "the other tool", strings.HasSuffix(page.texts("#shots .note")[0], "% of pixels differ"), true)
	x, y := page.middle(".shot")
	page.Do(chromedp.MouseClickXY(x+200, y))
	var layers []string
	page.Call(&layers, `async () => {
		const images = [...document.querySelector('.shot').querySelectorAll('img')];
		await Promise.all(images.map((image) => image.decode()));
		return [getComputedStyle(images[1].parentElement).clipPath, String(images[0].src === images[1].src)];
	}`)
	expect(t, "under the slider", layers, []string{"inset(0px 0px 0px 84%)", "false"})
}
