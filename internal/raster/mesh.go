package raster

import (
	"math"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// Mesh is a list of triangles, anticlockwise from the front.
type Mesh struct {
	shape      func() *shape
	attributes func() *Attributes
}

// Attributes are packed values for each vertex. Any may be nil.
type Attributes struct {
	Normals    []float32 // without them triangles are flat
	Tangents   []float32 // of four components; without them they follow the normal map's coordinates
	Colors     []float32
	ColorWidth int         // 3 or 4
	UVs        [][]float32 // by set
}

// NewMesh calls triangles once the mesh is in view, and attributes once it is seen. Indices must be in range.
func NewMesh(triangles func() (positions []float32, indices []uint32), attributes func() *Attributes) *Mesh {
	return &Mesh{
		shape:      sync.OnceValue(func() *shape { return newShape(triangles()) }),
		attributes: sync.OnceValue(attributes),
	}
}

// Triangles returns how many there are.
func (m *Mesh) Triangles() int { return len(m.shape().triangles) }

// Triangle returns the corners of one of o's triangles in world space, anticlockwise from the front.
func (o *Object) Triangle(i int) (a, b, c vec.F64) {
	world := affineOf(&o.Transform)
	a, b, c = o.Mesh.shape().corners(uint32(i))
	if world.handedness() < 0 {
		b, c = c, b
	}
	return world.point(a), world.point(b), world.point(c)
}

// Texels returns how many texels one of o's triangles covers in the map where they are fewest.
// It is 0 without a map.
func (o *Object) Texels(triangle int) float64 {
	m := o.Material
	var counts []float64
	for _, t := range [...]*Texture{m.ColorMap, m.EmissionMap, m.MetalRoughnessMap, m.NormalMap, m.OcclusionMap} {
		if t == nil {
			continue
		}
		u, v := t.coordinates(o.Mesh.attributes(), &o.Mesh.shape().triangles[triangle])
		area := math.Abs((u[1]-u[0])*(v[2]-v[0])-(u[2]-u[0])*(v[1]-v[0])) / 2
		counts = append(counts, area*float64(t.Image.Width*t.Image.Height))
	}
	if counts == nil {
		return 0
	}
	return slices.Min(counts)
}
