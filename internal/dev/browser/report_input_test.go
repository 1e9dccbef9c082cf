package browser_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// tabTo presses Tab until the focus is on an element, and reports whether it got there.
func (p reportPage) tabTo(selector string) (reached bool) {
	for i := 0; i < 40 && !reached; i++ {
		p.Do(chromedp.KeyEvent(kb.Tab))
		p.Call(&reached, "(selector) => document.activeElement.matches(selector)", selector)
	}
	return reached
}

func TestTheKeyboardReachesEveryPart(t *testing.T) {
	dir, _ := courtyard(t)
	page := openReport(t, dir, "batch.html")
	for _, step := range []struct{ part, keys, shown, want string }{
		{"#plan-before", kb.Enter, "#details h2", "batch_wood_0"},
		{"#plan-after", kb.Escape + strings.Repeat(kb.ArrowUp, 6), "#tip b", "batch_stone_0"},
		{"#details li", kb.Enter, "#details [aria-current=true] .name", "Floor"},
		{"#heat-before", kb.Escape + "0", "#tip b", "view "},
		{"#scatter", kb.ArrowDown, "#tip b", "view "},
		{".shot input", kb.ArrowLeft, ".shot[style*='49%'] .before .file", "<b>a.glb"},
		{"#batches th:nth-child(4) button", kb.Enter, "#batches td:nth-child(4)", "32|24|12"},
		{"#batches tbody tr", kb.ArrowDown, "#details h2", "batch_wood_0"},
		{"#left-alone li", kb.Enter, "#details p", "Left alone: blended"},
	} {
		if !page.tabTo(step.part) {
			t.Fatalf("Tab does not reach %s", step.part)
		}
		page.Do(chromedp.KeyEvent(step.keys))
		if got := page.text(step.shown); !strings.HasPrefix(got, step.want) {
			t.Errorf("in %s: got %q, want %q", step.part, got, step.want)
		}
	}
}

// touch puts fingers down at the first points of their paths, moves them along and lifts them.
func touch(paths ...[][2]float64) (actions chromedp.Tasks) {
	kind := input.TouchStart
	for step := range paths[0] {
		var fingers []*input.TouchPoint
		for id, path := range paths {
			fingers = append(fingers, &input.TouchPoint{X: path[step][0], Y: path[step][1], ID: float64(id + 1)})
		}
		actions = append(actions, input.DispatchTouchEvent(kind, fingers))
		kind = input.TouchMove
	}
	return append(actions, input.DispatchTouchEvent(input.TouchEnd, []*input.TouchPoint{}))
}

func TestAPhoneShowsEverythingAndTakesFingers(t *testing.T) {
	dir, _ := courtyard(t)
	page := openReport(t, dir, "batch.html")
	page.Do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch))
	expect(t, "clipped", page.clipped(), []string{})
	var roomy bool
	page.Call(&roomy, "() => document.getElementById('search').offsetWidth >= 190")
	expect(t, "the search box has room", roomy, true)

	x, y := page.middle("#plan-after")
	tap := func(down float64) string {
		page.Do(touch([][2]float64{{x, y + down}}))
		page.settle()
		return page.text("#tip:not([hidden]) b")
	}
	expect(t, "beside the table", tap(60), "batch_stone_0")
	page.until("document.getElementById('tip').hidden")
	upper := [][2]float64{{x, y - 20}, {x, y - 40}, {x, y - 60}, {x, y - 80}}
	lower := [][2]float64{{x, y + 20}, {x, y + 40}, {x, y + 60}, {x, y + 80}}
	page.Do(touch(upper, lower))
	expect(t, "the same place after a pinch", tap(60), "batch_wood_0")
	page.middle("#figures")
	expect(t, "the tooltip after scrolling", page.tipShows(), false)
}

func TestSizesRoundToNearest(t *testing.T) {
	dir, l := t.TempDir(), sample.NewLevel()
	l.Place(scene.None, "Crate", l.AddMesh(sample.Box(1, 1, 1), scene.None), 0, 0, 0)
	path := filepath.Join(dir, "a.gltf")
	store(t, l.Scene, path, pipeline.Options{})
	measure := func() int64 {
		c, err := pipeline.Stats(t.Context(), []string{path}, nil, pipeline.Options{HTML: filepath.Join(dir, "s.html")})
		orFail(t, err)
		return c.Files[0].Bytes
	}
	text, err := os.ReadFile(path)
	orFail(t, err)
	padding := slices.Repeat([]byte(" "), int(8470-measure()))
	orFail(t, os.WriteFile(path, append(text, padding...), 0o644))
	expect(t, "bytes", measure(), 8470)
	expect(t, "size", openReport(t, dir, "s.html").text(".headline:last-child strong"), "8.5 kB")
}
