package draco

import (
	"bytes"
	"slices"
)

// pointsFromVertices makes a point of each vertex. The reference decoder fills
// the gaps that merging left with the last vertices, so this does too.
func (d *Decoder) pointsFromVertices(mesh *Mesh, tb *tableBuilder) {
	names := d.scratch.identity(len(tb.fans))
	origins := d.scratch.identity(len(tb.fans)) // by name, the vertex that has it
	last := int32(len(tb.fans) - 1)
	for _, m := range tb.merges {
		for tb.fans[origins[last]].leftmost == none {
			last--
		}
		if m.gone < last {
			names[origins[last]], origins[m.gone] = m.gone, origins[last]
			last--
		}
	}
	tb.rename(names)

	mesh.Vertices = len(tb.fans) - len(tb.merges)
	d.surface.pointCorner = d.scratch.take(mesh.Vertices)
	for point, v := range origins[:mesh.Vertices] {
		d.surface.pointCorner[point] = tb.fans[v].leftmost
	}
	mesh.Indices = triangleList(tb.vertex)
}

func triangleList(pointOf []int32) []uint32 {
	indices := make([]uint32, len(pointOf)/cornersPerFace*3)
	for i := range len(indices) / 3 {
		triangle, face := indices[3*i:][:3], pointOf[cornersPerFace*i:][:3]
		triangle[0], triangle[1], triangle[2] = uint32(face[0]), uint32(face[1]), uint32(face[2])
	}
	return indices
}

// pointsFromSeams cuts the surface for each attribute, and makes a point of
// each piece of a fan that no attribute divides.
func (d *Decoder) pointsFromSeams(mesh *Mesh, fans []fan, seams []flagCode) error {
	whole := d.surface.whole
	edges, r := d.innerEdges(whole), d.unroll(whole, fans)
	for i, code := range seams {
		same := slices.IndexFunc(seams[:i], func(other flagCode) bool {
			return other.zeroProbability == code.zeroProbability && bytes.Equal(other.code, code.code)
		})
		if same >= 0 {
			d.surface.seamed = append(d.surface.seamed, d.surface.seamed[same])
			continue
		}
		if err := d.spend(len(whole.vertex), 1); err != nil {
			return err
		}
		isSeam, err := d.flags(code, len(edges))
		if err != nil {
			return err
		}
		t := whole
		if slices.Contains(isSeam, 1) {
			t = d.cut(whole, edges, isSeam)
			r.divide(t)
		}
		d.surface.seamed = append(d.surface.seamed, t)
	}
	pointOf := d.scratch.take(len(whole.vertex))
	d.surface.pointCorner = r.numberPoints(pointOf, d.scratch.take(len(r.corners)))
	mesh.Vertices, mesh.Indices = len(d.surface.pointCorner), triangleList(pointOf)
	return nil
}

// innerEdges lists each edge between two faces once, as seam flags do.
func (d *Decoder) innerEdges(t *table) []corner {
	edges, count := d.scratch.take(len(t.opposite)/2+1), 0
	for c, across := range t.opposite {
		edges[count] = corner(c)
		if across > corner(c) {
			count++
		}
	}
	return edges[:count]
}

// cut returns a table whose seams are open, with its vertices yet to be named.
func (d *Decoder) cut(whole *table, edges []corner, isSeam []int32) *table {
	t := &table{vertex: d.scratch.take(len(whole.vertex)), opposite: d.scratch.take(len(whole.opposite))}
	copy(t.opposite, whole.opposite)
	for i, c := range edges {
		// A seam flag negated is none. Seams are too irregular to branch on.
		t.opposite[whole.opposite[c]] |= -isSeam[i]
		t.opposite[c] |= -isSeam[i]
	}
	return t
}

// rings lays the fans of a surface end to end, each from left to right, so that
// each attribute can scan them without walking the table.
type rings struct {
	corners []corner
	breaks  []int32 // beside corners: 1 where some attribute begins a new value
	ends    []int32 // by ring, into corners
	starts  []int32 // by ring, where in it points are numbered from; none if free
}

func (d *Decoder) unroll(t *table, fans []fan) rings {
	count := len(t.vertex) / cornersPerFace * 3
	r := rings{
		corners: d.scratch.take(count)[:0],
		breaks:  d.scratch.filled(count, 0),
		ends:    d.scratch.take(len(fans))[:0],
		starts:  d.scratch.take(len(fans))[:0],
	}
	for _, f := range fans {
		if f.leftmost == none {
			continue
		}
		c := f.leftmost
		for more := true; more; more = c != none && c != f.leftmost {
			r.corners = append(r.corners, c)
			c = t.swingRight(c)
		}
		start := int32(none)
		if c == none {
			start = 0 // an open fan is numbered from its end
		}
		r.ends = append(r.ends, int32(len(r.corners)))
		r.starts = append(r.starts, start)
	}
	return r
}

// divide names the vertices of a cut table, and notes where they part.
func (r *rings) divide(t *table) {
	begin, vertex := int32(0), int32(0)
	for ring, end := range r.ends {
		corners, breaks := r.corners[begin:end], r.breaks[begin:end]
		begin = end
		first := vertex
		for _, c := range corners[1:] {
			vertex -= t.opposite[next(c)] >> 31 // one more past an open edge
			t.vertex[c] = vertex
		}
		t.vertex[corners[0]] = first
		if vertex > first && t.opposite[next(corners[0])] != none {
			// The last piece runs on into the first.
			for i := len(corners) - 1; t.vertex[corners[i]] == vertex; i-- {
				t.vertex[corners[i]] = first
			}
			vertex--
		}
		if vertex > first {
			r.noteBreaks(ring, corners, breaks, t)
		}
		vertex++
	}
	t.vertices = int(vertex)
}

// noteBreaks records the seams of a ring that t has in several pieces. The
// first attribute to divide a closed ring decides where its numbering starts.
func (r *rings) noteBreaks(ring int, corners []corner, breaks []int32, t *table) {
	for i, c := range corners {
		breaks[i] |= t.opposite[next(c)] >> 31 & 1
	}
	if r.starts[ring] == none {
		r.starts[ring] = int32(1 + slices.Index(breaks[1:], 1))
	}
}

// numberPoints fills pointOf, by corner, and returns a corner of each point in
// the memory of pointCorner.
func (r *rings) numberPoints(pointOf []int32, pointCorner []corner) []corner {
	begin, point := int32(0), int32(none)
	for ring, end := range r.ends {
		at := begin + max(r.starts[ring], 0)
		r.breaks[at] = 1
		for range end - begin {
			c := r.corners[at]
			point += r.breaks[at]
			pointOf[c], pointCorner[point] = point, c
			at++
			if at == end {
				at = begin
			}
		}
		begin = end
	}
	return pointCorner[:point+1]
}
