package texture

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
)

// PNG returns the image as a PNG file.
func (m Image) PNG() ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, m.NRGBA())
	return file.Bytes(), err
}

// JPEG returns an opaque image as a JPEG file of high quality.
func (m Image) JPEG() ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, (*image.RGBA)(m.NRGBA()), &jpeg.Options{Quality: 95})
	return file.Bytes(), err
}
