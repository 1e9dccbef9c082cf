package webp

import (
	"image"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// A block is 4×4 samples, row by row.
type block = [16]uint8

// A plane is one channel, padded to whole macroblocks with copies of its edge.
type plane struct {
	stride  int
	samples []uint8
}

// gather fills blocks, of which a row has so many across, from the square at (left, top).
func (p *plane) gather(blocks []block, across, left, top int) {
	for i := range blocks {
		from := p.samples[(top+i/across*4)*p.stride+left+i%across*4:]
		for y := range 4 {
			*(*[4]uint8)(blocks[i][4*y:]) = [4]uint8(from[y*p.stride:])
		}
	}
}

// planes is an image as BT.601 video.
type planes struct {
	width, height int
	across, down  int // in macroblocks
	luma          plane
	chroma        [2]plane
}

// toPlanes halves chroma with the taps -1, 0, 5, 5, 0, -1. Decoders enlarge it with a tent, and these are the
// first taps of the filter that then leaves the least squared error. A box would blur colours twice.
func toPlanes(m *image.NRGBA) *planes {
	p := &planes{width: m.Rect.Dx(), height: m.Rect.Dy()}
	p.across, p.down = (p.width+15)/16, (p.height+15)/16
	p.luma = plane{16 * p.across, make([]uint8, 256*p.across*p.down)}
	for i := range p.chroma {
		p.chroma[i] = plane{8 * p.across, make([]uint8, 64*p.across*p.down)}
	}
	row := func(y int) []byte { return m.Pix[min(max(y, 0), p.height-1)*m.Stride:][:4*p.width] }
	parallel.Ranges(8*p.down, 1+1<<15/p.width, func(lo, hi int) {
		columns := make([][2]int32, p.luma.stride+4) // with a margin of two on either side
		for y := lo; y < hi; y++ {
			toLuma(p.luma.samples[2*y*p.luma.stride:][:p.luma.stride], row(2*y))
			toLuma(p.luma.samples[(2*y+1)*p.luma.stride:][:p.luma.stride], row(2*y+1))
			filterDown(columns, row(2*y-2), row(2*y), row(2*y+1), row(2*y+3))
			for c, chroma := range p.chroma {
				out := chroma.samples[y*chroma.stride:][:chroma.stride]
				for x := range out {
					taps := columns[2*x:][:6]
					out[x] = clamp(128 + (5*(taps[2][c]+taps[3][c])-taps[0][c]-taps[5][c]+1<<21)>>22)
				}
			}
		}
	})
	return p
}

func toLuma(dst, row []uint8) {
	for x := range len(row) / 4 {
		p := row[4*x : 4*x+3]
		dst[x] = uint8(16 + (16829*int32(p[0])+33039*int32(p[1])+6416*int32(p[2])+1<<15)>>16)
	}
	for x := len(row) / 4; x < len(dst); x++ {
		dst[x] = dst[x-1]
	}
}

// filterDown gives both colour differences of each column, with 19 bits of fraction.
func filterDown(columns [][2]int32, above, upper, lower, below []uint8) {
	width := len(upper) / 4
	for x := range width {
		a, u, l, z := above[4*x:4*x+3], upper[4*x:4*x+3], lower[4*x:4*x+3], below[4*x:4*x+3]
		r := 5*(int32(u[0])+int32(l[0])) - int32(a[0]) - int32(z[0])
		g := 5*(int32(u[1])+int32(l[1])) - int32(a[1]) - int32(z[1])
		b := 5*(int32(u[2])+int32(l[2])) - int32(a[2]) - int32(z[2])
		columns[x+2] = [2]int32{28784*b - 9714*r - 19070*g, 28784*r - 24103*g - 4681*b}
	}
	columns[0], columns[1] = columns[2], columns[2]
	for x := width + 2; x < len(columns); x++ {
		columns[x] = columns[x-1]
	}
}
