package uastc

import (
	"encoding/binary"
	"image"
)

// decodeETC reads blocks of ETC1, each after one of EAC if alpha is true.
func decodeETC(data []byte, width, height int, alpha bool) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	clamp := func(v int32) uint8 { return uint8(min(max(v, 0), 255)) }
	for n := 0; len(data) > 0; n++ {
		eac := uint64(0xff1d924924924924) // opaque
		if alpha {
			eac, data = binary.BigEndian.Uint64(data), data[8:]
		}
		etc := binary.BigEndian.Uint64(data)
		for i := range 16 {
			x, y := i/4, i%4
			half := []int{x, y}[etc>>32&1] / 2
			step := etc1Modifiers[etc>>(37-3*half)&7][etc>>i&1] * (1 - 2*int32(etc>>(16+i)&1))
			texel := m.Pix[m.PixOffset(n%(width/4)*4+x, n/(width/4)*4+y):]
			for c, b := range data[:3] {
				base := int32(b>>(4-4*half)&15) * 17
				if etc>>33&1 == 1 {
					base = expandBase(int32(b>>3)+int32(half)*int32(int8(b<<5)>>5), 31)
				}
				texel[c] = clamp(base + step)
			}
			index := eac >> (45 - 3*i) & 7
			step = eacModifiers[eac>>48&15][index&3]
			if index < 4 {
				step = -step - 1
			}
			texel[3] = clamp(int32(eac>>56) + step*int32(eac>>52&15))
		}
		data = data[8:]
	}
	return m
}
