package texture

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// convert returns what a decoder of package image gave as RGBA, on a canvas of
// the given size. Only the first frame of a GIF may leave some of that clear.
func convert(decoded image.Image, format string, canvas image.Rectangle) Image {
	switch src := decoded.(type) {
	case *image.NRGBA:
		return FromNRGBA(src)
	case *image.RGBA:
		if format != "tiff" || src.Opaque() { // no other decoder multiplies by alpha
			return FromNRGBA((*image.NRGBA)(src))
		}
	}
	m, frame := newImage(canvas.Dx(), canvas.Dy()), decoded.Bounds()
	convertRow := rowConverter(decoded, format)
	parallel.Ranges(frame.Dy(), rowGrain(m.Width), func(lo, hi int) {
		for y := lo; y < hi; y++ {
			convertRow(m.row(frame.Min.Y + y)[4*frame.Min.X:4*frame.Max.X], y)
		}
	})
	return m
}

// rowConverter returns a function that gives a row as RGBA. Package draw cannot
// serve for straight alpha, since it loses the colour of transparent texels.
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
		if src.Opaque() {
			return func(dst []byte, y int) { narrow(dst, src.Pix[y*src.Stride:]) }
		}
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
	solid := isOpaque(decoded)
	return func(dst []byte, y int) {
		row := &image.NRGBA{Pix: dst, Stride: len(dst), Rect: image.Rect(0, y, len(dst)/4, y+1)}
		if solid {
			draw.Draw((*image.RGBA)(row), row.Rect, decoded, row.Rect.Min, draw.Src) // the type with fast paths
		} else {
			draw.Draw(row, row.Rect, decoded, row.Rect.Min, draw.Src)
		}
	}
}

func isOpaque(decoded image.Image) bool {
	m, ok := decoded.(interface{ Opaque() bool })
	return ok && m.Opaque()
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
	nearRow, farRow := y/2*src.CStride, Clamp.Index(y/2+y%2*2-1, height)*src.CStride
	for x, luma := range src.Y[y*src.YStride:][:len(dst)/4] {
		near, far := x/2, Clamp.Index(x/2+x%2*2-1, width)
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
