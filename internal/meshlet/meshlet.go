// Package meshlet divides a triangle list into small, compact clusters for mesh
// shaders and cluster culling. It sees positions and indices, never a scene.
// Equal input gives equal meshlets on any number of CPUs.
//
// A k-d tree over the triangles' centres cuts a mesh into regions, which are built in parallel. A meshlet starts from
// the first free triangle in the tree's order and grows one vertex at a time, taking every triangle that the vertex
// completes. When no triangle shares an edge with it, as on flat-shaded meshes, it takes a nearby one from the tree.
//
// docs/meshlets.md describes the layout of [Set.Bytes].
package meshlet

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Limits bound the size of a meshlet. A field that is zero takes its default.
type Limits struct {
	Vertices  int // from 3 to MaxVertices
	Triangles int // from 1 to MaxTriangles
}

// The defaults suit the mesh shaders of most GPUs.
const (
	DefaultVertices  = 64
	DefaultTriangles = 124
	MaxVertices      = 256 // a triangle names its vertices in a byte each
	MaxTriangles     = 512
)

func (l Limits) orDefault() Limits {
	return Limits{cmp.Or(l.Vertices, DefaultVertices), cmp.Or(l.Triangles, DefaultTriangles)}
}

// Check returns an error if [Build] would refuse l.
func (l Limits) Check() error {
	l = l.orDefault()
	if l.Vertices < 3 || l.Vertices > MaxVertices || l.Triangles < 1 || l.Triangles > MaxTriangles {
		return fmt.Errorf("meshlets cannot have limits of %d vertices and %d triangles: "+
			"choose 3 to %d vertices and 1 to %d triangles", l.Vertices, l.Triangles, MaxVertices, MaxTriangles)
	}
	return nil
}

// Meshlet is one cluster. Its fields are those of the stored record, in order.
type Meshlet struct {
	Bounds
	FirstVertex, VertexCount     uint32 // in Set.Vertices
	FirstTriangle, TriangleCount uint32 // in Set.Triangles
}

// Set is the meshlets of one triangle list.
type Set struct {
	Limits    Limits
	Meshlets  []Meshlet
	Vertices  []uint32 // indices of the mesh's vertices
	Triangles []uint32 // a | b<<8 | c<<16, each counted from the meshlet's first vertex
}

// regionSize is the most triangles that one goroutine takes at a time. They fit
// its cache, yet make so many meshlets that those cut short at the rim are few.
const regionSize = 1 << 15

// Builders are pooled, since for a tiny mesh their memory costs more than the work.
var builders = sync.Pool{New: func() any { return new(builder) }}

// Build puts every triangle, degenerate or not, into exactly one meshlet, with its
// corners in their order. There are three position values for each vertex. If
// indices is nil, every three vertices are a triangle.
func Build(ctx context.Context, positions []float32, indices []uint32, limits Limits) (*Set, error) {
	if err := limits.Check(); err != nil {
		return nil, err
	}
	m, err := newMesh(positions, indices)
	if err != nil {
		return nil, err
	}
	items, box, err := m.items(ctx)
	if err != nil {
		return nil, err
	}
	regions := appendRegions(nil, items, box)
	parts := make([]Set, len(regions))
	err = parallel.For(ctx, len(regions), func(i int) error {
		b := builders.Get().(*builder)
		defer builders.Put(b)
		parts[i] = b.build(m, regions[i], limits.orDefault())
		return nil
	})
	if err != nil {
		return nil, err
	}
	return join(parts), nil
}

type mesh struct {
	positions [][3]float32
	triangles [][3]uint32
}

func newMesh(positions []float32, indices []uint32) (mesh, error) {
	if len(positions)%3 != 0 {
		return mesh{}, fmt.Errorf("meshlets: %d position values are not 3 for each vertex", len(positions))
	}
	if max(len(positions)/3, len(indices)) > math.MaxInt32 {
		return mesh{}, fmt.Errorf("meshlets: a mesh may have at most %d vertices and corners", math.MaxInt32)
	}
	if indices == nil {
		indices = make([]uint32, len(positions)/3)
		for i := range indices {
			indices[i] = uint32(i)
		}
	}
	if len(indices)%3 != 0 {
		return mesh{}, fmt.Errorf("meshlets: %d corners do not make whole triangles", len(indices))
	}
	return mesh{raw.Cast[[3]float32](positions), raw.Cast[[3]uint32](indices)}, nil
}

// items checks the triangles and returns them with the box of their centres.
func (m mesh) items(ctx context.Context) ([]item, box, error) {
	items := make([]item, len(m.triangles))
	err := parallel.For(ctx, (len(items)+regionSize-1)/regionSize, func(part int) error {
		for i := part * regionSize; i < min((part+1)*regionSize, len(items)); i++ {
			t := &m.triangles[i]
			if v := max(t[0], t[1], t[2]); v >= uint32(len(m.positions)) {
				return fmt.Errorf("meshlets: triangle %d has index %d, but there are %d vertices",
					i, v, len(m.positions))
			}
			// Summing thirds, rounded down, cannot overflow.
			third := func(v uint32) vec.F32 { return vec.Load(&m.positions[v]).Scale(0.3333333) }
			c := third(t[0]).Add(third(t[1])).Add(third(t[2]))
			if c.X*0+c.Y*0+c.Z*0 != 0 {
				return fmt.Errorf("meshlets: triangle %d has a position that is not finite", i)
			}
			it := &items[i]
			it.centre[0], it.centre[1], it.centre[2], it.triangle = c.X, c.Y, c.Z, uint32(i)
		}
		return nil
	})
	return items, boxOf(items), err
}

// join concatenates at least one part.
func join(parts []Set) *Set {
	s := &parts[0]
	if len(parts) == 1 {
		return s
	}
	var meshlets, vertices, triangles int
	for _, p := range parts {
		meshlets, vertices, triangles = meshlets+len(p.Meshlets), vertices+len(p.Vertices), triangles+len(p.Triangles)
	}
	s = &Set{s.Limits, make([]Meshlet, 0, meshlets), make([]uint32, 0, vertices), make([]uint32, 0, triangles)}
	for _, p := range parts {
		for _, m := range p.Meshlets {
			m.FirstVertex += uint32(len(s.Vertices))
			m.FirstTriangle += uint32(len(s.Triangles))
			s.Meshlets = append(s.Meshlets, m)
		}
		s.Vertices = append(s.Vertices, p.Vertices...)
		s.Triangles = append(s.Triangles, p.Triangles...)
	}
	return s
}
