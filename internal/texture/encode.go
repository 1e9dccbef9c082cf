package texture

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// PNG returns the image as a PNG file.
func (m Image) PNG() ([]byte, error) { return pngFile(m.NRGBA()) }

// CompactPNG is [Image.PNG] with one byte a texel or less, where the image is grey or has few colours.
func (m Image) CompactPNG() ([]byte, error) {
	colors := m.Colors(256)
	if colors == nil {
		return m.PNG()
	}
	if grey := m.grey(); grey != nil && len(colors) > 16 {
		return pngFile(grey)
	}
	indexed, indexOf := image.NewPaletted(m.NRGBA().Rect, nil), map[[4]byte]uint8{}
	for i, c := range colors {
		indexed.Palette = append(indexed.Palette, color.NRGBA{R: c[0], G: c[1], B: c[2], A: c[3]})
		indexOf[c] = uint8(i)
	}
	for i, texels := 0, raw.As[uint32](m.Pix); i < len(texels); i++ {
		if i > 0 && texels[i] == texels[i-1] {
			indexed.Pix[i] = indexed.Pix[i-1]
		} else {
			indexed.Pix[i] = indexOf[[4]byte(m.Pix[4*i:])]
		}
	}
	return pngFile(indexed)
}

func pngFile(m image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, m)
	return file.Bytes(), err
}

// JPEG returns an opaque image as a JPEG file of a quality from 1 to 100.
func (m Image) JPEG(quality int) ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, (*image.RGBA)(m.NRGBA()), &jpeg.Options{Quality: quality})
	return file.Bytes(), err
}

// grey returns nil unless the image is opaque and has no colour.
func (m Image) grey() *image.Gray {
	grey := image.NewGray(m.NRGBA().Rect)
	for i := range grey.Pix {
		v := m.Pix[4*i]
		if [4]byte(m.Pix[4*i:]) != [4]byte{v, v, v, 255} {
			return nil
		}
		grey.Pix[i] = v
	}
	return grey
}

// Colors returns the distinct texels in rising order, or nil if there are more than a limit.
func (m Image) Colors(limit int) [][4]byte {
	var colors [][4]byte
	seen, texels := map[uint32]bool{}, raw.As[uint32](m.Pix)
	for i, texel := range texels {
		if i > 0 && texel == texels[i-1] || seen[texel] {
			continue
		}
		if len(colors) == limit {
			return nil
		}
		seen[texel] = true
		colors = append(colors, [4]byte(m.Pix[4*i:]))
	}
	slices.SortFunc(colors, func(a, b [4]byte) int { return bytes.Compare(a[:], b[:]) })
	return colors
}
