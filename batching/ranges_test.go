package batching

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

func planned(t testing.TB, s *scene.Scene, options Options) *Plan {
	t.Helper()
	_, plan, err := Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// crates returns a level of boxes in one material, and a function that adds one.
func crates() (sample.Level, func(parent int, name string, x, y, z float64) int) {
	l := sample.NewLevel()
	mesh := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 1, 1, 1))
	return l, func(parent int, name string, x, y, z float64) int { return l.Place(parent, name, mesh, x, y-0.5, z) }
}

// contents returns the names in each batch.
func (p *Plan) contents() (batches [][]string) {
	for _, batch := range p.Batches {
		var names []string
		for _, i := range batch.Objects {
			names = append(names, p.Objects[i].Name)
		}
		batches = append(batches, names)
	}
	return batches
}

func TestRangesNeedFewerDrawsThanACurveInAnyUnitAndAttitude(t *testing.T) {
	for name, matrix := range map[string]mgl64.Mat4{
		"metres":            mgl64.Ident4(),
		"millimetres, Z up": mgl64.HomogRotate3DX(mgl64.DegToRad(90)).Mul4(mgl64.Scale3D(1000, 1000, 1000)),
		"tiny, X up":        mgl64.HomogRotate3DZ(mgl64.DegToRad(90)).Mul4(mgl64.Scale3D(1e-5, 1e-5, 1e-5)),
	} {
		l, place := crates()
		top, random := l.Place(scene.None, "top", scene.None, 0, 0, 0), rand.New(rand.NewPCG(1, 1))
		l.Nodes[top].Matrix = &matrix
		for range 3000 {
			place(top, "crate", 200*random.Float64(), 3*float64(random.IntN(3)), 200*random.Float64())
		}
		plan, draws := planned(t, l.Scene, Options{Culling: "range"}), frame.Draws(l.Scene)
		if len(plan.Batches) != 2 {
			t.Fatalf("%s: 72,000 vertices are in %d batches", name, len(plan.Batches))
		}
		rows, along := []frame.Draw{{Ranged: true}, {Ranged: true}}, frame.Draw{Ranged: true}
		for i, batch := range plan.Batches {
			for _, object := range batch.Objects {
				rows[i].Parts = append(rows[i].Parts, draws[object].Part)
			}
		}
		extent := frame.ExtentOf(l.Scene, draws)
		frusta := frame.NewFrusta(extent.Views(frame.Sampling{Seed: 7}), extent.Span())
		centres := make([]mgl64.Vec3, len(draws))
		for i := range draws {
			centres[i] = draws[i].Box.Centre()
		}
		for _, i := range hilbert.Through(extent.Bounds).Order(centres) {
			along.Parts = append(along.Parts, draws[i].Part)
		}
		ours, triangles := frusta.Mean(rows, frame.CullBox)
		theirs, wantTriangles := frusta.Mean([]frame.Draw{along}, frame.CullBox)
		if theirs < 1.3*ours || triangles != wantTriangles {
			t.Errorf("%s: %v draws of %v triangles, against %v of %v along a curve",
				name, ours, triangles, theirs, wantTriangles)
		}
	}
}

func TestHiddenObjectsAndLevelsOfDetailDoNotInterruptRuns(t *testing.T) {
	l, place := crates()
	for _, x := range []float64{2, 0, 3, 1} {
		place(scene.None, fmt.Sprint("plain", x), 10*x, 0, 0)
		place(scene.None, fmt.Sprint("t", x, "_LOD0"), 10*x+2, 0, 0)
		place(scene.None, fmt.Sprint("t", x, "_LOD1"), 10*x+2, 0, 0)
		l.Nodes[place(scene.None, "hidden", 10*x+4, 0, 0)].Extensions = `{"KHR_node_visibility":{"visible":false}}`
	}
	got := planned(t, l.Scene, Options{Culling: "range", Patterns: scene.Patterns{Merge: []string{"*"}}}).contents()
	for _, names := range got {
		if names[0] > names[len(names)-1] {
			slices.Reverse(names)
		}
	}
	const want = "[[plain0 plain1 plain2 plain3] [t0_LOD0 t1_LOD0 t2_LOD0 t3_LOD0] [t0_LOD1 t1_LOD1 t2_LOD1 t3_LOD1]]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
