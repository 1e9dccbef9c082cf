package gltf

import (
	"context"
	"io"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// writeSize is how much is gathered for one write: few system calls, and still within a core's cache.
const writeSize = 256 << 10

// block is a part of a buffer: bytes that exist, or the means to make them.
type block struct {
	size    int
	data    []byte
	fill    func(dst []byte)
	spooled io.ReaderAt
}

// read fills dst, which has the block's size.
func (b *block) read(dst []byte) (err error) {
	switch {
	case b.fill != nil:
		b.fill(dst)
	case b.spooled != nil:
		_, err = b.spooled.ReadAt(dst, 0)
	default:
		copy(dst, b.data)
	}
	return err
}

// stream is a buffer as runs of blocks, each of which is written with one call.
type stream struct {
	runs []run
	size int64
}

type run struct {
	blocks []block
	size   int
}

// add returns the offset of b, which is aligned to four bytes.
func (s *stream) add(b block) (offset int64) {
	if last := len(s.runs) - 1; last < 0 || s.runs[last].size+b.size > writeSize {
		s.runs = append(s.runs, run{})
	}
	last := &s.runs[len(s.runs)-1]
	last.blocks = append(last.blocks, b)
	last.size += align4(b.size)
	offset = s.size
	s.size += int64(align4(b.size))
	return offset
}

func (s *stream) write(ctx context.Context, w io.Writer) error {
	type slot struct{ scratch, ready []byte }
	return parallel.Ordered(ctx, len(s.runs), func(slot *slot, i int) error {
		run := s.runs[i]
		slot.ready = run.blocks[0].data
		if len(slot.ready) == run.size {
			return nil
		}
		slot.scratch = raw.Resize(slot.scratch, run.size)
		slot.ready = slot.scratch
		free := slot.scratch
		for _, b := range run.blocks {
			if err := b.read(free[:b.size]); err != nil {
				return err
			}
			clear(free[b.size:align4(b.size)])
			free = free[align4(b.size):]
		}
		return nil
	}, func(slot *slot, _ int) error {
		_, err := w.Write(slot.ready)
		return err
	})
}
