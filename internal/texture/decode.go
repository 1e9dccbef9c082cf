package texture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"

	_ "golang.org/x/image/webp" // for image.Decode

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Deflate expands at most 1032 times and a PNG texel takes at least a bit. JPEG
// needs more; only WebP can describe a large image in a few bytes.
const maxTexelsPerByte = 8 * 1032

// Size returns the dimensions in the header of a PNG, JPEG or WebP file, or an
// error if they are more than [pixels.MaxSide] or than the file could fill.
func Size(file []byte) (width, height int, err error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	width, height = config.Width, config.Height
	switch {
	case err != nil:
		return 0, 0, fmt.Errorf("not a readable PNG, JPEG or WebP image: %w", err)
	case min(width, height) < 1 || max(width, height) > pixels.MaxSide:
		return 0, 0, fmt.Errorf("image is %d×%d texels, but each side must be from 1 to %d", width, height, pixels.MaxSide)
	case format != "webp" && width*height/maxTexelsPerByte > len(file):
		return 0, 0, fmt.Errorf("image is cut short: %d bytes cannot hold %d×%d texels", len(file), width, height)
	}
	return width, height, nil
}

// Decode reads a PNG, JPEG or WebP file. As glTF demands, it ignores colour
// profiles and orientation tags. Channels of 16 bits are rounded to 8.
func Decode(file []byte) (Image, error) {
	if _, _, err := Size(file); err != nil {
		return Image{}, err
	}
	decoded, format, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return Image{}, fmt.Errorf("damaged %s image: %w", format, err)
	}
	size := decoded.Bounds().Size()
	if min(size.X, size.Y) < 1 {
		return Image{}, fmt.Errorf("damaged %s image: it has no texels", format)
	}
	switch src := decoded.(type) {
	case *image.NRGBA:
		return Image{size.X, size.Y, src.Pix}, nil
	case *image.RGBA: // The decoders use it only for opaque images.
		return Image{size.X, size.Y, src.Pix}, nil
	}
	m := newImage(size.X, size.Y)
	convert := rowConverter(decoded, format)
	parallel.Ranges(m.Height, rowGrain(m.Width), func(lo, hi int) {
		for y := lo; y < hi; y++ {
			convert(m.row(y), y)
		}
	})
	return m, nil
}

// rowConverter returns a function that gives a row as RGBA. Package draw serves
// only opaque images, since it loses the colour of transparent texels.
func rowConverter(decoded image.Image, format string) func(dst []byte, y int) {
	switch src := decoded.(type) {
	case *image.Paletted:
		var palette [256][4]byte
		for i, entry := range src.Palette {
			c := color.NRGBAModel.Convert(entry).(color.NRGBA)
			palette[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
		return func(dst []byte, y int) {
			for x, i := range src.Pix[y*src.Stride:][:len(dst)/4] {
				*(*[4]byte)(dst[4*x:]) = palette[i]
			}
		}
	case *image.NRGBA64:
		return func(dst []byte, y int) { narrow(dst, src.Pix[y*src.Stride:]) }
	case *image.RGBA64:
		return func(dst []byte, y int) { narrow(dst, src.Pix[y*src.Stride:]) }
	case *image.NYCbCrA:
		return func(dst []byte, y int) {
			convertVideoRow(dst, &src.YCbCr, y)
			for x, alpha := range src.A[y*src.AStride:][:len(dst)/4] {
				dst[4*x+3] = alpha
			}
		}
	case *image.YCbCr:
		if format == "webp" {
			return func(dst []byte, y int) { convertVideoRow(dst, src, y) }
		}
	}
	return func(dst []byte, y int) {
		row := &image.RGBA{Pix: dst, Stride: len(dst), Rect: image.Rect(0, y, len(dst)/4, y+1)}
		draw.Draw(row, row.Rect, decoded, row.Rect.Min, draw.Src)
	}
}

// narrow rounds big-endian 16-bit channels to 8 bits.
func narrow(dst, src []byte) {
	for i := range dst {
		dst[i] = byte((int(src[2*i])<<8 + int(src[2*i+1]) + 128) / 257)
	}
}

// convertVideoRow converts a row of a lossy WebP. That is BT.601 video, with
// black at 16 and white at 235, which package image would take for JPEG's full
// range and wash out. Chroma has half the resolution and is interpolated.
func convertVideoRow(dst []byte, src *image.YCbCr, y int) {
	width, height := (src.Rect.Dx()+1)/2, (src.Rect.Dy()+1)/2
	nearRow, farRow := y/2*src.CStride, Clamp.index(y/2+y%2*2-1, height)*src.CStride
	for x, luma := range src.Y[y*src.YStride:][:len(dst)/4] {
		near, far := x/2, Clamp.index(x/2+x%2*2-1, width)
		chroma := func(c []byte) int { // in sixteenths
			return 9*int(c[nearRow+near]) + 3*int(c[nearRow+far]) + 3*int(c[farRow+near]) + int(c[farRow+far]) - 16*128
		}
		grey, cb, cr := 76309*16*(int(luma)-16)+1<<19, chroma(src.Cb), chroma(src.Cr)
		*(*[4]byte)(dst[4*x:]) = [4]byte{
			saturate((grey + 104597*cr) >> 20),
			saturate((grey - 25675*cb - 53279*cr) >> 20),
			saturate((grey + 132201*cb) >> 20),
			255,
		}
	}
}

func saturate(v int) byte {
	return byte(min(max(v, 0), 255))
}

func (m Image) standard() *image.NRGBA {
	return &image.NRGBA{Pix: m.Pix, Stride: 4 * m.Width, Rect: image.Rect(0, 0, m.Width, m.Height)}
}

// PNG returns the image as a PNG file.
func (m Image) PNG() ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, m.standard())
	return file.Bytes(), err
}

// JPEG returns an opaque image as a JPEG file of high quality.
func (m Image) JPEG() ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, (*image.RGBA)(m.standard()), &jpeg.Options{Quality: 95})
	return file.Bytes(), err
}
