package browser_test

import (
	"image"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

func TestViewerDrawsCompressedFiles(t *testing.T) {
	viewer := browser.NewViewer(t, filepath.Join(corpus.Root(t), "testdata", "hazards"))
	for _, name := range []string{"draco.glb", "meshopt.glb"} {
		viewer.Load(name)
		view := viewer.Overview()
		if shown := browser.Difference(viewer.Render(view), image.Black, 8); shown < 0.005 {
			t.Errorf("%s covers %.4f of the picture", name, shown)
		}
		away := view
		away.Forward = view.Forward.Mul(-1)
		if loads := viewer.Count(view, away); loads[0].Triangles == 0 || loads[1].Draws != 0 {
			t.Errorf("%s: facing it and facing away draw %v", name, loads)
		}
	}
}
