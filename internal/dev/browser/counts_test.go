package browser_test

import (
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// menagerie holds all that three.js bounds or draws in a way of its own, scattered and stretched.
func menagerie() *scene.Scene {
	l, random := sample.NewLevel(), rand.New(rand.NewPCG(4, 4))
	floats := func(n int, size float32) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = size * (random.Float32() - 0.25)
		}
		return values
	}
	vectors := func(n int, size float32) *scene.Accessor { return scene.FloatAccessor(floats(3*n, size), 3) }
	place := func(mesh int) *scene.Node {
		at := floats(6, 1)
		node := &l.Nodes[l.Place(scene.None, "", mesh, float64(60*at[0]), float64(4*at[1]), float64(60*at[2]))]
		node.Scale = mgl64.Vec3{1 + float64(at[3]), 1, 1 + float64(at[4])}
		node.Rotation = mgl64.Vec4{0, float64(at[5]), 0, 1}.Normalize()
		return node
	}
	material := func(text scene.JSON) int {
		l.Materials = append(l.Materials, scene.Material{JSON: text})
		return len(l.Materials) - 1
	}
	morphed, skinned := sample.Box(1, 1, 1), sample.Box(1, 3, 1)
	morphed.Targets = []scene.Attributes{scene.Attributes{}.With(attrib.Position, vectors(24, 6))}
	joints := vertexfmt.NewArray(vertexfmt.Format{Component: vertexfmt.Uint8, Dimension: 4}, 24)
	weights := make([]float32, 4*24)
	for i := range 24 {
		joints.Data[4*i+1] = 1
		weights[4*i], weights[4*i+1] = float32(i)/32, 1-float32(i)/32
	}
	skinned.Attributes = skinned.Attributes.With(attrib.Joints0, &scene.Accessor{Array: joints}).
		With(attrib.Weights0, scene.FloatAccessor(weights, 4))
	plain := material(`{}`)
	ball, morph, skin := l.AddMesh(sample.Ball(1, 3), plain), l.AddMesh(morphed, plain), l.AddMesh(skinned, plain)
	twoSided := material(`{"alphaMode":"BLEND","doubleSided":true}`)
	pane := l.AddMesh(sample.Box(2, 2, 0.1), twoSided, material(`{"alphaMode":"BLEND"}`))
	for range 8 {
		place(pane)
		place(morph)
		place(ball).Instances = scene.Attributes{}.With("TRANSLATION", vectors(6, 12)).With("SCALE", vectors(6, 4))
		place(scene.None)
		place(scene.None)
		l.Skins = append(l.Skins, scene.Skin{Joints: []int{len(l.Nodes) - 2, len(l.Nodes) - 1}, Skeleton: scene.None})
		place(skin).Skin = len(l.Skins) - 1
	}
	glass := material(`{"doubleSided":true,"extensions":{"KHR_materials_transmission":{"transmissionFactor":1}}}`)
	place(l.AddMesh(sample.Box(1, 1, 1), glass))
	return l.Scene
}

func TestThreeJSCountsAndDrawsTheSame(t *testing.T) {
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	store(t, menagerie(), filepath.Join(dir, "menagerie.glb"), pipeline.Options{})
	checkCounts(t, viewer, measure(t, filepath.Join(dir, "menagerie.glb")), 0)

	for _, level := range []string{"dungeon.glb", "truck-town.glb"} {
		source, output := filepath.Join(dir, level), filepath.Join(dir, "out-"+level)
		orFail(t, os.Symlink(corpus.Path(t, "corpus/levels/"+level), source))
		batch(t, source, output, sphereCulling())
		r := measure(t, source, output)
		checkCounts(t, viewer, r, 0)
		views := []stats.View{browser.Overview(t, source), r.Views[len(r.Views)/2]}
		before := []image.Image{viewer.Render(views[0]), viewer.Render(views[1])}
		checkCounts(t, viewer, r, 1)
		for i, view := range views {
			shown := browser.Difference(before[i], image.Black, 8)
			changed := browser.Difference(before[i], viewer.Render(view), 8)
			t.Logf("%s, picture %d: %.4f of the pixels show something, and %.5f differ", level, i, shown, changed)
			if shown < 0.03 || changed > shown/200 {
				t.Fail()
			}
		}
	}
}

func sphereCulling() (options pipeline.Options) {
	options.Culling, options.ViewCount = "sphere", 64
	return options
}

func measure(t *testing.T, paths ...string) *stats.Report {
	t.Helper()
	result, err := pipeline.Stats(t.Context(), paths, nil, sphereCulling())
	orFail(t, err)
	return result.Report
}

// checkCounts loads one of a report's files, and leaves it loaded.
func checkCounts(t *testing.T, viewer browser.Viewer, r *stats.Report, file int) {
	t.Helper()
	c := &r.Files[file]
	viewer.Load(filepath.Base(c.Name))
	for view, theirs := range viewer.Count(r.Views...) {
		if ours := c.Frames[view]; ours.Draws != theirs.Draws || ours.Triangles != theirs.Triangles {
			t.Errorf("%s, view %d: we count %+v, and three.js %+v", filepath.Base(c.Name), view, ours, theirs)
		}
	}
}
