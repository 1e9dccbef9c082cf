package etc1s

import "image"

// texels are those of one block, in rows.
type texels [16][4]uint8

// load takes a block from an image. Where it reaches past an edge, it repeats the last texels.
func (t *texels) load(m *image.NRGBA, x, y int) {
	right, bottom := m.Rect.Dx()-1, m.Rect.Dy()-1
	for row := range 4 {
		line := m.Pix[min(4*y+row, bottom)*m.Stride:]
		for column := range 4 {
			t[4*row+column] = [4]uint8(line[4*min(4*x+column, right):])
		}
	}
}

func (t *texels) store(m *image.NRGBA, x, y int) {
	for row := range min(4, m.Rect.Dy()-4*y) {
		line := m.Pix[(4*y+row)*m.Stride+16*x:]
		for column := range min(4, m.Rect.Dx()-4*x) {
			*(*[4]uint8)(line[4*column:]) = t[4*row+column]
		}
	}
}

// alphaAsGray returns what the second slice holds.
func (t *texels) alphaAsGray() (gray texels) {
	for i := range t {
		alpha := t[i][3]
		gray[i] = [4]uint8{alpha, alpha, alpha, 255}
	}
	return gray
}

// setAlpha takes it from the green of the second slice, as transcoders do.
func (t *texels) setAlpha(gray texels) {
	for i := range t {
		t[i][3] = gray[i][1]
	}
}

// isAll says whether red, green and blue have one value throughout.
func (t *texels) isAll(gray uint8) bool {
	for i := range t {
		if t[i][0] != gray || t[i][1] != gray || t[i][2] != gray {
			return false
		}
	}
	return true
}

func paint(shades *[4][4]uint8, s selector) (t texels) {
	for i := range t {
		t[i] = shades[s.shade(i)]
	}
	return t
}
