// Package uastc encodes and decodes UASTC, the high-quality form of Basis
// Universal: blocks of 4×4 texels in 16 bytes, which a loader turns into ASTC,
// BC7 or ETC. It knows nothing of containers. The encoder works in integers,
// and equal input gives equal bytes on any machine and any number of CPUs.
//
// See "Universal ASTC Compressed Texture Images" in the Khronos Data Format Specification.
package uastc

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

const blockBytes = 16

func blocksAlong(side int) int {
	return (side + 3) / 4
}

// forRows calls work for every row of blocks, on all CPUs.
func forRows(width, height int, work func(y int)) {
	const blocksPerTask = 512
	parallel.Ranges(blocksAlong(height), max(1, blocksPerTask/blocksAlong(width)), func(lo, hi int) {
		for y := lo; y < hi; y++ {
			work(y)
		}
	})
}

// Encode returns the rows of blocks of an image that is not empty and starts at 0, 0.
// Blocks that reach past an edge repeat its texels.
func Encode(ctx context.Context, m *image.NRGBA) ([]byte, error) {
	width, height := m.Rect.Dx(), m.Rect.Dy()
	across := blocksAlong(width)
	blocks := make([]byte, across*blocksAlong(height)*blockBytes)
	forRows(width, height, func(y int) {
		if ctx.Err() != nil {
			return
		}
		e := encoder{modes: modes()}
		var previous, current texels
		for x := range across {
			for i := range current {
				at := min(4*y+i/4, height-1)*m.Stride + 4*min(4*x+i%4, width-1)
				current[i] = [4]uint8(m.Pix[at:])
			}
			at := (y*across + x) * blockBytes
			if x > 0 && current == previous {
				copy(blocks[at:], blocks[at-blockBytes:at])
				continue
			}
			e.encode(blocks[at:], &current)
			previous = current
		}
	})
	return blocks, ctx.Err()
}

// Decode returns the image that the blocks hold. Both sides must be positive.
func Decode(blocks []byte, width, height int) (*image.NRGBA, error) {
	across := blocksAlong(width)
	if len(blocks) != across*blocksAlong(height)*blockBytes {
		return nil, fmt.Errorf("uastc: %d bytes are not %d×%d texels", len(blocks), width, height)
	}
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	var invalid atomic.Bool
	forRows(width, height, func(y int) {
		table := modes()
		var decoded texels
		for x := range across {
			if !decodeBlock(&decoded, blocks[(y*across+x)*blockBytes:], table) {
				invalid.Store(true)
				return
			}
			for i, texel := range &decoded {
				if column, row := 4*x+i%4, 4*y+i/4; column < width && row < height {
					*(*[4]uint8)(m.Pix[row*m.Stride+4*column:]) = texel
				}
			}
		}
	})
	if invalid.Load() {
		return nil, errors.New("uastc: a block has an unknown mode or partition")
	}
	return m, nil
}
