package geometry

import "math"

// FlatNormals returns the face normal for each corner of a triangle list that
// has no indices. A triangle without area gets +Y, since a normal cannot be zero.
func FlatNormals(positions []float32) []float32 {
	normals := make([]float32, 0, len(positions))
	for p := positions; len(p) >= 9; p = p[9:] {
		ux, uy, uz := float64(p[3])-float64(p[0]), float64(p[4])-float64(p[1]), float64(p[5])-float64(p[2])
		vx, vy, vz := float64(p[6])-float64(p[0]), float64(p[7])-float64(p[1]), float64(p[8])-float64(p[2])
		x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		length := math.Sqrt(x*x + y*y + z*z)
		if length == 0 {
			y, length = 1, 1
		}
		// Adding zero turns -0 into 0, so that the corners of coplanar faces weld.
		nx, ny, nz := float32(x/length+0), float32(y/length+0), float32(z/length+0)
		normals = append(normals, nx, ny, nz, nx, ny, nz, nx, ny, nz)
	}
	return normals
}
