package plan

import (
	"reflect"
	"testing"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func plannerFor(t *testing.T, s *scene.Scene, options Options) *Planner {
	t.Helper()
	level, err := classify.Analyse(t.Context(), s, classify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	level.Extent.Orbit = false // from outside, nothing would be cut
	options.Strategy = Clustered
	p, err := New(t.Context(), level, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAHeapOfObjectsIsNotSplitIntoTriangles(t *testing.T) {
	for objects, most := range map[int]int{1: 1024, 5000: 5000} {
		l := sample.NewLevel()
		ball := l.AddMesh(sample.Ball(1, 16), scene.None)
		for range objects {
			l.Place(scene.None, "ball", ball, 0, 0, 0)
		}
		p := plannerFor(t, l.Scene, Options{DrawCost: 100})
		c := p.start.classes[0]
		c.copied = c.Objects // even those that would stay shared
		cu := cutter{&c, new(scratch), p}
		if chunks := cu.chunks(cu.chunkWidth()); len(chunks) > most || len(chunks) < 100 {
			t.Errorf("%d objects are in %d chunks, want 100 to %d", objects, len(chunks), most)
		}
	}
}

func TestAPlanDependsOnItsBudgetAlone(t *testing.T) {
	for _, instancing := range []bool{false, true} {
		p := plannerFor(t, sample.Village(12), Options{DrawCost: 2000, Instancing: instancing})
		candidates, err := p.findCandidates(t.Context(), plainFile)
		if err != nil {
			t.Fatal(err)
		}
		planFor := func(bytes int64) *Plan {
			chosen, _ := p.choose(candidates, budget{bytes: bytes})
			plan, err := p.cut(t.Context(), chosen)
			if err != nil {
				t.Fatal(err)
			}
			return plan
		}
		all, none := planFor(candidates.bytes), planFor(0)
		if reflect.DeepEqual(all, none) {
			t.Errorf("instancing %v: the budget makes no difference", instancing)
		}
		planFor(candidates.bytes / 2)
		if !reflect.DeepEqual(planFor(0), none) || !reflect.DeepEqual(planFor(candidates.bytes), all) {
			t.Errorf("instancing %v: a budget gave another plan the second time", instancing)
		}
	}
}
