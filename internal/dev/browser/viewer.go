package browser

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// Engine is one of the engines that a [Viewer] runs. Each has a page in the folder "page".
type Engine string

// The engines.
const (
	Three      Engine = "three"
	Babylon    Engine = "babylon"
	PlayCanvas Engine = "playcanvas"
)

func (e Engine) page() string { return "page/" + string(e) + ".html" }

// Viewer is a page that shows glTF files in an engine, which loads them with its code in examples/loaders. All
// decode meshopt, Draco and WebP, and all but Babylon.js, whose transcoder is in no package of ours, KTX2.
//
// In three.js, scripts that are given to [Page.Call] can import "three", "three/addons/…" and the folder's
// modules, and find the renderer, scene, camera and gltf in the global `viewer`.
type Viewer struct{ *Page }

// NewViewer opens a viewer for the files in a folder, in three.js.
func NewViewer(tb testing.TB, dir string) Viewer {
	tb.Helper()
	return Viewer{Open(tb, dir, Three.page())}
}

// Use starts another engine in the same browser, with nothing loaded. It compiles its shaders anew, so a test
// should finish with one engine before it goes on to the next.
func (v Viewer) Use(engine Engine) {
	v.tb.Helper()
	v.Do(chromedp.Navigate(v.origin + "/" + engine.page()))
}

// Load replaces what is shown with the file at a URL path in the folder.
func (v Viewer) Load(path string) {
	v.tb.Helper()
	v.Call(nil, "viewer.load", "/"+path)
}

// LoadLevels is [Viewer.Load] with levels of detail, which runtime/levels.js switches for 1,080 rows. Scripts find
// that module's object in `viewer.levels`.
func (v Viewer) LoadLevels(path string) {
	v.tb.Helper()
	v.Call(nil, "viewer.load", "/"+path, true)
}

// Count returns what each view draws, by the engine's own counters where it has them and otherwise by its calls
// of WebGL. No pixels are drawn, which keeps it quick.
func (v Viewer) Count(views ...frame.View) (loads []frame.Load) {
	v.tb.Helper()
	v.Call(&loads, "viewer.count", views)
	return loads
}

// Pictures loads a file and renders each view of it. A warning in the console fails the test.
func (v Viewer) Pictures(path string, views ...frame.View) (pictures []image.Image) {
	v.tb.Helper()
	v.Load(path)
	for _, view := range views {
		pictures = append(pictures, v.Render(view))
	}
	for _, warning := range v.Warnings() {
		v.tb.Errorf("%s: %s", path, warning)
	}
	return pictures
}

// Render returns the picture of a view, 270 pixels high, lit, on black.
func (v Viewer) Render(view frame.View) image.Image {
	v.tb.Helper()
	var file []byte
	v.Call(&file, "viewer.render", view)
	picture, err := png.Decode(bytes.NewReader(file))
	orFatal(v.tb, err)
	return picture
}

// Overview returns a view of all that a file shows, from above one corner.
func Overview(tb testing.TB, file string) frame.View {
	tb.Helper()
	loaded, err := importer.Load(tb.Context(), file, importer.Options{})
	orFatal(tb, err)
	box := aabb.Empty()
	for _, draw := range frame.Draws(loaded.Scene) {
		box.Add(&draw.Box)
	}
	radius := box.Diagonal() / 2
	back := mgl64.Vec3{0.6, 0.75, 1.05}.Mul(radius)
	return frame.View{
		Position: box.Centre().Add(back), Forward: back.Mul(-1), Up: mgl64.Vec3{0, 1, 0},
		FOV: frame.DefaultFOV, Aspect: frame.DefaultAspect, Near: radius / 10, Far: radius * 4,
	}
}

// Difference returns the share of pixels in which two pictures of one size
// differ by more than tolerance, out of 255, in some colour. Against
// image.Black as b, that is the share of a that shows something.
func Difference(a, b image.Image, tolerance uint32) float64 {
	apart := func(x, y uint32) bool { return (max(x, y)-min(x, y))>>8 > tolerance }
	differing, size := 0, a.Bounds().Size()
	for y := range size.Y {
		for x := range size.X {
			r1, g1, b1, _ := a.At(x, y).RGBA()
			r2, g2, b2, _ := b.At(x, y).RGBA()
			if apart(r1, r2) || apart(g1, g2) || apart(b1, b2) {
				differing++
			}
		}
	}
	return float64(differing) / float64(size.X*size.Y)
}
