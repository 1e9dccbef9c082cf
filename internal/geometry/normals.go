package geometry

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// FlatNormals returns the face normal for each corner of a triangle list that
// has no indices. A triangle without area gets +Y, since a normal cannot be zero.
func FlatNormals(positions []float32) []float32 {
	normals := make([]float32, 0, len(positions))
	for p := raw.Cast[[3]float32](positions); len(p) >= 3; p = p[3:] {
		t := TriangleOf(&p[0], &p[1], &p[2])
		n := t.Normal()
		length := math.Sqrt(n.LenSqr())
		if length == 0 {
			n.Y, length = 1, 1
		}
		// Adding zero turns -0 into 0, so that the corners of coplanar faces weld.
		x, y, z := float32(n.X/length+0), float32(n.Y/length+0), float32(n.Z/length+0)
		normals = append(normals, x, y, z, x, y, z, x, y, z)
	}
	return normals
}
