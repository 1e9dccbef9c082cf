package meshlet

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Decode reads what [Set.Bytes] wrote for a mesh of vertexCount vertices, and
// checks that every index is in range. The result may share memory with data.
func Decode(data []byte, vertexCount int) (*Set, error) {
	words := raw.As[uint32](data)
	if len(words) < headerWords || words[0] != magic {
		return nil, errors.New("meshlets: the data does not start with a meshlet header")
	}
	if words[1] != version {
		return nil, fmt.Errorf("meshlets: the data has version %d, but this release reads version %d",
			words[1], version)
	}
	records, vertices, triangles := recordWords*uint64(words[4]), uint64(words[5]), uint64(words[6])
	if size := 4 * (headerWords + records + vertices + triangles); size != uint64(len(data)) {
		return nil, fmt.Errorf("meshlets: the header describes %d bytes, but there are %d", size, len(data))
	}
	body := words[headerWords:]
	s := &Set{Limits: Limits{int(words[2]), int(words[3])}}
	s.Vertices, s.Triangles = body[records:][:vertices:vertices], body[records+vertices:]
	s.Meshlets = slices.Grow(s.Meshlets, int(words[4]))
	for w := range slices.Chunk(body[:records], recordWords) {
		f := raw.Cast[float32](w)
		bounds := Bounds{[3]float32(f), f[3], [3]float32(f[4:]), f[7]}
		s.Meshlets = append(s.Meshlets, Meshlet{bounds, w[8], w[9], w[10], w[11]})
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
		if m.FirstVertex != uint32(vertices) ||
			m.VertexCount > uint32(min(s.Limits.Vertices, len(s.Vertices)-vertices)) ||
			m.FirstTriangle != uint32(triangles) ||
			m.TriangleCount > uint32(min(s.Limits.Triangles, len(s.Triangles)-triangles)) {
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

// Indices returns the triangles as a plain list, in which those of a meshlet
// start at index 3 × FirstTriangle.
func (s *Set) Indices() []uint32 {
	indices := make([]uint32, 0, 3*len(s.Triangles))
	for _, m := range s.Meshlets {
		vertices := s.Vertices[m.FirstVertex:]
		for _, t := range s.Triangles[m.FirstTriangle:][:m.TriangleCount] {
			indices = append(indices, vertices[t&0xff], vertices[t>>8&0xff], vertices[t>>16])
		}
	}
	return indices
}

// FacesAway reports whether an eye is certain to see only the backs of the
// triangles, taking counter-clockwise ones to face it.
func (b Bounds) FacesAway(eye [3]float32) bool {
	view := vec.Load(&b.Centre).Sub(vec.Load(&eye))
	distance := math.Sqrt(view.F64().LenSqr())
	return view.Dot(vec.Load(&b.Axis)) > b.Cutoff*float32(distance)+b.Radius
}
