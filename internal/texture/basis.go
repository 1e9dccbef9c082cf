package texture

import (
	"context"
	"image"

	"github.com/scenebatch/scenebatch/internal/codec/etc1s"
	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/codec/uastc"
)

// EncodeBasis returns a KTX2 file of Basis Universal that holds the levels, from the largest down.
// It has alpha unless the first is solid.
func EncodeBasis(ctx context.Context, levels []Image, codec ktx2.Codec, kind Kind) ([]byte, error) {
	top := levels[0]
	file := ktx2.Basis{Codec: codec, Width: top.Width, Height: top.Height, SRGB: kind == Color, Alpha: !top.Solid()}
	images := make([]*image.NRGBA, len(levels))
	for i, level := range levels {
		images[i] = level.NRGBA()
	}
	if codec == ktx2.ETC1S {
		encoded, err := etc1s.Encode(ctx, images, file.Alpha)
		if err != nil {
			return nil, err
		}
		file.Global = encoded.Global
		return file.Encode(encoded.Levels)
	}
	blocks := make([][]byte, len(images))
	for i, m := range images {
		var err error
		blocks[i], err = uastc.Encode(ctx, m)
		if err != nil {
			return nil, err
		}
	}
	return file.Encode(blocks)
}

// BestETC1S returns about the best that ETC1S could make of m, at a fraction of the cost of encoding it.
func BestETC1S(m Image) Image {
	return FromNRGBA(etc1s.Fit(m.NRGBA(), !m.Solid()))
}

// decodeBasis reads the largest level.
func decodeBasis(file []byte) (Image, error) {
	f, err := ktx2.ParseBasis(file)
	if err != nil {
		return Image{}, err
	}
	level, err := f.Level(0)
	if err != nil {
		return Image{}, err
	}
	var decoded *image.NRGBA
	if f.Codec == ktx2.ETC1S {
		decoded, err = etc1s.Decode(f.Global, f.LevelCount(), 0, level, f.Width, f.Height)
	} else {
		decoded, err = uastc.Decode(level, f.Width, f.Height)
	}
	if err != nil {
		return Image{}, err
	}
	return FromNRGBA(decoded), nil
}
