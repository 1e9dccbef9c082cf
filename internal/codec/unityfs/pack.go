package unityfs

import (
	"io"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// lz4BlockSize is the size of every LZ4 block but the last, as in the editor's bundles.
const lz4BlockSize = 128 << 10

// An archiveWriter writes an archive that holds one serialized file of known size.
type archiveWriter struct {
	w        io.WriteSeeker
	fileName string
	size     int64
	lz4      bool

	blocks  []blockEntry
	partial chunk // a block that straddles chunks, as far as it is known
}

type blockEntry struct{ size, stored int64 }

// A chunk is a run of the serialized file. The blocks that lie wholly within
// it are packed by the worker that filled it.
type chunk struct {
	start int64
	data  []byte

	before, after []byte // the data around those blocks
	packed        []byte
	blocks        []blockEntry
	compressor    *lz4.Compressor
}

func (a *archiveWriter) start() error {
	var blocks []blockEntry
	if a.lz4 {
		// This holds the place of the list, which comes first but is known last.
		blocks = make([]blockEntry, (a.size+lz4BlockSize-1)/lz4BlockSize)
	} else {
		a.blocks = []blockEntry{{a.size, a.size}}
		blocks = a.blocks
	}
	_, err := a.w.Write(a.header(blocks))
	return err
}

func (a *archiveWriter) header(blocks []blockEntry) []byte {
	var stored int64
	list := be.AppendUint32(make([]byte, 16), uint32(len(blocks)))
	for _, b := range blocks {
		codec := uint16(codecLZ4HC) // what the editor says; the two LZ4s decode alike
		if b.stored == b.size {
			codec = codecStored
		}
		list = be.AppendUint16(be.AppendUint32(be.AppendUint32(list, uint32(b.size)), uint32(b.stored)), codec)
		stored += b.stored
	}
	list = be.AppendUint64(be.AppendUint64(be.AppendUint32(list, 1), 0), uint64(a.size))
	list = appendText(be.AppendUint32(list, fileIsSerialized), a.fileName)

	const version, headerSize = 7, 64
	header := appendText(appendText(be.AppendUint32([]byte(Signature), version), "5.x.x"), engineVersion)
	header = be.AppendUint64(header, uint64(headerSize+int64(len(list))+stored))
	header = be.AppendUint32(be.AppendUint32(header, uint32(len(list))), uint32(len(list)))
	header = be.AppendUint32(header, listHasFiles) // and is stored
	return append(appendPadding(header, 16), list...)
}

// prepare does the work on a chunk that can be done out of order.
func (a *archiveWriter) prepare(c *chunk) error {
	if !a.lz4 {
		return nil
	}
	first := min(len(c.data), int(alignUp(c.start, lz4BlockSize)-c.start))
	end := len(c.data) - (len(c.data)-first)%lz4BlockSize
	c.before, c.after = c.data[:first], c.data[end:]
	return c.pack(c.data[first:end])
}

func (c *chunk) pack(data []byte) error {
	if c.compressor == nil {
		c.compressor = new(lz4.Compressor)
	}
	c.blocks = c.blocks[:0]
	c.packed = slices.Grow(c.packed[:0], len(data)+lz4.CompressBlockBound(lz4BlockSize))
	for block := range slices.Chunk(data, lz4BlockSize) {
		free := c.packed[len(c.packed):cap(c.packed)]
		n, err := c.compressor.CompressBlock(block, free)
		if err != nil {
			return err
		}
		if n >= len(block) {
			n = copy(free, block)
		}
		c.packed = c.packed[:len(c.packed)+n]
		c.blocks = append(c.blocks, blockEntry{int64(len(block)), int64(n)})
	}
	return nil
}

// write takes prepared chunks in their order.
func (a *archiveWriter) write(c *chunk) error {
	if !a.lz4 {
		_, err := a.w.Write(c.data)
		return err
	}
	a.partial.data = append(a.partial.data, c.before...)
	if len(a.partial.data) == lz4BlockSize {
		if err := a.flushPartial(); err != nil {
			return err
		}
	}
	a.partial.data = append(a.partial.data, c.after...)
	return a.writePacked(c)
}

func (a *archiveWriter) flushPartial() error {
	if err := a.partial.pack(a.partial.data); err != nil {
		return err
	}
	a.partial.data = a.partial.data[:0]
	return a.writePacked(&a.partial)
}

func (a *archiveWriter) writePacked(c *chunk) error {
	a.blocks = append(a.blocks, c.blocks...)
	_, err := a.w.Write(c.packed)
	return err
}

// finish returns the size of the archive.
func (a *archiveWriter) finish() (size int64, err error) {
	if a.lz4 {
		if err := a.flushPartial(); err != nil {
			return 0, err
		}
		if _, err := a.w.Seek(0, io.SeekStart); err != nil {
			return 0, err
		}
		_, err = a.w.Write(a.header(a.blocks))
	}
	for _, b := range a.blocks {
		size += b.stored
	}
	return size + int64(len(a.header(a.blocks))), err
}
