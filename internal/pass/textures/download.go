package textures

import (
	"context"
	"errors"

	"github.com/scenebatch/scenebatch/internal/codec/webp"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// A downloadCodec makes files small. A GPU holds them at full size all the same.
type downloadCodec struct {
	// lossy halves the resolution of chroma. What that spoils goes to nearlyExact, which may have no settings.
	lossy, nearlyExact ladder
	exact              func(texture.Image) ([]byte, error)
	isWebP             bool
}

var webpCodec = &downloadCodec{
	lossy: ladder{[]int{3, 5, 7, 10, 13, 17, 21, 26, 32, 40, 50, 62, 75, 90, 105}, encodeLossyWebP},
	nearlyExact: ladder{[]int{1, 2, 3, 4, 6, 8, 12}, func(_ context.Context, m texture.Image, by int) ([]byte, error) {
		return webp.Lossless(m.NRGBA(), by)
	}},
	exact:  func(m texture.Image) ([]byte, error) { return webp.Lossless(m.NRGBA(), 0) },
	isWebP: true,
}

func encodeLossyWebP(ctx context.Context, m texture.Image, quantizer int) ([]byte, error) {
	return webp.Lossy(ctx, m.NRGBA(), quantizer)
}

var coreCodec = &downloadCodec{
	lossy: ladder{[]int{97, 95, 93, 91, 89, 87, 84, 81, 78, 74, 70, 62, 50, 35, 20}, encodeJPEG},
	exact: texture.Image.CompactPNG,
}

func encodeJPEG(_ context.Context, m texture.Image, quality int) ([]byte, error) {
	return m.JPEG(quality)
}

// skips a lossy WebP that is lean already: a second loss would gain little.
func (c *downloadCodec) skips(file []byte) bool {
	const leanBitsPerTexel = 2
	width, height, _ := texture.Size(file)
	return c.isWebP && webp.IsLossy(file) && 8*len(file) < leanBitsPerTexel*width*height
}

func (c *downloadCodec) encode(ctx context.Context, s *subject) ([]byte, error) {
	file, err := c.choose(ctx, s)
	if errors.Is(err, webp.ErrSize) {
		return nil, nil
	}
	return file, err
}

// By its repetition, an image is drawn art, or is swatches and gradients, which may serve as a palette.
const drawn, swatches = 60, 95

func isLossy(file []byte) bool { return imagetype.Of(file) == jpegType || webp.IsLossy(file) }

func (c *downloadCodec) choose(ctx context.Context, s *subject) ([]byte, error) {
	mimeType, repetition := imagetype.Of(s.file), s.Repetition()
	canStay := mimeType == pngType || mimeType == jpegType || mimeType == webpType && c.isWebP
	// An exact copy of a lossy file is larger than that file, unless it is nearly blank.
	wasLossy := isLossy(s.file) && repetition < swatches
	onlyLossy := canStay && wasLossy

	lossy, err := c.encodeLossy(ctx, s, onlyLossy)
	if canStay && len(lossy) > len(s.file)*9/10 { // too little gain for a loss
		lossy = nil
	}
	// No exact file is likely to be a sixth of a PNG's size.
	beatsExact := wasLossy || repetition < drawn || repetition < swatches && 6*len(lossy) < len(s.file)
	if err != nil || onlyLossy || lossy != nil && beatsExact {
		return lossy, err
	}
	exact, err := c.exact(s.Image)
	affordable := len(lossy) + len(lossy)/4
	if repetition >= swatches {
		affordable = 2*len(lossy) + 1024
	}
	switch {
	case lossy != nil && len(exact) > affordable:
		return lossy, err
	case canStay && len(exact) >= len(s.file):
		return nil, err
	}
	return exact, err
}

// encodeLossy returns nil if the subject bears no loss.
func (c *downloadCodec) encodeLossy(ctx context.Context, s *subject, onlyLossy bool) ([]byte, error) {
	if s.mustBeExact() {
		return nil, nil
	}
	s = s.withLeanAlpha()
	if !c.isWebP && !s.Solid() {
		return nil, nil
	}
	file, err := c.lossy.climb(ctx, s)
	// A small image of colours that change from texel to texel is likely to be a palette.
	const paletteTexels = 256 * 256
	mayBePalette := s.usages[0].Kind != texture.Normal && s.Width*s.Height <= paletteTexels
	if file != nil || err != nil || onlyLossy || mayBePalette {
		return file, err
	}
	return c.nearlyExact.climb(ctx, s)
}

// withLeanAlpha drops alpha that nothing reads. That of a mask gets 16 levels, except near the cutoff, where
// a magnified outline runs between the texels by their values.
func (s *subject) withLeanAlpha() *subject {
	lean := *s
	switch usage := s.usages[0]; {
	case s.Solid():
	case !s.readsAlpha:
		lean.Image = s.MapAlpha(func(uint8) uint8 { return 255 })
	case len(s.usages) == 1 && usage.Alpha == texture.Mask && !s.vertexAlpha:
		lean.Image = s.MapAlpha(func(alpha uint8) uint8 {
			const near = 24
			if max(alpha, usage.Cutoff)-min(alpha, usage.Cutoff) <= near {
				return alpha
			}
			return uint8((int(alpha) + 8) / 17 * 17)
		})
	}
	return &lean
}
