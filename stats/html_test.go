package stats_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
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
