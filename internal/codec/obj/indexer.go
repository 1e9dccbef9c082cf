package obj

import (
	"slices"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// An indexer sorts elements into primitives, and gives equal corners one vertex.
// It needs no hashing: the few vertices that share a position are chained, and
// the position finds the newest, so memory is visited in the file's own order.
type indexer struct {
	pool     *pool
	smoother *smoother // nil until it is needed
	model    Model

	part      Part // as the statements so far have set it
	builderOf map[Part]uint32
	builders  []*builder
	libraries map[string]bool

	newest []uint32 // for each position, a vertex; 0 is none
	blocks []*[blockSize]vertex
	count  uint32 // of vertices, with the unused first
}

// blockSize is how many vertices are allocated at a time. Their number is not
// known ahead, and blocks spare the copying that a growing slice would need.
const blockSize = 1 << 12

// grain is how many items of a cheap loop are worth handing to another CPU.
const grain = 1 << 15

type vertex struct {
	corner
	builder uint32
	index   uint32 // within its primitive
	older   uint32 // the vertex before it with the same position
}

// maxChain bounds the search for a vertex, so that the tip of a cone does not
// take quadratic time. Past it, a vertex may be stored twice.
const maxChain = 16

// A builder is a primitive whose vertices have not been gathered yet.
type builder struct {
	Part
	runs               [][]uint32
	vertices           uint32
	hasUVs, hasNormals bool
	lacksNormals       atomic.Bool
}

func newIndexer(p *pool) *indexer {
	return &indexer{
		pool:      p,
		builderOf: map[Part]uint32{},
		libraries: map[string]bool{},
		newest:    make([]uint32, len(p.positions)),
		count:     1,
	}
}

// add takes the next chunk's elements.
func (x *indexer) add(e *elements) error {
	if uint64(x.count)+uint64(len(e.corners)) > maxVertices {
		return errTooLarge
	}
	corners, weighted, indices := e.corners, e.weighted, make([]uint32, len(e.corners))
	for _, step := range e.steps {
		switch n := step.corners; step.keyword {
		case objectKeyword:
			x.part.Object, x.part.Group = step.name, ""
		case groupKeyword:
			x.part.Group = step.name
		case materialKeyword:
			x.part.Material = step.name
		case libraryKeyword:
			x.addLibraries(step.name)
		case freeFormKeyword:
			x.model.FreeForms++
		case faceKeyword:
			if step.name != "" {
				x.smooth(step.name, corners[:n], weighted[:n])
				weighted = weighted[n:]
			}
			x.part.Mode = step.mode
			x.addRun(indices[:n:n], corners[:n])
			corners, indices = corners[n:], indices[n:]
		}
	}
	return nil
}

func (x *indexer) addLibraries(list string) {
	for _, name := range fileNames(list) {
		if name != "" && !x.libraries[name] {
			x.libraries[name] = true
			x.model.Libraries = append(x.model.Libraries, name)
		}
	}
}

func (x *indexer) smooth(group string, corners []corner, weighted [][3]float32) {
	if x.smoother == nil {
		x.smoother = newSmoother(len(x.pool.positions))
	}
	x.smoother.add(group, corners, weighted, uint32(len(x.pool.normals)))
}

// addRun adds corners to the current part, and keeps their indices in dst.
func (x *indexer) addRun(dst []uint32, corners []corner) {
	id, known := x.builderOf[x.part]
	if !known {
		id = uint32(len(x.builders))
		x.builderOf[x.part] = id
		x.builders = append(x.builders, &builder{Part: x.part})
	}
	d := x.builders[id]
	d.runs = append(d.runs, dst)
	for i, c := range corners {
		v := x.find(c, id)
		if v == nil {
			v = x.create(c, id)
		}
		dst[i] = v.index
	}
}

func (x *indexer) vertex(i uint32) *vertex { return &x.blocks[i/blockSize][i%blockSize] }

func (x *indexer) find(c corner, builder uint32) *vertex {
	for i, left := x.newest[c.position], maxChain; i != 0 && left > 0; left-- {
		v := x.vertex(i)
		if v.uv == c.uv && v.normal == c.normal && v.builder == builder {
			return v
		}
		i = v.older
	}
	return nil
}

func (x *indexer) create(c corner, builder uint32) *vertex {
	if int(x.count/blockSize) == len(x.blocks) {
		x.blocks = append(x.blocks, new([blockSize]vertex))
	}
	d, v := x.builders[builder], x.vertex(x.count)
	*v = vertex{corner: c, builder: builder, index: d.vertices, older: x.newest[c.position]}
	x.newest[c.position] = x.count
	x.count++
	d.vertices++
	d.hasUVs = d.hasUVs || c.uv != absent
	d.hasNormals = d.hasNormals || c.normal != absent
	return v
}

// addPointCloud makes a point of every position.
func (x *indexer) addPointCloud() {
	corners := make([]corner, len(x.pool.positions))
	for i := range corners {
		corners[i] = corner{uint32(i), absent, absent}
	}
	x.part.Mode = Points
	x.addRun(make([]uint32, len(corners)), corners)
}

func (x *indexer) finish() *Model {
	if len(x.builders) == 0 && x.model.FreeForms == 0 && len(x.pool.positions) > 0 {
		x.addPointCloud()
	}
	model := x.model
	model.Origin = x.pool.origin.Array()
	model.Primitives = make([]Primitive, len(x.builders))
	eachBuilder := func(work func(d *builder, p *Primitive)) {
		parallel.Ranges(len(x.builders), 1+len(x.builders)*grain/int(x.count), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				work(x.builders[i], &model.Primitives[i])
			}
		})
	}
	eachBuilder(x.allocate)
	parallel.Ranges(int(x.count), grain, func(lo, hi int) {
		for i := max(lo, 1); i < hi; i++ {
			v := x.vertex(uint32(i))
			x.gather(&model.Primitives[v.builder], v)
		}
	})
	eachBuilder(func(d *builder, p *Primitive) {
		if d.lacksNormals.Load() {
			p.fillFlatNormals()
		}
	})
	return &model
}

func (x *indexer) allocate(d *builder, p *Primitive) {
	p.Part, p.Indices = d.Part, d.runs[0]
	if len(d.runs) > 1 {
		p.Indices = slices.Concat(d.runs...)
	}
	p.Positions = make([][3]float32, d.vertices)
	if d.hasNormals && d.Mode == Triangles {
		p.Normals = make([][3]float32, d.vertices)
	}
	if d.hasUVs {
		p.UVs = make([][2]float32, d.vertices)
	}
	if x.pool.colors != nil {
		p.Colors = make([][3]float32, d.vertices)
	}
}

// gather copies what v refers to into its primitive.
func (x *indexer) gather(p *Primitive, v *vertex) {
	p.Positions[v.index] = x.pool.positions[v.position].Sub(x.pool.origin).F32().Array()
	if v.uv != absent {
		p.UVs[v.index] = x.pool.uvs[v.uv]
	}
	if p.Colors != nil {
		p.Colors[v.index] = x.pool.colors[v.position]
	}
	if p.Normals == nil {
		return
	}
	normal := &p.Normals[v.index]
	if authored := uint32(len(x.pool.normals)); v.normal < authored {
		*normal = x.pool.normals[v.normal]
	} else if v.normal != absent {
		*normal = vec.Unit(vec.Widen(&x.smoother.sums[v.normal-authored])).F32().Array()
	}
	if lacks := &x.builders[v.builder].lacksNormals; *normal == [3]float32{} && !lacks.Load() {
		lacks.Store(true)
	}
}
