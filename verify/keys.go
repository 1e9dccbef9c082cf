package verify

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
)

// maxBucketLoad is the mean number of entries in an occupied bucket above which another key is tried.
const maxBucketLoad = 16

// chooseKeys hashes the entries by their UVs instead of their centres where that spreads them better.
// A tolerance that is far wider than the triangles of a mesh puts them all in a few cells,
// where each would have to try thousands. Their UVs still tell them apart.
func (m *matcher) chooseKeys() {
	m.setUVRadius(0)
	if len(m.entries[0]) == 0 || m.comparer.Tolerance == (Tolerance{}) {
		return
	}
	byCentre := m.grid(1, m.radius(0, &m.entries[0][0])).occupied()
	if len(m.entries[1]) <= maxBucketLoad*byCentre || !m.uvsAreComparable() {
		return
	}
	largest := 1.0
	for which, entries := range m.entries {
		for i := range entries {
			mean, reach := entries[i].object.meanUV(int(entries[i].index))
			entries[i].key = mean
			if which == 0 {
				largest = max(largest, reach)
			}
		}
	}
	m.setUVRadius((2*rounding + m.comparer.Tolerance.TexCoord) * largest)
	if m.uvRadius <= math.MaxFloat32 && m.grid(1, m.uvRadius).occupied() > byCentre {
		return
	}
	m.setUVRadius(0)
	for _, entries := range m.entries {
		for i := range entries {
			entries[i].key = entries[i].centre()
		}
	}
}

// setUVRadius drops the grids, which were built for the old keys.
func (m *matcher) setUVRadius(radius float64) {
	m.uvRadius = radius
	m.grids = m.grids[:0]
}

// uvsAreComparable reports whether partners must have the same numbers in their first UV set.
func (m *matcher) uvsAreComparable() bool {
	lookups := m.pieces[0].object.material.lookups
	return !slices.ContainsFunc(m.pieces, func(p *piece) bool {
		o := p.object
		return !slices.Equal(o.material.lookups, lookups) || o.lightmap != nil && o.lightmap.TexCoord == 0
	})
}

// meanUV returns the mean of element i's first UVs, and the largest size of any of them.
func (o *object) meanUV(i int) (mean vec, reach float64) {
	if uvs := o.reader(attrib.TexCoord0); uvs != nil {
		a, b, c := o.vertices(i)
		for _, vertex := range []uint32{a, b, c}[:o.corners] {
			u, v := uvs.at(vertex, 0), uvs.at(vertex, 1)
			mean = mean.add(vec{x: u, y: v})
			reach = max(reach, math.Abs(u), math.Abs(v))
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
