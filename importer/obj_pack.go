package importer

import (
	"bytes"
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// pack combines the channels of spec, at the size of its largest image, and
// reports whether the result differs from the base image.
func (o *objImport) pack(spec imageSpec) (packed *image.NRGBA, changed bool, err error) {
	sources := map[imageFile]*image.NRGBA{}
	var size image.Rectangle
	for _, source := range append([]channelSource{{imageFile: spec.base}}, spec.channels[:]...) {
		if file := source.imageFile; file != (imageFile{}) && sources[file] == nil {
			sources[file], err = o.decodeImage(file)
			if err != nil {
				return nil, false, err
			}
			size = size.Union(sources[file].Rect)
		}
	}
	packed = &image.NRGBA{Pix: bytes.Repeat([]byte{255}, 4*size.Dx()*size.Dy()), Stride: 4 * size.Dx(), Rect: size}
	base := sources[spec.base]
	if base != nil && base.Rect == size {
		copy(packed.Pix, base.Pix)
	} else if base != nil {
		for c, channel := range []string{"r", "g", "b"} {
			setChannel(packed, c, channelOf(base, channel))
		}
	}
	for c, source := range spec.channels {
		if from := sources[source.imageFile]; from != nil {
			setChannel(packed, c, channelOf(from, source.channel))
		}
	}
	return packed, base == nil || !bytes.Equal(packed.Pix, base.Pix), nil
}

// channelOf returns what a [channelSource] names.
func channelOf(m *image.NRGBA, channel string) *image.Gray {
	if channel == alphaOrLuminance && !m.Opaque() {
		channel = "m"
	}
	c, single := map[string]int{"r": red, "g": green, "b": blue, "m": alpha}[channel]
	plane := image.NewGray(m.Rect)
	for i := range plane.Pix {
		if p := m.Pix[4*i:][:4]; single {
			plane.Pix[i] = p[c]
		} else {
			plane.Pix[i], _, _ = color.RGBToYCbCr(p[red], p[green], p[blue])
		}
	}
	return plane
}

func setChannel(dst *image.NRGBA, c int, plane *image.Gray) {
	values, stride := plane.Pix, 1
	if plane.Rect != dst.Rect {
		scaled := image.NewRGBA(dst.Rect) // the one type that has a fast path
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, plane, plane.Rect, draw.Src, nil)
		values, stride = scaled.Pix, 4
	}
	for i := range len(dst.Pix) / 4 {
		dst.Pix[4*i+c] = values[i*stride]
	}
}

// isGrey is false for an image that cannot be read, which is reported when the image is used.
func (m *objMaterial) isGrey(name string) bool {
	file := m.file(name)
	grey, known := m.greys[file]
	if !known {
		picture, err := m.decodeImage(file)
		grey = err == nil && !hasColor(picture)
		m.greys[file] = grey
	}
	return grey
}

func hasColor(m *image.NRGBA) bool {
	const noise = 24
	for p := m.Pix; len(p) >= 4; p = p[4:] {
		if max(p[red], p[green], p[blue])-min(p[red], p[green], p[blue]) > noise {
			return true
		}
	}
	return false
}
