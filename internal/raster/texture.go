package raster

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/texture"
)

// Image is a chain of mip levels that is loaded on demand.
type Image struct {
	Width, Height int
	SRGB          bool
	// Load returns the chain of [Mips]. Levels before finest may lack their texels. It is called concurrently.
	Load func(finest int) []texture.Image
}

// Texture is an image, and how a material reads it.
type Texture struct {
	Image        *Image
	UVSet        int
	Transform    [2][3]float64 // u and v, each from u, v and 1
	WrapS, WrapT texture.Wrap
	NearestMag   bool
	NearestMin   bool
	NoMips       bool
}

// coordinates returns where the corners of a triangle read t.
func (t *Texture) coordinates(a *Attributes, vertices *[3]uint32) (u, v [3]float64) {
	var set []float32
	if uint(t.UVSet) < uint(len(a.UVs)) {
		set = a.UVs[t.UVSet]
	}
	for i, vertex := range vertices {
		uv := weights{Z: 1}
		if set != nil {
			uv = weights{float64(set[2*vertex]), float64(set[2*vertex+1]), 1}
		}
		u[i] = uv.mix(&t.Transform[0])
		v[i] = uv.mix(&t.Transform[1])
	}
	return u, v
}

// rgba is a linear colour, or four channels of data.
type rgba struct{ r, g, b, a float32 }

func (c rgba) times(d rgba) rgba { return rgba{c.r * d.r, c.g * d.g, c.b * d.b, c.a * d.a} }

func (c rgba) plus(d rgba, weight float32) rgba {
	return rgba{c.r + d.r*weight, c.g + d.g*weight, c.b + d.b*weight, c.a + d.a*weight}
}

// sampler is a texture on one triangle.
type sampler struct {
	*Texture
	chain *chain
	u, v  [3]float64 // at the corners
}

// sample filters as a GPU does without anisotropy: bilinearly within two levels, and then between them.
func (s *sampler) sample(at *barycentric, mipBias float32) rgba {
	u, v := at.weights.mix(&s.u), at.weights.mix(&s.v)
	width, height := float64(s.Image.Width), float64(s.Image.Height)
	ux, vx := at.alongX.mix(&s.u)*width, at.alongX.mix(&s.v)*height
	uy, vy := at.alongY.mix(&s.u)*width, at.alongY.mix(&s.v)*height
	lod := roughLog2(float32(max(ux*ux+vx*vx, uy*uy+vy*vy)))/2 + mipBias
	switch {
	case lod <= 0:
		return s.filter(rgba{}, 0, u, v, s.NearestMag, 1)
	case s.NoMips:
		return s.filter(rgba{}, 0, u, v, s.NearestMin, 1)
	}
	level := int(lod)
	between := lod - float32(level)
	return s.filter(s.filter(rgba{}, level, u, v, s.NearestMin, 1-between), level+1, u, v, s.NearestMin, between)
}

// roughLog2 is exact at powers of two and linear between them.
func roughLog2(x float32) float32 { return float32(math.Float32bits(x)&^(1<<31))/(1<<23) - 127 }

// filter adds a share of one level's colour at u, v to sum.
func (s *sampler) filter(sum rgba, level int, u, v float64, nearest bool, share float32) rgba {
	m, values := s.chain.level(level), decoding(s.Image.SRGB)
	texel := func(x, y int) rgba {
		t := (*[4]byte)(m.Pix[4*(y*m.Width+x):])
		return rgba{values[t[0]], values[t[1]], values[t[2]], fromUnorm[t[3]]}
	}
	x0, x1, right := neighbours(u, m.Width, s.WrapS)
	y0, y1, below := neighbours(v, m.Height, s.WrapT)
	if nearest {
		right = float32(int(right + 0.5))
		below = float32(int(below + 0.5))
	}
	upper, lower := share*(1-below), share*below
	sum = sum.plus(texel(x0, y0), upper*(1-right)).plus(texel(x1, y0), upper*right)
	return sum.plus(texel(x0, y1), lower*(1-right)).plus(texel(x1, y1), lower*right)
}

// neighbours returns the two texels around a coordinate, and the weight of the second.
func neighbours(coordinate float64, size int, wrap texture.Wrap) (first, second int, weight float32) {
	at := coordinate*float64(size) - 0.5
	if !(math.Abs(at) < 1<<30) {
		return 0, 0, 0
	}
	floor := math.Floor(at)
	i := int(floor)
	if i >= 0 && i+1 < size {
		return i, i + 1, float32(at - floor)
	}
	return wrap.Index(i, size), wrap.Index(i+1, size), float32(at - floor)
}
