package batching

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/cluster"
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
		plan, draws := planned(t, l.Scene, Options{Culling: CullRange}), frame.Draws(l.Scene)
		if len(plan.Batches) != 2 {
			t.Fatalf("%s: 72,000 vertices are in %d batches", name, len(plan.Batches))
		}
		rows, along := []frame.Draw{{Ranged: true}, {Ranged: true}}, frame.Draw{Ranged: true}
		for i, batch := range plan.Batches {
			for _, object := range batch.Objects {
				rows[i].Parts = append(rows[i].Parts, draws[object].Part)
			}
		}
		extent := frame.ExtentOf(draws)
		frusta := frame.NewFrusta(extent.Views(frame.Sampling{Seed: 7}), extent.Span())
		curve := alongCurve(hilbert.Through(extent.Bounds), draws, func(d *frame.Draw) mgl64.Vec3 { return d.Box.Centre() })
		for _, draw := range curve {
			along.Parts = append(along.Parts, draw.Part)
		}
		ours, triangles := frusta.Mean(rows, frame.CullBox)
		theirs, wantTriangles := frusta.Mean([]frame.Draw{along}, frame.CullBox)
		if theirs < 1.3*ours || triangles != wantTriangles {
			t.Errorf("%s: %v draws of %v triangles, against %v of %v along a curve", name, ours, triangles, theirs, wantTriangles)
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
	got := planned(t, l.Scene, Options{Culling: CullRange, Patterns: scene.Patterns{Merge: []string{"*"}}}).contents()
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

func TestEarliestStartsAgainstSummingEachWindow(t *testing.T) {
	model := &cluster.Model{MaxVertices: 30, Fits: func(box aabb.Box) bool { return box.Extent() <= 6 }}
	for seed := range uint64(50) {
		random, items, x := rand.New(rand.NewPCG(seed, 0)), make([]cluster.Item, 60), 0.0
		for i := range items {
			x += 4*random.Float64() - 2
			items[i] = cluster.Item{Box: aabb.Box{Min: mgl64.Vec3{x}, Max: mgl64.Vec3{x + 1}}, Vertices: 1 + random.IntN(1+int(seed))}
		}
		for last, got := range earliestStarts(items, model) {
			want := last
			for sum := items[last]; want > 0; want-- {
				if sum.Add(&items[want-1]); !model.Allows(&sum) {
					break
				}
			}
			if got != want {
				t.Fatalf("seed %d: the batch that ends with %d starts at %d, want %d", seed, last, got, want)
			}
		}
	}
}

func TestCutsGoWhereFewestRunsBreak(t *testing.T) {
	threeEach := []int{0, 0, 0, 1, 2, 3, 4}
	// Cutting at 1, 3 and 5 would break nothing, but makes a batch more.
	if got := cheapestStarts(threeEach, []int{0, 0, 9, 0, 5, 0, 9}); !slices.Equal(got, []int{0, 3, 5}) {
		t.Errorf("got %v, want [0 3 5]", got)
	}
	if got := cheapestStarts(threeEach, []int{0, 0, 1, 9, 5, 9, 0}); !slices.Equal(got, []int{0, 1, 4}) {
		t.Errorf("got %v, want [0 1 4]", got)
	}
}
