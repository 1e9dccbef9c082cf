package etc1s

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/dev/transcoder"
)

// The files are the patterns cutout and grayWaves, as the encoder of Basis Universal 2.50 writes them at quality 128
// with mips. The sums are those of all levels from the transcoder.
var foreignFiles = []struct {
	path string
	sum  uint32
}{
	{"testdata/cutout.ktx2", 0xbdd28d4d},
	{"testdata/gray.ktx2", 0x0b14fc81},
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestReadsAnotherEncodersFiles(t *testing.T) {
	for _, foreign := range foreignFiles {
		f, err := ktx2.ParseBasis(readFile(t, foreign.path))
		if err != nil {
			t.Fatal(err)
		}
		var sum uint32
		for level := range f.LevelCount() {
			data, err := f.Level(level)
			if err != nil {
				t.Fatal(err)
			}
			m, err := Decode(f.Global, f.LevelCount(), level, data, max(f.Width>>level, 1), max(f.Height>>level, 1))
			if err != nil {
				t.Fatalf("%s, level %d: %v", foreign.path, level, err)
			}
			sum = crc32.Update(sum, crc32.IEEETable, m.Pix)
		}
		if sum != foreign.sum {
			t.Errorf("%s: the texels sum to %#x, want %#x", foreign.path, sum, foreign.sum)
		}
	}
}

func TestSumsAreTheTranscoders(t *testing.T) {
	for _, foreign := range foreignFiles {
		levels := transcoder.Run(t, readFile(t, foreign.path), transcoder.RGBA)[transcoder.RGBA]
		sum := crc32.ChecksumIEEE(bytes.Join(levels, nil))
		if sum != foreign.sum {
			t.Errorf("%s: the transcoder's texels sum to %#x, want %#x", foreign.path, sum, foreign.sum)
		}
	}
}

func smallTexture() Texture { return encoded(chain(40, 24, cutout)[:1], true) }

func TestRefusesVideo(t *testing.T) {
	texture := smallTexture()
	texture.Global[binary.Size(header{})] = 2
	_, err := Decode(texture.Global, 1, 0, texture.Levels[0], 40, 24)
	if !errors.Is(err, errVideo) {
		t.Errorf("got %v, want %v", err, errVideo)
	}
}

func TestRefusesWhatIsCutShort(t *testing.T) {
	texture := smallTexture()
	global, data := texture.Global, texture.Levels[0]
	for n := range global {
		if _, err := Decode(global[:n], 1, 0, data, 40, 24); !errors.Is(err, errGlobal) {
			t.Fatalf("%d bytes of global data: got %v", n, err)
		}
	}
	for n := range data {
		if _, err := Decode(global, 1, 0, data[:n], 40, 24); !errors.Is(err, errSlice) {
			t.Fatalf("%d bytes of slices: got %v", n, err)
		}
	}
}

func TestFalseSizeAllocatesLittle(t *testing.T) {
	texture := smallTexture()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Decode(texture.Global, 1, 0, texture.Levels[0], 16384, 16384)
	runtime.ReadMemStats(&after)
	allocated := after.TotalAlloc - before.TotalAlloc
	if !errors.Is(err, errSlice) || allocated > 1<<20 {
		t.Errorf("got %v after allocating %d bytes", err, allocated)
	}
}

func checkImageOrError(t *testing.T, global, data []byte, width, height int) {
	t.Helper()
	m, err := Decode(global, 1, 0, data, width, height)
	if err == nil && len(m.Pix) != 4*width*height {
		t.Fatalf("%d bytes for %d×%d texels", len(m.Pix), width, height)
	}
}

func TestDamageGivesAnImageOrAnError(t *testing.T) {
	texture := smallTexture()
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		all := slices.Concat(texture.Global, texture.Levels[0])
		for range 1 + random.IntN(3) {
			all[random.IntN(len(all))] ^= 1 << random.IntN(8)
		}
		checkImageOrError(t, all[:len(texture.Global)], all[len(texture.Global):], 40, 24)
	}
}

func FuzzDecode(f *testing.F) {
	for _, p := range []pattern{cutout, grayWaves, noise} {
		texture := encoded(chain(40, 24, p)[:1], true)
		f.Add(texture.Global, texture.Levels[0], uint8(40), uint8(24))
	}
	f.Fuzz(func(t *testing.T, global, data []byte, width, height uint8) {
		checkImageOrError(t, global, data, int(width), int(height))
	})
}
