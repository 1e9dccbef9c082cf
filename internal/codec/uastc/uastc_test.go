package uastc

import (
	"bytes"
	"context"
	"encoding/hex"
	"hash/crc32"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/dev/transcoder"
)

const side = 128

// painted has a band each of colour, grey, colour with alpha and grey with alpha. From left to right,
// their blocks go from flat through smooth to sharp edges and noise.
func painted() *image.NRGBA {
	random := rand.New(rand.NewPCG(1, 2))
	m := image.NewNRGBA(image.Rect(0, 0, side, side))
	for n := range side / 4 * side / 4 {
		left, top := n%(side/4)*4, n/(side/4)*4
		var base, slopeX, slopeY, jump [4]int
		for c := range 4 {
			base[c] = random.IntN(256)
			slopeX[c] = random.IntN(left/8 + 1)
			slopeY[c] = -random.IntN(left/16 + 1)
			jump[c] = random.IntN(left+1) * (left / 64)
		}
		edge := random.IntN(12)
		for i := range 16 {
			x, y := i%4, i/4
			texel := m.Pix[m.PixOffset(left+x, top+y):]
			for c := range 4 {
				v := base[c] + slopeX[c]*x + slopeY[c]*y + random.IntN(left/32+1)
				if 2*x+y > edge {
					v -= jump[c]
				}
				texel[c] = uint8(min(max(v, 0), 255))
			}
			if top/32%2 == 1 {
				texel[1], texel[2] = texel[0], texel[0]
			}
			if top < side/2 {
				texel[3] = 255
			}
		}
	}
	return m
}

func psnr(want, got *image.NRGBA, channels ...int) float64 {
	var sum float64
	for i := 0; i < len(want.Pix); i += 4 {
		for _, c := range channels {
			sum += math.Pow(float64(want.Pix[i+c])-float64(got.Pix[i+c]), 2)
		}
	}
	return 10 * math.Log10(255*255*float64(len(want.Pix)/4*len(channels))/sum)
}

func decode(t *testing.T, blocks []byte, width, height int) *image.NRGBA {
	t.Helper()
	m, err := Decode(blocks, width, height)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func transcode(t *testing.T, blocks []byte, formats ...transcoder.Format) map[transcoder.Format][][]byte {
	t.Helper()
	file, err := ktx2.Basis{Codec: ktx2.UASTC, Width: side, Height: len(blocks) / side, Alpha: true}.
		Encode([][]byte{blocks})
	if err != nil {
		t.Fatal(err)
	}
	return transcoder.Run(t, file, formats...)
}

func TestQualityAndBytesOnAnyNumberOfCPUs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	source := painted()
	for _, cpus := range []int{1, 5} {
		runtime.GOMAXPROCS(cpus)
		blocks := encoded(source)
		decoded := decode(t, blocks, side, side)
		if color, alpha := psnr(source, decoded, 0, 1, 2), psnr(source, decoded, 3); color < 43 || alpha < 43.5 {
			t.Errorf("colour has %.2f dB and alpha %.2f", color, alpha)
		}
		if sum := crc32.ChecksumIEEE(blocks); sum != 0xa0b9d8b3 {
			t.Errorf("on %d CPUs the checksum is %#x", cpus, sum)
		}
		for i := 3; i < len(source.Pix)/2; i += 4 {
			if decoded.Pix[i] != 255 {
				t.Fatalf("opaque texel %d has alpha %d", i/4, decoded.Pix[i])
			}
		}
	}
}

func TestTwoColorsAreExactAtAnySize(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 1}, {3, 7}, {9, 4}} {
		for _, colors := range [][]byte{{0, 0, 0, 255, 255, 255, 255, 255}, {200, 3, 77, 255, 10, 90, 254, 0}} {
			m := image.NewNRGBA(image.Rectangle{Max: size})
			for i := 0; i < len(m.Pix); i += 4 {
				copy(m.Pix[i:i+4], colors[i%3%2*4:])
			}
			if got := decode(t, encoded(m), size.X, size.Y); !bytes.Equal(got.Pix, m.Pix) {
				t.Errorf("%v: got %v, want %v", size, got.Pix, m.Pix)
			}
		}
	}
}

func TestInvalidBlocksAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"the reserved mode":   "45000000000000000000000000000000",
		"pattern 31 of 30":    "1300f001000000000000000000000000",
		"less than one block": "17",
	} {
		block, _ := hex.DecodeString(text)
		if _, err := Decode(block, 4, 4); err == nil {
			t.Errorf("%s was decoded", name)
		}
	}
}

// randomBlocks are valid, and take the modes in turn.
func randomBlocks(count int) (blocks []byte) {
	random := rand.NewChaCha8([32]byte{})
	var block [blockBytes]byte
	for len(blocks) < count*blockBytes {
		_, _ = random.Read(block[:])
		m := &modes().byIndex[len(blocks)/blockBytes%19]
		block[0] = block[0]<<m.codeBits | byte(m.code)
		if decodeBlock(new(texels), block[:], modes()) {
			blocks = append(blocks, block[:]...)
		}
	}
	return blocks
}

func TestEveryModeDecodesAsInTheTranscoder(t *testing.T) {
	blocks := randomBlocks(8192)
	got := decode(t, blocks, side, len(blocks)/side).Pix
	// So that a computer without the transcoder checks against it too.
	if sum := crc32.ChecksumIEEE(got); sum != 0x5951dc94 {
		t.Errorf("the checksum is %#x", sum)
	}
	t.Run("transcoder", func(t *testing.T) {
		for i, want := range transcode(t, blocks, transcoder.RGBA)[transcoder.RGBA][0] {
			if got[i] != want {
				t.Fatalf("texel %d, %d differs", i/4%side, i/4/side)
			}
		}
	})
}

func TestHintsServeETC(t *testing.T) {
	source := painted()
	blocks := encoded(source)
	levels := transcode(t, blocks, transcoder.RGBA, transcoder.ETC1, transcoder.ETC2)
	if !bytes.Equal(levels[transcoder.RGBA][0], decode(t, blocks, side, side).Pix) {
		t.Error("the transcoder decodes other texels")
	}
	etc1 := decodeETC(levels[transcoder.ETC1][0], side, side, false)
	etc2 := decodeETC(levels[transcoder.ETC2][0], side, side, true)
	if color, alpha := psnr(source, etc1, 0, 1, 2), psnr(source, etc2, 3); color < 34.5 || alpha < 42.5 {
		t.Errorf("ETC1 has %.2f dB and the alpha of ETC2 %.2f", color, alpha)
	}
}

func TestSolidBlocksServeETC(t *testing.T) {
	source := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range source.Pix {
		x, y, c := i/4%side/4, i/4/side/4, i%4
		source.Pix[i] = uint8([]int{x * 255 / 31, y * 255 / 31, x * y % 256, x + y}[c])
	}
	got := decodeETC(transcode(t, encoded(source), transcoder.ETC2)[transcoder.ETC2][0], side, side, true)
	if color, alpha := psnr(source, got, 0, 1, 2), psnr(source, got, 3); color < 47.5 || !math.IsInf(alpha, 1) {
		t.Errorf("colour has %.2f dB and alpha %.2f", color, alpha)
	}
}

func BenchmarkEncode(b *testing.B) {
	source := painted()
	b.SetBytes(int64(len(source.Pix)))
	for b.Loop() {
		encoded(source)
	}
}

func encoded(m *image.NRGBA) []byte {
	blocks, _ := Encode(context.Background(), m) // fails only if cancelled
	return blocks
}
