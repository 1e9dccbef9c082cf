package unity

import (
	"bytes"
	"math"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// A filler makes the data of one mesh after another in the same memory.
type filler struct {
	positions, values, mirrored []float32
	indices                     []uint32
	lazy                        []byte
	metric                      geometry.UVMetric
}

func (f *filler) fill(m *mesh, out *unityfs.Mesh) {
	positions := f.gather(&f.positions, m, unityfs.Position)
	f.store(out, unityfs.Position, positions)
	f.metric.SetSurface(geometry.Strided{Values: positions, Stride: 3}, f.fillSubMeshes(m, out, positions))

	out.UV0Metric, out.UV1Metric = 1, 1
	for channel := unityfs.Normal; channel < unityfs.BoneWeights; channel++ {
		if out.Vertices.Channels[channel].Dimension == 0 {
			continue
		}
		values := f.gather(&f.values, m, channel)
		f.store(out, channel, values)
		switch uvs := (geometry.Strided{Values: values, Stride: 2}); channel {
		case unityfs.UV0:
			out.UV0Metric = f.metric.Of(uvs)
		case unityfs.UV0 + 1:
			out.UV1Metric = f.metric.Of(uvs)
		}
	}
	if m.influences != nil {
		m.influences.fill(out, positions)
	}
}

// gather returns a channel's values for all parts, packed and still in glTF's space.
func (f *filler) gather(scratch *[]float32, m *mesh, channel unityfs.Channel) []float32 {
	semantic, dimension := semantics[channel], dimensionOf(channel)
	format := vertexfmt.Float(dimension)
	if len(m.parts) == 1 && m.parts[0].Recipe == nil {
		if a := m.parts[0].Attributes.Get(semantic); a.Format == format && a.Stride == format.Size() {
			return a.Floats()
		}
	}
	*scratch = raw.Resize(*scratch, dimension*int(m.Mesh.Vertices.Count))
	for _, p := range m.parts {
		values := (*scratch)[dimension*p.first:][:dimension*p.VertexCount()]
		dst := vertexfmt.FloatArray(values, dimension)
		switch a := p.Attributes.Get(semantic); {
		case a == nil && channel == unityfs.VertexColor:
			arrays.Fill(dst, []float32{1, 1, 1, 1})
		case a == nil:
			clear(values)
		case p.Recipe == nil:
			vertexfmt.Convert(dst, a.Array)
		case a.Format == format:
			p.Recipe.Fill(dst, semantic)
		default:
			made := f.lazyBuffer(a)
			p.Recipe.Fill(made, semantic)
			vertexfmt.Convert(dst, made)
		}
	}
	return *scratch
}

// lazyBuffer returns memory for the data of a lazy accessor.
func (f *filler) lazyBuffer(a *scene.Accessor) vertexfmt.Array {
	f.lazy = raw.Resize(f.lazy, a.Count*a.Stride)
	array := a.Array
	array.Data = f.lazy
	return array
}

func (f *filler) store(out *unityfs.Mesh, channel unityfs.Channel, values []float32) {
	dst, dimension := arrayOf(&out.Vertices, channel), dimensionOf(channel)
	if dst.Format.Component == vertexfmt.Float32 {
		mirror(raw.As[float32](dst.Data), dst.Stride/4, values, channel)
		return
	}
	f.mirrored = raw.Resize(f.mirrored, len(values))
	mirror(f.mirrored, dimension, values, channel)
	vertexfmt.Convert(dst, vertexfmt.FloatArray(f.mirrored, dimension))
	if channel == unityfs.Position {
		// Bounds must hold the positions as rounded.
		vertexfmt.Convert(vertexfmt.FloatArray(f.mirrored, dimension), dst)
		mirror(f.mirrored, dimension, f.mirrored, channel)
	}
}

// fillSubMeshes writes the indices and all bounds, and returns the indices of the triangles.
func (f *filler) fillSubMeshes(m *mesh, out *unityfs.Mesh, positions []float32) []uint32 {
	if out.Vertices.Channels[unityfs.Position].Format != unityfs.Float32 {
		positions = f.mirrored
	}
	f.indices = f.indices[:0]
	subs, whole := out.SubMeshes, aabb.Empty()
	for _, d := range m.draws {
		start := len(f.indices)
		f.appendIndices(d)
		indices := f.indices[start:]
		if dst := out.Indices[subs[0].FirstByte:]; out.IndexFormat == unityfs.Index16 {
			storeIndices(raw.As[uint16](dst), indices, d.Corners())
		} else {
			storeIndices(raw.As[uint32](dst), indices, d.Corners())
		}
		if len(d.ranges) == 0 {
			f.measure(&subs[0], &whole, positions, indices)
		}
		for i, r := range d.ranges {
			first := d.firstVertex + r.FirstVertex
			setExtent(&subs[i], &whole, first, r.Vertices, aabb.Of(positions[3*first:][:3*r.Vertices]))
		}
		subs = subs[max(1, len(d.ranges)):]
		if d.Corners() < 3 {
			f.indices = f.indices[:start]
		}
	}
	out.Bounds = mirrorBox(whole)
	return f.indices
}

func (f *filler) appendIndices(d draw) {
	start := len(f.indices)
	if d.Recipe == nil {
		f.indices = d.AppendList(f.indices)
	} else {
		made := scene.Accessor{Array: f.lazyBuffer(d.Indices)}
		d.Recipe.FillIndices(made.Array)
		f.indices = arrays.AppendIndices(f.indices, made.Array)
	}
	if base := uint32(d.firstVertex); base > 0 {
		for i := range f.indices[start:] {
			f.indices[start+i] += base
		}
	}
}

func storeIndices[T uint16 | uint32](dst []T, indices []uint32, corners int) {
	if corners == 3 {
		mirrorTriangles(dst, indices)
		return
	}
	for i, index := range indices {
		dst[i] = T(index)
	}
}

// measure finds the extent of a submesh, which may skip vertices that others use.
func (f *filler) measure(sub *unityfs.SubMesh, whole *aabb.Box, positions []float32, indices []uint32) {
	if len(indices) == 0 {
		return
	}
	first, last := span(indices)
	var box aabb.Box
	if count := last - first + 1; count <= len(indices) && f.usesAll(indices, first, count) {
		box = aabb.Of(positions[3*first:][:3*count])
	} else {
		f.values = raw.Resize(f.values, 3*len(indices))
		arrays.Gather(vertexfmt.FloatArray(f.values, 3), vertexfmt.FloatArray(positions, 3), indices)
		box = aabb.Of(f.values)
	}
	setExtent(sub, whole, first, last-first+1, box)
}

func (f *filler) usesAll(indices []uint32, first, count int) bool {
	f.lazy = raw.Resize(f.lazy, count)
	used := f.lazy
	clear(used)
	for _, index := range indices {
		used[int(index)-first] = 1
	}
	return bytes.IndexByte(used, 0) < 0
}

// span returns the lowest and the highest of some indices.
func span(indices []uint32) (first, last int) {
	low, high := uint32(math.MaxUint32), uint32(0)
	for _, index := range indices {
		low, high = min(low, index), max(high, index)
	}
	return int(low), int(high)
}

func setExtent(sub *unityfs.SubMesh, whole *aabb.Box, first, count int, box aabb.Box) {
	sub.FirstVertex, sub.VertexCount, sub.Bounds = uint32(first), uint32(count), mirrorBox(box)
	whole.Add(&box)
}

func mirrorBox(box aabb.Box) (mirrored unityfs.AABB) {
	if box.IsEmpty() {
		return mirrored
	}
	centre, size := box.Centre(), box.Size()
	centre[0] = 0 - centre[0]
	for axis := range 3 {
		mirrored.Center[axis], mirrored.Extent[axis] = float32(centre[axis]), float32(size[axis]/2)
	}
	return mirrored
}
