package tiling

import (
	"math"
	"slices"
)

// Vertex is a vertex of a folded mesh: a weighted mean of up to three of the source's.
type Vertex struct {
	Sources [3]uint32
	Weights [3]float64
	UV      UV // within the windows
}

// IsCopy reports whether v has the attributes of its first source.
func (v *Vertex) IsCopy() bool { return v.Weights[0] == 1 }

// vertexKey is a vertex in integers, which hash many times as fast as floats do.
type vertexKey struct {
	sources [3]uint32
	bits    [4]uint32
}

func (v *Vertex) key() vertexKey {
	key := vertexKey{sources: v.Sources}
	for i, value := range [...]float64{v.UV[0], v.UV[1], v.Weights[0], v.Weights[1]} {
		key.bits[i] = math.Float32bits(float32(value))
	}
	return key
}

// Fold returns the triangles of m, in their order, cut and shifted so that its windows hold their UVs.
// The seams must have been found with m among the meshes. Connected triangles share a shift where they can.
func Fold(m *Mesh, seams Seams) (vertices []Vertex, indices []uint32) {
	f := folder{Mesh: m, seams: seams, numbers: make(map[vertexKey]uint32, len(m.Points))}
	if m.shifts() {
		f.chartOf = m.charts()
	}
	for triangle := range slices.Chunk(m.Indices, 3) {
		f.add(triangle)
	}
	return f.vertices, f.indices
}

type folder struct {
	*Mesh
	seams    Seams
	chartOf  []bounds
	numbers  map[vertexKey]uint32
	vertices []Vertex
	indices  []uint32
}

func (f *folder) add(triangle []uint32) {
	pieces := []polygon{f.outline(triangle)}
	if f.chartOf == nil {
		f.emit(triangle, pieces[0], UV{})
		return
	}
	whole, chart := boundsOf(f.UVs, triangle), f.chartOf[triangle[0]]
	for axis, w := range f.Windows {
		if cuts := w.cuts(whole[axis], chart[axis].min); cuts.count > 0 {
			pieces = divide(pieces, axis, cuts, tolerance(whole[axis]))
		}
	}
	for _, piece := range pieces {
		var shift UV
		for axis, w := range f.Windows {
			switch {
			case w.holds(chart[axis]):
				shift[axis] = w.shift(chart[axis].min)
			case w.holds(whole[axis]):
				shift[axis] = w.shift(whole[axis].min)
			default:
				shift[axis] = w.shift(piece.start(axis) + tolerance(whole[axis]))
			}
		}
		f.emit(triangle, piece, shift)
	}
}

// outline returns a triangle with the points at which its edges are cut.
func (f *folder) outline(triangle []uint32) polygon {
	outline := make(polygon, 0, 3)
	add := func(from, to int, share float64) {
		var p point
		p.weights[from], p.weights[to] = 1-share, share
		if f.UVs != nil {
			p.uv = mixUV(f.UVs[triangle[from]], f.UVs[triangle[to]], share)
		}
		outline = append(outline, p)
	}
	for k := range 3 {
		next := (k + 1) % 3
		add(k, next, 0)
		if len(f.seams) == 0 {
			continue
		}
		e, reversed := f.edge(triangle[k], triangle[next])
		if reversed {
			for _, share := range slices.Backward(f.seams[e]) {
				add(next, k, share)
			}
			continue
		}
		for _, share := range f.seams[e] {
			add(k, next, share)
		}
	}
	return outline
}

func (f *folder) emit(triangle []uint32, piece polygon, shift UV) {
	for i := range piece {
		p := &piece[i]
		v := vertexAt(triangle, p.weights)
		v.UV = UV{p.uv[0] - shift[0], p.uv[1] - shift[1]}
		key := v.key()
		number, found := f.numbers[key]
		if !found {
			number = uint32(len(f.vertices))
			f.numbers[key] = number
			f.vertices = append(f.vertices, v)
		}
		p.vertex = number
	}
	f.indices = piece.appendTriangles(f.indices)
}

// vertexAt lists the sources that count in rising order, so that both triangles at an edge give equal vertices.
func vertexAt(triangle []uint32, weights [3]float64) (v Vertex) {
	count := 0
	for k, weight := range weights {
		if weight == 0 {
			continue
		}
		at := count
		for ; at > 0 && v.Sources[at-1] > triangle[k]; at-- {
			v.Sources[at], v.Weights[at] = v.Sources[at-1], v.Weights[at-1]
		}
		v.Sources[at], v.Weights[at] = triangle[k], weight
		count++
	}
	return v
}

// Interpolate returns an attribute of some dimension for the vertices of a folded mesh.
// A point of a seam gets the same bits on both of its sides.
func Interpolate(source []float32, dimension int, vertices []Vertex) []float32 {
	values := make([]float32, 0, dimension*len(vertices))
	for _, v := range vertices {
		for c := range dimension {
			sum := 0.0
			for k, weight := range v.Weights {
				// The conversion forbids a fused multiply-add, under which the order of two terms would show.
				sum += float64(weight * float64(source[int(v.Sources[k])*dimension+c]))
			}
			values = append(values, float32(sum))
		}
	}
	return values
}
