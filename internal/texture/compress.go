package texture

import (
	"context"

	"github.com/woozymasta/bcn"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Both formats store 4×4 texels in 16 bytes.
const (
	blockSide  = 4
	blockBytes = 16
)

// A block is the RGBA texels behind one compressed block. Blocks laid end to end
// form an image 4 texels wide, which is how the encoder is given them.
const blockPixBytes = 4 * blockSide * blockSide

// bc7Efforts are tried in turn on the blocks that are still worse than a squared
// error. The first fits one line through a block's colours and serves most; the
// others search the modes with several lines, at 20 to 100 times the cost.
var bc7Efforts = [...]struct{ quality, worseThan int }{
	{bcn.QualityLevelFast, -1},
	{2, 48 * 6},  // 40 dB
	{4, 48 * 16}, // 36 dB
	{8, 48 * 32}, // 33 dB
}

// Compress returns m as rows of blocks: BC5 for a normal map, of which it keeps
// x and y, and otherwise BC7.
func Compress(ctx context.Context, m Image, usage Usage) ([]byte, error) {
	const blocksPerTask = 256
	across := (m.Width + blockSide - 1) / blockSide
	count := across * ((m.Height + blockSide - 1) / blockSide)
	out := make([]byte, count*blockBytes)
	tasks := (count + blocksPerTask - 1) / blocksPerTask
	return out, parallel.ForWith(ctx, tasks, func(pix *[]byte, task int) error {
		lo, hi := task*blocksPerTask, min((task+1)*blocksPerTask, count)
		*pix = (*pix)[:0]
		for i := lo; i < hi; i++ {
			*pix = appendBlock(*pix, m, i%across*blockSide, i/across*blockSide)
		}
		if usage.Kind == Normal {
			return encodeBC5(out[lo*blockBytes:hi*blockBytes], *pix)
		}
		return encodeBC7(out[lo*blockBytes:hi*blockBytes], *pix, usage)
	})
}

// appendBlock appends the block at (left, top), repeating the image's last row
// and column where it ends inside the block.
func appendBlock(pix []byte, m Image, left, top int) []byte {
	for y := top; y < top+blockSide; y++ {
		row := m.row(min(y, m.Height-1))
		pix = append(pix, row[4*left:4*min(left+blockSide, m.Width)]...)
		for range left + blockSide - m.Width {
			pix = append(pix, row[len(row)-4:]...)
		}
	}
	return pix
}

func encodeBC5(dst, pix []byte) error {
	// A shader finds z from x and y, which is right only for unit vectors.
	for i := 0; i < len(pix); i += 4 {
		p := pix[i : i+4]
		p[0], p[1], p[2] = unitNormal(float32(p[0])/255, float32(p[1])/255, float32(p[2])/255)
	}
	column := bcn.AsNRGBA(pix, blockSide, len(pix)/4/blockSide)
	options := &bcn.EncodeOptions{QualityLevel: 2, Workers: 1}
	blocks, _, _, err := bcn.EncodeImageWithOptions(column, bcn.FormatBC5, options)
	copy(dst, blocks)
	return err
}

func encodeBC7(dst, pix []byte, usage Usage) error {
	errs := make([]int, len(dst)/blockBytes)
	var chosen []int
	var chosenPix []byte
	for round, effort := range bc7Efforts {
		chosen, chosenPix = chosen[:0], chosenPix[:0]
		for i, err := range errs {
			if err > effort.worseThan {
				chosen = append(chosen, i)
				chosenPix = append(chosenPix, pix[i*blockPixBytes:][:blockPixBytes]...)
			}
		}
		if len(chosen) == 0 {
			break
		}
		if usage.Alpha == Mask && round > 1 {
			clearCutoff(chosenPix, usage.Cutoff)
		}
		height := len(chosen) * blockSide
		options := &bcn.EncodeOptions{QualityLevel: effort.quality, Workers: 1}
		blocks, err := bcn.EncodeBC7WithOptions(chosenPix, blockSide, height, options)
		if err != nil {
			return err
		}
		decoded, err := bcn.DecodeBC7WithOptions(blocks, blockSide, height, &bcn.DecodeOptions{Workers: 1})
		if err != nil {
			return err
		}
		for j, i := range chosen {
			if e := blockError(pix[i*blockPixBytes:], decoded[j*blockPixBytes:], usage); round == 0 || e < errs[i] {
				errs[i] = e
				copy(dst[i*blockBytes:], blocks[j*blockBytes:][:blockBytes])
			}
		}
	}
	return nil
}

// clearCutoff moves alpha away from the cutoff, so that rounding is less likely
// to carry it across.
func clearCutoff(pix []byte, cutoff uint8) {
	const margin = 32
	for i := 3; i < len(pix); i += 4 {
		if pix[i] >= cutoff {
			pix[i] = max(pix[i], saturate(int(cutoff)+margin))
		} else {
			pix[i] = min(pix[i], saturate(int(cutoff)-1-margin))
		}
	}
}

// blockError returns the squared error of a block. In a mask, what counts about
// alpha is mostly its side of the cutoff.
func blockError(want, got []byte, usage Usage) int {
	const crossed = 48 * 32
	sum := 0
	for i := 0; i < blockPixBytes; i += 4 {
		w, g := want[i:i+4], got[i:i+4]
		squared := func(c int) int { return (int(w[c]) - int(g[c])) * (int(w[c]) - int(g[c])) }
		sum += squared(0) + squared(1) + squared(2)
		switch {
		case usage.Alpha != Mask:
			sum += squared(3)
		case (w[3] >= usage.Cutoff) != (g[3] >= usage.Cutoff):
			sum += crossed
		default:
			sum += squared(3) / 32
		}
	}
	return sum
}
