// Package split cuts meshes into parts. Triangles that overlap in one plane stay together.
package split

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// Splitter holds the memory that one goroutine reuses from mesh to mesh.
type Splitter struct {
	divider geometry.Divider
	facets  geometry.Facets
	worker  meshprep.Worker
	indices []uint32
}

// Mesh is geometry that is ready to be cut, by any goroutine and for any placement.
type Mesh struct {
	geometry *scene.Geometry
	list     []uint32
	stacks   []uint32 // see [geometry.Facets.Stacks]
}

// Points returns the positions of g.
func Points(g *scene.Geometry) [][3]float32 { return raw.Cast[[3]float32](g.Positions()) }

// Open returns g ready to be cut.
func (s *Splitter) Open(g *scene.Geometry) *Mesh {
	m := &Mesh{geometry: g, list: meshdata.List(g)}
	if g.Corners() == 3 {
		s.facets.Set(m.list, Points(g))
		m.stacks = s.facets.Stacks()
	}
	return m
}

// Divide groups the elements of m, with its vertices at points, into parts of about a width that all fit.
func (s *Splitter) Divide(m *Mesh, points [][3]float32, width float64, fits func(*geometry.Part) bool) []geometry.Part {
	return s.divider.Divide(m.list, m.geometry.Corners(), points, m.stacks, width, fits)
}

// Extract returns some elements of m as geometry of their own. It sorts elements.
func (s *Splitter) Extract(m *Mesh, elements []uint32, keepOrder bool, options meshprep.Options) *scene.Geometry {
	slices.Sort(elements)
	corners := m.geometry.Corners()
	s.indices = s.indices[:0]
	for _, element := range elements {
		s.indices = append(s.indices, m.list[int(element)*corners:][:corners]...)
	}
	// So large a part has little border, and so keeps the whole's good order.
	const large = 8192
	return s.worker.Part(m.geometry, s.indices, keepOrder || len(elements) > large, options)
}

// For16Bits returns p as primitives with 16-bit indices, in its own order, or as it is if it cannot be cut.
func (s *Splitter) For16Bits(p scene.Primitive) []scene.Primitive {
	switch {
	case p.Recipe != nil:
	case p.VertexCount() <= arrays.MaxVertices16:
		if p.Indices != nil && p.Indices.Format.Size() == 4 {
			p.Geometry = new(*p.Geometry)
			p.Indices = scene.IndexAccessor(arrays.AppendIndices(nil, p.Indices.Array), p.VertexCount())
		}
	case p.Elements() > 0 && !gltfext.FixedOrder(&p):
		fits := func(part *geometry.Part) bool { return part.Vertices <= arrays.MaxVertices16 }
		mesh := s.Open(p.Geometry)
		var primitives []scene.Primitive
		for _, part := range s.Divide(mesh, Points(p.Geometry), math.Inf(1), fits) {
			p.Geometry = s.Extract(mesh, part.Elements, true, meshprep.Options{})
			primitives = append(primitives, p)
		}
		return primitives
	}
	return []scene.Primitive{p}
}
