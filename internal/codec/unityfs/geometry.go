package unityfs

import (
	"errors"
	"fmt"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// DecodeMesh returns a mesh with its geometry in Vertices and Indices, even if
// it was streamed or compressed. Its channels, submeshes, indices and blend
// shapes are all in range. Each object may be decoded once.
func DecodeMesh(o *Object) (*Mesh, error) {
	m, err := Decode[Mesh](o)
	if err != nil {
		return nil, err
	}
	switch {
	case m.IndexFormat != Index16 && m.IndexFormat != Index32:
		err = fmt.Errorf("index format %d is unknown", m.IndexFormat)
	case m.Compressed.Positions.Count > 0:
		err = m.decompress()
	case m.Stream.Size > 0:
		m.Vertices.Data, err = o.file.bundle.streamed(m.Stream)
		m.Stream = StreamingInfo{}
	}
	if err == nil {
		err = errors.Join(m.Vertices.check(), m.checkSubMeshes(), m.checkShapes())
	}
	if err != nil {
		return nil, fmt.Errorf("mesh %q: %w", m.Name, err)
	}
	return m, nil
}

func (b *Bundle) streamed(stream StreamingInfo) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.files[fileKey(stream.Path)]; f != nil {
		if data, ok := f.part(int64(stream.Offset), int64(stream.Size)); ok {
			return data, nil
		}
	}
	return nil, fmt.Errorf("its vertices, in %q, are not in the bundle", stream.Path)
}

// AppendIndices appends the vertex numbers of one of the mesh's submeshes.
func (m *Mesh) AppendIndices(dst []uint32, sub SubMesh) []uint32 {
	data := m.Indices[sub.FirstByte:][:int(sub.IndexCount)*m.IndexFormat.Size()]
	if m.IndexFormat == Index16 {
		return appendShifted(dst, raw.As[uint16](data), sub.BaseVertex)
	}
	return appendShifted(dst, raw.As[uint32](data), sub.BaseVertex)
}

func appendShifted[T uint16 | uint32](dst []uint32, indices []T, base uint32) []uint32 {
	start := len(dst)
	dst = append(dst, make([]uint32, len(indices))...)
	for i, index := range indices {
		dst[start+i] = uint32(index) + base
	}
	return dst
}

func (m *Mesh) checkSubMeshes() error {
	buffer := region{data: m.Indices}
	var indices []uint32
	for i, sub := range m.SubMeshes {
		if _, ok := buffer.part(int64(sub.FirstByte), int64(sub.IndexCount)*int64(m.IndexFormat.Size())); !ok {
			return fmt.Errorf("submesh %d lies outside the index buffer, or overlaps others", i)
		}
		indices = m.AppendIndices(indices[:0], sub)
		for _, index := range indices {
			if index >= m.Vertices.Count {
				return fmt.Errorf("submesh %d uses vertex %d of %d", i, index, m.Vertices.Count)
			}
		}
	}
	return nil
}

func (m *Mesh) checkShapes() error {
	data := &m.Shapes
	for _, channel := range data.Channels {
		end := int64(channel.FirstFrame) + int64(channel.FrameCount)
		if channel.FirstFrame < 0 || channel.FrameCount < 1 || end > int64(len(data.Shapes)) {
			return fmt.Errorf("blend shape %q lacks its frames", channel.Name)
		}
	}
	for _, shape := range data.Shapes {
		if int64(shape.First)+int64(shape.Count) > int64(len(data.Vertices)) {
			return errors.New("a blend shape lacks its vertices")
		}
	}
	for _, vertex := range data.Vertices {
		if vertex.Index >= m.Vertices.Count {
			return fmt.Errorf("a blend shape moves vertex %d of %d", vertex.Index, m.Vertices.Count)
		}
	}
	return nil
}
