package texture

import (
	"math"
	"sync"

	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// A texel holds values that can be averaged: linear light, data, or a vector.
// Where transparency hides colour, r, g and b are multiplied by a.
type texel struct{ r, g, b, a float32 }

// alphaBias is added to every alpha, so that a wholly transparent region still
// has a colour after it has been multiplied by alpha.
const alphaBias = 1.0 / 4096

// plus returns t + u×weight. The conversions forbid fused multiply-adds, with
// which some processors would round otherwise.
func (t texel) plus(u texel, weight float32) texel {
	return texel{
		t.r + float32(u.r*weight), t.g + float32(u.g*weight), t.b + float32(u.b*weight), t.a + float32(u.a*weight),
	}
}

// linearized reads an image as texels, without storing them.
type linearized struct {
	Image
	color, alpha [256]float32
	multiply     bool
}

func newLinearized(m Image, usage Usage) *linearized {
	l := &linearized{Image: m, multiply: usage.hidesColor()}
	for i := range 256 {
		l.color[i] = float32(i) / 255
		l.alpha[i] = l.color[i] + alphaBias
	}
	if usage.Kind == Color {
		l.color = srgb().toLinear
	}
	return l
}

func (l *linearized) size() (width, height int) { return l.Width, l.Height }

func (l *linearized) addRow(sum []texel, y int, weight float32) {
	row := l.row(y)
	for x := range sum {
		p := row[4*x : 4*x+4]
		t := texel{l.color[p[0]], l.color[p[1]], l.color[p[2]], l.alpha[p[3]]}
		if l.multiply {
			t.r, t.g, t.b = t.r*t.a, t.g*t.a, t.b*t.a
		}
		sum[x] = sum[x].plus(t, weight)
	}
}

// A plane is a filtered level before it is rounded.
type plane struct {
	width, height int
	texels        []texel
}

func (p *plane) size() (width, height int) { return p.width, p.height }

func (p *plane) row(y int) []texel { return p.texels[y*p.width : (y+1)*p.width] }

func (p *plane) addRow(sum []texel, y int, weight float32) {
	for x, t := range p.row(y) {
		sum[x] = sum[x].plus(t, weight)
	}
}

// quantize undoes what [linearized] did.
func (p *plane) quantize(usage Usage) Image {
	m, curve := newImage(p.width, p.height), srgb()
	parallel.Ranges(len(p.texels), rowGrain(1), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t, out := p.texels[i], m.Pix[4*i:4*i+4]
			if usage.hidesColor() {
				scale := 1 / t.a
				t.r, t.g, t.b = t.r*scale, t.g*scale, t.b*scale
			}
			switch usage.Kind {
			case Color:
				out[0], out[1], out[2] = curve.encode(t.r), curve.encode(t.g), curve.encode(t.b)
			case Data:
				out[0], out[1], out[2] = toByte(t.r), toByte(t.g), toByte(t.b)
			case Normal:
				out[0], out[1], out[2] = unitNormal(t.r, t.g, t.b)
			}
			out[3] = toByte(t.a - alphaBias)
		}
	})
	return m
}

func toByte(v float32) byte {
	return saturate(int(float32(v*255) + 0.5))
}

// unitNormal scales a normal, whose components are stored in [0, 1], to unit
// length. Normals that have cancelled out give the surface's own.
func unitNormal(r, g, b float32) (x, y, z byte) {
	r, g, b = r-0.5, g-0.5, b-0.5
	length := float32(math.Sqrt(float64(float32(r*r) + float32(g*g) + float32(b*b))))
	if length < 1.0/255 {
		return 128, 128, 255
	}
	return toByte(r/(2*length) + 0.5), toByte(g/(2*length) + 0.5), toByte(b/(2*length) + 0.5)
}

// srgbCurve is the sRGB transfer function both ways.
type srgbCurve struct {
	toLinear [256]float32
	// The darkest codes are twenty of these steps apart.
	fromLinear [1 << 16]byte
}

func (c *srgbCurve) encode(linear float32) byte {
	return c.fromLinear[min(uint(linear*(1<<16)), 1<<16-1)]
}

var srgb = sync.OnceValue(func() *srgbCurve {
	decode := func(code float64) float64 { return gamma.Decode(code / 255) }
	curve, step := new(srgbCurve), 0
	for code := range 256 {
		curve.toLinear[code] = float32(decode(float64(code)))
		for end := min(int(decode(float64(code)+0.5)*(1<<16)+0.5), 1<<16); step < end; step++ {
			curve.fromLinear[step] = byte(code)
		}
	}
	return curve
})
