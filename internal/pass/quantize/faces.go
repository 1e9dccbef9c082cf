package quantize

import (
	"context"
	"math"
	"slices"
	"sync"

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
}

// histogram finds the smallest class of size from which on there are no more than maxFaces.
// The result does not depend on the order in which surfaces are added.
type histogram struct {
	sync.Mutex
	counts   [sizeClasses]int
	smallest int32
}

const sizeClasses = 64

// add counts triangles that are each drawn some times, and returns the smallest class that is still wanted.
func (h *histogram) add(triangles []triangle, times int) int32 {
	h.Lock()
	defer h.Unlock()
	for i := range triangles {
		h.counts[triangles[i].size] += times
	}
	total := 0
	for size := int32(sizeClasses - 1); size >= h.smallest; size-- {
		total += h.counts[size]
		if total > maxFaces {
			h.smallest = size + 1
		}
	}
	return h.smallest
}

// indexFaces returns the faces that are searched for close surfaces.
func (p *planner) indexFaces(ctx context.Context, placements []placement) (*faceIndex, error) {
	surfaces := p.surfaces(placements)
	var sizes histogram
	err := parallel.ForWith(ctx, len(surfaces), func(reader *triangleReader, i int) error {
		s, at := surfaces[i], &placements[surfaces[i].mesh]
		found := reader.read(s.geometry, leastFace*p.Result.Precision/at.Stretch, sizes.add(nil, 0))
		smallest := sizes.add(found, len(at.worlds))
		s.triangles = slices.Clone(slices.DeleteFunc(found, func(t triangle) bool { return t.size < smallest }))
		return nil
	})
	if err != nil {
		return nil, err
	}
	count := 0
	for _, n := range sizes.counts[sizes.smallest:] {
		count += n
	}
	index := newFaceIndex(count, p.Result.Precision/gapShare)
	for _, s := range surfaces {
		s.triangles = slices.DeleteFunc(s.triangles, func(t triangle) bool { return t.size < sizes.smallest })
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
				r.triangles = append(r.triangles, triangle{[3][3]float32{*a, *b, *c}, int32(size)})
			}
		}
	})
	return r.triangles
}
