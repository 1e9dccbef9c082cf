package raster

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

const (
	leafTriangles = 16
	branches      = 4
)

// shape is the triangles of a mesh, under a hierarchy of boxes. Neighbours in a list mostly lie close together,
// so a leaf is a run of them, and only the leaves need sorting.
type shape struct {
	positions [][3]float32
	triangles [][3]uint32
	leaves    []run
	levels    [][]box // from those of the leaves up to a level of at most one box
}

// run is the triangles [from, to).
type run struct{ from, to uint32 }

type box struct{ low, high vec.F32 }

// lesser and greater are min and max without the care for NaN and zeros, which takes most of their time.
func lesser(a, b float32) float32 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float32) float32 {
	if b > a {
		return b
	}
	return a
}

func (b *box) add(low, high vec.F32) {
	b.low = vec.F32{X: lesser(b.low.X, low.X), Y: lesser(b.low.Y, low.Y), Z: lesser(b.low.Z, low.Z)}
	b.high = vec.F32{X: greater(b.high.X, high.X), Y: greater(b.high.Y, high.Y), Z: greater(b.high.Z, high.Z)}
}

// girth is the sum of a box's sides.
func (b *box) girth() float32 { return b.high.X - b.low.X + b.high.Y - b.low.Y + b.high.Z - b.low.Z }

func newShape(positions []float32, indices []uint32) *shape {
	s := &shape{positions: raw.As[[3]float32](raw.Bytes(positions)), triangles: raw.As[[3]uint32](raw.Bytes(indices))}
	level := s.sortLeaves(s.findLeaves())
	s.levels = [][]box{level}
	for len(level) > 1 {
		above := make([]box, (len(level)+branches-1)/branches)
		for i := range above {
			above[i] = around(level[i*branches : min((i+1)*branches, len(level))])
		}
		level = above
		s.levels = append(s.levels, level)
	}
	return s
}

func around(boxes []box) box {
	all := boxes[0]
	for _, b := range boxes[1:] {
		all.add(b.low, b.high)
	}
	return all
}

// findLeaves ends a leaf early where the list jumps to another place, as it does between the objects of a batch.
func (s *shape) findLeaves() []box {
	const jump = 1.5 // how much larger than its parts a leaf may become at one step
	boxes := make([]box, 0, len(s.triangles)/(leafTriangles-2)+1)
	s.leaves = make([]run, 0, cap(boxes))
	for i, t := range s.triangles {
		a, b, c := vec.Load(&s.positions[t[0]]), vec.Load(&s.positions[t[1]]), vec.Load(&s.positions[t[2]])
		own := box{a, a}
		own.add(b, b)
		own.add(c, c)
		if last := len(boxes) - 1; last >= 0 && i-int(s.leaves[last].from) < leafTriangles {
			joined := boxes[last]
			joined.add(own.low, own.high)
			if joined.girth() <= jump*(boxes[last].girth()+own.girth()) {
				boxes[last] = joined
				s.leaves[last].to++
				continue
			}
		}
		boxes = append(boxes, own)
		s.leaves = append(s.leaves, run{uint32(i), uint32(i + 1)})
	}
	return boxes
}

// sortLeaves puts the leaves in the order of their centres along a Morton curve, and returns their boxes likewise.
func (s *shape) sortLeaves(boxes []box) []box {
	if len(boxes) <= branches {
		return boxes
	}
	whole := around(boxes)
	size := whole.high.Sub(whole.low)
	scale := 1023 / max(size.X, size.Y, size.Z)
	keys := make([]uint64, len(boxes))
	for i, b := range boxes {
		cell := b.low.Add(b.high).Scale(0.5).Sub(whole.low).Scale(scale)
		keys[i] = (spread(cell.X)|spread(cell.Y)<<1|spread(cell.Z)<<2)<<32 | uint64(i)
	}
	slices.Sort(keys)
	leaves, sorted := make([]run, len(keys)), make([]box, len(keys))
	for i, key := range keys {
		leaves[i] = s.leaves[uint32(key)]
		sorted[i] = boxes[uint32(key)]
	}
	s.leaves = leaves
	return sorted
}

// spread puts two zeros between each of the ten bits of a coordinate.
func spread(coordinate float32) uint64 {
	bits := uint64(int64(coordinate)) & 0x3ff
	bits = (bits | bits<<16) & 0x30000ff
	bits = (bits | bits<<8) & 0x300f00f
	bits = (bits | bits<<4) & 0x30c30c3
	return (bits | bits<<2) & 0x9249249
}

func (s *shape) corners(triangle uint32) (a, b, c vec.F64) {
	t := &s.triangles[triangle]
	return vec.Widen(&s.positions[t[0]]), vec.Widen(&s.positions[t[1]]), vec.Widen(&s.positions[t[2]])
}

// walk visits each leaf for which enter accepts all the boxes around it.
func (s *shape) walk(enter func(*box) bool, visit func(run)) {
	s.descend(len(s.levels)-1, 0, enter, visit)
}

func (s *shape) descend(level, first int, enter func(*box) bool, visit func(run)) {
	boxes := s.levels[level]
	for i := first; i < min(first+branches, len(boxes)); i++ {
		switch {
		case !enter(&boxes[i]):
		case level == 0:
			visit(s.leaves[i])
		default:
			s.descend(level-1, i*branches, enter, visit)
		}
	}
}
