package batching

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func TestAHeapOfObjectsIsNotShatteredIntoTriangles(t *testing.T) {
	for objects, most := range map[int]int{1: 1024, 5000: 5000} {
		l := sample.NewLevel()
		ball := l.AddMesh(sample.Ball(1, 16), scene.None)
		for range objects {
			l.Place(scene.None, "ball", ball, 0, 0, 0)
		}
		b := &batcher{source: l.Scene, tree: l.Tree(), plan: new(Plan)}
		b.DrawCost = new(100.0)
		if err := b.filter(); err != nil {
			t.Fatal(err)
		}
		if err := b.sort(t.Context()); err != nil {
			t.Fatal(err)
		}
		if shards := new(cutter).shatter(b, b.classes[0], new(b.model(b.classes[0]))); len(shards) > most || len(shards) < 100 {
			t.Errorf("%d objects are in %d shards, want 100 to %d", objects, len(shards), most)
		}
	}
}
