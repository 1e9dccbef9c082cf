package webp

// coefficients are a block's frequencies, row by row, at twice the scale of an orthonormal transform.
type coefficients = [16]int32

// forwardDCT transforms what a prediction leaves of a block. It is the transpose of [addInverseDCT].
func forwardDCT(out *coefficients, source, prediction *block) {
	const cos, sin = 5352, 2217 // √2 × those of π/8, in 4096ths
	var rows coefficients       // in eighths
	for i := 0; i <= 12; i += 4 {
		p0, p1 := int32(source[i])-int32(prediction[i]), int32(source[i+1])-int32(prediction[i+1])
		p2, p3 := int32(source[i+2])-int32(prediction[i+2]), int32(source[i+3])-int32(prediction[i+3])
		rows[i] = (p0 + p3 + p1 + p2) << 3
		rows[i+1] = (cos*(p0-p3) + sin*(p1-p2) + 1<<8) >> 9
		rows[i+2] = (p0 + p3 - p1 - p2) << 3
		rows[i+3] = (sin*(p0-p3) - cos*(p1-p2) + 1<<8) >> 9
	}
	for i := range 4 {
		p0, p1, p2, p3 := rows[i], rows[i+4], rows[i+8], rows[i+12]
		out[i] = (p0 + p3 + p1 + p2 + 8) >> 4
		out[i+4] = (cos*(p0-p3) + sin*(p1-p2) + 1<<15) >> 16
		out[i+8] = (p0 + p3 - p1 - p2 + 8) >> 4
		out[i+12] = (sin*(p0-p3) - cos*(p1-p2) + 1<<15) >> 16
	}
}

// addInverseDCT turns a prediction into exactly what a decoder will have (RFC 6386, 14.4).
func addInverseDCT(b *block, in *coefficients) {
	cos := func(v int32) int32 { return v + v*20091>>16 }
	sin := func(v int32) int32 { return v * 35468 >> 16 }
	var columns coefficients
	for i := range 4 {
		sum, difference := in[i]+in[i+8], in[i]-in[i+8]
		outer, inner := cos(in[i+4])+sin(in[i+12]), sin(in[i+4])-cos(in[i+12])
		columns[i], columns[i+12] = sum+outer, sum-outer
		columns[i+4], columns[i+8] = difference+inner, difference-inner
	}
	for i := 0; i <= 12; i += 4 {
		sum, difference := columns[i]+columns[i+2]+4, columns[i]-columns[i+2]+4
		outer, inner := cos(columns[i+1])+sin(columns[i+3]), sin(columns[i+1])-cos(columns[i+3])
		b[i] = clamp(int32(b[i]) + (sum+outer)>>3)
		b[i+1] = clamp(int32(b[i+1]) + (difference+inner)>>3)
		b[i+2] = clamp(int32(b[i+2]) + (difference-inner)>>3)
		b[i+3] = clamp(int32(b[i+3]) + (sum-outer)>>3)
	}
}

// walshHadamard transforms the 16 means of a macroblock. It is its own inverse but for the scale:
// the shift is 1 going forward and 3 going back (RFC 6386, 14.3).
func walshHadamard(c *coefficients, shift uint) {
	butterfly := func(i, stride int) {
		p0, p1, p2, p3 := c[i], c[i+stride], c[i+2*stride], c[i+3*stride]
		c[i], c[i+stride] = p0+p3+p1+p2, p0-p3+p1-p2
		c[i+2*stride], c[i+3*stride] = p0+p3-p1-p2, p0-p3-p1+p2
	}
	for i := range 4 {
		butterfly(i, 4)
	}
	for i := range 4 {
		butterfly(4*i, 1)
	}
	for i := range c {
		c[i] = (c[i] + 1<<(shift-1) - 1) >> shift
	}
}
