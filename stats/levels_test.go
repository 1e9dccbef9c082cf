package stats_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

// alongX returns views down the X axis from some distances before 0. A pixel is 1/540 of the distance.
func alongX(distances ...float64) (views []stats.View) {
	for _, distance := range distances {
		views = append(views, stats.View{
			Position: mgl64.Vec3{-distance, 2, 0}, Forward: mgl64.Vec3{1, 0, 0}, Up: mgl64.Vec3{0, 1, 0},
			FOV: 90, Aspect: 2,
		})
	}
	return views
}

func loadsOf(c *stats.Column) (loads [][2]int) {
	for _, f := range c.Frames {
		loads = append(loads, [2]int{f.Draws, f.Triangles})
	}
	return loads
}

func TestViewsPickLevelsByTheirErrors(t *testing.T) {
	unboxed := sample.Orchard(1)
	for i := range unboxed.Nodes {
		unboxed.Nodes[i].Extras = unboxed.Nodes[i].Extras.Without("scenebatch.box")
	}
	options := stats.Options{Views: alongX(20, 68, 100, 120, 400, 3000)}
	r := compare(t, options, sample.Orchard(1), unboxed)
	want := [][2]int{{8, 8192}, {8, 4*1024 + 4*144}, {8, 8 * 144}, {2, 8 * 144}, {2, 8 * 36}, {0, 0}}
	expect(t, "loads", loadsOf(&r.Files[0]), want)
	expect(t, "loads without stated boxes", loadsOf(&r.Files[1]), want)
	expect(t, "in all", [2]int{r.Files[0].Draws, r.Files[0].Triangles}, [2]int{8, 8192})

	set, err := viewset.New(unboxed, viewset.Options(options))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the summary's cost", set.Mean(unboxed).FrameCost, r.Files[0].PerView.FrameCost.Mean)

	options.Views = alongX(120)
	for pixels, want := range map[float64][2]int{0: {8, 8192}, 4: {2, 8 * 36}} {
		options.PixelError = &pixels
		expect(t, "loads at another error", loadsOf(&compare(t, options, unboxed).Files[0]), [][2]int{want})
	}
}

func TestChainsOfOtherToolsCountOneLevel(t *testing.T) {
	chain := func(extensions, extras scene.JSON) *scene.Scene {
		l := sample.NewLevel()
		owner := &l.Nodes[l.Place(scene.None, "Rock", l.AddMesh(sample.Ball(1, 16), scene.None), 1, 2, 0)]
		coarse := *owner
		coarse.Mesh = l.AddMesh(sample.Ball(1, 3), scene.None)
		owner.Extensions, owner.Extras = extensions, extras
		l.Nodes = append(l.Nodes, coarse)
		return l.Scene
	}
	named := sample.NewLevel()
	for name, rings := range map[string]int{"Rock_LOD0": 16, "Rock_LOD1": 6, "rock_lod2.001": 4, "Bush_LOD1": 3} {
		named.Place(scene.None, name, named.AddMesh(sample.Ball(1, rings), scene.None), 1, 2, 0)
	}
	const ids, coverages = `{"MSFT_lod":{"ids":[1]}}`, `{"MSFT_screencoverage":[0.1,0.01]}`
	r := compare(t, stats.Options{Views: alongX(5, 50, 500)},
		chain(ids, coverages), chain(ids, ""), chain(`{"MSFT_lod":{"ids":[0]}}`, coverages), named.Scene)
	finest := [][2]int{{1, 1024}, {1, 1024}, {1, 1024}}
	expect(t, "by coverage", loadsOf(&r.Files[0]), [][2]int{{1, 1024}, {1, 36}, {0, 0}})
	expect(t, "without thresholds", loadsOf(&r.Files[1]), finest)
	expect(t, "standing in for itself", loadsOf(&r.Files[2]), finest)
	expect(t, "by name", loadsOf(&r.Files[3])[2], [2]int{2, 1024 + 36})
}
