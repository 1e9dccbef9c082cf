package unityfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Signature is how every bundle starts.
const Signature = "UnityFS\x00"

// maxUnpacked is the most that a serialized file of Unity 2019 can address.
const maxUnpacked = math.MaxUint32

// Flags of an archive. The lowest bits are also those of a block.
const (
	codecMask        = 0x3f
	listHasFiles     = 0x40
	listAtEnd        = 0x80
	paddedBlocks     = 0x200
	fileIsSerialized = 4 // flag of a file
)

const (
	codecStored = iota
	codecLZMA
	codecLZ4
	codecLZ4HC
)

var errCutShort = errors.New("the bundle is cut short or damaged")

// An archive is the outer layer of a bundle.
type archive struct {
	engine string
	files  []archivedFile
}

type archivedFile struct {
	name       string
	serialized bool
	region
}

type block struct {
	codec int
	size  int64 // when unpacked
	data  []byte
}

// A header is the start of an archive, up to any padding.
type header struct {
	version, fileSize    int64
	listStored, listSize int64
	flags                int64
	rest                 cursor
}

// A blockList is an archive's table of contents, read as far as its files.
type blockList struct {
	blocks []block
	files  *cursor
	exact  bool // the blocks end where the archive says that they do
}

func readArchive(ctx context.Context, data []byte) (*archive, error) {
	c := cursor{data: data, order: be}
	if string(c.bytes(int64(len(Signature)))) != Signature {
		return nil, errors.New("not a UnityFS bundle")
	}
	h := header{version: c.u32()}
	c.text() // the player's version, which never changes
	engine := c.text()
	h.fileSize, h.listStored, h.listSize, h.flags = c.i64(), c.u32(), c.u32(), c.u32()
	h.rest = c
	if c.cutShort || h.fileSize > int64(len(data)) {
		return nil, errCutShort
	}
	if h.version < 6 || h.version > 8 {
		return nil, fmt.Errorf("UnityFS version %d is not supported, only 6 to 8", h.version)
	}
	list, err := h.readBlockList(ctx, h.version >= 7)
	// Engines from 2019.4.15 pad the header of version 6 too, but tools that
	// repack their bundles may not. Only the sizes tell the two apart.
	if h.version == 6 && !list.exact {
		if padded, _ := h.readBlockList(ctx, true); padded.exact {
			list, err = padded, nil
		}
	}
	if err != nil {
		return nil, err
	}
	files, err := readFiles(ctx, list.blocks, list.files)
	return &archive{engine: engine, files: files}, err
}

func (h header) readBlockList(ctx context.Context, padded bool) (blockList, error) {
	body, end := &h.rest, h.fileSize
	if padded {
		body.align(16)
	}
	listAt := body
	if h.flags&listAtEnd != 0 {
		end -= h.listStored
		listAt = &cursor{data: body.data}
		listAt.bytes(end)
	}
	data, err := unpack(ctx, []block{{int(h.flags & codecMask), h.listSize, listAt.bytes(h.listStored)}})
	if err != nil {
		return blockList{}, fmt.Errorf("block list: %w", err)
	}
	if h.flags&paddedBlocks != 0 {
		body.align(16)
	}
	list := &cursor{data: data, order: be}
	list.bytes(16) // a hash, always zero
	blocks := make([]block, list.count(10))
	for i := range blocks {
		blocks[i] = block{size: list.u32(), data: body.bytes(list.u32()), codec: int(list.u16() & codecMask)}
	}
	if list.cutShort || body.cutShort {
		return blockList{}, errCutShort
	}
	return blockList{blocks: blocks, files: list, exact: int64(body.at) == end}, nil
}

func readFiles(ctx context.Context, blocks []block, list *cursor) ([]archivedFile, error) {
	data, err := unpack(ctx, blocks)
	if err != nil {
		return nil, err
	}
	whole := region{data: data}
	files := make([]archivedFile, list.count(21))
	for i := range files {
		data, ok := whole.part(list.i64(), list.i64())
		if !ok {
			return nil, errCutShort
		}
		serialized := list.u32()&fileIsSerialized != 0
		files[i] = archivedFile{region: region{data: data}, serialized: serialized, name: list.text()}
	}
	if list.cutShort {
		return nil, errCutShort
	}
	if !slices.ContainsFunc(files, func(f archivedFile) bool { return f.serialized }) {
		return nil, errors.New("the bundle holds no file of objects, so it is damaged or encrypted")
	}
	return files, nil
}

// unpack returns the bytes of all blocks in a row.
func unpack(ctx context.Context, blocks []block) ([]byte, error) {
	var total int64
	starts := make([]int64, len(blocks))
	for i, b := range blocks {
		starts[i] = total
		total += b.size
		if total > min(maxUnpacked, math.MaxInt) {
			return nil, errors.New("the bundle unpacks to more than the limit of 4 GiB")
		}
		if b.codec == codecLZMA {
			data, err := unpackLZMA(ctx, b)
			if err != nil {
				return nil, fmt.Errorf("damaged LZMA data: %w", err)
			}
			blocks[i] = block{codecStored, b.size, data}
		}
		if err := blocks[i].check(); err != nil {
			return nil, err
		}
	}
	if len(blocks) == 1 && blocks[0].codec == codecStored {
		return blocks[0].data, nil
	}
	data := make([]byte, total)
	return data, parallel.For(ctx, len(blocks), func(i int) error {
		b, dst := blocks[i], data[starts[i]:][:blocks[i].size]
		if b.codec == codecStored {
			copy(dst, b.data)
		} else if n, err := lz4.UncompressBlock(b.data, dst); err != nil || n != len(dst) {
			return errors.New("damaged or encrypted LZ4 data")
		}
		return nil
	})
}

// check refuses a block whose bytes could not unpack to its size.
func (b block) check() error {
	const bestLZ4Ratio = 255
	switch stored := int64(len(b.data)); {
	case b.codec > codecLZ4HC:
		return fmt.Errorf("compression method %d is not supported", b.codec)
	case b.codec == codecStored && b.size != stored, b.size > stored*bestLZ4Ratio:
		return errCutShort
	}
	return nil
}

// unpackLZMA lets its result grow as the bytes arrive, since the ratio of LZMA
// is too high to bound the size by.
func unpackLZMA(ctx context.Context, b block) ([]byte, error) {
	const (
		propertiesSize = 5
		maxDictionary  = 64 << 20
		step           = 1 << 20
	)
	if len(b.data) < propertiesSize {
		return nil, io.ErrUnexpectedEOF
	}
	// Unity leaves the length out of the usual header.
	dictionary := max(lzma.MinDictCap, min(int64(le.Uint32(b.data[1:])), b.size, maxDictionary))
	header := le.AppendUint64(le.AppendUint32([]byte{b.data[0]}, uint32(dictionary)), uint64(b.size))
	reader, err := lzma.NewReader(bytes.NewReader(append(header, b.data[propertiesSize:]...)))
	var data []byte
	for err == nil && int64(len(data)) < b.size {
		n := int(min(b.size-int64(len(data)), step))
		data = slices.Grow(data, n)[:len(data)+n]
		_, err = io.ReadFull(reader, data[len(data)-n:])
		err = cmp.Or(err, ctx.Err())
	}
	return data, err
}
