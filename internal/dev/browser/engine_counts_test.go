package browser_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/stats"
)

// miscount returns by what share of an engine's draws, or of its triangles if that is more, ours are off.
// Errors in different views do not cancel out.
func miscount(ours []stats.Frame, theirs []frame.Load) float64 {
	var draws, wrongDraws, triangles, wrongTriangles float64
	for view := range theirs {
		draws += float64(theirs[view].Draws)
		triangles += float64(theirs[view].Triangles)
		wrongDraws += math.Abs(float64(ours[view].Draws - theirs[view].Draws))
		wrongTriangles += math.Abs(float64(ours[view].Triangles - theirs[view].Triangles))
	}
	return max(wrongDraws/max(draws, 1), wrongTriangles/max(triangles, 1))
}

func TestStatsCountsAsBabylonAndPlayCanvasDo(t *testing.T) {
	const tolerance = 0.05
	otherTarget := map[pipeline.Target]pipeline.Target{
		pipeline.Babylon: pipeline.PlayCanvas, pipeline.PlayCanvas: pipeline.Babylon,
	}
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	store(t, glazedYard(), filepath.Join(dir, "yard.glb"), pipeline.Options{})
	store(t, load(t, testdata(t, "village.glb")), filepath.Join(dir, "village.glb"), pipeline.Options{})

	for engine, target := range targets {
		viewer.Use(engine)
		for _, level := range []string{"yard", "village"} {
			stem := filepath.Join(dir, level)
			plain, instanced := stem+"-"+string(target)+".glb", stem+"-instanced.glb"
			batch(t, stem+".glb", plain, pipeline.Options{Target: target})
			batch(t, stem+".glb", instanced, mustShare())
			expect(t, level+" is instanced", hasInstances(load(t, instanced)), true)

			files, options := []string{stem + ".glb", plain, instanced}, pipeline.Options{Target: target}
			options.ViewCount = 32
			ours, err := pipeline.Stats(t.Context(), files, nil, options)
			orFail(t, err)
			options.Target, options.Views = otherTarget[target], ours.Views
			other, err := pipeline.Stats(t.Context(), files, nil, options)
			orFail(t, err)

			for i, file := range files {
				name := filepath.Base(file)
				viewer.Load(name)
				theirs := viewer.Count(ours.Views...)
				off := miscount(ours.Files[i].Frames, theirs)
				t.Logf("%s, %s: off by %.2f%%", engine, name, 100*off)
				if off > tolerance {
					t.Errorf("%s, %s: we count\n%v, not\n%v", engine, name, ours.Files[i].Frames, theirs)
				}
				if file != plain && miscount(other.Files[i].Frames, theirs) <= tolerance {
					t.Errorf("%s, %s: the model of the other engine passes too", engine, name)
				}
			}
		}
	}
}
