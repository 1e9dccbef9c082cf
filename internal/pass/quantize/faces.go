package quantize

import (
	"context"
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
	smallest       int // the class of size from which on it has them all
}

// triangle is a face in its mesh's space.
type triangle struct {
	corners [3][3]float32
	size    int32 // a class of area: each holds triangles twice as large as the one before
}

// census counts faces by their class of size.
type census [sizeClasses]int

const sizeClasses = 64

// smallest returns the class from which on there are no more than some faces.
func (c *census) smallest(most int) int {
	for class := sizeClasses - 1; class >= 0; class-- {
		most -= c[class]
		if most < 0 {
			return class + 1
		}
	}
	return 0
}

// readLargest gives the surfaces their triangles from the smallest class of size on that leaves no more than
// maxFaces. That class is guessed from what has been counted so far, and a surface is read again if the guess was
// too high. So the result does not depend on the order.
func (p *planner) readLargest(ctx context.Context, surfaces []*surface, placements []placement) error {
	var (
		mu          sync.Mutex
		counts      census
		seen, total int
		guess       atomic.Int32
	)
	for _, s := range surfaces {
		total += s.geometry.Triangles() * len(placements[s.mesh].worlds)
	}
	side := func(s *surface) float64 { return leastFace * p.Result.Precision / placements[s.mesh].Stretch }
	err := parallel.ForWith(ctx, len(surfaces), func(reader *triangleReader, i int) error {
		s, times := surfaces[i], len(placements[surfaces[i].mesh].worlds)
		found := reader.read(s, side(s), int(guess.Load()))
		mu.Lock()
		defer mu.Unlock()
		for class, count := range found {
			counts[class] += count * times
		}
		seen += s.geometry.Triangles() * times
		const margin = 1.25
		guess.Store(int32(counts.smallest(int(maxFaces * min(margin*float64(seen)/float64(total), 1)))))
		return nil
	})
	if err != nil {
		return err
	}
	smallest := counts.smallest(maxFaces)
	return parallel.ForWith(ctx, len(surfaces), func(reader *triangleReader, i int) error {
		if s := surfaces[i]; s.smallest > smallest {
			reader.read(s, side(s), smallest)
		} else if s.smallest < smallest {
			s.triangles = slices.DeleteFunc(s.triangles, func(t triangle) bool { return int(t.size) < smallest })
		}
		return nil
	})
}

// indexFaces returns the faces that are searched for close surfaces.
func (p *planner) indexFaces(ctx context.Context, placements []placement) (*faceIndex, error) {
	surfaces, count := p.surfaces(placements), 0
	if err := p.readLargest(ctx, surfaces, placements); err != nil {
		return nil, err
	}
	for _, s := range surfaces {
		count += len(s.triangles) * len(placements[s.mesh].worlds)
	}
	faces := make([]face, 0, count)
	for _, s := range surfaces {
		for worlds := placements[s.mesh].worlds; len(worlds) > 0 && len(s.triangles) > 0; worlds = worlds[1:] {
			at := &instance{s, worlds[0], geometry.Mirrors(worlds[0])}
			for i := range s.triangles {
				faces = append(faces, face{instance: at, triangle: &s.triangles[i]})
			}
		}
	}
	return newFaceIndex(faces, p.Result.Precision/gapShare), nil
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

// read gives a surface its triangles from a class of size on, and counts those of all classes.
// Class 0 starts at half a square of some side.
func (r *triangleReader) read(s *surface, side float64, smallest int) (counts census) {
	g := s.geometry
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
	perUnit := 1 / (side * side * side * side) // areas are compared by their squares
	meshdata.WithFloats(g, attrib.Position, func(xyz []float32) {
		points := raw.Cast[[3]float32](xyz)
		for list := r.indices; len(list) >= 3; list = list[3:] {
			a, b, c := &points[list[0]], &points[list[1]], &points[list[2]]
			origin := vec.Widen(a)
			squared := vec.Widen(b).Sub(origin).Cross(vec.Widen(c).Sub(origin)).LenSqr() * perUnit
			if !(squared >= 1) {
				continue
			}
			size := min(powerOfTwo(squared)>>1, sizeClasses-1)
			counts[size]++
			if size >= smallest {
				r.triangles = append(r.triangles, triangle{corners: [3][3]float32{*a, *b, *c}, size: int32(size)})
			}
		}
	})
	s.triangles, s.smallest = slices.Clone(r.triangles), smallest
	return counts
}
