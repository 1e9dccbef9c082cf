package browser

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/scenebatch/scenebatch/internal/frame"
)

// Viewer is a page that shows glTF files in three.js. Scripts that it is given
// to [Page.Call] can import "three", "three/addons/…" and the folder's modules,
// and find the renderer, scene, camera and gltf in the global `viewer`.
type Viewer struct{ *Page }

// NewViewer opens a viewer for the files in a folder.
func NewViewer(tb testing.TB, dir string) Viewer {
	tb.Helper()
	return Viewer{Open(tb, dir, "page/viewer.html")}
}

// Load replaces what is shown with the file at a URL path in the folder. Meshopt, Draco and KTX2 are decoded.
func (v Viewer) Load(path string) {
	v.tb.Helper()
	v.Call(nil, "viewer.load", "/"+path)
}

// Overview returns a view of all that is shown, from above one corner.
func (v Viewer) Overview() (view frame.View) {
	v.tb.Helper()
	v.Call(&view, "viewer.overview")
	return view
}

// Count returns what renderer.info reports for each view. No pixels are drawn, which keeps it quick.
func (v Viewer) Count(views ...frame.View) (loads []frame.Load) {
	v.tb.Helper()
	v.Call(&loads, "viewer.count", views)
	return loads
}

// Render returns the picture of a view, 270 pixels high, lit, on black.
func (v Viewer) Render(view frame.View) image.Image {
	v.tb.Helper()
	var file []byte
	v.Call(&file, "viewer.render", view)
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		v.tb.Fatal(err)
	}
	return picture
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
