package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/render"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

// yard has two crates to merge, a pane and its copy in the very same place, and a node that is half of each kind.
func yard() *scene.Scene {
	l := sample.NewLevel()
	wood, glass := l.AddMaterial("wood", 1, 1, 1, 1), l.AddMaterial("glass", 1, 1, 1, 0.5)
	box := sample.Box(1, 1, 1)
	crate, pane := l.AddMesh(box, wood), l.AddMesh(box, glass)
	for _, mesh := range []int{crate, pane, crate, pane, l.AddMesh(box, wood, glass)} {
		l.Place(scene.None, "Thing", mesh, float64(2*mesh), 0, 0)
	}
	return l.Scene
}

func batched(t *testing.T, s *scene.Scene, options batching.Options) (File, *batching.Plan) {
	t.Helper()
	out, plan, err := batching.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return Planned(out, plan), plan
}

// traced gives the origin of each draw: a draw of the first file, a list of them for a batch, or "?".
func traced(first *scene.Scene, file File) (origins []string) {
	file.draws = frame.Draws(file.Scene)
	known := sources{&File{Scene: first}}
	known.setDraws(frame.Draws(first))
	for _, o := range known.trace(&file) {
		var sources []int
		for _, object := range o.Objects {
			sources = append(sources, object.Source)
		}
		slices.Sort(sources)
		switch {
		case o.Source != nil:
			origins = append(origins, fmt.Sprint(*o.Source))
		case sources != nil:
			origins = append(origins, fmt.Sprint(sources))
		default:
			origins = append(origins, "?")
		}
	}
	return origins
}

func TestDrawsAreTracedByIDsWhereNamesAndCountsAreEqual(t *testing.T) {
	file, _ := batched(t, yard(), batching.Options{DrawCost: new(1e9)})
	renamed := yard()
	for i := range renamed.Nodes {
		renamed.Nodes[i].Name = "Other"
	}
	for want, got := range map[string][]string{
		"1 3 5 [0 2 4]":    traced(yard(), file),
		"? ? ? [0 2 4]":    traced(yard(), File{Scene: file.Scene}),
		"? ? ? [-1 -1 -1]": traced(renamed, file),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestInstancesAreTracedByTheMap(t *testing.T) {
	l := sample.NewLevel()
	ball := l.AddMesh(sample.Ball(1, 60), l.AddMaterial("stone", 1, 1, 1, 1))
	for i := range 8 {
		l.Place(scene.None, "Ball", ball, float64(i), 0, 0)
	}
	file, plan := batched(t, l.Scene, batching.Options{Instancing: true, DrawCost: new(1e9)})
	got := strings.Join(traced(l.Scene, file), " ")
	if len(file.Instances) != 1 || got != "[0 1 2 3 4 5 6 7]" {
		t.Errorf("got %s from %d instanced nodes", got, len(file.Instances))
	}
	if _, err := plan.Map(file.Scene).Apply(t.Context(), l.Scene); err == nil {
		t.Error("the source took the output's map")
	}
}

func TestThePageIsTheSameOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	source := yard()
	file, _ := batched(t, source, batching.Options{})
	pageOn := func(cpus int) []byte {
		runtime.GOMAXPROCS(cpus)
		files := []stats.File{{Scene: source}, {Scene: file.Scene}}
		comparison, err := stats.Compare(t.Context(), files, stats.Options{})
		if err != nil {
			t.Fatal(err)
		}
		page, err := HTML(t.Context(), comparison, []File{{Scene: source}, file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return page
	}
	if !bytes.Equal(pageOn(1), pageOn(7)) {
		t.Error("the pages differ")
	}
}

func TestStoreysAreFoundInAnyUnit(t *testing.T) {
	for _, unit := range []float64{0.01, 1, 100} {
		l := sample.NewLevel()
		slab := l.AddMesh(sample.Box(10*unit, 0.2*unit, 10*unit), scene.None)
		for _, height := range []float64{-0.2, 3.8, 7.8} {
			l.Place(scene.None, "Floor", slab, 0, height*unit, 0)
		}
		l.Place(scene.None, "Table", l.AddMesh(sample.Box(2*unit, 0.8*unit, 2*unit), scene.None), 0, 0, 0)
		level, err := render.New(t.Context(), l.Scene, render.NewImages(), nil)
		if err != nil {
			t.Fatal(err)
		}
		slabs, err := survey(t.Context(), level.Objects, &level.Bounds, 1)
		storeys := findStoreys(slabs)
		var got string
		for _, s := range storeys {
			got += fmt.Sprintf("%.1f to %.1f; ", math.Abs(s.Floor/unit), s.Cut/unit)
		}
		for _, height := range []float64{-1, 3, 3.9, 7, 9} {
			got += fmt.Sprint(storeyAt(storeys, height*unit))
		}
		if want := "0.0 to 2.7; 4.0 to 6.7; 00112"; got != want || err != nil {
			t.Errorf("in units of %v: got %s, %v, want %s", unit, got, err, want)
		}
	}
}

func TestDrawingStopsWhenCancelled(t *testing.T) {
	source := yard()
	comparison, err := stats.Compare(t.Context(), []stats.File{{Scene: source}}, stats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	file := File{Scene: source}
	file.setDraws(frame.Draws(source))
	file.level, _ = render.New(t.Context(), source, render.NewImages(), nil)
	p, _ := newPage(t.Context(), comparison, &file)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.planBlocks(ctx, &file, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
