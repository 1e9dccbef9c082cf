package ktx2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/scenebatch/scenebatch/internal/codec/pixels"
)

// A block of Zstandard takes at least 4 bytes and gives at most 128 KiB.
const maxZstandardRatio = 128 << 10 / 4

var (
	errCutShort = errors.New("ktx2: the file is cut short")
	errNotBasis = errors.New("ktx2: the texture is neither ETC1S nor UASTC")
)

// header is the start of a file, field by field.
type header struct {
	Identifier                    [12]byte
	Format, TypeSize              uint32
	Width, Height, Depth          uint32
	Layers, Faces, Levels, Scheme uint32
	DescriptorAt, DescriptorBytes uint32
	MetadataAt, MetadataBytes     uint32
	GlobalAt, GlobalBytes         uint64
}

// A BasisFile is a parsed file, whose bytes it shares.
type BasisFile struct {
	Basis
	scheme scheme
	levels [][]byte // as stored
}

// Detect reports whether a file starts as KTX2 does.
func Detect(file []byte) bool {
	return bytes.HasPrefix(file, []byte(identifier))
}

// ParseBasis reads the header and index of a file that holds one two-dimensional
// Basis Universal texture, no larger than [pixels.Check] allows.
func ParseBasis(file []byte) (BasisFile, error) {
	var h header
	if _, err := binary.Decode(file, binary.LittleEndian, &h); err != nil {
		return BasisFile{}, errCutShort
	}
	if !Detect(file) || h.Format != 0 {
		return BasisFile{}, errNotBasis
	}
	if h.Depth != 0 || h.Layers > 1 || h.Faces != 1 {
		return BasisFile{}, errors.New("ktx2: the texture is an array, a cube or a volume")
	}
	f := BasisFile{Basis: Basis{Width: int(h.Width), Height: int(h.Height)}, scheme: scheme(h.Scheme)}
	if err := pixels.Check(f.Width, f.Height); err != nil {
		return BasisFile{}, err
	}
	descriptor, hasDescriptor := section(file, uint64(h.DescriptorAt), uint64(h.DescriptorBytes))
	global, hasGlobal := section(file, h.GlobalAt, h.GlobalBytes)
	if !hasDescriptor || !hasGlobal {
		return BasisFile{}, errCutShort
	}
	f.Global = global
	if err := f.readDescriptor(descriptor); err != nil {
		return BasisFile{}, err
	}
	// No levels means one, from which the loader is to make the others.
	if err := f.readIndex(file, int(max(h.Levels, 1))); err != nil {
		return BasisFile{}, err
	}
	return f, nil
}

func section(file []byte, at, size uint64) (data []byte, ok bool) {
	if at > uint64(len(file)) || size > uint64(len(file))-at {
		return nil, false
	}
	return file[at:][:size:size], true
}

func (f *BasisFile) readDescriptor(d []byte) error {
	const modelAt, transferAt, samplesAt, sampleBytes = 12, 14, 28, 16
	if len(d) < samplesAt+sampleBytes {
		return errNotBasis
	}
	f.Codec = Codec(d[modelAt])
	f.SRGB = d[transferAt] == transferSRGB
	switch {
	case f.Codec == ETC1S && f.scheme == schemeBasisLZ:
		f.Alpha = len(d) >= samplesAt+2*sampleBytes
	case f.Codec == UASTC && (f.scheme == schemeNone || f.scheme == schemeZstandard):
		channel := d[samplesAt+3] & 15
		f.Alpha = channel == channelUASTCRGBA || channel == channelUASTCRRRG
	default:
		return errNotBasis
	}
	return nil
}

func (f *BasisFile) readIndex(file []byte, count int) error {
	if err := checkLevelCount(f.Width, f.Height, count); err != nil {
		return err
	}
	if len(file) < headerBytes+count*levelIndexBytes {
		return errCutShort
	}
	for i := range count {
		entry := file[headerBytes+i*levelIndexBytes:]
		data, ok := section(file, binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:]))
		if !ok || f.scheme == schemeZstandard && len(data) < f.levelBytes(i)/maxZstandardRatio {
			return errCutShort
		}
		f.levels = append(f.levels, data)
	}
	if f.scheme == schemeNone {
		return f.layout().checkLevels(f.Width, f.Height, f.levels)
	}
	return nil
}

func (f BasisFile) levelBytes(i int) int {
	return f.layout().levelBytes(f.Width, f.Height, i)
}

// LevelCount returns the number of levels, which is at least 1.
func (f BasisFile) LevelCount() int {
	return len(f.levels)
}

// Level returns a level as [Basis.Encode] takes it. For UASTC that is exactly the blocks that its size needs.
func (f BasisFile) Level(i int) ([]byte, error) {
	if f.scheme != schemeZstandard {
		return f.levels[i], nil
	}
	want := f.levelBytes(i)
	blocks, err := decompressor().DecodeAll(f.levels[i], make([]byte, 0, want))
	if err != nil {
		return nil, fmt.Errorf("ktx2: level %d is damaged: %w", i, err)
	}
	if len(blocks) != want {
		return nil, fmt.Errorf("ktx2: level %d has %d bytes, want %d", i, len(blocks), want)
	}
	return blocks, nil
}

// decompressor never writes past the capacity of the slice that it is given.
var decompressor = sync.OnceValue(func() *zstd.Decoder {
	// It fails only on invalid options.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
	return decoder
})
