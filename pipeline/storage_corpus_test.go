package pipeline_test

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/browsertest"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

func write(t *testing.T, input, output string, options pipeline.Options) *pipeline.Result {
	t.Helper()
	result, err := pipeline.Batch(t.Context(), input, output, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func triangles(t *testing.T, path string) (count int) {
	for _, g := range look(t, path).Geometries() {
		count += g.Triangles()
	}
	return count
}

func TestCompressedLevels(t *testing.T) {
	corpus.Program(t, "node")
	var logRatios float64
	for _, input := range corpus.Glob(t, "corpus/levels/*.glb") {
		name, dir := filepath.Base(input), t.TempDir()
		ours, plain, theirs := filepath.Join(dir, "ours.glb"), filepath.Join(dir, "plain.glb"), filepath.Join(dir, "theirs.glb")
		options := storing(bundle.Vertices{Compress: true})
		options.Verify = true
		result := write(t, input, ours, options)
		corpus.Tool(t, "same", input, ours, "--loose")
		write(t, input, plain, pipeline.Options{})
		wantEqual(t, "the triangles of "+name, triangles(t, ours), triangles(t, plain))

		// In these two, gltfpack merges blended surfaces and gameplay objects.
		if slices.Contains([]string{"proto-level.glb", "folio-areas.glb"}, name) {
			continue
		}
		if source := result.Source.Scene; source.Compression != "" { // gltfpack does not read Draco
			if input = plain; bundle.Write(t.Context(), source, plain, bundle.Options{}) != nil {
				t.Fatalf("cannot decompress %s", name)
			}
		}
		corpus.Tool(t, "gltfpack", "-i", input, "-o", theirs, "-mm", "-cc", "-kv", "-vp", "16")
		peer, err := os.Stat(theirs)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %d bytes, gltfpack %d", name, result.Summary.After.Bytes, peer.Size())
		logRatios += math.Log(float64(result.Summary.After.Bytes) / float64(peer.Size()))
	}
	ratio := math.Exp(logRatios / 8)
	if t.Logf("geometric mean: %.3f of gltfpack's size", ratio); ratio > 1 {
		t.Error("larger than gltfpack's")
	}
}

func TestThreeShowsEveryWayOfStoringAlike(t *testing.T) {
	dir := t.TempDir()
	viewer, input := browsertest.NewViewer(t, dir), corpus.Path(t, "corpus/levels/race-track.glb")
	write(t, input, filepath.Join(dir, "plain.glb"), pipeline.Options{})
	viewer.Load("plain.glb")
	view := viewer.Overview()
	want, wantLoad := viewer.Render(view), viewer.Count(view)[0]
	if shown := browsertest.Difference(want, image.Black, 8); shown < 0.02 {
		t.Fatalf("only %.1f%% of the picture shows the level", 100*shown)
	}
	for name, vertices := range map[string]bundle.Vertices{
		"compressed.glb":  {Compress: true},
		"interleaved.glb": {Compress: true, Storage: vertexfmt.Storage{Streams: vertexfmt.Interleaved}},
		"two.gltf":        {Quantize: true, Storage: vertexfmt.Storage{Streams: vertexfmt.TwoStreams}},
	} {
		write(t, input, filepath.Join(dir, name), storing(vertices))
		viewer.Load(name)
		wantEqual(t, "the triangles of "+name, viewer.Count(view)[0].Triangles, wantLoad.Triangles)
		if differing := browsertest.Difference(viewer.Render(view), want, 16); differing > 0.002 {
			t.Errorf("%s differs in %.2f%% of the pixels", name, 100*differing)
		}
	}
}
