package geometry

// OffsetIndices sets dst, which may be src, to src plus base. If mirrored it reverses
// each triangle, as baking a transform with a negative determinant requires.
func OffsetIndices[Dst, Src uint16 | uint32](dst []Dst, src []Src, base int, mirrored bool) {
	dst = dst[:len(src)]
	if !mirrored {
		for i, index := range src {
			dst[i] = Dst(index) + Dst(base)
		}
		return
	}
	for i := 0; i+2 < len(src); i += 3 {
		dst[i], dst[i+1], dst[i+2] = Dst(src[i])+Dst(base), Dst(src[i+2])+Dst(base), Dst(src[i+1])+Dst(base)
	}
}
