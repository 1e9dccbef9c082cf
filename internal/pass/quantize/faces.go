package quantize

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// maxFaces bounds the search for close surfaces. A level that draws more is searched by its largest.
	maxFaces = 1 << 18
	// leastFace is the side, in precisions, of the smallest triangle that counts as a surface.
	leastFace = 10
)

// face is a triangle as it is drawn in one place. There are many, so its corners are worked out when needed.
type face struct {
	*instance
	*triangle
	normal vec.F64 // of unit length, towards the front
	offset float64 // of its plane from the origin
}

func (f *face) inWorld() geometry.Triangle {
	t := geometry.TriangleOf(&f.corners[0], &f.corners[1], &f.corners[2])
	t.Transform(f.world, f.mirrored)
	return t
}

// instance is a surface in one place.
type instance struct {
	*surface
	world    *mgl64.Mat4
	mirrored bool
}

// surface is what the faces of one primitive have in common.
type surface struct {
	geometry       *scene.Geometry
	mesh, material int
	doubleSided    bool
	plain          bool // the material alone says how it looks
	triangles      []triangle
}

// triangle is a face in its mesh's space.
type triangle struct {
	corners [3][3]float32
	size    int32 // a class of area: each holds triangles twice as large as the one before
	owner   int32 // the number of its surface
}

// selection keeps the triangles from the smallest class of size on that leaves no more than maxFaces.
// That class does not depend on the order in which surfaces are added.
type selection struct {
	sync.Mutex
	counts    [sizeClasses]int
	smallest  atomic.Int32
	faces     int
	triangles []triangle // those of a surface lie together
}

const sizeClasses = 64

// add offers the triangles of a surface that is drawn some times.
func (s *selection) add(owner int, triangles []triangle, times int) {
	s.Lock()
	defer s.Unlock()
	smallest := s.smallest.Load()
	for i := range triangles {
		if size := triangles[i].size; size >= smallest {
			s.counts[size] += times
			s.faces += times
		}
	}
	for ; s.faces > maxFaces; smallest++ {
		s.faces -= s.counts[smallest]
	}
	if smallest > s.smallest.Load() {
		s.smallest.Store(smallest)
		s.triangles = slices.DeleteFunc(s.triangles, func(t triangle) bool { return t.size < smallest })
	}
	for i := range triangles {
		if triangles[i].size >= smallest {
			triangles[i].owner = int32(owner)
			s.triangles = append(s.triangles, triangles[i])
		}
	}
}

// indexFaces returns the faces that are searched for close surfaces.
func (p *planner) indexFaces(ctx context.Context, placements []placement) (*faceIndex, error) {
	surfaces, total := p.surfaces(placements), 0
	for _, s := range surfaces {
		total += s.geometry.Triangles()
	}
	largest := selection{triangles: make([]triangle, 0, min(total, maxFaces))}
	err := parallel.ForWith(ctx, len(surfaces), func(reader *triangleReader, i int) error {
		at := &placements[surfaces[i].mesh]
		found := reader.read(surfaces[i].geometry, leastFace*p.Result.Precision/at.Stretch, largest.smallest.Load())
		largest.add(i, found, len(at.worlds))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range largest.triangles {
		s := surfaces[largest.triangles[i].owner]
		s.triangles = largest.triangles[i-len(s.triangles) : i+1]
	}
	index := newFaceIndex(largest.faces, p.Result.Precision/gapShare)
	for _, s := range surfaces {
		for worlds := placements[s.mesh].worlds; len(worlds) > 0 && len(s.triangles) > 0; worlds = worlds[1:] {
			at := &instance{s, worlds[0], geometry.Mirrors(worlds[0])}
			for i := range s.triangles {
				index.add(face{instance: at, triangle: &s.triangles[i]})
			}
		}
	}
	index.sort()
	return index, nil
}

// surfaces lists the primitives whose triangles are drawn in a known place.
func (p *planner) surfaces(placements []placement) (list []*surface) {
	for m, mesh := range p.source.Meshes {
		for _, primitive := range mesh.Primitives {
			if len(placements[m].worlds) == 0 || primitive.Triangles() == 0 {
				continue
			}
			view := p.material(primitive.Material)
			list = append(list, &surface{
				geometry: primitive.Geometry, mesh: m, material: primitive.Material, doubleSided: view.DoubleSided,
				plain: len(view.Slots) == 0 && primitive.Attributes.Get(attrib.Color0) == nil,
			})
		}
	}
	return list
}

// triangleReader is the memory in which one goroutine reads geometry after geometry.
type triangleReader struct {
	narrow    []byte
	indices   []uint32
	triangles []triangle
}

// read returns the triangles of g from a class of size on. Class 0 starts at half a square of some side.
func (r *triangleReader) read(g *scene.Geometry, side float64, smallest int32) []triangle {
	if g.Recipe == nil {
		r.indices = g.AppendList(r.indices[:0])
	} else {
		indices := *g.Indices
		r.narrow = raw.Resize(r.narrow, indices.Count*indices.Stride)
		indices.Data = r.narrow
		g.Recipe.FillIndices(indices.Array)
		r.indices = arrays.AppendIndices(r.indices[:0], indices.Array)
	}
	r.triangles = r.triangles[:0]
	unit := side * side * side * side // areas are compared by their squares
	least := math.Ldexp(unit, 2*int(smallest))
	meshdata.WithFloats(g, attrib.Position, func(xyz []float32) {
		points := raw.Cast[[3]float32](xyz)
		for list := r.indices; len(list) >= 3; list = list[3:] {
			a, b, c := &points[list[0]], &points[list[1]], &points[list[2]]
			origin := vec.Widen(a)
			normal := vec.Widen(b).Sub(origin).Cross(vec.Widen(c).Sub(origin))
			if squared := normal.LenSqr(); squared >= least {
				size := min(max(powerOfTwo(squared/unit)/2, 0), sizeClasses-1)
				r.triangles = append(r.triangles, triangle{corners: [3][3]float32{*a, *b, *c}, size: int32(size)})
			}
		}
	})
	return r.triangles
}
