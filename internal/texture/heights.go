package texture

import "github.com/scenebatch/scenebatch/internal/parallel"

// NormalsOfHeights returns the normal map, with glTF's axes, of a surface that
// repeats and has its heights in the red of m. White stands one texel above black.
func NormalsOfHeights(m Image) Image {
	normals := newImage(m.Width, m.Height)
	parallel.Ranges(m.Height, rowGrain(m.Width), func(lo, hi int) {
		for y := lo; y < hi; y++ {
			above, row, below := m.row(Repeat.Index(y-1, m.Height)), m.row(y), m.row(Repeat.Index(y+1, m.Height))
			for x := range m.Width {
				left, right := row[4*Repeat.Index(x-1, m.Width)], row[4*Repeat.Index(x+1, m.Width)]
				r, g, b := unitNormal(tilt(left, right), tilt(below[4*x], above[4*x]), 1)
				*(*[4]byte)(normals.row(y)[4*x:]) = [4]byte{r, g, b, 255}
			}
		}
	})
	return normals
}

// tilt is a normal's component along the way between two heights that lie two
// texels apart, mapped from [-1, 1] to [0, 1].
func tilt(from, to byte) float32 {
	return float32(2*255+int(from)-int(to)) / (4 * 255)
}
