// Package testmesh makes the meshes that tests and benchmarks of geometry
// kernels share.
package testmesh

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Mesh is a triangle list with three position, three normal and two UV values
// for each vertex.
type Mesh struct {
	Positions, Normals, UVs []float32
	Indices                 []uint32
}

// Add appends a vertex and returns its index.
func (m *Mesh) Add(position, normal [3]float64, u, v float64) uint32 {
	m.Positions = append(m.Positions, float32(position[0]), float32(position[1]), float32(position[2]))
	m.Normals = append(m.Normals, float32(normal[0]), float32(normal[1]), float32(normal[2]))
	m.UVs = append(m.UVs, float32(u), float32(v))
	return uint32(len(m.UVs)/2 - 1)
}

// BenchmarkSide is the side of the benchmark torus, which has 1,002,528 triangles.
const BenchmarkSide = 708

// Torus returns a torus of side × side quads, with U mirrored halfway round.
func Torus(side int) Mesh {
	var m Mesh
	row := uint32(side + 1)
	for y := range side + 1 {
		for x := range side + 1 {
			u, v := float64(x)/float64(side), float64(y)/float64(side)
			sinA, cosA := math.Sincos(u * 2 * math.Pi)
			sinB, cosB := math.Sincos(v * 2 * math.Pi)
			r := 1 + 0.4*cosB
			position, normal := [3]float64{r * cosA, 0.4 * sinB, r * sinA}, [3]float64{cosB * cosA, sinB, cosB * sinA}
			i := m.Add(position, normal, math.Abs(u-0.5)*4, v*2)
			if x < side && y < side {
				m.Indices = append(m.Indices, i, i+row, i+1, i+1, i+row, i+row+1)
			}
		}
	}
	return m
}

// Fan returns a disc in the XY plane whose triangles all meet at vertex 0.
func Fan(triangles int) Mesh {
	var m Mesh
	up := [3]float64{0, 0, 1}
	m.Add([3]float64{}, up, 0, 0)
	for i := range triangles {
		y, x := math.Sincos(float64(i) / float64(triangles) * 2 * math.Pi)
		m.Indices = append(m.Indices, 0, m.Add([3]float64{x, y, 0}, up, x, y), uint32((i+1)%triangles+1))
	}
	return m
}

// Unindexed returns m with a vertex for each corner, and no indices.
func (m Mesh) Unindexed() Mesh {
	var out Mesh
	for _, v := range m.Indices {
		out.Positions = append(out.Positions, m.Positions[3*v:][:3]...)
		out.Normals = append(out.Normals, m.Normals[3*v:][:3]...)
		out.UVs = append(out.UVs, m.UVs[2*v:][:2]...)
	}
	return out
}

// Shuffled returns m with its triangles in random order, and where each came from.
func (m Mesh) Shuffled(seed uint64) (shuffled Mesh, order []int) {
	order = rand.New(rand.NewPCG(seed, 0)).Perm(len(m.Indices) / 3)
	shuffled = m
	shuffled.Indices = slices.Clone(m.Indices)
	for to, from := range order {
		copy(shuffled.Indices[3*to:], m.Indices[3*from:][:3])
	}
	return shuffled, order
}
