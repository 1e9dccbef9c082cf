package pipeline_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/pipeline"
)

func write(t *testing.T, input, output string, options pipeline.Options) *pipeline.Result {
	t.Helper()
	result, err := pipeline.Batch(t.Context(), input, output, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// triangles counts by mesh, since meshes with equal geometry share it only if they are rounded alike.
func triangles(t *testing.T, path string) (count int) {
	for _, mesh := range look(t, path).Meshes {
		for _, p := range mesh.Primitives {
			count += p.Triangles()
		}
	}
	return count
}

func TestCompressedLevels(t *testing.T) {
	corpus.Program(t, "node")
	var logRatios float64
	for _, input := range corpus.Glob(t, "corpus/levels/*.glb") {
		name, dir := filepath.Base(input), t.TempDir()
		ours, plain, theirs := filepath.Join(dir, "ours.glb"), filepath.Join(dir, "plain.glb"),
			filepath.Join(dir, "theirs.glb")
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
			input = plain
			if bundle.Write(t.Context(), source, plain, bundle.Options{}) != nil {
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
	t.Logf("geometric mean: %.3f of gltfpack's size", ratio)
	if ratio > 1 {
		t.Error("larger than gltfpack's")
	}
}
