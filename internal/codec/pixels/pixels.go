// Package pixels holds what the decoders of simple image formats share.
package pixels

import (
	"fmt"
	"image"
	"math/bits"
)

// MaxSide is the longest side that graphics cards accept, and so do we.
const MaxSide = 16384

// Check returns an error unless both sides are between 1 and [MaxSide].
func Check(width, height int) error {
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return fmt.Errorf("the image claims %d×%d pixels; each side must be 1 to %d", width, height, MaxSide)
	}
	return nil
}

// Layout describes a pixel that is a little-endian integer of 1 to 4 bytes.
type Layout struct {
	Bytes int
	// Masks select red, green, blue and alpha. An absent colour is 0, and an
	// absent alpha is opaque.
	Masks [4]uint32
}

// Unpack converts rows that follow each other without padding, top row first.
func (l Layout) Unpack(data []byte, width, height int) (*image.NRGBA, error) {
	if err := Check(width, height); err != nil {
		return nil, err
	}
	if len(data)/l.Bytes < width*height {
		return nil, fmt.Errorf("the file ends before its %d×%d pixels do", width, height)
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for channel, mask := range l.Masks {
		l.unpackChannel(img.Pix[channel:], data, mask, channel == 3)
	}
	return img, nil
}

// unpackChannel sets every fourth byte of dst.
func (l Layout) unpackChannel(dst, src []byte, mask uint32, alpha bool) {
	shift := bits.TrailingZeros32(mask)
	switch top := uint64(mask >> shift); {
	case mask == 0:
		for i := 0; alpha && i < len(dst); i += 4 {
			dst[i] = 255
		}
	case top == 255 && shift%8 == 0 && shift/8 < l.Bytes:
		for i, j := 0, shift/8; i < len(dst); i, j = i+4, j+l.Bytes {
			dst[i] = src[j]
		}
	default:
		for i := 0; i < len(dst); i, src = i+4, src[l.Bytes:] {
			var pixel uint32
			for j, b := range src[:l.Bytes] {
				pixel |= uint32(b) << (8 * j)
			}
			dst[i] = byte((uint64(pixel&mask>>shift)*255 + top/2) / top)
		}
	}
}

// FlipRows turns an image upside down.
func FlipRows(img *image.NRGBA) {
	spare := make([]byte, img.Stride)
	for top, bottom := 0, len(img.Pix)-img.Stride; top < bottom; top, bottom = top+img.Stride, bottom-img.Stride {
		copy(spare, img.Pix[top:])
		copy(img.Pix[top:], img.Pix[bottom:][:img.Stride])
		copy(img.Pix[bottom:], spare)
	}
}
