package quantize

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// maxFaces bounds the search for close surfaces. A level that draws more is searched by its largest.
	maxFaces = 1 << 18
	// leastFace is the side, in precisions, of the smallest triangle that counts as a surface.
	leastFace = 10
)

// face is a triangle in the world.
type face struct {
	corners [3]vec
	normal  vec // of unit length, towards the front
	*surface
	triangle *triangle
	world    *mgl64.Mat4
}

// surface is what the faces of one primitive have in common.
type surface struct {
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

// census finds the smallest class of size from which on there are no more than maxFaces.
// The result does not depend on the order in which surfaces are added.
type census struct {
	sync.Mutex
	counts   [sizeClasses]int
	smallest int32
}

const sizeClasses = 64

// add counts triangles that are each drawn some times, and returns the smallest class that is still wanted.
func (c *census) add(triangles []triangle, times int) int32 {
	c.Lock()
	defer c.Unlock()
	for i := range triangles {
		c.counts[triangles[i].size] += times
	}
	total := 0
	for size := int32(sizeClasses - 1); size >= c.smallest; size-- {
		if total += c.counts[size]; total > maxFaces {
			c.smallest = size + 1
		}
	}
	return c.smallest
}

// largestFaces returns the faces that are searched for close surfaces.
func (p *planner) largestFaces(ctx context.Context, placements []placement) ([]face, error) {
	surfaces := p.surfaces(placements)
	var sizes census
	err := parallel.ForWith(ctx, len(surfaces), func(reader *triangleReader, i int) error {
		s, at := surfaces[i].surface, &placements[surfaces[i].mesh]
		found := reader.read(surfaces[i].geometry, leastFace*p.Result.Precision/at.Stretch, sizes.add(nil, 0))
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
	faces := make([]face, 0, count)
	for _, s := range surfaces {
		s.triangles = slices.DeleteFunc(s.triangles, func(t triangle) bool { return t.size < sizes.smallest })
		for worlds := placements[s.mesh].worlds; len(worlds) > 0 && len(s.triangles) > 0; worlds = worlds[1:] {
			faces = s.appendFaces(faces, worlds[0])
		}
	}
	return faces, nil
}

type shapedSurface struct {
	*surface
	geometry *scene.Geometry
}

// surfaces lists the primitives whose triangles are drawn in a known place.
func (p *planner) surfaces(placements []placement) (list []shapedSurface) {
	doubleSided, textured := map[int]bool{}, map[int]bool{}
	for i, material := range p.source.Materials {
		doubleSided[i], textured[i] = material.Get("doubleSided").Bool(), len(material.Slots()) > 0
	}
	for m, mesh := range p.source.Meshes {
		for _, primitive := range mesh.Primitives {
			if len(placements[m].worlds) == 0 || primitive.Triangles() == 0 {
				continue
			}
			s := &surface{mesh: m, material: primitive.Material, doubleSided: doubleSided[primitive.Material]}
			s.plain = !textured[s.material] && primitive.Attributes.Get(attrib.Color0) == nil
			list = append(list, shapedSurface{s, primitive.Geometry})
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
			normal := widen(b[:]).sub(widen(a[:])).cross(widen(c[:]).sub(widen(a[:])))
			if squared := normal.dot(normal); squared >= least {
				size := min(max(powerOfTwo(squared/unit)/2, 0), sizeClasses-1)
				r.triangles = append(r.triangles, triangle{[3][3]float32{*a, *b, *c}, int32(size)})
			}
		}
	})
	return r.triangles
}

func (s *surface) appendFaces(faces []face, m *mgl64.Mat4) []face {
	x, y, z := vec{m[0], m[1], m[2]}, vec{m[4], m[5], m[6]}, vec{m[8], m[9], m[10]}
	origin, mirrored := vec{m[12], m[13], m[14]}, x.dot(y.cross(z)) < 0
	for i := range s.triangles {
		f := face{surface: s, triangle: &s.triangles[i], world: m}
		for k, corner := range s.triangles[i].corners {
			p := widen(corner[:])
			f.corners[k] = x.times(p.x).add(y.times(p.y)).add(z.times(p.z)).add(origin)
		}
		if mirrored {
			f.corners[1], f.corners[2] = f.corners[2], f.corners[1]
		}
		normal := f.corners[1].sub(f.corners[0]).cross(f.corners[2].sub(f.corners[0]))
		if length := math.Sqrt(normal.dot(normal)); length > 0 && length <= math.MaxFloat64 {
			f.normal = normal.times(1 / length)
			faces = append(faces, f)
		}
	}
	return faces
}
