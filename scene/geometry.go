package scene

import (
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Geometry is the vertices and indices of a primitive. Primitives that differ
// only in material share one, so work that is keyed by its address is done once.
//
// It is held, or lazy: with a Recipe its accessors have their formats and counts
// but no data. Call [Geometry.Load] before reading any that may be lazy.
type Geometry struct {
	Mode       gltf.PrimitiveMode // the zero value is triangles
	Attributes Attributes
	Indices    *Accessor    // nil draws the vertices in order
	Targets    []Attributes // morph targets; never lazy
	Recipe     Recipe
}

// Recipe makes the data of lazy geometry. Its methods may be called concurrently.
type Recipe interface {
	// Bounds returns the exact bounds of the positions that Fill writes.
	Bounds() aabb.Box
	// Fill writes the elements of one attribute, in the format of its accessor.
	Fill(dst vertexfmt.Array, semantic string)
	// FillIndices writes the indices, in the format of their accessor.
	FillIndices(dst vertexfmt.Array)
}

// Load returns held geometry: g itself, or a copy whose data lies in *scratch,
// which grows as needed. The copy lasts until scratch is used again; pass nil to keep it.
func (g *Geometry) Load(scratch *[]byte) *Geometry {
	if g.Recipe == nil {
		return g
	}
	if scratch == nil {
		scratch = new([]byte)
	}
	*scratch = raw.Resize(*scratch, g.Size())
	free := *scratch
	place := func(lazy *Accessor) *Accessor {
		a := *lazy
		a.Data, free = free[:a.Count*a.Stride], free[a.Count*a.Stride:]
		if a.Stride != a.Format.Size() {
			clear(a.Data) // padding would show what scratch held before
		}
		return &a
	}
	held := &Geometry{Mode: g.Mode, Attributes: make(Attributes, len(g.Attributes)), Targets: g.Targets}
	for i, a := range g.Attributes {
		held.Attributes[i] = Attribute{a.Semantic, place(a.Accessor)}
		g.Recipe.Fill(held.Attributes[i].Array, a.Semantic)
	}
	held.Indices = place(g.Indices)
	g.Recipe.FillIndices(held.Indices.Array)
	return held
}

// Positions returns the x, y, z of each vertex, of held and lazy geometry alike.
// They must not be changed.
func (g *Geometry) Positions() []float32 {
	if g.Recipe == nil {
		return g.Attributes.Floats(attrib.Position)
	}
	positions := vertexfmt.NewArray(g.Attributes.Get(attrib.Position).Format, g.VertexCount())
	g.Recipe.Fill(positions, attrib.Position)
	return positions.Floats()
}

// Bounds returns the tight bounds of the positions.
func (g *Geometry) Bounds() aabb.Box {
	if g.Recipe != nil {
		return g.Recipe.Bounds()
	}
	return aabb.Of(g.Positions())
}

// VertexCount returns the number of vertices. Without positions there are none.
func (g *Geometry) VertexCount() int {
	if positions := g.Attributes.Get(attrib.Position); positions != nil {
		return positions.Count
	}
	return 0
}

// Size returns the bytes that the vertices, morph targets and indices take.
func (g *Geometry) Size() int {
	size := 0
	if g.Indices != nil {
		size = g.Indices.Count * g.Indices.Format.Size()
	}
	for _, attributes := range append([]Attributes{g.Attributes}, g.Targets...) {
		for _, a := range attributes {
			size += a.Count * a.Format.Stride()
		}
	}
	return size
}

// ListMode returns points, lines or triangles: what g's mode draws.
func (g *Geometry) ListMode() gltf.PrimitiveMode {
	switch g.Mode {
	case gltf.PrimitivePoints:
		return gltf.PrimitivePoints
	case gltf.PrimitiveLines, gltf.PrimitiveLineLoop, gltf.PrimitiveLineStrip:
		return gltf.PrimitiveLines
	}
	return gltf.PrimitiveTriangles
}

// Corners returns 1, 2 or 3: the vertices in each point, line or triangle.
func (g *Geometry) Corners() int {
	switch g.ListMode() {
	case gltf.PrimitivePoints:
		return 1
	case gltf.PrimitiveLines:
		return 2
	}
	return 3
}

// Elements returns the number of points, lines or triangles drawn.
func (g *Geometry) Elements() int {
	n := g.VertexCount()
	if g.Indices != nil && n > 0 {
		n = g.Indices.Count
	}
	switch {
	case n < g.Corners():
		return 0
	case g.Mode == g.ListMode():
		return n / g.Corners()
	case g.Mode == gltf.PrimitiveLineLoop:
		return n
	}
	return n - g.Corners() + 1
}

// Triangles returns Elements for triangles, and 0 for points and lines.
func (g *Geometry) Triangles() int {
	if g.Corners() < 3 {
		return 0
	}
	return g.Elements()
}

// AppendList appends to dst the indices of held geometry as a plain list of
// points, lines or triangles, with every triangle facing as it did.
func (g *Geometry) AppendList(dst []uint32) []uint32 {
	elements := g.Elements()
	if elements == 0 {
		return dst
	}
	if g.Mode == g.ListMode() {
		return g.appendIndices(dst)[:len(dst)+elements*g.Corners()]
	}
	path := g.appendIndices(nil)
	for i := range elements {
		switch g.Mode {
		case gltf.PrimitiveTriangleStrip:
			dst = append(dst, path[i], path[i+1+i%2], path[i+2-i%2])
		case gltf.PrimitiveTriangleFan:
			dst = append(dst, path[i+1], path[i+2], path[0])
		default:
			dst = append(dst, path[i], path[(i+1)%len(path)])
		}
	}
	return dst
}

func (g *Geometry) appendIndices(dst []uint32) []uint32 {
	if g.Indices != nil {
		return arrays.AppendIndices(dst, g.Indices.Array)
	}
	for i := range g.VertexCount() {
		dst = append(dst, uint32(i))
	}
	return dst
}

// Geometries returns each distinct geometry of s once, in order of first use.
func (s *Scene) Geometries() []*Geometry {
	var list []*Geometry
	seen := make(map[*Geometry]bool, len(s.Meshes))
	for i := range s.Meshes {
		for _, p := range s.Meshes[i].Primitives {
			if !seen[p.Geometry] {
				seen[p.Geometry] = true
				list = append(list, p.Geometry)
			}
		}
	}
	return list
}

// Bounds measures every geometry of s in parallel, and shared positions once.
func (s *Scene) Bounds() map[*Geometry]aabb.Box {
	geometries := s.Geometries()
	owners, first := make([]int, len(geometries)), make(map[*Accessor]int, len(geometries))
	for i, g := range slices.Backward(geometries) {
		first[g.Attributes.Get(attrib.Position)] = i
	}
	boxes := make([]aabb.Box, len(geometries))
	parallel.Ranges(len(geometries), 16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			owners[i] = first[geometries[i].Attributes.Get(attrib.Position)]
			if owners[i] == i {
				boxes[i] = geometries[i].Bounds()
			}
		}
	})
	bounds := make(map[*Geometry]aabb.Box, len(geometries))
	for i, g := range geometries {
		bounds[g] = boxes[owners[i]]
	}
	return bounds
}
