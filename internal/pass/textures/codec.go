package textures

import (
	"context"
	"sort"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// A codec is a family of encodings, and the choice among them for one image.
type codec interface {
	// skips reports whether a file is best left as it is, which spares decoding it.
	skips(file []byte) bool
	// encode returns the file to store, or nil if the subject's own serves as well.
	encode(context.Context, *subject) ([]byte, error)
}

var codecs = map[Mode]codec{
	WebP: webpCodec, Core: coreCodec,
	KTX2: basisCodec{}, ETC1S: basisCodec{only: ktx2.ETC1S}, UASTC: basisCodec{only: ktx2.UASTC},
}

// A subject is an image on its way into a codec.
type subject struct {
	texture.Image
	demands
	// file is what it was decoded from, or nil if it has been reduced since.
	file []byte
	// tolerance is the [texture.Sample.Error] that it may have.
	tolerance int
	// maxSide is the longest side that it may be given, or 0 for any.
	maxSide int
}

func (s *subject) mustBeExact() bool {
	const fewColors = 32
	return s.tolerance == 0 || s.nearest || s.unknown || isPalette(s.Image) || s.Colors(fewColors) != nil
}

// isPalette is true of what is looked up or drawn texel by texel: palettes, ramps and pixel art.
func isPalette(m texture.Image) bool {
	const tiny, small, rampSide, colors = 32 * 32, 128 * 128, 8, 256
	texels := m.Width * m.Height
	return texels <= tiny || min(m.Width, m.Height) <= rampSide || texels <= small && m.Colors(colors) != nil
}

// A ladder is one lossy encoding at several settings, the finest first.
type ladder struct {
	settings []int
	encode   func(ctx context.Context, m texture.Image, setting int) ([]byte, error)
}

// climb encodes the subject at the coarsest setting that is tolerable, or returns nil if none is.
// It searches on a sample.
func (l ladder) climb(ctx context.Context, s *subject) ([]byte, error) {
	sample := texture.NewSample(s.Image, s.usages[len(s.usages)-1])
	var passed []byte
	var err error
	// A smooth image would pass at any setting, and show bands. So each quality has a coarsest one.
	allowed := min(len(l.settings), 5+s.tolerance/25)
	tolerable := sort.Search(allowed, func(i int) bool {
		var file []byte
		var worst int
		if err == nil {
			file, worst, err = l.try(ctx, sample, l.settings[i], s.usages)
		}
		if worst <= s.tolerance {
			passed = file
		}
		return worst > s.tolerance
	})
	if err != nil || tolerable == 0 || sample.Whole {
		return passed, err
	}
	return l.encode(ctx, s.Image, l.settings[tolerable-1])
}

// try returns the file of a sample, and its error under the usage that minds most.
func (l ladder) try(ctx context.Context, s texture.Sample, setting int, usages []texture.Usage) ([]byte, int, error) {
	file, err := l.encode(ctx, s.Image, setting)
	if err != nil {
		return nil, 0, err
	}
	decoded, err := texture.Decode(file)
	if err != nil {
		return nil, 0, err
	}
	worst := 0
	for _, usage := range usages {
		worst = max(worst, s.Error(decoded, usage))
	}
	return file, worst, nil
}
