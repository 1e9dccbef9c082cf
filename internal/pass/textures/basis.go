package textures

import (
	"bytes"
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// A basisCodec writes Basis Universal, which stays compressed on the GPU.
type basisCodec struct {
	only ktx2.Codec // 0 to choose for each image
}

// skips what is Basis already, unless it is to become the smaller form.
func (c basisCodec) skips(file []byte) bool {
	f, err := ktx2.ParseBasis(file)
	return err == nil && (f.Codec == ktx2.ETC1S || c.only != ktx2.ETC1S)
}

func (c basisCodec) encode(ctx context.Context, s *subject) ([]byte, error) {
	// A file states one colour space, so it cannot serve as both colour and data.
	isColor := func(u texture.Usage) bool { return u.Kind == texture.Color }
	if isColor(s.usages[0]) != isColor(s.usages[len(s.usages)-1]) {
		return nil, nil
	}
	s = s.withoutUnreadAlpha()
	if s.mustBeExact() {
		return encodeIfExact(ctx, s)
	}
	if s.isSmallOddMask() {
		return nil, nil
	}
	levels, kind := s.blockLevels(), s.usages[0].Kind
	if c.only != 0 {
		return texture.EncodeBasis(ctx, levels, c.only, kind)
	}
	if file, err := encodeETC1S(ctx, s, levels); file != nil || err != nil {
		return file, err
	}
	return texture.EncodeBasis(ctx, levels, ktx2.UASTC, kind)
}

// isSmallOddMask reports whether stretching to whole blocks would move an outline that is seen texel by texel.
// So small an image takes little memory as it is.
func (s *subject) isSmallOddMask() bool {
	const small = 128 * 128
	isMask := func(u texture.Usage) bool { return u.Alpha == texture.Mask }
	return s.Width*s.Height <= small && (s.Width|s.Height)%blockSide != 0 && slices.ContainsFunc(s.usages, isMask)
}

// encodeETC1S returns nil if that form would spoil the subject.
func encodeETC1S(ctx context.Context, s *subject, levels []texture.Image) ([]byte, error) {
	top, tolerance := levels[0], s.toleranceOfETC1S()
	if tolerance == 0 {
		return nil, nil
	}
	// Most that would fail need not be encoded. The sample's error can be a third above that of the whole.
	sample := texture.NewSample(top, s.usages[len(s.usages)-1])
	if s.errorOf(sample, texture.BestETC1S(sample.Image)) > tolerance*4/3 {
		return nil, nil
	}
	file, err := texture.EncodeBasis(ctx, levels, ktx2.ETC1S, s.usages[0].Kind)
	if err != nil {
		return nil, err
	}
	decoded, err := texture.Decode(file)
	if err != nil || s.errorOf(texture.Sample{Image: top, Whole: true}, decoded) > tolerance {
		return nil, err
	}
	return file, nil
}

// toleranceOfETC1S is 0 for what should never have that form, whose blocks vary only in brightness.
func (s *subject) toleranceOfETC1S() int {
	const small, medium = 256 * 256, 512 * 512
	isNormal := func(u texture.Usage) bool { return u.Kind == texture.Normal }
	switch texels := s.Width * s.Height; {
	case slices.ContainsFunc(s.usages, isNormal):
		return 0
	case s.atlas: // from afar a block spans several textures, and would give them one hue
		return 0
	case s.Repetition() >= swatches && !isLossy(s.file): // one texel may colour a whole surface
		return 0
	case texels <= small: // the smaller it is, the more it is magnified, and its blocks with it
		return s.tolerance / 2
	case texels <= medium:
		return s.tolerance * 3 / 4
	}
	return s.tolerance
}

// errorOf is that of colour under the usage that minds most, or that of alpha if it is greater.
func (s *subject) errorOf(sample texture.Sample, decoded texture.Image) (worst int) {
	for _, usage := range s.usages {
		worst = max(worst, sample.Error(decoded, usage))
	}
	if !sample.Solid() {
		sample.Image = alphaAsGrey(sample.Image)
		worst = max(worst, sample.Error(alphaAsGrey(decoded), texture.Usage{Kind: texture.Data}))
	}
	return worst
}

func alphaAsGrey(m texture.Image) texture.Image {
	m = m.Clone()
	for texel := range slices.Chunk(m.Pix, 4) {
		texel[0], texel[1], texel[2] = texel[3], texel[3], texel[3]
	}
	return m
}

// encodeIfExact returns UASTC for a large image that it holds without loss, such as one of flat swatches.
func encodeIfExact(ctx context.Context, s *subject) ([]byte, error) {
	const worthwhile = 256 * 256
	if s.unknown || s.Width*s.Height < worthwhile || (s.Width|s.Height)%blockSide != 0 {
		return nil, nil
	}
	file, err := texture.EncodeBasis(ctx, s.blockLevels(), ktx2.UASTC, s.usages[0].Kind)
	if err != nil {
		return nil, err
	}
	decoded, err := texture.Decode(file)
	if err != nil || !bytes.Equal(decoded.Pix, s.Pix) {
		return nil, err
	}
	return file, nil
}

// encodeAsBefore keeps a reduced image in the form of Basis that it came in.
func encodeAsBefore(ctx context.Context, s *subject, before []byte) ([]byte, error) {
	f, err := ktx2.ParseBasis(before)
	if err != nil {
		return nil, err
	}
	return texture.EncodeBasis(ctx, s.blockLevels(), f.Codec, s.usages[0].Kind)
}

func (s *subject) withoutUnreadAlpha() *subject {
	if s.readsAlpha {
		return s
	}
	return s.withLeanAlpha()
}

const blockSide = 4

// blockLevels returns the mip chain of the subject, stretched to whole blocks as KHR_texture_basisu demands.
func (s *subject) blockLevels() []texture.Image {
	whole := func(side int) int {
		up := (side + blockSide - 1) / blockSide * blockSide
		if s.maxSide > 0 && up > s.maxSide {
			return max(up-blockSide, blockSide)
		}
		return up
	}
	usage := s.usages[0]
	return texture.BoxMips(texture.Stretch(s.Image, usage, whole(s.Width), whole(s.Height)), usage)
}
