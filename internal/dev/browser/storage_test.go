package browser_test

import (
	"image"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestThreeShowsEveryWayOfStoringAlike(t *testing.T) {
	dir := t.TempDir()
	viewer, input := browser.NewViewer(t, dir), corpus.Path(t, "corpus/levels/race-track.glb")
	batch(t, input, filepath.Join(dir, "plain.glb"), pipeline.Options{})
	viewer.Load("plain.glb")
	view := browser.Overview(t, input)
	want, wantLoad := viewer.Render(view), viewer.Count(view)[0]
	if shown := browser.Difference(want, image.Black, 8); shown < 0.02 {
		t.Fatalf("only %.1f%% of the picture shows the level", 100*shown)
	}
	for name, vertices := range map[string]bundle.Vertices{
		"compressed.glb":  {Compress: true},
		"interleaved.glb": {Compress: true, Storage: vertexstore.Storage{Streams: vertexstore.Interleaved}},
		"two.gltf":        {Quantize: true, Storage: vertexstore.Storage{Streams: vertexstore.TwoStreams}},
	} {
		batch(t, input, filepath.Join(dir, name), pipeline.Options{Vertices: vertices})
		viewer.Load(name)
		expect(t, "the triangles of "+name, viewer.Count(view)[0].Triangles, wantLoad.Triangles)
		if differing := browser.Difference(viewer.Render(view), want, 16); differing > 0.002 {
			t.Errorf("%s differs in %.2f%% of the pixels", name, 100*differing)
		}
	}
}
