package materials

import (
	"bytes"
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// images holds what is known of a scene's images.
type images struct {
	list        []sourceImage
	first       []int        // of those with the same content
	probedBytes atomic.Int64 // of all that flat has offered to keep
}

type sourceImage struct {
	data   []byte
	size   image.Point
	fault  error // why it cannot be decoded, as far as is known
	solid  func() bool
	probed texture.Image // what flat has decoded, if that is worth keeping
	flat   func() (texel [4]byte, ok bool)
}

// The most bytes of one image, and of all, that wait for their page rather than being decoded again.
const worthKeeping, mostKept = 4 << 20, 64 << 20

// newImages takes the context of the run. Once that is cancelled, no image is solid or flat.
func newImages(ctx context.Context, s *scene.Scene) *images {
	all := &images{list: make([]sourceImage, len(s.Images)), first: canonical.FirstEqualImages(s.Images)}
	for i := range all.list {
		m := &all.list[i]
		m.data = s.Images[i].Data
		m.size.X, m.size.Y, m.fault = texture.Size(m.data)
		if m.data == nil {
			m.fault = errors.New("its file is missing")
		}
		m.solid = sync.OnceValue(func() bool { return texture.IsSolid(ctx, m.data) })
		m.flat = sync.OnceValues(func() ([4]byte, bool) { return all.findColor(ctx, m) })
	}
	return all
}

// findColor returns the texel of an image that has no other.
func (all *images) findColor(ctx context.Context, m *sourceImage) (texel [4]byte, ok bool) {
	// One colour takes a small share of a byte for each texel, so the size of most files rules it out.
	const metadata = 8 << 10
	texelsPerByte := 96
	switch imagetype.Of(m.data) {
	case "image/jpeg":
		texelsPerByte = 24
	case "image/webp":
		texelsPerByte = 384
	}
	if m.fault != nil || len(m.data) > metadata+m.size.X*m.size.Y/texelsPerByte {
		return texel, false
	}
	decoded, err := texture.Examine(ctx, m.data, func(decoded texture.Image) texture.Image { return decoded })
	if err != nil {
		return texel, false
	}
	if len(decoded.Pix) <= worthKeeping && all.reserve(len(decoded.Pix)) {
		m.probed = decoded
	}
	return [4]byte(decoded.Pix), bytes.Equal(decoded.Pix[4:], decoded.Pix[:len(decoded.Pix)-4])
}

// reserve reports whether there is room to keep an image.
func (all *images) reserve(bytes int) bool { return all.probedBytes.Add(int64(bytes)) <= mostKept }

func (m *sourceImage) decode() (texture.Image, error) {
	if m.probed.Pix != nil {
		return m.probed, nil
	}
	return texture.Decode(m.data)
}

// gpuBytes is for 8-bit RGBA with mips.
func gpuBytes(size image.Point) float64 { return float64(size.X) * float64(size.Y) * 4 * 4 / 3 }
