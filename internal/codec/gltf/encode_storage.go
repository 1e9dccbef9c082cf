package gltf

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// maxSideBuffer keeps each .bin within what a browser's ArrayBuffer holds.
const maxSideBuffer = 1 << 30

// storage gives accessors and images their places in views and buffers.
type storage struct {
	maxBuffer int64
	buffers   []*stream
	views     []storedView
	accessors []storedAccessor
	numbers   map[use]int
	images    map[xxh3.Uint128]int
	pinned    *scene.Pinned
}

// use is an accessor in one role, since glTF wants a view for each kind of data.
type use struct {
	*scene.Accessor
	target int
}

type storedView struct {
	scene.View // without its data
	buffer     int
	offset     int64
	length     int
}

type storedAccessor struct {
	*scene.Accessor
	view, offset int // view is scene.None for a sparse accessor
	sparse       struct{ count, indices, values int }
	bounded      bool
	recipe       scene.Recipe // of lazy positions
	min, max     []float64
}

func newStorage(form Form, pinned *scene.Pinned) *storage {
	st := &storage{maxBuffer: math.MaxInt64, numbers: map[use]int{}, images: map[xxh3.Uint128]int{}, pinned: pinned}
	if form == SideFiles {
		st.maxBuffer = maxSideBuffer
	}
	if pinned == nil {
		return st
	}
	for _, view := range pinned.Views {
		st.addBytes(view)
	}
	for i, a := range pinned.Accessors {
		for _, target := range []int{targetNone, targetVertices, targetIndices} {
			st.numbers[use{a.Accessor, target}] = i
		}
		if a.View == scene.None {
			st.store(a.Accessor, targetNone)
		} else {
			st.accessors = append(st.accessors, storedAccessor{Accessor: a.Accessor, view: a.View, offset: a.Offset})
		}
	}
	return st
}

// add returns the number of an accessor, storing it on its first use.
func (st *storage) add(a *scene.Accessor, target int, bounded bool) int {
	number, stored := st.numbers[use{a, target}]
	if !stored {
		number = len(st.accessors)
		st.numbers[use{a, target}] = number
		st.store(a, target)
	}
	st.accessors[number].bounded = st.accessors[number].bounded || bounded
	return number
}

func (st *storage) store(a *scene.Accessor, target int) {
	if a.Sparse && target != targetIndices && st.storeSparse(a) {
		return
	}
	layout := vertexfmt.Array{Format: a.Format, Count: a.Count, Stride: a.Format.Size()}
	if target == targetVertices {
		layout.Stride = a.Format.Stride()
	}
	size := layout.Count * layout.Stride
	b := block{size: size, fill: func(dst []byte) {
		clear(dst)
		layout.Data = dst
		vertexfmt.Convert(layout, a.Array)
	}}
	if a.Stride == a.Format.Size() && layout.Stride == a.Stride {
		b = block{size: size, data: a.Data[:size]}
	}
	buffer, offset := st.addBlock(b)
	st.addArray(a, layout.Stride, target, buffer, offset)
}

// addLazy stores the accessors of lazy geometry, back to back as [scene.Geometry.Load] makes them.
func (st *storage) addLazy(g *scene.Geometry) {
	if _, stored := st.numbers[use{g.Indices, targetIndices}]; stored {
		return
	}
	buffer, offset := st.addBlock(block{size: g.Size(), fill: func(dst []byte) { g.Load(&dst) }})
	for _, a := range g.Attributes {
		st.numbers[use{a.Accessor, targetVertices}] = len(st.accessors)
		st.addArray(a.Accessor, a.Stride, targetVertices, buffer, offset).recipe = g.Recipe
		offset += int64(a.Count * a.Stride)
	}
	st.numbers[use{g.Indices, targetIndices}] = len(st.accessors)
	st.addArray(g.Indices, g.Indices.Stride, targetIndices, buffer, offset)
}

func (st *storage) addArray(a *scene.Accessor, stride, target, buffer int, offset int64) *storedAccessor {
	view := storedView{scene.View{Target: target}, buffer, offset, a.Count * stride}
	if stride != a.Format.Size() {
		view.Stride = stride
	}
	st.accessors = append(st.accessors, storedAccessor{Accessor: a, view: len(st.views)})
	st.views = append(st.views, view)
	return &st.accessors[len(st.accessors)-1]
}

// storeSparse stores only the elements that are not zero, if that is smaller.
func (st *storage) storeSparse(a *scene.Accessor) bool {
	var (
		places []uint32
		values []byte
	)
	for i := range a.Count {
		if element := a.Element(i); slices.Max(element) != 0 {
			places, values = append(places, uint32(i)), append(values, element...)
		}
	}
	indices := scene.IndexAccessor(places, a.Count)
	if len(indices.Data)+len(values) >= a.Count*a.Format.Size() {
		return false
	}
	stored := storedAccessor{Accessor: a, view: scene.None}
	if stored.sparse.count = len(places); len(places) > 0 {
		stored.sparse.indices = st.addBytes(scene.View{Data: indices.Data})
		stored.sparse.values = st.addBytes(scene.View{Data: values})
	}
	st.accessors = append(st.accessors, stored)
	return true
}

// addImage returns the view that holds data. Equal images share one.
func (st *storage) addImage(data []byte) int {
	if len(st.images) == 0 && st.pinned != nil {
		for i, view := range st.pinned.Views {
			if view.Stride == 0 && view.Target == targetNone && scene.ImageType(view.Data) != "" {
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
	buffer, offset := st.addBlock(block{size: len(view.Data), data: view.Data})
	st.views = append(st.views, storedView{view, buffer, offset, len(view.Data)})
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

// describe writes the accessors and buffer views.
func (st *storage) describe(ctx context.Context, t *text) error {
	err := parallel.For(ctx, len(st.accessors), func(i int) error { return st.accessors[i].measure() })
	if err != nil {
		return err
	}
	t.objects("accessors", len(st.accessors), func(i int) { st.accessors[i].describe(t) })
	t.objects("bufferViews", len(st.views), func(i int) {
		view := &st.views[i]
		t.string("name", view.Name)
		t.int("buffer", view.buffer)
		t.intUnless("byteOffset", int(view.offset), 0)
		t.int("byteLength", view.length)
		t.intUnless("byteStride", view.Stride, 0)
		t.intUnless("target", view.Target, targetNone)
		t.properties(view.Properties)
	})
	return nil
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
		a.min, a.max = box.Min[:], box.Max[:]
	case a.Format.Dimension == 3:
		box := stored.Bounds()
		a.min, a.max = box.Min[:], box.Max[:]
	case a.Format.Dimension == 1:
		times := stored.Floats()
		a.min, a.max = []float64{float64(slices.Min(times))}, []float64{float64(slices.Max(times))}
	}
	return nil
}

func (a *storedAccessor) describe(t *text) {
	t.string("name", a.Name)
	t.intUnless("bufferView", a.view, scene.None)
	t.intUnless("byteOffset", a.offset, 0)
	t.int("componentType", componentTypes[a.Format.Component])
	if a.Format.Normalized {
		t.verbatim("normalized", "true")
	}
	t.int("count", a.Count)
	if a.Columns > 0 {
		t.string("type", matrixTypes[a.Columns])
	} else {
		t.string("type", vectorTypes[a.Format.Dimension])
	}
	t.floats("min", a.min, 32)
	t.floats("max", a.max, 32)
	if a.sparse.count > 0 {
		t.object("sparse", func() {
			t.int("count", a.sparse.count)
			t.object("indices", func() {
				t.int("bufferView", a.sparse.indices)
				t.int("componentType", componentTypes[scene.IndexFormat(a.Count).Component])
			})
			t.object("values", func() { t.int("bufferView", a.sparse.values) })
		})
	}
	t.properties(a.Properties)
}
