package browser_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

const markup = `</script><img src=x onerror="throw 1"><!-- data -->`

// courtyard writes a floor, a table of two halves in its middle and a pane of glass, and batches them.
func courtyard(t *testing.T) (dir string, files []string) {
	t.Helper()
	l := sample.NewLevel()
	l.Place(scene.None, "Floor", l.AddMesh(sample.Ground(20, 4), l.AddMaterial("stone", 1, 1, 1, 1)), 0, 0, 0)
	half := l.AddMesh(sample.Box(4, 1, 4), l.AddMaterial("wood", 1, 1, 1, 1))
	l.Place(scene.None, markup, half, 9, 0, 10)
	l.Place(scene.None, "Table", half, 13, 0, 10)
	l.Place(scene.None, markup, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial(markup, 1, 1, 1, 0.5)), 2, 0, 2)

	dir = t.TempDir()
	files = []string{filepath.Join(dir, "<b>a.glb"), filepath.Join(dir, "b.glb")}
	store(t, l.Scene, files[0], pipeline.Options{})
	options := pipeline.Options{HTML: filepath.Join(dir, "batch.html"), Map: filepath.Join(dir, "map.json")}
	options.DrawCost = new(1e9)
	batch(t, files[0], files[1], options)
	return dir, files
}

type reportPage struct{ *browser.Page }

func openReport(t *testing.T, dir, name string) reportPage {
	t.Helper()
	return reportPage{browser.Open(t, dir, name)}
}

func (p reportPage) click(selector string) { p.Do(chromedp.Click(selector, chromedp.ByQuery)) }

func (p reportPage) texts(selector string) (found []string) {
	p.Call(&found, "(selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent)", selector)
	return found
}

func (p reportPage) text(selector string) string { return strings.Join(p.texts(selector), "|") }

// until waits for a condition in JavaScript.
func (p reportPage) until(condition string) {
	p.Do(chromedp.Poll(condition, nil, chromedp.WithPollingTimeout(30*time.Second)))
}

// settle waits until what is stale has been painted.
func (p reportPage) settle() {
	p.Call(nil, "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
}

// middle scrolls to an element and returns its centre in the window.
func (p reportPage) middle(selector string) (x, y float64) {
	var at [2]float64
	p.Call(&at, `(selector) => {
		const e = document.querySelector(selector);
		e.scrollIntoView({ block: 'center' });
		const { x, y, width, height } = e.getBoundingClientRect();
		return [x + width / 2, y + height / 2];
	}`, selector)
	p.settle()
	return at[0], at[1]
}

func (p reportPage) picture(canvas string) (url string) {
	p.settle()
	p.Call(&url, "(selector) => document.querySelector(selector).toDataURL()", canvas)
	return url
}

// set changes a control as a user would.
func (p reportPage) set(selector, value string) {
	p.Call(nil, `(selector, value) => {
		const control = Object.assign(document.querySelector(selector), { value });
		for (const type of ['input', 'change']) control.dispatchEvent(new Event(type));
	}`, selector, value)
}

func (p reportPage) tipShows() bool { return len(p.texts("#tip:not([hidden])")) > 0 }

// clipped lists the text that is cut off at the side, or lies off the page.
func (p reportPage) clipped() (found []string) {
	p.Call(&found, `() => [document.documentElement, ...document.querySelectorAll('.card, .wide, .scroller, #controls')]
		.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent.trim().slice(0, 40))`)
	return found
}

// reportOf batches a level, and opens its page.
func reportOf(t *testing.T, s *scene.Scene, options pipeline.Options) reportPage {
	t.Helper()
	dir := t.TempDir()
	store(t, s, filepath.Join(dir, "a.glb"), pipeline.Options{})
	options.HTML = filepath.Join(dir, "batch.html")
	batch(t, filepath.Join(dir, "a.glb"), filepath.Join(dir, "b.glb"), options)
	return openReport(t, dir, "batch.html")
}

func TestThePageOfBatch(t *testing.T) {
	dir, _ := courtyard(t)
	page := openReport(t, dir, "batch.html")
	var drawn bool
	page.Call(&drawn, `() => [...document.querySelectorAll("canvas")]
		.every((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))`)
	expect(t, "drawn once loaded", drawn, true)
	page.Do(chromedp.EmulateViewport(browser.Width, 2000))
	click, texts := page.click, page.texts
	expect(t, "title", texts("h1"), []string{"<b>a.glb → b.glb"})
	expect(t, "left alone", texts("#left-alone li .name:first-child"), []string{markup})
	expect(t, "draws", texts(".triptych [id^=count]"), []string{"4 draws", "3 draws"})

	for _, plan := range []string{"#plan-before", "#plan-after"} {
		click("#batches tbody tr:first-child")
		expect(t, "costliest batch", texts("#details h2"), []string{"batch_stone_0"})
		click(plan) // in its middle
		expect(t, "batch under "+plan, texts("#details h2"), []string{"batch_wood_0"})
		expect(t, "its objects", slices.Sorted(slices.Values(texts("#details li .name"))), []string{markup, "Table"})
	}
	click("#batches th:nth-child(4)")
	expect(t, "by triangles", texts("#batches td:nth-child(4)"), []string{"32", "24", "12"})
	click("#batches tbody tr:last-child")
	const remedy = "Make the material opaque or masked, or pass --merge-blended if these need no sorting."
	expect(t, "the pane", texts("#details p")[0],
		"Left alone: blended, and so sorted by depth as an object of its own. "+remedy)
	expect(t, "remedies", texts("#left-alone .remedy"), []string{remedy})
	click("#batches th:nth-child(4)")
	expect(t, "the other way", texts("#batches td:nth-child(2)"), []string{markup, "wood", "stone"})
	page.Do(chromedp.SendKeys("#search", "tAB", chromedp.ByQuery))
	expect(t, "found by an object", texts("#batches td:first-child"), []string{"batch_wood_0"})

	expect(t, "elements made of names", texts("img:not([src^=data]), h1 b"), []string{})
	fetched := slices.DeleteFunc(page.Requests(), func(url string) bool { return strings.HasPrefix(url, "data:") })
	if len(fetched) != 1 {
		t.Errorf("the page fetched %q", fetched)
	}
}

func TestThePageOfStatsShowsOnlyWhatItIsTold(t *testing.T) {
	const unsure = " of this material lie within it; --map or batch --html tells for sure"
	dir, files := courtyard(t)
	for _, test := range []struct {
		maps       []string
		wood, pane string
		unbatched  []string
	}{
		{nil, "2 objects" + unsure, "1 object" + unsure, []string{}},
		{[]string{filepath.Join(dir, "map.json")}, "2 objects", "1 object", []string{markup}},
	} {
		_, err := pipeline.Stats(t.Context(), files, test.maps, pipeline.Options{HTML: filepath.Join(dir, "s.html")})
		orFail(t, err)
		page := openReport(t, dir, "s.html")
		page.Do(chromedp.EmulateViewport(browser.Width, 2000))
		expect(t, "left alone", page.texts("#left-alone > p"),
			[]string{"Files do not say why an object was left alone. The page of batch --html shows that."})
		expect(t, "in no batch", page.texts("#left-alone li .name"), test.unbatched)
		page.click("#batches th:nth-child(4)")
		page.click("#batches tbody tr:nth-child(2)")
		expect(t, "the table", page.texts("#details p")[0], test.wood)
		page.click("#batches tbody tr:nth-child(3)")
		expect(t, "the pane", page.texts("#details p")[0], test.pane)
	}
}
