package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/pipeline"
)

// approach returns views of the whole orchard from some distances. A pixel is 1/540 of the distance.
func approach(distances ...float64) (views []frame.View) {
	for _, distance := range distances {
		views = append(views, frame.View{
			Position: mgl64.Vec3{-distance, 2, 0}, Forward: mgl64.Vec3{1, 0, 0}, Up: mgl64.Vec3{0, 1, 0},
			FOV: 90, Aspect: 2, Near: 1, Far: 1e4,
		})
	}
	return views
}

func trianglesOf(loads []frame.Load) (triangles []int) {
	for _, load := range loads {
		triangles = append(triangles, load.Triangles)
	}
	return triangles
}

func TestRuntimeAgreesWithTheTypesOfTheEngines(t *testing.T) {
	node, dir := corpus.Program(t, "node"), t.TempDir()
	orFail(t, os.CopyFS(dir, os.DirFS(filepath.Join(corpus.Root(t), "runtime"))))
	// The packages find each other only in a folder of this name, so the link must not be resolved.
	orFail(t, os.Symlink(browser.NodeModules(t), filepath.Join(dir, "node_modules")))
	scripts, err := filepath.Glob(filepath.Join(dir, "*.js"))
	orFail(t, err)
	tsc := exec.CommandContext(t.Context(), node, "--preserve-symlinks", "--preserve-symlinks-main",
		"node_modules/typescript/bin/tsc", "--checkJs", "--noEmit", "--strict", "--skipLibCheck", "--preserveSymlinks",
		"--target", "es2022", "--module", "preserve", "--types", "babylonjs,babylonjs-loaders")
	tsc.Args, tsc.Dir = append(tsc.Args, scripts...), dir
	if output, err := tsc.CombinedOutput(); err != nil {
		t.Errorf("tsc: %v\n%s", err, output)
	}
}

func TestRuntimeSwitchesLevels(t *testing.T) {
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	orchard := filepath.Join(dir, "orchard.glb")
	store(t, sample.Orchard(1), orchard, pipeline.Options{})
	source := filepath.Join(dir, "yard.glb")
	store(t, yard(), source, pipeline.Options{})
	for engine, target := range map[browser.Engine]pipeline.Target{
		browser.Three: pipeline.Web, browser.Babylon: pipeline.Babylon, browser.PlayCanvas: pipeline.PlayCanvas,
	} {
		viewer.Use(engine)
		agrees := func(what, file string, options pipeline.Options) {
			options.Target = target
			ours, err := pipeline.Stats(t.Context(), []string{file}, nil, options)
			orFail(t, err)
			if theirs := viewer.Count(ours.Views...); miscount(ours.Files[0].Frames, theirs) > 0.01 {
				t.Errorf("%s, %s: we count\n%v, not\n%v", engine, what, ours.Files[0].Frames, theirs)
			}
		}
		options := pipeline.Options{Views: approach(20, 68, 100, 120, 400, 3000, 120, 20, 3000, 68)}
		viewer.LoadLevels("orchard.glb")
		// The rows' coarsest balls are good enough from 326 on, and taken from 362 on.
		expect(t, string(engine)+" near a threshold", trianglesOf(viewer.Count(approach(300, 340, 380, 340, 320)...)),
			[]int{8 * 144, 8 * 144, 8 * 36, 8 * 36, 8 * 144})
		viewer.Call(nil, "() => { viewer.levels.hysteresis = 0; }")
		agrees("with the runtime", orchard, options)

		options.PixelError = new(0.0)
		viewer.Call(nil, "() => { viewer.levels.pixelError = 0; }")
		agrees("at an error of 0", orchard, options)
		viewer.Load("orchard.glb")
		agrees("without the runtime", orchard, options)

		planned := pipeline.Options{Target: target, Views: approach(10, 100, 300, 1000, 3000, 30)}
		planned.LOD = true
		planned.Instancing = true
		name := "yard-" + string(target) + ".glb"
		batch(t, source, filepath.Join(dir, name), planned)
		viewer.LoadLevels(name)
		viewer.Call(nil, "() => { viewer.levels.hysteresis = 0; }")
		agrees("on a planned level", filepath.Join(dir, name), pipeline.Options{Views: planned.Views})
		nearAndFar := trianglesOf(viewer.Count(approach(100, 3000)...))
		expect(t, string(engine)+" draws less from afar", nearAndFar[1] < nearAndFar[0], true)
		expect(t, string(engine)+"'s warnings", viewer.Warnings(), nil)
	}
}
