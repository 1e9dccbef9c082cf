// Package texture decodes images and turns them into what a GPU samples: mip
// chains, plain or block-compressed. It knows how an image is used, but nothing
// of materials or files. Equal input gives equal bytes on any number of CPUs.
package texture

import (
	"image"
	"slices"
)

// Image holds rows of 8-bit RGBA texels, top row first, without padding.
// Colour is not multiplied by alpha.
type Image struct {
	Width, Height int
	Pix           []byte
}

func newImage(width, height int) Image {
	return Image{width, height, make([]byte, 4*width*height)}
}

// FromNRGBA returns an image that shares the texels of m, whose rows must have no padding.
func FromNRGBA(m *image.NRGBA) Image {
	return Image{m.Rect.Dx(), m.Rect.Dy(), m.Pix}
}

// NRGBA returns a standard image that shares the texels of m.
func (m Image) NRGBA() *image.NRGBA {
	return &image.NRGBA{Pix: m.Pix, Stride: 4 * m.Width, Rect: image.Rect(0, 0, m.Width, m.Height)}
}

func (m Image) row(y int) []byte {
	return m.Pix[4*m.Width*y : 4*m.Width*(y+1)]
}

// Clone returns a copy of m.
func (m Image) Clone() Image {
	return Image{m.Width, m.Height, slices.Clone(m.Pix)}
}

// Solid reports whether every texel is fully opaque.
func (m Image) Solid() bool {
	return coverage(m, 255) == 1
}

// rowGrain is how many rows of the given width are worth a task of their own.
func rowGrain(width int) int {
	return max(1, 1<<15/width)
}

// Kind says what the red, green and blue channels mean.
type Kind uint8

const (
	Color  Kind = iota // sRGB, filtered in linear light
	Data               // plain numbers
	Normal             // a unit vector
)

func (k Kind) String() string {
	return [...]string{"color", "data", "normal"}[k]
}

// Alpha says what the alpha channel does to a surface.
type Alpha uint8

const (
	Opaque Alpha = iota // nothing: it is unused, or one more channel of data
	Blend               // it is opacity
	Mask                // texels below the cutoff are not drawn
)

func (a Alpha) String() string {
	return [...]string{"opaque", "blend", "mask"}[a]
}

// Wrap says what a sampler finds beyond an edge.
type Wrap uint8

const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

func (w Wrap) String() string {
	return [...]string{"repeat", "clamp", "mirror"}[w]
}

// Index maps any coordinate into [0, n).
func (w Wrap) Index(i, n int) int {
	switch w {
	case Clamp:
		return min(max(i, 0), n-1)
	case Mirror:
		i = Repeat.Index(i, 2*n)
		return min(i, 2*n-1-i)
	}
	return (i%n + n) % n
}

// Usage is how an image is sampled.
type Usage struct {
	Kind         Kind
	WrapS, WrapT Wrap
	Alpha        Alpha
	// Cutoff is the least alpha that is drawn under [Mask].
	Cutoff uint8
}

// hidesColor reports whether the colour of transparent texels is never seen.
func (u Usage) hidesColor() bool {
	return u.Alpha != Opaque
}
