//go:build !amd64

package geometry

import "github.com/go-gl/mathgl/mgl64"

func transformPoints(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice) {
	transformPointsPortable(dst, src, m, l)
}
