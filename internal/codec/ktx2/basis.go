package ktx2

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Codec is one of the two forms of Basis Universal.
type Codec uint8

const (
	ETC1S Codec = modelETC1S
	UASTC Codec = modelUASTC
)

// Basis describes a Basis Universal texture of the kind that KHR_texture_basisu allows.
type Basis struct {
	Codec         Codec
	Width, Height int
	// SRGB is true for colour and false for data.
	SRGB bool
	// Alpha says that the blocks of UASTC have alpha, or that each level of ETC1S has a second slice for it.
	Alpha bool
	// Global is all of BasisLZ's global data, for ETC1S.
	Global []byte
}

func (b Basis) layout() layout {
	l := layout{model: byte(b.Codec), blockSide: 4, blockBytes: 16, channels: []byte{0}, srgb: b.SRGB}
	switch {
	case b.Codec == UASTC && b.Alpha:
		l.channels = []byte{channelUASTCRGBA}
	case b.Codec == ETC1S && b.Alpha:
		l.channels = []byte{0, channelAlpha}
	case b.Codec == ETC1S:
		l.blockBytes = 8
	}
	return l
}

// Encode returns a file with the given levels, from the largest down. Those of
// UASTC are rows of blocks, which it compresses with Zstandard. Those of ETC1S
// are BasisLZ slices, which it stores as they are.
func (b Basis) Encode(levels [][]byte) ([]byte, error) {
	if err := checkLevelCount(b.Width, b.Height, len(levels)); err != nil {
		return nil, err
	}
	c := container{width: b.Width, height: b.Height, descriptor: b.layout().descriptor(), alignment: 1}
	c.levels = make([]level, len(levels))
	switch b.Codec {
	case ETC1S:
		c.scheme, c.global = schemeBasisLZ, b.Global
		for i, slices := range levels {
			c.levels[i].data = slices
		}
	case UASTC:
		if err := b.layout().checkLevels(b.Width, b.Height, levels); err != nil {
			return nil, err
		}
		c.scheme = schemeZstandard
		parallel.Ranges(len(levels), 1, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				c.levels[i] = level{compressor().EncodeAll(levels[i], nil), len(levels[i])}
			}
		})
	default:
		return nil, fmt.Errorf("ktx2: unknown codec %d", b.Codec)
	}
	return c.encode(), nil
}

var compressor = sync.OnceValue(func() *zstd.Encoder {
	// It fails only on invalid options.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
		zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
	return encoder
})
