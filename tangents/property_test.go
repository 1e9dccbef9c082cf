package tangents_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/tangents"
)

// tangle returns random triangles among a few vertices: full of mirror seams,
// non-manifold edges and separate fans, but with no degenerate triangle.
func tangle(seed uint64) (testmesh.Mesh, tangents.Options) {
	r := rand.New(rand.NewPCG(seed, 0))
	random := func() mgl64.Vec3 { return mgl64.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()} }
	var m testmesh.Mesh
	vertices := 3 + r.IntN(12)
	for range vertices {
		m.Add(random(), random().Normalize(), r.Float64(), r.Float64())
	}
	for range 1 + r.IntN(1<<r.IntN(8)) {
		for _, v := range r.Perm(vertices)[:3] {
			m.Indices = append(m.Indices, uint32(v))
		}
	}
	return m, tangents.Options{Weighting: tangents.Weighting(seed % 2)}
}

// spoiled is a tangle with degenerate triangles and extreme values.
func spoiled(seed uint64) (testmesh.Mesh, tangents.Options) {
	m, options := tangle(seed)
	r := rand.New(rand.NewPCG(seed, 1))
	extremes := []float32{
		0, 0, 0, 0, 1, -1, nan, inf, -inf, math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32,
	}
	for _, values := range [][]float32{m.Positions, m.Normals, m.UVs} {
		kinds := 1 + r.IntN(len(extremes))
		for range r.IntN(2 * len(values)) {
			values[r.IntN(len(values))] = extremes[r.IntN(kinds)]
		}
	}
	m.Indices[r.IntN(len(m.Indices))] = 0
	return m, options
}

func vec3(values []float32) mgl64.Vec3 {
	return mgl64.Vec3{float64(values[0]), float64(values[1]), float64(values[2])}
}

// slowTangent states the method plainly, for one corner of a mesh without
// degenerate triangles or repeated vertices.
func slowTangent(m testmesh.Mesh, corner int, weighting tangents.Weighting) []float32 {
	vertex := m.Indices[corner]
	others := func(c int) []uint32 { return []uint32{m.Indices[c-c%3+(c+1)%3], m.Indices[c-c%3+(c+2)%3]} }
	uv := func(v uint32) mgl64.Vec2 {
		return mgl64.Vec2{float64(m.UVs[2*v] - m.UVs[2*vertex]), float64(m.UVs[2*v+1] - m.UVs[2*vertex+1])}
	}
	uvArea := func(c int) float64 { return mgl64.Mat2FromCols(uv(others(c)[0]), uv(others(c)[1])).Det() }
	normal := vec3(m.Normals[3*vertex:])
	project := func(a mgl64.Vec3) mgl64.Vec3 { return a.Sub(normal.Mul(a.Dot(normal))).Normalize() }

	var sum mgl64.Vec3
	for group, done := []int{corner}, 0; done < len(group); done++ {
		c, ends := group[done], others(group[done])
		for d, v := range m.Indices {
			if v == vertex && !slices.Contains(group, d) && uvArea(c)*uvArea(d) > 0 &&
				(slices.Contains(others(d), ends[0]) || slices.Contains(others(d), ends[1])) {
				group = append(group, d)
			}
		}
		origin := vec3(m.Positions[3*vertex:])
		a, b := vec3(m.Positions[3*ends[0]:]).Sub(origin), vec3(m.Positions[3*ends[1]:]).Sub(origin)
		weight := math.Acos(project(a).Dot(project(b)))
		if weighting == tangents.ByAngleAndArea {
			weight *= a.Cross(b).Len()
		}
		sum = sum.Add(project(a.Mul(uv(ends[1]).Y()).Sub(b.Mul(uv(ends[0]).Y())).Mul(1 / uvArea(c))).Mul(weight))
	}
	sum = sum.Normalize()
	return []float32{float32(sum[0]), float32(sum[1]), float32(sum[2]), float32(math.Copysign(1, uvArea(corner)))}
}

func TestAgreesWithSlowTwin(t *testing.T) {
	for seed := range uint64(200) {
		m, options := tangle(seed)
		got := generate(t, m, options)
		for corner := range m.Indices {
			if want := slowTangent(m, corner, options.Weighting); !near(got[4*corner:], want, 0.005) {
				t.Fatalf("seed %d: corner %d has %v, want %v", seed, corner, got[4*corner:][:4], want)
			}
		}
	}
}

func sameBits(a, b []float32) bool { return slices.Equal(raw.Bytes(a), raw.Bytes(b)) }

func TestIndexingDoesNotMatter(t *testing.T) {
	for seed := range uint64(500) {
		for _, random := range []func(uint64) (testmesh.Mesh, tangents.Options){tangle, spoiled} {
			if m, options := random(seed); !sameBits(generate(t, m, options), generate(t, m.Unindexed(), options)) {
				t.Fatalf("seed %d: unindexed input gives other tangents", seed)
			}
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	for seed := range uint64(500) {
		m, options := tangle(seed)
		shuffled, order := m.Shuffled(seed)
		want, got := generate(t, m, options), generate(t, shuffled, options)
		for to, from := range order {
			if !sameBits(got[12*to:][:12], want[12*from:][:12]) {
				t.Fatalf("seed %d: triangle %d has %v when shuffled, want %v",
					seed, from, got[12*to:][:12], want[12*from:][:12])
			}
		}
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	for _, scale := range []float32{0x1p-100, 0x1p100} {
		m, options := tangle(7)
		want := generate(t, m, options)
		for _, values := range [][]float32{m.Positions, m.Normals, m.UVs} {
			for i := range values {
				values[i] *= scale
			}
		}
		if !near(generate(t, m, options), want, 1e-5) {
			t.Errorf("scale %g gives other tangents", scale)
		}
	}
}

func TestCPUsDoNotMatter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m, _ := testmesh.Torus(121).Shuffled(1) // an odd side leaves no UV area along the mirror seam
	want := generate(t, m, tangents.Options{})
	// The same triangles, indexed but with every vertex repeated.
	repeated := m.Unindexed()
	for i := range m.Indices {
		repeated.Indices = append(repeated.Indices, uint32(i))
	}
	for _, cpus := range []int{2, 3, 16} {
		runtime.GOMAXPROCS(cpus)
		for i, m := range []testmesh.Mesh{m, m.Unindexed(), repeated} {
			if !sameBits(generate(t, m, tangents.Options{}), want) {
				t.Errorf("mesh %d has other tangents on %d CPUs", i, cpus)
			}
		}
	}
}

func TestEveryTangentIsUsable(t *testing.T) {
	usable := func(t []float32) bool { return math.Abs(vec3(t).Len()-1) < 1e-6 && t[3]*t[3] == 1 }
	for seed := range uint64(2000) {
		m, options := spoiled(seed)
		for tangent := range slices.Chunk(generate(t, m, options), 4) {
			if !usable(tangent) {
				t.Fatalf("seed %d: a corner has %v", seed, tangent)
			}
		}
		got, err := tangents.ForVertices(tangents.Mesh(m), options)
		if err != nil {
			t.Fatal(err)
		}
		normals := tangents.Extend(m.Normals, 3, got.Sources)
		for v := range len(normals) / 3 {
			tangent, normal := got.Tangents[4*v:][:4], vec3(normals[3*v:])
			if !usable(tangent) || math.Abs(vec3(tangent).Dot(normal)) > 2e-6*normal.Len() {
				t.Fatalf("seed %d: vertex %d has tangent %v and normal %v", seed, v, tangent, normal)
			}
		}
	}
}

func TestSplitKeepsCornersAndAddsNoSpareVertex(t *testing.T) {
	for seed := range uint64(500) {
		m, options := spoiled(seed)
		corners, vertices := generate(t, m, options), len(m.UVs)/2
		got, err := tangents.Split(corners, m.Indices, vertices)
		if err != nil {
			t.Fatal(err)
		}
		variants, used := map[[5]float32]bool{}, map[uint32]bool{}
		for i, v := range got.Indices {
			source := v
			if int(v) >= vertices {
				source = got.Sources[int(v)-vertices]
			}
			tangent := got.Tangents[4*v:][:4]
			if source != m.Indices[i] || !slices.Equal(tangent, corners[4*i:][:4]) {
				t.Fatalf("seed %d: corner %d has vertex %d and %v, want %d and %v",
					seed, i, source, tangent, m.Indices[i], corners[4*i:][:4])
			}
			variants[[5]float32{tangent[0], tangent[1], tangent[2], tangent[3], float32(source)}] = true
			used[source] = true
		}
		if want := len(variants) - len(used); len(got.Sources) != want {
			t.Fatalf("seed %d: %d vertices added, want %d", seed, len(got.Sources), want)
		}
	}
}
