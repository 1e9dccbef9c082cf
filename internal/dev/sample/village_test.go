package sample_test

import (
	"flag"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

var update = flag.Bool("update", false, "write testdata/village.glb again")

func TestSampleFilesAreCurrent(t *testing.T) {
	wantCurrent(t, "../../../testdata/village.glb", sample.Village(10))
	wantCurrent(t, "../../../testdata/hamlet.glb", sample.Hamlet())
}

func wantCurrent(t *testing.T, path string, village *scene.Scene) {
	if *update {
		if err := bundle.Write(t.Context(), village, path, bundle.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := importer.Load(t.Context(), path, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(stored.Scene.Nodes) != len(village.Nodes) {
		t.Fatalf("the file has %d nodes, want %d; run with -update", len(stored.Scene.Nodes), len(village.Nodes))
	}
	for i, want := range village.Nodes {
		got := stored.Scene.Nodes[i]
		if got.Name != want.Name || got.Transform != want.Transform || got.Mesh != want.Mesh {
			t.Fatalf("node %d is %+v, want %+v; run with -update", i, got, want)
		}
	}
}
