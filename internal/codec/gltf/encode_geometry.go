package gltf

import (
	"fmt"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// addPrimitive stores the vertex streams and the indices of p, held or lazy,
// for [storage.add] to find.
func (st *storage) addPrimitive(p *scene.Primitive) {
	for _, stream := range st.Storage.Split(meshdata.Layout(p.Attributes), vertexstore.Separate) {
		switch a := p.Attributes.Get(stream[0].Name); {
		case st.hasStream(p.Attributes, stream):
		case len(stream) > 1:
			st.storeInterleaved(p.Geometry, stream)
		case !a.Sparse:
			st.storeAttribute(p.Geometry, stream[0].Name)
		}
	}
	if p.Indices != nil {
		st.storeIndices(p)
	}
}

// hasStream reports whether the attributes of a stream are stored already, and together.
func (st *storage) hasStream(attributes scene.Attributes, stream vertexfmt.Layout) bool {
	first := st.numbers[use{attributes.Get(stream[0].Name), targetVertices}]
	return !slices.ContainsFunc(stream, func(a vertexfmt.Attribute) bool {
		number, stored := st.numbers[use{attributes.Get(a.Name), targetVertices}]
		return !stored || st.accessors[number].view != st.accessors[first].view
	})
}

func (st *storage) storeAttribute(g *scene.Geometry, semantic string) {
	a := g.Attributes.Get(semantic)
	packing, format := st.packing(a)
	stride := format.Stride()
	b := filled(format, a.Count, stride, func(dst vertexfmt.Array) { meshdata.Read(g, dst, semantic) })
	switch {
	case packing.Filter != meshopt.NoFilter:
		b.fill = func(dst []byte) {
			meshdata.WithFloats(g, semantic, func(values []float32) { pack(dst, packing, values, format) })
		}
	case g.Recipe == nil:
		b = copied(&a.Array, format, stride)
	}
	c := content{semantic, targetVertices, stride, stride != format.Size(), meshopt.Attributes, packing.Filter}
	view, offset := st.place(c, b)
	st.addAccessor(use{a, targetVertices}, format, view, offset).recipe = g.Recipe
}

func pack(dst []byte, p meshopt.Packing, values []float32, format vertexfmt.Format) {
	switch format.Component {
	case vertexfmt.Int8:
		meshopt.PackOctahedral(raw.As[int8](dst), values, int(format.Dimension), p.Precision)
	case vertexfmt.Int16:
		meshopt.PackOctahedral(raw.As[int16](dst), values, int(format.Dimension), p.Precision)
	default:
		meshopt.PackExponential(raw.As[uint32](dst), values, p.Precision)
	}
}

func (st *storage) storeInterleaved(g *scene.Geometry, stream vertexfmt.Layout) {
	stride, count := stream.Stride(), g.Attributes.Get(stream[0].Name).Count
	if stride > maxStride {
		st.err = fmt.Errorf("a vertex would take %d bytes, and a glTF stream holds at most %d; use --streams separate",
			stride, maxStride)
	}
	b := block{size: count * stride, fill: func(dst []byte) {
		clear(dst)
		for _, a := range stream {
			meshdata.Read(g, vertexfmt.Array{Format: a.Format, Count: count, Stride: stride, Data: dst}, a.Name)
			dst = dst[min(a.Format.Stride(), len(dst)):]
		}
	}}
	c := content{fmt.Sprint(stream), targetVertices, stride, true, meshopt.Attributes, meshopt.NoFilter}
	view, offset := st.place(c, b)
	for _, a := range stream {
		st.addAccessor(use{g.Attributes.Get(a.Name), targetVertices}, a.Format, view, offset).recipe = g.Recipe
		offset += a.Format.Stride()
	}
}

func (st *storage) storeIndices(p *scene.Primitive) {
	a, format, mode := p.Indices, p.Indices.Format, meshopt.Indices
	if mayRotate(p) {
		mode = meshopt.Triangles
	}
	number, stored := st.numbers[use{a, targetIndices}]
	if stored && (mode == meshopt.Triangles || !st.rotatesTriangles(number)) {
		return
	}
	if st.Compression != nil && format.Size() == 1 {
		format.Component = vertexfmt.Uint16
	}
	var b block
	if p.Recipe != nil {
		b = filled(format, a.Count, format.Size(), p.Recipe.FillIndices)
	} else {
		b = copied(&a.Array, format, format.Size())
	}
	view, offset := st.place(content{target: targetIndices, stride: format.Size(), mode: mode}, b)
	st.addAccessor(use{a, targetIndices}, format, view, offset)
}

// mayRotate reports whether p suits the triangle coder, which is far better but
// rotates triangles to start at another corner.
func mayRotate(p *scene.Primitive) bool {
	return p.Mode == gltf.PrimitiveTriangles && p.Indices.Count%3 == 0 && (p.Recipe != nil || !gltfext.FixedOrder(p))
}

func (st *storage) rotatesTriangles(accessor int) bool {
	view := st.accessors[accessor].view
	return view != scene.None && st.views[view].compression != nil &&
		st.views[view].compression.Mode == meshopt.Triangles
}

// filled returns a block of elements that fill writes, with zeros between them.
func filled(format vertexfmt.Format, count, stride int, fill func(dst vertexfmt.Array)) block {
	return block{size: count * stride, fill: func(dst []byte) {
		if stride != format.Size() {
			clear(dst)
		}
		fill(vertexfmt.Array{Format: format, Count: count, Stride: stride, Data: dst})
	}}
}

// copied returns a block of the elements of src, which is its own memory where the layout is the same.
func copied(src *vertexfmt.Array, format vertexfmt.Format, stride int) block {
	if size := src.Count * stride; src.Format == format && src.Stride == stride && stride == format.Size() {
		return block{size: size, data: src.Data[:size]}
	}
	return filled(format, src.Count, stride, func(dst vertexfmt.Array) { vertexfmt.Convert(dst, *src) })
}
