package texture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // for image.Decode, like the three below

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/scenebatch/scenebatch/internal/codec/dds"
	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/codec/mbm"
	"github.com/scenebatch/scenebatch/internal/codec/pixels"
	"github.com/scenebatch/scenebatch/internal/codec/tga"
)

// Deflate expands at most 1032 times and a PNG texel takes at least a bit. JPEG
// needs more; only WebP can describe a large image in a few bytes.
const maxTexelsPerByte = 8 * 1032

// readHeader returns the size as it is stored, and refuses one that a decoder should not allocate by.
func readHeader(file []byte) (config image.Config, format string, err error) {
	config, format, err = image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return config, format, fmt.Errorf("not a readable PNG, JPEG, WebP, GIF, BMP or TIFF image: %w", err)
	}
	width, height := config.Width, config.Height
	err = pixels.Check(width, height)
	if err == nil && format != "webp" && width*height/maxTexelsPerByte > len(file) {
		err = fmt.Errorf("image is cut short: %d bytes cannot hold %d×%d texels", len(file), width, height)
	}
	return config, format, err
}

// Size returns the dimensions that [Decode] would give, from the header alone, or
// an error if they are more than [pixels.MaxSide] or than the file could fill.
func Size(file []byte) (width, height int, err error) {
	if ktx2.Detect(file) {
		f, err := ktx2.ParseBasis(file)
		return f.Width, f.Height, err
	}
	config, format, err := readHeader(file)
	if err != nil {
		return 0, 0, err
	}
	width, height = orientationOf(file, format).size(config.Width, config.Height)
	return width, height, nil
}

// Decode reads a PNG, JPEG, WebP, GIF, BMP or TIFF file, turned as a browser
// would draw it. As glTF demands, it ignores colour profiles. Channels of 16
// bits are rounded to 8. It also reads the largest level of Basis Universal in KTX2.
func Decode(file []byte) (Image, error) {
	if ktx2.Detect(file) {
		return decodeBasis(file)
	}
	config, format, err := readHeader(file)
	if err != nil {
		return Image{}, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return Image{}, fmt.Errorf("damaged %s image: %w", format, err)
	}
	canvas := image.Rect(0, 0, config.Width, config.Height)
	if format != "gif" && decoded.Bounds() != canvas {
		return Image{}, fmt.Errorf("damaged %s image: its texels do not fit its header", format)
	}
	return orientationOf(file, format).apply(convert(decoded, format, canvas)), nil
}

// DecodeAny is [Decode] for DDS, MBM and TGA files too, which must be converted for glTF.
func DecodeAny(file []byte) (Image, error) {
	var decode func([]byte) (*image.NRGBA, error)
	_, _, err := readHeader(file)
	switch {
	case !errors.Is(err, image.ErrFormat), ktx2.Detect(file):
		return Decode(file)
	case dds.Detect(file):
		decode = dds.Decode
	case mbm.Detect(file):
		decode = mbm.Decode
	default: // TGA has no signature
		decode = tga.Decode
	}
	decoded, err := decode(file)
	if errors.Is(err, tga.ErrFormat) {
		return Image{}, errors.New("not a PNG, JPEG, WebP, GIF, BMP, TIFF, DDS, MBM or TGA image")
	} else if err != nil {
		return Image{}, err
	}
	return FromNRGBA(decoded), nil
}

// MayHaveAlpha is false for most files that [Decode] would find solid, at the cost of reading a header.
func MayHaveAlpha(file []byte) bool {
	if f, err := ktx2.ParseBasis(file); err == nil {
		return f.Alpha
	}
	config, format, err := readHeader(file)
	switch {
	case err != nil || format == "jpeg":
		return false
	case format == "png":
		model := config.ColorModel
		return model == color.NRGBAModel || model == color.NRGBA64Model || pngChunk(file, "tRNS") != nil
	}
	return true
}
