package geometry

import (
	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/sys/cpu"
)

func transformPoints(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice) {
	if cpu.X86.HasAVX2 && len(src) > 1 {
		last := len(src) - 1
		transformPointsAVX2(dst[:last], src[:last], m, l)
		dst, src = dst[last:], src[last:]
	}
	transformPointsPortable(dst, src, m, l)
}

// transformPointsAVX2 gives the bits of transformPointsPortable. It reads and
// writes one float past the end of its slices, which must not be empty.
//
//go:noescape
func transformPointsAVX2(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice)
