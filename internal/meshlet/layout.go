package meshlet

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

const (
	magic   = 'M' | 'L'<<8 | 'E'<<16 | 'T'<<24
	version = 1

	// Sizes in 32-bit words. Both keep the records aligned to 16 bytes.
	headerWords = 8
	recordWords = 12
)

// Bytes returns s as one flat buffer that a GPU can take as it is.
func (s *Set) Bytes() []byte {
	words := make([]uint32, 0, headerWords+recordWords*len(s.Meshlets)+len(s.Vertices)+len(s.Triangles))
	words = append(words, magic, version, uint32(s.Limits.Vertices), uint32(s.Limits.Triangles),
		uint32(len(s.Meshlets)), uint32(len(s.Vertices)), uint32(len(s.Triangles)), 0)
	for _, m := range s.Meshlets {
		for _, f := range [...]float32{m.Centre[0], m.Centre[1], m.Centre[2], m.Radius, m.Axis[0], m.Axis[1], m.Axis[2], m.Cutoff} {
			words = append(words, math.Float32bits(f))
		}
		words = append(words, m.FirstVertex, m.VertexCount, m.FirstTriangle, m.TriangleCount)
	}
	return raw.Bytes(append(append(words, s.Vertices...), s.Triangles...))
}

// Decode reads what [Set.Bytes] wrote for a mesh of vertexCount vertices, and
// checks that every index is in range. The result may share memory with data.
func Decode(data []byte, vertexCount int) (*Set, error) {
	words := raw.As[uint32](data)
	if len(words) < headerWords || words[0] != magic {
		return nil, errors.New("meshlets: the data does not start with a meshlet header")
	}
	if words[1] != version {
		return nil, fmt.Errorf("meshlets: the data has version %d, but this release reads version %d", words[1], version)
	}
	records, vertices, triangles := recordWords*uint64(words[4]), uint64(words[5]), uint64(words[6])
	if size := 4 * (headerWords + records + vertices + triangles); size != uint64(len(data)) {
		return nil, fmt.Errorf("meshlets: the header describes %d bytes, but there are %d", size, len(data))
	}
	body := words[headerWords:]
	s := &Set{Limits: Limits{int(words[2]), int(words[3])}, Vertices: body[records:][:vertices:vertices], Triangles: body[records+vertices:]}
	s.Meshlets = slices.Grow(s.Meshlets, int(words[4]))
	for w := range slices.Chunk(body[:records], recordWords) {
		f := raw.Cast[float32](w)
		s.Meshlets = append(s.Meshlets, Meshlet{Bounds{[3]float32(f), f[3], [3]float32(f[4:]), f[7]}, w[8], w[9], w[10], w[11]})
	}
	if err := s.check(vertexCount); err != nil {
		return nil, err
	}
	return s, nil
}

// check requires the meshlets to cover both arrays in order and within the limits.
func (s *Set) check(vertexCount int) error {
	if err := s.Limits.Check(); err != nil {
		return err
	}
	var vertices, triangles int
	for i, m := range s.Meshlets {
		if m.FirstVertex != uint32(vertices) || m.VertexCount > uint32(min(s.Limits.Vertices, len(s.Vertices)-vertices)) ||
			m.FirstTriangle != uint32(triangles) || m.TriangleCount > uint32(min(s.Limits.Triangles, len(s.Triangles)-triangles)) {
			return fmt.Errorf("meshlets: meshlet %d is too large or out of place", i)
		}
		for _, t := range s.Triangles[triangles:][:m.TriangleCount] {
			if max(t&0xff, t>>8&0xff, t>>16) >= m.VertexCount {
				return fmt.Errorf("meshlets: a triangle of meshlet %d names a vertex beyond its %d", i, m.VertexCount)
			}
		}
		vertices, triangles = vertices+int(m.VertexCount), triangles+int(m.TriangleCount)
	}
	if vertices != len(s.Vertices) || triangles != len(s.Triangles) {
		return errors.New("meshlets: some vertices or triangles are in no meshlet")
	}
	if i := slices.IndexFunc(s.Vertices, func(v uint32) bool { return int64(v) >= int64(vertexCount) }); i >= 0 {
		return fmt.Errorf("meshlets: a meshlet has vertex %d, but the mesh has %d vertices", s.Vertices[i], vertexCount)
	}
	return nil
}
