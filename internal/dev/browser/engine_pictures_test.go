package browser_test

import (
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/blender"
	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// An output is one way to batch a level.
type output struct {
	name    string
	options pipeline.Options
}

// A level is compared with its outputs, which must look like it, and with the output of a spoiled copy, which
// must not. The spoiling is the fault that the level is there to show.
type level struct {
	name    string
	source  *scene.Scene
	spoil   func(*scene.Scene)
	outputs []output
}

func levels(t *testing.T, target pipeline.Target) []level {
	t.Helper()
	plain, instanced := output{"plain", pipeline.Options{Target: target}}, output{"instanced", mustShare()}
	copied := output{name: "copied"}
	copied.options.DrawCost = new(1e6)
	compressed := func(o output) output {
		o.name += "-compressed"
		o.options.Compress = true
		return o
	}
	roomy := instanced
	roomy.options.SizeLimit.Bytes = 400e3 // for a source of more than 100 kB
	from := func(name string) *scene.Scene { return load(t, testdata(t, name)) }
	usual, all := []output{plain, compressed(plain)}, []output{plain, copied, instanced, compressed(instanced)}
	bumpy := []output{plain, compressed(plain), copied, roomy}
	return []level{
		{name: "village", source: from("village.glb"), spoil: dropSomeObjects, outputs: usual},
		{name: "manor", source: from("manor.glb"), spoil: dropSomeObjects, outputs: usual},
		{name: "yard", source: yard(), spoil: forgetMirror, outputs: all},
		{name: "rocks", source: from("faults/squashed-rocks.glb"), spoil: roundNormals, outputs: all},
		{name: "bumps", source: from("faults/mirrored-bumps.glb"), spoil: invertBumps, outputs: bumpy},
		{name: "inlays", source: from("faults/coplanar-order.gltf"), spoil: loseInlays, outputs: usual},
	}
}

func dropSomeObjects(s *scene.Scene) {
	for i := 0; i < len(s.Nodes); i += 5 {
		s.Nodes[i].Mesh = scene.None
	}
}

func forgetMirror(s *scene.Scene) {
	s.Nodes[0].Scale = mgl64.Vec3{1, 1, 1}
}

// roundNormals moves each node's scale into its vertices, and leaves the normals as they were.
func roundNormals(s *scene.Scene) {
	p := &s.Meshes[0].Primitives[0]
	positions := slices.Clone(p.Attributes.Get("POSITION").Floats())
	for i := range positions {
		positions[i] *= float32(s.Nodes[0].Scale[i%3])
	}
	attributes := p.Attributes.With("POSITION", scene.FloatAccessor(positions, 3))
	p.Geometry = &scene.Geometry{Attributes: attributes, Indices: p.Indices}
	for i := range s.Nodes {
		s.Nodes[i].Scale = mgl64.Vec3{1, 1, 1}
	}
}

func invertBumps(s *scene.Scene) {
	s.Materials[0].JSON = s.Materials[0].With("normalTexture", `{"index":0,"scale":-1}`)
}

func loseInlays(s *scene.Scene) {
	for i := 4; i < len(s.Nodes); i++ {
		s.Nodes[i].Mesh = scene.None
	}
}

// write returns the files of the source, the spoiled copy and the outputs, in that order, and two views of them.
func (l level) write(t *testing.T, dir string, target pipeline.Target) (files []string, views []frame.View) {
	t.Helper()
	path := func(kind string) string { return filepath.Join(dir, fmt.Sprintf("%s-%s-%s.glb", target, l.name, kind)) }
	files = []string{path("source"), path("spoiled")}
	var asItIs pipeline.Options
	asItIs.Tangents = "none"
	store(t, l.source, files[0], asItIs)
	spoiled := load(t, files[0])
	l.spoil(spoiled)
	store(t, spoiled, path("spoiled-source"), asItIs)
	batch(t, path("spoiled-source"), files[1], l.outputs[0].options)
	for _, o := range l.outputs {
		batch(t, files[0], path(o.name), o.options)
		files = append(files, path(o.name))
	}
	return files, farAndNear(t, files[0])
}

func farAndNear(t *testing.T, file string) []frame.View {
	t.Helper()
	far := browser.Overview(t, file)
	near := far
	near.Position = far.Position.Add(far.Forward.Mul(0.5))
	return []frame.View{far, near}
}

// change returns the share of what the source's pictures show that others show differently.
func change(source, others []image.Image) float64 {
	var shown, changed float64
	for view := range source {
		shown += browser.Difference(source[view], image.Black, 8)
		changed += browser.Difference(source[view], others[view], 12)
	}
	return changed / shown
}

// exactLimit is the share of a level's pixels that batching and quantizing may change.
const exactLimit = 0.01

// compare takes the pictures of the files that [level.write] returns.
func compare(t *testing.T, files []string, pictures [][]image.Image, limit float64) {
	t.Helper()
	for i := 1; i < len(files); i++ {
		name, changed := filepath.Base(files[i]), change(pictures[0], pictures[i])
		t.Logf("%s: %.2f%% differs", name, 100*changed)
		if spoiled := i == 1; spoiled && !(changed > 2*limit) {
			t.Errorf("%s passes for its source", name)
		} else if !spoiled && !(changed <= limit) {
			t.Errorf("%s does not look like its source", name)
		}
	}
}

func TestBabylonAndPlayCanvasDrawOutputAsItsSource(t *testing.T) {
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	for engine, target := range targets {
		viewer.Use(engine)
		for _, level := range levels(t, target) {
			files, views := level.write(t, dir, target)
			var pictures [][]image.Image
			for _, file := range files {
				pictures = append(pictures, viewer.Pictures(filepath.Base(file), views...))
			}
			compare(t, files, pictures, exactLimit)
		}
		checkInlaysAreOnTop(t, viewer, dir, target)
	}
}

// checkInlaysAreOnTop looks at coplanar surfaces head-on, where order decides between them and not rounding.
// The source is no measure here: PlayCanvas does not draw meshes in the file's order, and hides its inlays.
func checkInlaysAreOnTop(t *testing.T, viewer browser.Viewer, dir string, target pipeline.Target) {
	t.Helper()
	inside := frame.View{
		Position: mgl64.Vec3{2, 2, 2}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0},
		FOV: 90, Aspect: 1, Near: 1, Far: 4,
	}
	for order, want := range map[string]float64{"last": 6.0 / 16, "first": 0} {
		s, name := load(t, testdata(t, "faults/coplanar-order.gltf")), fmt.Sprintf("%s-inlays-%s.glb", target, order)
		if order == "first" {
			slices.Reverse(s.Nodes)
		}
		store(t, s, filepath.Join(dir, "inlays.glb"), pipeline.Options{})
		batch(t, filepath.Join(dir, "inlays.glb"), filepath.Join(dir, name), pipeline.Options{Target: target})
		picture := viewer.Pictures(name, inside)[0]
		slab := image.NewUniform(picture.At(picture.Bounds().Dx()/2, 8))
		if got := browser.Difference(picture, slab, 40); math.Abs(got-want) > 0.01 {
			t.Errorf("%s: inlays cover %.3f of the slab, want %.3f", name, got, want)
		}
	}
}

func TestBlenderDrawsOutputAsItsSource(t *testing.T) {
	dir := t.TempDir()
	var jobs []blender.Job
	var groups [][]string
	for _, level := range levels(t, pipeline.Godot) {
		// Blender 3.4 reads neither instances nor meshopt.
		level.outputs = slices.DeleteFunc(slices.Clone(level.outputs), func(o output) bool {
			return o.options.Instancing || o.options.Compress
		})
		files, views := level.write(t, dir, pipeline.Godot)
		groups = append(groups, files)
		for _, file := range files {
			jobs = append(jobs, blender.Job{File: file, Views: views})
		}
	}
	pictures := blender.Pictures(t, jobs...)
	for _, files := range groups {
		compare(t, files, pictures[:len(files)], exactLimit)
		pictures = pictures[len(files):]
	}
}
