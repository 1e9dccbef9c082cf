package stats_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/browsertest"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

const markup = `</script><img src=x onerror="throw 1"><!-- data -->`

// courtyardPage reports on a floor, a table of two halves in its middle, and a pane of glass.
func courtyardPage(t *testing.T) []byte {
	t.Helper()
	l := sample.NewLevel()
	l.Place(scene.None, "Floor", l.AddMesh(sample.Ground(20, 4), l.AddMaterial("stone", 1, 1, 1, 1)), 0, 0, 0)
	half := l.AddMesh(sample.Box(4, 1, 4), l.AddMaterial("wood", 1, 1, 1, 1))
	l.Place(scene.None, markup, half, 9, 0, 10)
	l.Place(scene.None, "Table", half, 13, 0, 10)
	l.Place(scene.None, markup, l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial(markup, 1, 1, 1, 0.5)), 2, 0, 2)
	merged, plan := batched(t, l.Scene, batching.Options{DrawCost: new(1e9)})
	r, err := stats.Compare(t.Context(), []stats.File{{Name: "<b>a.glb", Scene: l.Scene}, {Name: "b.glb", Scene: merged}}, stats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	page, err := r.HTML(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestThePageIsTheSameOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := courtyardPage(t)
	if runtime.GOMAXPROCS(7); !bytes.Equal(one, courtyardPage(t)) {
		t.Error("the pages differ")
	}
}

func TestThePageInABrowser(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "report.html"), courtyardPage(t), 0o644); err != nil {
		t.Fatal(err)
	}
	page := browsertest.Open(t, dir, "report.html")
	var drawn bool
	page.Call(&drawn, `() => [...document.querySelectorAll("canvas")].every((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))`)
	expect(t, "drawn once loaded", drawn, true)
	page.Do(chromedp.EmulateViewport(browsertest.Width, 2000))
	click := func(selector string) { page.Do(chromedp.Click(selector, chromedp.ByQuery)) }
	texts := func(selector string) (found []string) {
		page.Call(&found, "(selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent)", selector)
		return found
	}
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
	click("#batches th:nth-child(4)")
	expect(t, "the other way", texts("#batches td:nth-child(2)"), []string{markup, "wood", "stone"})
	page.Do(chromedp.SendKeys("#search", "tAB", chromedp.ByQuery))
	expect(t, "found by an object", texts("#batches td:first-child"), []string{"batch_wood_0"})

	expect(t, "elements made of names", texts("img, h1 b"), []string{})
	if fetched := slices.DeleteFunc(page.Requests(), func(url string) bool { return strings.HasPrefix(url, "data:") }); len(fetched) != 1 {
		t.Errorf("the page fetched %q", fetched)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, side := range []int{10, 68} {
		village := sample.Village(side)
		b.Run(fmt.Sprint(len(village.Nodes), " nodes"), func(b *testing.B) {
			for b.Loop() {
				compare(b, stats.Options{}, village)
			}
		})
	}
}
