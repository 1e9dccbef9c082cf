package verify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

// A tolerance that is far wider than the triangles of a mesh puts them all in a
// few cells, where each would have to try thousands. Their UVs still tell them apart.
const crowded = 16 // entries in an occupied bucket

// chooseKeys files the entries by their UVs instead of their centres where that spreads them better.
func (m *matcher) chooseKeys() {
	m.uvRadius, m.grids = 0, m.grids[:0]
	if len(m.entries[0]) == 0 || m.judge.Tolerance == (Tolerance{}) {
		return
	}
	byCentre := m.grid(1, m.radius(0, &m.entries[0][0])).occupied()
	if len(m.entries[1]) <= crowded*byCentre || !m.uvsAreComparable() {
		return
	}
	largest := 1.0
	for which, entries := range m.entries {
		for i := range entries {
			var reach float64
			if entries[i].key, reach = entries[i].object.meanUV(int(entries[i].index)); which == 0 {
				largest = max(largest, reach)
			}
		}
	}
	m.uvRadius, m.grids = (2*rounding+m.judge.Tolerance.TexCoord)*largest, m.grids[:0]
	if m.uvRadius <= math.MaxFloat32 && m.grid(1, m.uvRadius).occupied() > byCentre {
		return
	}
	m.uvRadius, m.grids = 0, m.grids[:0]
	for _, entries := range m.entries {
		for i := range entries {
			entries[i].key = entries[i].centre()
		}
	}
}

// uvsAreComparable reports whether partners must have the same numbers in their first UV set.
func (m *matcher) uvsAreComparable() bool {
	lookups := m.pieces[0].object.material.lookups
	return !slices.ContainsFunc(m.pieces, func(p *piece) bool {
		return !slices.Equal(p.object.material.lookups, lookups) || p.object.lightmap != nil && p.object.lightmap.TexCoord == 0
	})
}

// meanUV returns the mean of element i's first UVs, and the largest size of any of them.
func (o *object) meanUV(i int) (mean vec, reach float64) {
	if uvs := o.column(vertexfmt.TexCoord0); uvs != nil {
		a, b, c := o.vertices(i)
		for _, vertex := range []uint32{a, b, c}[:o.corners] {
			u, v := uvs.at(vertex, 0), uvs.at(vertex, 1)
			mean, reach = mean.add(vec{x: u, y: v}), max(reach, math.Abs(u), math.Abs(v))
		}
	}
	return mean.times(1 / float64(o.corners)), reach
}

// radius returns how far the key of e's partner can be from its own.
func (m *matcher) radius(which int, e *entry) float64 {
	switch {
	case m.uvRadius > 0:
		return m.uvRadius
	case which == 0:
		return e.object.tolerance
	}
	return m.margin / 2 // the widest of the source's
}
