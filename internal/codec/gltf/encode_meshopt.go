package gltf

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/spool"
	"github.com/scenebatch/scenebatch/scene"
)

// sharedViewSize is how large a compressed view grows before another starts.
// A view costs some 250 bytes of JSON, which would outweigh a small mesh, and
// it is also the unit of parallel work, for us and for the loader.
const sharedViewSize = 512 << 10

// Compression is what writing EXT_meshopt_compression takes.
type Compression struct {
	// Spool holds the compressed data, since the JSON states its lengths and comes first.
	Spool *spool.Spool
	// Progress, if set, is told how many bytes of how many have been compressed.
	Progress func(done, total int64)
}

// lossless returns the mode that keeps any elements of a stride as they are.
func lossless(stride int) meshopt.Mode {
	if stride == 2 {
		return meshopt.Indices
	}
	return meshopt.Attributes
}

// compressible reports whether meshopt allows the stride.
func (c content) compressible() bool {
	return meshopt.Stream{Mode: c.mode, Filter: c.filter, Stride: c.stride}.Check(1) == nil
}

// compression is the part of a view that says where its compressed bytes lie.
type compression struct {
	meshopt.Stream
	parts  []block
	buffer int
	offset int64
	length int
}

// frozenContents guesses from the accessors what each frozen view holds.
func frozenContents(frozen *scene.Frozen) []content {
	contents := make([]content, len(frozen.Views))
	for _, a := range frozen.Accessors {
		if a.View != scene.None && a.Stride > 0 && len(frozen.Views[a.View].Data)%a.Stride == 0 {
			contents[a.View] = content{stride: a.Stride, mode: lossless(a.Stride)}
		}
	}
	return contents
}

// compress encodes the compressed views and appends the result to the buffers. The views
// themselves lie in a fallback buffer, which has a length and no data.
func (st *storage) compress(ctx context.Context) error {
	if st.Compression == nil {
		return nil
	}
	var (
		views []*storedView
		total int64
	)
	for i := range st.views {
		if view := &st.views[i]; view.compression != nil {
			view.compression.Count = view.length / view.compression.Stride
			view.offset = st.fallbackSize
			st.fallbackSize += int64(align4(view.length))
			if st.frozen != nil {
				st.fallbackSize = alignFrozen(st.fallbackSize)
			}
			views = append(views, view)
			total += int64(view.length)
		}
	}
	blocks := make([]block, len(views))
	advance := parallel.Progress(total, st.Compression.Progress)
	err := parallel.ForWith(ctx, len(views), func(c *compressor, i int) (err error) {
		blocks[i], err = c.compress(views[i], st.Compression.Spool)
		advance(int64(views[i].length))
		return err
	})
	for i, view := range views {
		view.compression.length = blocks[i].size
		view.compression.buffer, view.compression.offset = st.addBlock(blocks[i])
	}
	for _, view := range views {
		view.buffer = len(st.buffers)
	}
	return err
}

// compressor is the memory in which one goroutine compresses view after view.
type compressor struct{ plain, packed []byte }

func (c *compressor) compress(view *storedView, spool *spool.Spool) (block, error) {
	c.plain = raw.Resize(c.plain, align4(view.length))[:view.length]
	free := c.plain
	for _, part := range view.compression.parts {
		if err := part.read(free[:part.size]); err != nil {
			return block{}, err
		}
		free = free[part.size:]
	}
	c.packed = view.compression.Append(c.packed[:0], c.plain)
	spooled, err := spool.Put(c.packed)
	return block{size: len(c.packed), spooled: spooled}, err
}

// extension returns the view's EXT_meshopt_compression object.
func (c *compression) extension(buffer renumber) scene.JSON {
	var t text
	t.object("", func() {
		t.int("buffer", buffer(c.buffer))
		t.intUnless("byteOffset", int(c.offset), 0)
		t.int("byteLength", c.length)
		t.int("byteStride", c.Stride)
		t.int("count", c.Count)
		t.string("mode", string(c.Mode))
		t.string("filter", string(c.Filter))
	})
	return scene.JSON(t.bytes)
}
