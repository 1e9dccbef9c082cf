package verify

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// runLength is the number of consecutive elements that share a bounding box.
const runLength = 128

// shape is geometry made ready for reading. Its elements are points, lines or triangles.
type shape struct {
	*scene.Geometry
	elements, corners int
	positions         *reader
	readers           []namedReader // the other attributes, and those of morph targets
	runs              []aabb.Box
	bounds            aabb.Box

	findCorners       sync.Once
	cornersByPosition map[vec][]corner
	findRepeats       sync.Once
	repeats           []bool
}

type namedReader struct {
	name, semantic string // they differ for a morph target
	*reader
}

// prepare loads and measures the geometry.
func (s *shape) prepare() {
	s.Geometry = s.Load(nil)
	s.elements, s.corners = s.Elements(), s.Corners()
	s.positions = newReader(s.Attributes.Get(attrib.Position))
	for _, a := range s.Attributes {
		if a.Semantic != attrib.Position {
			s.readers = append(s.readers, namedReader{a.Semantic, a.Semantic, newReader(a.Accessor)})
		}
	}
	for i, target := range s.Targets {
		for _, a := range target {
			name := fmt.Sprintf("%s of morph target %d", a.Semantic, i)
			s.readers = append(s.readers, namedReader{name, a.Semantic, newReader(a.Accessor)})
		}
	}
	s.runs = make([]aabb.Box, (s.elements+runLength-1)/runLength)
	s.bounds = aabb.Empty()
	for run := range s.runs {
		s.runs[run] = s.measure(s.run(run))
		s.bounds.Add(&s.runs[run])
	}
}

// run returns the elements [from, to) of a run.
func (s *shape) run(run int) (from, to int) {
	return run * runLength, min((run+1)*runLength, s.elements)
}

func (s *shape) measure(from, to int) aabb.Box {
	first, _, _ := s.vertices(from)
	low := s.positions.vec(first)
	high := low
	for i := from; i < to; i++ {
		a, b, c := s.vertices(i)
		p, q, r := s.positions.vec(a), s.positions.vec(b), s.positions.vec(c)
		low = vec{min(low.x, p.x, q.x, r.x), min(low.y, p.y, q.y, r.y), min(low.z, p.z, q.z, r.z)}
		high = vec{max(high.x, p.x, q.x, r.x), max(high.y, p.y, q.y, r.y), max(high.z, p.z, q.z, r.z)}
	}
	return aabb.Box{Min: mgl64.Vec3{low.x, low.y, low.z}, Max: mgl64.Vec3{high.x, high.y, high.z}}
}

// reader returns an attribute, or nil.
func (s *shape) reader(name string) *reader {
	for i := range s.readers {
		if s.readers[i].name == name {
			return s.readers[i].reader
		}
	}
	return nil
}

// vertices returns the corners of element i, by section 3.7.2.1 of the glTF
// specification. Points and lines repeat their last.
func (s *shape) vertices(i int) (a, b, c uint32) {
	switch s.Mode {
	case gltf.PrimitivePoints:
		return s.index(i), s.index(i), s.index(i)
	case gltf.PrimitiveLines:
		return s.index(2 * i), s.index(2*i + 1), s.index(2*i + 1)
	case gltf.PrimitiveLineStrip:
		return s.index(i), s.index(i + 1), s.index(i + 1)
	case gltf.PrimitiveLineLoop:
		return s.index(i), s.index((i + 1) % s.elements), s.index((i + 1) % s.elements)
	case gltf.PrimitiveTriangleStrip:
		return s.index(i + i&1), s.index(i + 1 - i&1), s.index(i + 2)
	case gltf.PrimitiveTriangleFan:
		return s.index(0), s.index(i + 1), s.index(i + 2)
	}
	return s.index(3 * i), s.index(3*i + 1), s.index(3*i + 2)
}

func (s *shape) index(i int) uint32 {
	indices := s.Indices
	switch {
	case indices == nil:
		return uint32(i)
	case indices.Format.Component == vertexfmt.Uint16:
		return uint32(binary.LittleEndian.Uint16(indices.Data[i*indices.Stride:]))
	case indices.Format.Component == vertexfmt.Uint32:
		return binary.LittleEndian.Uint32(indices.Data[i*indices.Stride:])
	}
	return uint32(indices.Data[i*indices.Stride])
}

// noun returns "point", "line" or "triangle".
func (s *shape) noun() string { return [...]string{"point", "line", "triangle"}[s.corners-1] }
