package testmesh

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// The benchmark terrain has 999,698 triangles, and the simplifier keeps about a tenth of them at this error.
const (
	TerrainSide  = 707
	TerrainError = 0.00042
)

// Hills is a height with seven octaves of detail.
func Hills(x, y float64) (z float64) {
	for octave := 1.0; octave < 100; octave *= 2.1 {
		z += math.Sin(7*octave*x+octave) * math.Cos(5*octave*y+2*x) * 0.08 / math.Pow(octave, 1.3)
	}
	return z
}

// Terrain returns side × side squares over the unit square in x and y, at the heights of a function.
func Terrain(side int, height func(x, y float64) float64) Mesh {
	const step = 1e-4
	var m Mesh
	row := uint32(side + 1)
	for j := range side + 1 {
		for i := range side + 1 {
			x, y := float64(i)/float64(side), float64(j)/float64(side)
			normal := vec.New(height(x-step, y)-height(x+step, y), height(x, y-step)-height(x, y+step), 2*step)
			a := m.Add([3]float64{x, y, height(x, y)}, vec.Unit(normal).Array(), x, y)
			if i < side && j < side {
				m.Indices = append(m.Indices, a, a+1, a+row+1, a, a+row+1, a+row)
			}
		}
	}
	return m
}
