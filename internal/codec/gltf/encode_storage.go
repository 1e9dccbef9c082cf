package gltf

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// MaxSideBuffer keeps each .bin within what a browser's ArrayBuffer holds. Only tests change it.
var MaxSideBuffer int64 = 1 << 30

// storage gives accessors and images their places in views and buffers.
type storage struct {
	Options
	maxBuffer int64
	buffers   []*stream
	views     []storedView
	accessors []storedAccessor
	numbers   map[use]int
	images    map[xxh3.Uint128]int
	frozen    *scene.Frozen
	err       error

	open         map[content]int // the compressed views that have room for more
	fallbackSize int64
}

// content is the kind of data in a view. Arrays of one kind can share a compressed view.
type content struct {
	name           string // of an attribute or a format
	target, stride int
	gaps           bool // between the elements of an accessor
	mode           meshopt.Mode
	filter         meshopt.Filter
}

// use is an accessor in one role, since glTF wants a view for each kind of data.
type use struct {
	*scene.Accessor
	target int
}

type storedView struct {
	scene.View  // without its data
	buffer      int
	offset      int64
	length      int
	compression *compression
}

type storedAccessor struct {
	*scene.Accessor
	format       vertexfmt.Format // as loaders find it
	view, offset int              // view is scene.None for a sparse accessor
	sparse       struct{ count, indices, values int }
	bounded      bool
	recipe       scene.Recipe // of lazy positions
	min, max     []float64
}

func newStorage(form Form, frozen *scene.Frozen, options Options) *storage {
	st := &storage{
		Options: options, maxBuffer: math.MaxInt64, frozen: frozen,
		numbers: map[use]int{}, images: map[xxh3.Uint128]int{}, open: map[content]int{},
	}
	if form == SideFiles {
		st.maxBuffer = MaxSideBuffer
	}
	if frozen == nil {
		return st
	}
	for i, c := range frozenContents(frozen) {
		st.addView(frozen.Views[i], c, block{size: len(frozen.Views[i].Data), data: frozen.Views[i].Data})
		st.alignEnd()
	}
	for i, a := range frozen.Accessors {
		if a.View == scene.None {
			st.store(a.Accessor, targetNone)
			clear(st.open) // its role is unknown, so it shares no view
		} else {
			st.addAccessor(use{a.Accessor, targetNone}, a.Format, a.View, a.Offset)
		}
		st.numbers[use{a.Accessor, targetVertices}], st.numbers[use{a.Accessor, targetIndices}] = i, i
	}
	return st
}

// frozenAlignment is where frozen views and their buffers start and end. An extension may keep
// 64-bit numbers in a view, as EXT_structural_metadata does, and loaders read those in place.
const frozenAlignment = 8

func alignFrozen(size int64) int64 { return (size + frozenAlignment - 1) &^ (frozenAlignment - 1) }

// alignEnd pads the last buffer, if the scene is frozen.
func (st *storage) alignEnd() {
	if st.frozen == nil || len(st.buffers) == 0 {
		return
	}
	last := st.buffers[len(st.buffers)-1]
	if padding := int(alignFrozen(last.size) - last.size); padding > 0 {
		last.add(block{size: padding, data: make([]byte, padding)})
	}
}

// add returns the number of an accessor, storing it on its first use.
func (st *storage) add(a *scene.Accessor, target int, bounded bool) int {
	if _, stored := st.numbers[use{a, target}]; !stored {
		st.store(a, target)
	}
	number := st.numbers[use{a, target}]
	st.accessors[number].bounded = st.accessors[number].bounded || bounded
	return number
}

func (st *storage) store(a *scene.Accessor, target int) {
	if a.Sparse && st.storeSparse(use{a, target}) {
		return
	}
	stride := a.Format.Size()
	if target == targetVertices {
		stride = a.Format.Stride()
	}
	c := content{
		name: a.Format.String(), target: target, stride: stride, gaps: stride != a.Format.Size(),
		mode: lossless(stride),
	}
	view, offset := st.place(c, copied(&a.Array, a.Format, stride))
	st.addAccessor(use{a, target}, a.Format, view, offset)
}

func (st *storage) addAccessor(a use, format vertexfmt.Format, view, offset int) *storedAccessor {
	st.numbers[a] = len(st.accessors)
	st.accessors = append(st.accessors, storedAccessor{
		Accessor: a.Accessor, format: format, view: view, offset: offset,
	})
	return &st.accessors[len(st.accessors)-1]
}

// place returns the view that holds b and its offset there.
func (st *storage) place(c content, b block) (view, offset int) {
	if view, open := st.open[c]; open && st.views[view].length+b.size <= sharedViewSize {
		shared := &st.views[view]
		shared.compression.parts = append(shared.compression.parts, b)
		offset = shared.length
		shared.length += b.size
		return view, offset
	}
	view = st.addView(scene.View{Target: c.target}, c, b)
	shared := st.views[view].compression != nil
	if shared {
		st.open[c] = view
	}
	if c.gaps || shared && c.target == targetVertices {
		st.views[view].Stride = c.stride
	}
	return view, 0
}

// storeSparse stores only the elements that are not zero, if that is smaller.
func (st *storage) storeSparse(a use) bool {
	var (
		places []uint32
		values []byte
	)
	for i := range a.Count {
		if element := a.Element(i); slices.Max(element) != 0 {
			places = append(places, uint32(i))
			values = append(values, element...)
		}
	}
	indices := scene.IndexAccessor(places, a.Count)
	if len(indices.Data)+len(values) >= a.Count*a.Format.Size() {
		return false
	}
	stored := st.addAccessor(a, a.Format, scene.None, 0)
	stored.sparse.count = len(places)
	if len(places) > 0 {
		stored.sparse.indices = st.addBytes(scene.View{Data: indices.Data})
		stored.sparse.values = st.addBytes(scene.View{Data: values})
	}
	return true
}

// addImage returns the view that holds data. Equal images share one.
func (st *storage) addImage(data []byte) int {
	if len(st.images) == 0 && st.frozen != nil {
		for i, view := range st.frozen.Views {
			if view.Stride == 0 && view.Target == targetNone && imagetype.Of(view.Data) != "" {
				st.images[xxh3.Hash128(view.Data)] = i
			}
		}
	}
	hash := xxh3.Hash128(data)
	if _, stored := st.images[hash]; !stored {
		st.images[hash] = st.addBytes(scene.View{Data: data})
	}
	return st.images[hash]
}

func (st *storage) addBytes(view scene.View) int {
	return st.addView(view, content{}, block{size: len(view.Data), data: view.Data})
}

// addView gives a plain view its place at once. A compressed one waits for [storage.compress].
func (st *storage) addView(view scene.View, c content, b block) int {
	stored := storedView{View: view, length: b.size}
	if st.Compression != nil && c.compressible() {
		stored.compression = &compression{
			Stream: meshopt.Stream{Mode: c.mode, Filter: c.filter, Stride: c.stride}, parts: []block{b},
		}
	} else {
		stored.buffer, stored.offset = st.addBlock(b)
	}
	st.views = append(st.views, stored)
	return len(st.views) - 1
}

func (st *storage) addBlock(b block) (buffer int, offset int64) {
	buffer = len(st.buffers) - 1
	if buffer < 0 || st.buffers[buffer].size > 0 && st.buffers[buffer].size > st.maxBuffer-int64(b.size) {
		st.buffers = append(st.buffers, new(stream))
		buffer++
	}
	return buffer, st.buffers[buffer].add(b)
}

// finish measures the accessors and compresses what is to be compressed, after
// which every byte has its place.
func (st *storage) finish(ctx context.Context) error {
	err := parallel.For(ctx, len(st.accessors), func(i int) error { return st.accessors[i].measure() })
	if err := cmp.Or(st.err, err); err != nil {
		return err
	}
	err = st.compress(ctx)
	st.alignEnd()
	return err
}

// measure finds the bounds, which glTF wants as stored values even for normalized ones.
func (a *storedAccessor) measure() error {
	if componentTypes[a.Format.Component] == 0 {
		return fmt.Errorf("glTF cannot hold %s", a.Format)
	}
	if !a.bounded || a.Count == 0 {
		return nil
	}
	stored := scene.Accessor{Array: a.Array}
	stored.Format.Normalized = false
	switch {
	case a.recipe != nil:
		box := a.recipe.Bounds()
		stored.Array = vertexfmt.NewArray(a.Format, 2)
		vertexfmt.Convert(stored.Array, vertexfmt.FloatArray(box.Corners(), 3))
		stored.Format.Normalized = false
		fallthrough
	case a.Format.Dimension == 3:
		box := aabb.Of(stored.Floats())
		a.min, a.max = box.Min[:], box.Max[:]
	case a.Format.Dimension == 1:
		times := stored.Floats()
		a.min, a.max = []float64{float64(slices.Min(times))}, []float64{float64(slices.Max(times))}
	}
	return nil
}

// BufferSizes returns the length of each buffer that has data.
func (st *storage) BufferSizes() []int64 {
	sizes := make([]int64, len(st.buffers))
	for i, buffer := range st.buffers {
		sizes[i] = buffer.size
	}
	return sizes
}

// WriteBuffer makes the bytes of one buffer in parallel and writes them in order.
func (st *storage) WriteBuffer(ctx context.Context, buffer int, w io.Writer) error {
	return st.buffers[buffer].write(ctx, w)
}
