package browser_test

import (
	"image"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/blender"
	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/pipeline"
)

// optimized returns a textured level, a copy with two textures swapped, and its output for each target.
func optimized(t *testing.T, dir string, targets ...pipeline.Target) (files []string, views []frame.View) {
	t.Helper()
	s := load(t, testdata(t, "hamlet.glb"))
	files = []string{filepath.Join(dir, "source.glb"), filepath.Join(dir, "swapped.glb")}
	store(t, s, files[0], pipeline.Options{})
	s.Textures[1], s.Textures[3] = s.Textures[3], s.Textures[1]
	store(t, s, files[1], pipeline.Options{})
	for _, target := range targets {
		file := filepath.Join(dir, string(target)+".glb")
		if _, err := pipeline.Optimize(t.Context(), files[0], file, pipeline.Options{Target: target}); err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files, farAndNear(t, files[0])
}

// lossyLimit is the share of a level's pixels that atlases and texture compression may change.
const lossyLimit = 0.03

func TestEachTargetsOptimizedOutputLooksLikeItsSource(t *testing.T) {
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	for engine, targets := range map[browser.Engine][]pipeline.Target{
		browser.Three: {
			pipeline.Web, pipeline.Mobile, pipeline.VR, pipeline.Desktop, pipeline.Unity, pipeline.Bevy,
		},
		browser.Babylon:    {pipeline.Babylon, pipeline.Web},
		browser.PlayCanvas: {pipeline.PlayCanvas, pipeline.Web, pipeline.Mobile},
	} {
		viewer.Use(engine)
		files, views := optimized(t, dir, targets...)
		var pictures [][]image.Image
		for _, file := range files {
			pictures = append(pictures, viewer.Pictures(filepath.Base(file), views...))
		}
		compare(t, files, pictures, lossyLimit)
	}
}

func TestBlenderDrawsWhatIsOptimizedForGodot(t *testing.T) {
	files, views := optimized(t, t.TempDir(), pipeline.Godot)
	var jobs []blender.Job
	for _, file := range files {
		jobs = append(jobs, blender.Job{File: file, Views: views})
	}
	compare(t, files, blender.Pictures(t, jobs...), lossyLimit)
}
