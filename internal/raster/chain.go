package raster

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/texture"
)

// MaxTexels is the most that one picture may read, counting the finest level that it needs of each image.
// That is three images of the largest size, or 4 GiB with their smaller levels.
const MaxTexels = 3 << 28

// chain is as much of an image as one picture has needed.
type chain struct {
	image  *Image
	levels []texture.Image
	finest int // of the levels that were read
	texels int // in that level
	shader *shader
}

func newChain(image *Image, s *shader) *chain {
	return &chain{image: image, finest: math.MaxInt, shader: s}
}

func (c *chain) level(i int) *texture.Image {
	if i < c.finest {
		c.extend(i)
	}
	return &c.levels[min(i, len(c.levels)-1)]
}

// extend loads nothing more once the picture is past its limit.
func (c *chain) extend(finest int) {
	texels := (c.image.Width >> finest) * (c.image.Height >> finest)
	c.shader.texels += texels - c.texels
	c.finest, c.texels = finest, texels
	switch {
	case c.shader.texels > MaxTexels || c.shader.lens.NoImages:
		c.levels = []texture.Image{{Width: 1, Height: 1, Pix: []byte{255, 255, 255, 255}}}
	case c.levels == nil || c.levels[min(finest, len(c.levels)-1)].Pix == nil:
		c.levels = c.image.Load(finest)
	}
}
