package simplify_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/simplify"
)

// grid returns side × side squares over the unit square in x and y, at the heights of a function.
func grid(side int, height func(x, y float64) float64) simplify.Mesh {
	m := testmesh.Terrain(side, height)
	return simplify.Mesh{Positions: m.Positions, Indices: m.Indices}
}

func flat(_, _ float64) float64 { return 0 }

// join returns a with the vertices and triangles of b after its own.
func join(a, b simplify.Mesh) simplify.Mesh {
	a.Indices = slices.Clone(a.Indices)
	for _, i := range b.Indices {
		a.Indices = append(a.Indices, i+uint32(len(a.Positions)/3))
	}
	a.Positions = slices.Concat(a.Positions, b.Positions)
	return a
}

func mapped(m simplify.Mesh, to func(vec.F32) vec.F32) simplify.Mesh {
	m.Positions = slices.Clone(m.Positions)
	for p := range slices.Chunk(m.Positions, 3) {
		*(*[3]float32)(p) = to(vec.Load((*[3]float32)(p))).Array()
	}
	return m
}

// with gives each vertex of m the values of a function of its position.
func with(m simplify.Mesh, a simplify.Attribute, of func(vertex int, p vec.F32) []float32) simplify.Mesh {
	for i := range len(m.Positions) / 3 {
		a.Values = append(a.Values, of(i, at(m.Positions, uint32(i)))...)
	}
	m.Attributes = append(slices.Clone(m.Attributes), a)
	return m
}

func at(positions []float32, i uint32) vec.F32 { return vec.Load((*[3]float32)(positions[3*i:])) }

func reduce(tb testing.TB, m simplify.Mesh, maxError float64) simplify.Result {
	tb.Helper()
	s, err := simplify.New(m)
	if err != nil {
		tb.Fatal(err)
	}
	r, err := s.Reduce(tb.Context(), maxError)
	if err != nil || r.Error > maxError {
		tb.Fatalf("an error of %v within %v: %v", r.Error, maxError, err)
	}
	return r
}

func wantTriangles(t *testing.T, r simplify.Result, want int) {
	t.Helper()
	if got := len(r.Indices) / 3; got != want {
		t.Errorf("got %d triangles, want %d", got, want)
	}
}

// areaFromAbove fails on a triangle that faces down.
func areaFromAbove(t *testing.T, r simplify.Result) (area float64) {
	t.Helper()
	for c := range slices.Chunk(r.Indices, 3) {
		a := at(r.Positions, c[0])
		z := at(r.Positions, c[1]).Sub(a).Cross(at(r.Positions, c[2]).Sub(a)).Z
		if z < 0 {
			t.Fatalf("the triangle %v has flipped", c)
		}
		area += float64(z) / 2
	}
	return area
}

func Example() {
	square := grid(100, flat)
	s, _ := simplify.New(square)
	result, _ := s.Reduce(context.Background(), 0.001)
	fmt.Println(len(square.Indices)/3, "triangles become", len(result.Indices)/3)
	// Output: 20000 triangles become 2
}

func TestHeightsStayNearTheStatedError(t *testing.T) {
	const side = 200
	m := grid(side, testmesh.Hills)
	s, _ := simplify.New(m)
	for _, maxError := range []float64{0.001, 0.003, 0.01} {
		r, _ := s.Reduce(t.Context(), maxError)
		worst := 0.0
		for c := range slices.Chunk(r.Indices, 3) {
			a, b, d := at(r.Positions, c[0]), at(r.Positions, c[1]), at(r.Positions, c[2])
			normal := vec.Unit(b.Sub(a).Cross(d.Sub(a)).F64())
			for _, p := range []vec.F32{a.Add(b).Add(d).Scale(1.0 / 3), a.Add(b).Scale(0.5)} {
				x, y := float64(p.X), float64(p.Y)
				worst = max(worst, math.Abs((testmesh.Hills(x, y)-float64(p.Z))*normal.Z))
			}
		}
		if worst > 3*maxError || worst < maxError/2 || r.Error < maxError/2 || r.Error > maxError {
			t.Errorf("within %v, the error is stated as %v and measured as %v", maxError, r.Error, worst)
		}
	}
}

func TestNoTriangleFlipsOnAJitteredPlane(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := mapped(grid(20, flat), func(p vec.F32) vec.F32 {
			if p.X > 0 && p.X < 1 && p.Y > 0 && p.Y < 1 {
				return p.Add(vec.New(random.Float32()-0.5, random.Float32()-0.5, 0).Scale(0.02))
			}
			return p
		})
		if area := areaFromAbove(t, reduce(t, m, 0.01)); math.Abs(area-1) > 1e-5 {
			t.Errorf("seed %d: the area is %v", seed, area)
		}
	}
}

func TestLockedVerticesAndTheirEdgesStay(t *testing.T) {
	m := grid(10, flat)
	for i := range len(m.Positions) / 3 {
		m.Locked = append(m.Locked, i <= 10) // the side at y = 0
	}
	r := reduce(t, m, 0.5)
	edges := 0
	for c := range slices.Chunk(r.Indices, 3) {
		for k := range 3 {
			if from, to := c[k], c[(k+1)%3]; to == from+1 && to <= 10 && at(r.Positions, to) == at(m.Positions, to) {
				edges++
			}
		}
	}
	if edges != 10 || len(r.Indices)/3 > 11 {
		t.Errorf("%d of 10 locked edges are left, in %d triangles", edges, len(r.Indices)/3)
	}
}

func TestHardEdgesCollapse(t *testing.T) {
	var m simplify.Mesh
	smooth := grid(30, func(x, y float64) float64 { return 0.001 * math.Sin(40*x) * math.Sin(40*y) })
	normals := simplify.Attribute{Weight: 0.1}
	for c := range slices.Chunk(smooth.Indices, 3) {
		a := at(smooth.Positions, c[0])
		normal := vec.Unit(at(smooth.Positions, c[1]).Sub(a).Cross(at(smooth.Positions, c[2]).Sub(a)).F64()).F32()
		for _, i := range c {
			m.Indices = append(m.Indices, uint32(len(m.Indices)))
			m.Positions = append(m.Positions, smooth.Positions[3*i:][:3]...)
			normals.Values = append(normals.Values, normal.X, normal.Y, normal.Z)
		}
	}
	m.Attributes = []simplify.Attribute{normals}
	if r := reduce(t, m, 0.02); len(r.Indices)/3 > 10 {
		t.Errorf("%d of 1,800 flat-shaded triangles are left", len(r.Indices)/3)
	}
}

func TestASeamBetweenAtlasCellsStays(t *testing.T) {
	left := grid(10, flat)
	count := len(left.Positions) / 3
	m := join(left, mapped(left, func(p vec.F32) vec.F32 { return p.Add(vec.F32{X: 1}) }))
	m = with(m, simplify.Attribute{IsUV: true}, func(vertex int, p vec.F32) []float32 {
		return []float32{p.X/4 + float32(vertex/count)/2, p.Y / 4}
	})
	r := reduce(t, m, 0.05)
	wantTriangles(t, r, 4)
	for c := range slices.Chunk(r.Indices, 3) {
		for _, i := range c {
			if int(i)/count != int(c[0])/count || at(r.Positions, i) != at(m.Positions, i) {
				t.Errorf("the triangle %v spans two cells, or has slid", c)
			}
		}
	}
}

func TestMirroredHalvesAreJoined(t *testing.T) {
	half := grid(10, flat)
	m := join(half, mapped(half, func(p vec.F32) vec.F32 { return vec.F32{X: -p.X, Y: p.Y} }))
	m.Locked = make([]bool, len(m.Positions)/3)
	m.Locked[55] = true // at x = 0, where the other half has −0
	r := reduce(t, m, 0.01)
	if !slices.Contains(r.Indices, 121+55) {
		t.Errorf("only one half keeps the locked point: %v", r.Indices)
	}
}

func TestColoursAndBentUVsHoldAPlane(t *testing.T) {
	spot := with(grid(20, flat), simplify.Attribute{Weight: 1}, func(vertex int, _ vec.F32) []float32 {
		if vertex == 220 {
			return []float32{1, 0, 0}
		}
		return []float32{0, 0, 0}
	})
	if r := reduce(t, spot, 0.005); !slices.Contains(r.Indices, 220) || len(r.Indices)/3 > 30 {
		t.Errorf("the red vertex is gone, or %d triangles are left", len(r.Indices)/3)
	}
	wantTriangles(t, reduce(t, spot, 0.3), 2)

	bent := with(grid(20, flat), simplify.Attribute{IsUV: true}, func(_ int, p vec.F32) []float32 {
		return []float32{p.X + max(p.X-0.5, 0), p.Y}
	})
	if r := reduce(t, bent, 0.005); len(r.Indices)/3 < 4 || len(r.Indices)/3 > 6 {
		t.Errorf("%d triangles are left of a plane whose UVs bend once", len(r.Indices)/3)
	}
}

func TestSmallPartsGoAndThinOnesStay(t *testing.T) {
	speck := mapped(grid(2, flat), func(p vec.F32) vec.F32 { return p.Scale(0.01).Add(vec.F32{Z: 1}) })
	m := join(grid(2, flat), speck)
	wantTriangles(t, reduce(t, m, 0.02), 2)
	m.KeepParts = true
	wantTriangles(t, reduce(t, m, 0.02), 3)

	// Each step along this ribbon is shorter than the error.
	ribbon := mapped(grid(100, flat), func(p vec.F32) vec.F32 { return vec.F32{X: p.X, Y: p.Y / 1000} })
	r := reduce(t, ribbon, 0.02)
	var xs []float32
	for _, i := range r.Indices {
		xs = append(xs, r.Positions[3*i])
	}
	if len(xs) == 0 || len(xs) > 6 || slices.Max(xs)-slices.Min(xs) < 0.95 {
		t.Errorf("the ribbon's corners are at %v", xs)
	}
}

func TestAPartGoesWholeWhateverItsValenceOrSize(t *testing.T) {
	disc := testmesh.Fan(1000)
	for _, part := range []simplify.Mesh{{Positions: disc.Positions, Indices: disc.Indices}, grid(120, flat)} {
		speck := mapped(part, func(p vec.F32) vec.F32 { return p.Scale(0.01).Add(vec.F32{Z: 1}) })
		wantTriangles(t, reduce(t, join(grid(2, flat), speck), 0.02), 2)
	}
}

func TestEachComponentOfAnAttributeCounts(t *testing.T) {
	for width := 1; width <= 4; width++ {
		for component := range width {
			spot := with(grid(20, flat), simplify.Attribute{Weight: 1}, func(vertex int, _ vec.F32) []float32 {
				values := make([]float32, width)
				if vertex == 220 {
					values[component] = 1
				}
				return values
			})
			if !slices.Contains(reduce(t, spot, 0.005).Indices, 220) {
				t.Errorf("a spot in component %d of %d is gone", component, width)
			}
		}
	}
}

func TestTheSameOnAnyCoresAndAtAnyScale(t *testing.T) {
	m := grid(200, testmesh.Hills)
	want := reduce(t, m, 1.0/1024)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for _, scale := range []float32{1, 0x1p-60, 0x1p60} {
		got := reduce(t, mapped(m, func(p vec.F32) vec.F32 { return p.Scale(scale) }), float64(scale)/1024)
		if !reflect.DeepEqual(got.Indices, want.Indices) {
			t.Errorf("at a scale of %v there are %d indices, not %d", scale, len(got.Indices), len(want.Indices))
		}
	}
}

func TestTriangleSoupsGiveSoundMeshes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var m simplify.Mesh
		vertices := 1 + random.IntN(30)
		for range 3 * vertices {
			m.Positions = append(m.Positions, float32(random.IntN(3)))
		}
		for range 3 * random.IntN(200) {
			m.Indices = append(m.Indices, uint32(random.IntN(vertices)))
		}
		m = with(m, simplify.Attribute{IsUV: seed%2 == 0, Weight: 1}, func(int, vec.F32) []float32 {
			return []float32{float32(random.IntN(2)), float32(random.IntN(2))}
		})
		r := reduce(t, m, 3*random.Float64())
		for c := range slices.Chunk(r.Indices, 3) {
			a, b, d := at(r.Positions, c[0]), at(r.Positions, c[1]), at(r.Positions, c[2])
			if a == b || b == d || d == a {
				t.Fatalf("seed %d: the triangle %v has a point twice", seed, c)
			}
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	nan := float32(math.NaN())
	for name, m := range map[string]simplify.Mesh{
		"an index":     {Positions: []float32{0, 0, 0}, Indices: []uint32{0, 0, 1}},
		"a position":   {Positions: []float32{0, nan, 0}},
		"the locks":    {Positions: []float32{0, 0, 0}, Locked: []bool{true, true}},
		"an attribute": {Positions: []float32{0, 0, 0}, Attributes: []simplify.Attribute{{Values: make([]float32, 5)}}},
	} {
		if _, err := simplify.New(m); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	wantTriangles(t, reduce(t, simplify.Mesh{}, 1), 0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s, _ := simplify.New(grid(4, flat))
	if _, err := s.Reduce(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

// BenchmarkTerrain takes a million triangles with normals to about a tenth.
func BenchmarkTerrain(b *testing.B) {
	terrain := testmesh.Terrain(testmesh.TerrainSide, testmesh.Hills)
	m := simplify.Mesh{Positions: terrain.Positions, Indices: terrain.Indices}
	m.Attributes = []simplify.Attribute{{Values: terrain.Normals, Weight: 1}}
	for b.Loop() {
		b.ReportMetric(float64(len(reduce(b, m, testmesh.TerrainError).Indices)/3), "triangles")
	}
}

func TestAWidePlateKeepsItsThickness(t *testing.T) {
	for width, flattens := range map[float64]bool{1: false, 0.012: true} {
		box := sample.Box(1, 0.01, width)
		r := reduce(t, simplify.Mesh{Positions: box.Positions(), Indices: box.AppendList(nil)}, 0.05)
		if got := len(r.Indices) < 3*12; got != flattens {
			t.Errorf("a box of 1 × 0.01 × %v keeps %d triangles", width, len(r.Indices)/3)
		}
	}
}
