package meshlet

import (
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
		bounds := [...]float32{
			m.Centre[0], m.Centre[1], m.Centre[2], m.Radius,
			m.Axis[0], m.Axis[1], m.Axis[2], m.Cutoff,
		}
		words = append(words, raw.Cast[uint32](bounds[:])...)
		words = append(words, m.FirstVertex, m.VertexCount, m.FirstTriangle, m.TriangleCount)
	}
	return raw.Bytes(append(append(words, s.Vertices...), s.Triangles...))
}
