// Package atlas composes the pages of a texture atlas and encodes them. It knows texels, but no materials or files.
// Equal input gives equal bytes on any number of CPUs.
package atlas

import (
	"image"
	"math"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// Patch fills some channels of a rectangle of a page from one image.
type Patch struct {
	Area image.Rectangle
	// Source repeats without end by its Wrap, so the gutters hold what a sampler would have found there.
	Source texture.Image
	Wrap   [2]texture.Wrap
	// Tile is the size of the source on the page. If that is not its own, it is filtered: bilinearly, or Nearest.
	Tile    image.Point
	Nearest bool
	// Origin is the texel of the endless source, at that size, that goes to the first corner of the area.
	Origin image.Point
	Tone   Tone
}

// Texel returns an image of one texel.
func Texel(value [4]byte) texture.Image { return texture.Image{Width: 1, Height: 1, Pix: value[:]} }

// Compose returns a page of a background and patches. Those that overlap must write different channels.
func Compose(size image.Point, background [4]byte, patches []Patch) texture.Image {
	page := texture.Image{Width: size.X, Height: size.Y, Pix: make([]byte, 4*size.X*size.Y)}
	const band = 64
	parallel.Ranges(size.Y, band, func(top, bottom int) {
		rows := page.Pix[4*top*size.X : 4*bottom*size.X]
		for filled := copy(rows, background[:]); filled < len(rows); filled *= 2 {
			copy(rows[filled:], rows[:filled])
		}
		scratch := make([]byte, 4*size.X)
		for i := range patches {
			p := &patches[i]
			for y := max(top, p.Area.Min.Y); y < min(bottom, p.Area.Max.Y); y++ {
				texels := scratch[:4*p.Area.Dx()]
				p.read(texels, p.Origin.Y+y-p.Area.Min.Y)
				p.Tone(page.Pix[4*(y*size.X+p.Area.Min.X):][:len(texels)], texels)
			}
		}
	})
	return page
}

// read fills dst from a row of the endless source.
func (p *Patch) read(dst []byte, y int) {
	width := p.Source.Width
	if p.Tile != image.Pt(width, p.Source.Height) {
		p.filter(dst, y)
		return
	}
	row := p.row(y)
	for x := p.Origin.X; len(dst) > 0; {
		first, run := p.Wrap[0].Index(x, width), 1
		if x == first || p.Wrap[0] == texture.Repeat {
			run = width - first
		}
		dst = dst[copy(dst, row[4*first:4*(first+run)]):]
		x += run
	}
}

func (p *Patch) row(y int) []byte {
	return p.Source.Pix[4*p.Source.Width*p.Wrap[1].Index(y, p.Source.Height):]
}

func (p *Patch) filter(dst []byte, y int) {
	locate := func(at, own, tile int) (before int, share float64) {
		centre := (float64(at)+0.5)*float64(own)/float64(tile) - 0.5
		if p.Nearest {
			centre = math.Floor(centre + 0.5)
		}
		return int(math.Floor(centre)), centre - math.Floor(centre)
	}
	width := p.Source.Width
	top, down := locate(y, p.Source.Height, p.Tile.Y)
	upper, lower := p.row(top), p.row(top+1)
	for x := range len(dst) / 4 {
		before, across := locate(p.Origin.X+x, width, p.Tile.X)
		left, right := 4*p.Wrap[0].Index(before, width), 4*p.Wrap[0].Index(before+1, width)
		for c := range 4 {
			a := float64(upper[left+c])*(1-across) + float64(upper[right+c])*across
			b := float64(lower[left+c])*(1-across) + float64(lower[right+c])*across
			dst[4*x+c] = byte(a*(1-down) + b*down + 0.5)
		}
	}
}
