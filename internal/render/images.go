package render

import (
	"context"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// Images decodes each distinct image when it is first seen. Past a budget of memory it keeps only the mip levels
// that were asked for, and drops the largest levels of the oldest. That costs time, but never changes a pixel.
type Images struct {
	budget int

	mutex  sync.Mutex // guards the fields below, and each image's chain
	opened map[imageKey]*cachedImage
	held   []*cachedImage // those with large levels, the oldest first
	bytes  int            // in those levels
}

type imageKey struct {
	hash canonical.Hash
	sRGB bool
}

type cachedImage struct {
	raster.Image
	imageKey
	file     []byte
	decoding sync.Mutex
	chain    []texture.Image
}

// smallLevel is the most bytes in a mip level that is always kept.
const smallLevel = 4 * 128 * 128

// NewImages returns an empty cache.
func NewImages() *Images { return &Images{budget: 512 << 20, opened: map[imageKey]*cachedImage{}} }

// open returns an image that is one colour if ctx is cancelled before it is seen.
func (c *Images) open(ctx context.Context, source *scene.Image, sRGB bool) *raster.Image {
	key := imageKey{canonical.ImageHash(source), sRGB}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.opened[key] == nil {
		m := &cachedImage{imageKey: key, file: source.Data}
		width, height, _ := texture.Size(source.Data) // decoding fails too, and deals with that
		m.Image = raster.Image{Width: width, Height: height, SRGB: sRGB}
		m.Load = func(finest int) []texture.Image { return c.load(ctx, m, finest) }
		c.opened[key] = m
	}
	return &c.opened[key].Image
}

func (c *Images) load(ctx context.Context, m *cachedImage, finest int) []texture.Image {
	m.decoding.Lock()
	defer m.decoding.Unlock()
	c.mutex.Lock()
	chain := m.chain
	c.mutex.Unlock()
	if chain != nil && chain[min(finest, len(chain)-1)].Pix != nil {
		return chain
	}
	return c.keep(m, m.decode(ctx), finest)
}

// decode stands one colour in for an image that cannot be read. It follows from the bytes, so a change still shows.
func (m *cachedImage) decode(ctx context.Context) []texture.Image {
	mips := func(decoded texture.Image) []texture.Image { return raster.Mips(decoded, m.sRGB) }
	chain, err := texture.Examine(ctx, m.file, mips)
	if err != nil {
		hash := m.hash.Bytes()
		return mips(texture.Image{Width: 1, Height: 1, Pix: []byte{hash[0], hash[1], hash[2], 255}})
	}
	return chain
}

// keep stores as much of a chain as there is room for, and returns that.
func (c *Images) keep(m *cachedImage, chain []texture.Image, finest int) []texture.Image {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.release(m)
	if c.bytes+largeBytes(chain) > c.budget {
		chain = withoutLarge(chain, finest-1) // a surface that slants towards the camera soon needs one more
	}
	for len(c.held) > 0 && c.bytes+largeBytes(chain) > c.budget {
		c.release(c.held[0])
	}
	m.chain = chain
	if size := largeBytes(chain); size > 0 {
		c.held = append(c.held, m)
		c.bytes += size
	}
	return chain
}

func (c *Images) release(m *cachedImage) {
	c.bytes -= largeBytes(m.chain)
	m.chain = withoutLarge(m.chain, len(m.chain))
	c.held = slices.DeleteFunc(c.held, func(other *cachedImage) bool { return other == m })
}

// withoutLarge returns a copy of a chain in which the large levels before some level have no texels.
func withoutLarge(chain []texture.Image, before int) []texture.Image {
	chain = slices.Clone(chain)
	for i := range min(before, len(chain)) {
		if len(chain[i].Pix) > smallLevel {
			chain[i].Pix = nil
		}
	}
	return chain
}

func largeBytes(chain []texture.Image) (bytes int) {
	for _, level := range chain {
		if len(level.Pix) > smallLevel {
			bytes += len(level.Pix)
		}
	}
	return bytes
}
