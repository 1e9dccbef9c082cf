package raster

import (
	"sync"

	"github.com/scenebatch/scenebatch/internal/raw"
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
// They are numbered so that neighbours mostly lie close together, which need not be as they were listed.
func (o *Object) Triangle(i int) (a, b, c vec.F64) {
	world := affineOf(&o.Transform)
	a, b, c = o.Mesh.shape().corners(uint32(i))
	if world.handedness() < 0 {
		b, c = c, b
	}
	return world.point(a), world.point(b), world.point(c)
}

// Neighbours in a list mostly lie close together, so boxes around runs of them make a hierarchy without sorting.
const (
	leafTriangles = 16
	branches      = 4
)

// shape is the triangles of a mesh, under a hierarchy of boxes.
type shape struct {
	positions [][3]float32
	triangles [][3]uint32
	listedAs  []uint32 // nil unless the triangles had to be sorted
	levels    [][]box  // from the leaves up to a level of at most one box
}

type box struct{ low, high vec.F32 }

func newShape(positions []float32, indices []uint32) *shape {
	s := &shape{positions: raw.As[[3]float32](raw.Bytes(positions)), triangles: raw.As[[3]uint32](raw.Bytes(indices))}
	s.buildLevels()
	if s.scattered() {
		s.sort()
		s.buildLevels()
	}
	return s
}

func (s *shape) buildLevels() {
	level := make([]box, (len(s.triangles)+leafTriangles-1)/leafTriangles)
	for i := range level {
		from, to := s.leaf(i)
		level[i] = s.measure(s.triangles[from:to])
	}
	s.levels = [][]box{level}
	for len(level) > 1 {
		above := make([]box, (len(level)+branches-1)/branches)
		for i, b := range level {
			if parent := &above[i/branches]; i%branches == 0 {
				*parent = b
			} else {
				*parent = box{parent.low.Min(b.low), parent.high.Max(b.high)}
			}
		}
		level = above
		s.levels = append(s.levels, level)
	}
}

func (s *shape) measure(triangles [][3]uint32) box {
	low := vec.Load(&s.positions[triangles[0][0]])
	high := low
	for _, t := range triangles {
		a, b, c := vec.Load(&s.positions[t[0]]), vec.Load(&s.positions[t[1]]), vec.Load(&s.positions[t[2]])
		low = low.Min(a.Min(b).Min(c))
		high = high.Max(a.Max(b).Max(c))
	}
	return box{low, high}
}

// leaf returns the triangles [from, to) of a leaf.
func (s *shape) leaf(i int) (from, to int) {
	return i * leafTriangles, min((i+1)*leafTriangles, len(s.triangles))
}

func (s *shape) corners(triangle uint32) (a, b, c vec.F64) {
	t := &s.triangles[triangle]
	return vec.Widen(&s.positions[t[0]]), vec.Widen(&s.positions[t[1]]), vec.Widen(&s.positions[t[2]])
}

// walk visits, in order, the triangles of each leaf for which enter accepts all the boxes around it.
func (s *shape) walk(enter func(*box) bool, visit func(from, to int)) {
	s.descend(len(s.levels)-1, 0, enter, visit)
}

func (s *shape) descend(level, first int, enter func(*box) bool, visit func(from, to int)) {
	boxes := s.levels[level]
	for i := first; i < min(first+branches, len(boxes)); i++ {
		switch {
		case !enter(&boxes[i]):
		case level == 0:
			visit(s.leaf(i))
		default:
			s.descend(level-1, i*branches, enter, visit)
		}
	}
}
