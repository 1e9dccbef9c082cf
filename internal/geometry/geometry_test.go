package geometry

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

func TestWeldJoinsOnlyExactDuplicates(t *testing.T) {
	positions := vertexfmt.FloatArray([]float32{1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3.0000002, 1, 2, 3}, 3)
	ids := vertexfmt.Array{
		Format: vertexfmt.Format{Component: vertexfmt.Uint8, Dimension: 1},
		Count:  5, Stride: 2, Data: []byte{7, 0, 7, 1, 8, 2, 7, 3, 8},
	}
	indices := []uint32{4, 3, 2, 1, 0}
	var s Scratch
	s.Weld(indices, []vertexfmt.Array{positions, ids})
	if want := []uint32{2, 3, 2, 0, 0}; !slices.Equal(indices, want) {
		t.Fatalf("welded to %v, want %v", indices, want)
	}
	order := s.Renumber(nil, indices, 5)
	if !slices.Equal(order, []uint32{2, 3, 0}) || !slices.Equal(indices, []uint32{0, 1, 0, 2, 2}) {
		t.Fatalf("renumbered to %v from %v", indices, order)
	}
}

// shuffledGrid returns side × side quads of unit size, as triangles in no order.
func shuffledGrid(side int) (indices []uint32, points [][3]float32) {
	var triangles [][]uint32
	for i := range (side + 1) * (side + 1) {
		x, z := i%(side+1), i/(side+1)
		points = append(points, [3]float32{float32(x), 0, float32(z)})
		if v, pitch := uint32(i), uint32(side+1); x < side && z < side {
			triangles = append(triangles, []uint32{v, v + pitch, v + 1}, []uint32{v + 1, v + pitch, v + pitch + 1})
		}
	}
	random := rand.New(rand.NewPCG(1, 0))
	random.Shuffle(len(triangles), func(i, j int) { triangles[i], triangles[j] = triangles[j], triangles[i] })
	return slices.Concat(triangles...), points
}

func TestOrderForCacheKeepsTrianglesAndShadesFewVertices(t *testing.T) {
	indices, points := shuffledGrid(100)
	sorted := func() [][]uint32 { return slices.SortedFunc(slices.Chunk(slices.Clone(indices), 3), slices.Compare) }
	before := sorted()
	var s Scratch
	s.OrderForCache(indices, len(points))
	if !slices.EqualFunc(sorted(), before, slices.Equal) {
		t.Fatal("the triangles changed")
	}
	if misses, distinct := s.CacheMisses(indices, len(points)); distinct != 101*101 || misses > 13_000 {
		t.Errorf("20,000 triangles shade %d vertices of %d, want at most 13,000", misses, distinct)
	}
}

func TestDivideHoldsEveryElementOnceWithinTheLimit(t *testing.T) {
	indices, points := shuffledGrid(40)
	for cell, want := range map[float64]int{10: 16, math.Inf(1): 16, 5: 64} {
		parts := new(Divider).Divide(indices, 3, points, nil, cell, func(p *Part) bool { return p.Vertices <= 121 })
		var all []uint32
		for _, part := range parts {
			all = append(all, part.Elements...)
			if side := 40 / math.Sqrt(float64(want)); part.Box.Size() != (mgl64.Vec3{side, 0, side}) {
				t.Fatalf("cell %v: a part covers %v", cell, part.Box)
			}
		}
		slices.Sort(all)
		if len(parts) != want || len(all) != 3200 || len(slices.Compact(all)) != 3200 {
			t.Errorf("cell %v: %d parts of %d elements, want %d of 3200", cell, len(parts), len(all), want)
		}
	}
}

func TestTransformPointsAgreesWithItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for count := range 40 {
		var m mgl64.Mat4
		for i := range m {
			m[i] = 100 * random.NormFloat64()
		}
		src, got, want := make([][3]float32, count), make([][3]float32, count+1), make([][3]float32, count+1)
		for i := range src {
			src[i] = [3]float32{random.Float32(), -random.Float32(), 10 * random.Float32()}
		}
		lattice := NewLattice(4000, float64(count%2)/64, mgl64.Vec3{64, 0, -128}.Mul(float64(count%2)))
		TransformPoints(got, src, &m, &lattice)
		transformPointsPortable(want, src, &m, &lattice)
		if !slices.Equal(got, want) {
			t.Fatalf("%d points: got %v, want %v", count, got, want)
		}
	}
}

func TestLatticeRoundsAlikeAroundAnyOrigin(t *testing.T) {
	m := mgl64.Translate3D(5_000_000.3, 0, 0)
	for _, origin := range []float64{4_999_168, 5_000_192} {
		lattice, dst := NewLattice(6e6, 0x1p-13, mgl64.Vec3{origin, 0, 0}), make([][3]float32, 1)
		TransformPoints(dst, [][3]float32{{0.1, 0, 0}}, &m, &lattice)
		if origin+float64(dst[0][0]) != 5_000_000+3277.0/8192 {
			t.Errorf("around %v the point is at %v", origin, origin+float64(dst[0][0]))
		}
	}
}

func TestNormalsThatAreNearlyFlattenedAwayStayExact(t *testing.T) {
	// The face stands almost on edge to the plane that it is flattened into, whose normal is (0, 0.6, 0.8).
	tilt, turn := mgl64.HomogRotate3DX(-math.Asin(0.6)), mgl64.HomogRotate3DY(1)
	m := tilt.Mul4(mgl64.Scale3D(1, 1, 0)).Mul4(turn)
	edgeOn := turn.Transpose().Mul4x1(mgl64.Vec4{0.6, 0.8, 1e-6, 0})
	normals, got := NormalMap(&m), make([]float32, 3)
	normals.Transform(got, []float32{float32(edgeOn[0]), float32(edgeOn[1]), float32(edgeOn[2])}, 3)
	if math.Abs(float64(got[0]))+math.Abs(float64(got[1]-0.6))+math.Abs(float64(got[2]-0.8)) > 1e-6 {
		t.Errorf("got %v", got)
	}
}
