package meshlet_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/raw"
)

func build(tb testing.TB, m testmesh.Mesh, limits meshlet.Limits) *meshlet.Set {
	tb.Helper()
	set, err := meshlet.Build(tb.Context(), m.Positions, m.Indices, limits)
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

// randomCase returns a smooth, rough, fanned, tangled or degenerate mesh, of any
// size and at any distance from the origin, and limits for it.
func randomCase(seed uint64) (testmesh.Mesh, meshlet.Limits) {
	r := rand.New(rand.NewPCG(seed, 0))
	m := testmesh.Torus(2 + r.IntN(24))
	switch seed % 5 {
	case 0:
		m = testmesh.Fan(3 + r.IntN(700))
	case 1:
		for range r.IntN(len(m.Indices)) {
			m.Indices[r.IntN(len(m.Indices))] = r.Uint32N(9)
		}
	case 2:
		m, _ = m.Shuffled(seed)
		m = m.Unindexed()
		for i := range len(m.Positions) / 3 {
			m.Indices = append(m.Indices, uint32(i))
		}
	}
	noise := []float64{0, 0.001, 0.03}[r.IntN(3)]
	offset := []float64{0, 0, 1e3, 1e7}[r.IntN(4)]
	scale := []float64{1, 1, 1, 0, 1e-42, 1e-25, 1e25}[r.IntN(7)]
	for i, x := range m.Positions {
		m.Positions[i] = float32((float64(x) + noise*r.NormFloat64() + offset) * scale)
	}
	return m, meshlet.Limits{
		Vertices:  []int{0, 3, 256, 3 + r.IntN(254)}[r.IntN(4)],
		Triangles: []int{0, 1, 512, 1 + r.IntN(512)}[r.IntN(4)],
	}
}

func sortedTriangles(indices []uint32) [][3]uint32 {
	compare := func(a, b [3]uint32) int { return slices.Compare(a[:], b[:]) }
	return slices.SortedFunc(slices.Values(raw.Cast[[3]uint32](indices)), compare)
}

func TestEveryTriangleOnceWithinLimits(t *testing.T) {
	for seed := range uint64(500) {
		m, limits := randomCase(seed)
		set := build(t, m, limits)
		if !slices.Equal(sortedTriangles(set.Indices()), sortedTriangles(m.Indices)) {
			t.Fatalf("seed %d: the meshlets hold other triangles than the mesh", seed)
		}
		if limits.Vertices == 0 {
			limits.Vertices = 64
		}
		if limits.Triangles == 0 {
			limits.Triangles = 124
		}
		for i, c := range set.Meshlets {
			distinct := slices.Compact(slices.Sorted(slices.Values(set.Vertices[c.FirstVertex:][:c.VertexCount])))
			fits := int(c.TriangleCount) <= limits.Triangles && int(c.VertexCount) <= limits.Vertices
			if c.TriangleCount == 0 || !fits || len(distinct) != int(c.VertexCount) {
				t.Fatalf("seed %d: meshlet %d is %+v with %d distinct vertices, under %+v",
					seed, i, c, len(distinct), limits)
			}
		}
	}
}

func vec3(v []float32) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// grazingEye returns an eye near the border of where b says it faces away.
func grazingEye(r *rand.Rand, b meshlet.Bounds) [3]float32 {
	axis := vec3(b.Axis[:])
	side := axis.Cross(mgl64.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}).Normalize()
	radii := math.Pow(10, 8*r.Float64()*r.Float64())
	cosine := min(1, float64(b.Cutoff)+(0.5+r.Float64())/radii)
	view := axis.Mul(cosine).Add(side.Mul(math.Sqrt(1 - cosine*cosine)))
	eye := vec3(b.Centre[:]).Sub(view.Mul(radii * float64(b.Radius)))
	return [3]float32{float32(eye[0]), float32(eye[1]), float32(eye[2])}
}

func TestBoundsNeverCullAVisibleTriangle(t *testing.T) {
	culled := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		m, limits := randomCase(seed)
		set := build(t, m, limits)
		indices := set.Indices()
		at := func(v uint32) mgl64.Vec3 { return vec3(m.Positions[3*v:]) }
		for i, c := range set.Meshlets {
			corners := indices[3*c.FirstTriangle:][:3*c.TriangleCount]
			for _, v := range corners {
				if !(at(v).Sub(vec3(c.Centre[:])).Len() <= float64(c.Radius)) {
					t.Fatalf("seed %d: vertex %d is outside the sphere of meshlet %d", seed, v, i)
				}
			}
			for range 10 {
				eye := grazingEye(r, c.Bounds)
				if !c.FacesAway(eye) {
					continue
				}
				culled++
				for v := range slices.Chunk(corners, 3) {
					if a := at(v[0]); at(v[1]).Sub(a).Cross(at(v[2]).Sub(a)).Dot(vec3(eye[:]).Sub(a)) > 0 {
						t.Fatalf("seed %d: meshlet %d is culled from %v, which sees triangle %v", seed, i, eye, v)
					}
				}
			}
		}
	}
	if culled < 100_000 {
		t.Errorf("only %d views were culled, so the cones are of little use", culled)
	}
}

func TestClosedShapeHasNoCone(t *testing.T) {
	got := build(t, testmesh.Torus(4), meshlet.Limits{}).Meshlets
	if len(got) != 1 || got[0].Axis != [3]float32{} || got[0].Cutoff != 1 || got[0].FacesAway([3]float32{0, 1e9, 0}) {
		t.Errorf("got %+v", got)
	}
}

func meanRadius(meshlets []meshlet.Meshlet) float64 {
	sum := 0.0
	for _, m := range meshlets {
		sum += float64(m.Radius)
	}
	return sum / float64(len(meshlets))
}

// For scale, a square patch of a grid has 98 triangles for 64 vertices.
func TestMeshletsAreFullAndCompact(t *testing.T) {
	m, _ := testmesh.Torus(200).Shuffled(1)
	set := build(t, m, meshlet.Limits{})
	if fill, radius := len(set.Triangles)/len(set.Meshlets), meanRadius(set.Meshlets); fill < 90 || radius > 0.12 {
		t.Errorf("a mean meshlet has %d triangles and a radius of %.3f", fill, radius)
	}
	set = build(t, m.Unindexed(), meshlet.Limits{})
	if fill, radius := len(set.Triangles)/len(set.Meshlets), meanRadius(set.Meshlets); fill < 20 || radius > 0.08 {
		t.Errorf("a mean meshlet of loose triangles has %d and a radius of %.3f", fill, radius)
	}
}

func TestSameOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := testmesh.Torus(200)
	want := build(t, m, meshlet.Limits{})
	if !slices.Equal(sortedTriangles(want.Indices()), sortedTriangles(m.Indices)) {
		t.Error("the meshlets of several regions hold other triangles than the mesh")
	}
	runtime.GOMAXPROCS(5)
	if !bytes.Equal(build(t, m, meshlet.Limits{}).Bytes(), want.Bytes()) {
		t.Error("five CPUs give other meshlets than one")
	}
}

func TestEmptyMesh(t *testing.T) {
	if set := build(t, testmesh.Mesh{}, meshlet.Limits{}); len(set.Meshlets) != 0 || len(set.Bytes()) != 32 {
		t.Errorf("got %+v", set)
	}
}

func TestBuildErrors(t *testing.T) {
	three := make([]float32, 9)
	for want, c := range map[string]struct {
		positions []float32
		indices   []uint32
		limits    meshlet.Limits
	}{
		"8 position values":      {positions: three[:8]},
		"2 corners":              {positions: three[:6]},
		"4 corners":              {positions: three, indices: []uint32{0, 1, 2, 0}},
		"triangle 1 has index 3": {positions: three, indices: []uint32{0, 1, 2, 0, 3, 1}},
		"not finite":             {positions: []float32{8: float32(math.Inf(1))}},
		"of 2 vertices":          {limits: meshlet.Limits{Vertices: 2}},
		"of 257 vertices":        {limits: meshlet.Limits{Vertices: 257}},
		"and -1 triangles":       {limits: meshlet.Limits{Triangles: -1}},
		"and 513 triangles":      {limits: meshlet.Limits{Triangles: 513}},
	} {
		_, err := meshlet.Build(t.Context(), c.positions, c.indices, c.limits)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := meshlet.Build(ctx, three, nil, meshlet.Limits{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
