package tiling

import (
	"slices"
)

// Mesh is a list of triangles. One without UVs is never cut, but gains the points at which its neighbours are.
type Mesh struct {
	// Meshes with the same Space are neighbours where their edges have equal Points at both ends.
	Space   int
	Points  [][3]float32
	Indices []uint32
	UVs     []UV
	Windows [2]Window
}

// edge has its lesser end first.
type edge struct {
	space    int
	from, to [3]float32
}

func (m *Mesh) edge(a, b uint32) (e edge, reversed bool) {
	if slices.Compare(m.Points[a][:], m.Points[b][:]) > 0 {
		return edge{m.Space, m.Points[b], m.Points[a]}, true
	}
	return edge{m.Space, m.Points[a], m.Points[b]}, false
}

// sameCut is the share of an edge within which two cuts count as one.
const sameCut = 1e-5

// tolerance is how near to a line a point of a triangle counts as on it. It covers the cuts that count as one.
func tolerance(triangle interval) float64 { return 2 * sameCut * triangle.size() }

// Seams holds the points at which edges are cut, as shares of their length in rising order.
// Every triangle at such an edge takes all of them, which is what keeps T-junctions away.
type Seams map[edge][]float64

// FindSeams returns the points at which the windows of some meshes cut their edges.
func FindSeams(meshes []*Mesh) Seams {
	seams := Seams{}
	for _, m := range meshes {
		if !m.shifts() {
			continue
		}
		charts := m.charts()
		for triangle := range slices.Chunk(m.Indices, 3) {
			for axis, i := range boundsOf(m.UVs, triangle) {
				cuts := m.Windows[axis].cuts(i, charts[triangle[0]][axis].min)
				for k := range int(cuts.count) {
					seams.cross(m, triangle, axis, cuts.at(k), tolerance(i))
				}
			}
		}
	}
	for e, shares := range seams {
		slices.Sort(shares)
		kept := shares[:1]
		for _, share := range shares[1:] {
			if share-kept[len(kept)-1] > sameCut {
				kept = append(kept, share)
			}
		}
		seams[e] = kept
	}
	return seams
}

// cross notes where a line crosses the edges of a triangle.
func (s Seams) cross(m *Mesh, triangle []uint32, axis int, line, tolerance float64) {
	for k, a := range triangle {
		b := triangle[(k+1)%3]
		e, reversed := m.edge(a, b)
		from, to := m.UVs[a][axis]-line, m.UVs[b][axis]-line
		if reversed {
			from, to = to, from
		}
		if min(from, to) < -tolerance && max(from, to) > tolerance {
			s[e] = append(s[e], from/(from-to))
		}
	}
}

// Touch reports whether any edge of a mesh is cut.
func (s Seams) Touch(m *Mesh) bool {
	for triangle := range slices.Chunk(m.Indices, 3) {
		for k, a := range triangle {
			if e, _ := m.edge(a, triangle[(k+1)%3]); s[e] != nil {
				return true
			}
		}
	}
	return false
}

func (m *Mesh) shifts() bool { return m.Windows[0].Repeats || m.Windows[1].Repeats }

// charts returns for each vertex the bounds of all the UVs that triangles connect it with.
func (m *Mesh) charts() []bounds {
	parents := make([]uint32, len(m.UVs))
	charts := make([]bounds, len(m.UVs))
	for v, uv := range m.UVs {
		parents[v] = uint32(v)
		charts[v] = bounds{{uv[0], uv[0]}, {uv[1], uv[1]}}
	}
	root := func(v uint32) uint32 {
		for parents[v] != v {
			parents[v] = parents[parents[v]]
			v = parents[v]
		}
		return v
	}
	for triangle := range slices.Chunk(m.Indices, 3) {
		a := root(triangle[0])
		for _, v := range triangle[1:] {
			b := root(v)
			parents[b] = a
			charts[a] = charts[a].with(charts[b])
		}
	}
	for v := range charts {
		charts[v] = charts[root(uint32(v))]
	}
	return charts
}
