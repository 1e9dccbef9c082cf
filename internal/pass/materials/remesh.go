package materials

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/tiling"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// seat is a surface's place in a merged material.
type seat struct {
	*group
	index    int // among its surfaces
	material int
}

// rewrite is the work for one distinct geometry, and the primitives that get its result.
type rewrite struct {
	source  *primitive
	seat    *seat        // nil if it only gains the points at which its neighbours are cut
	outline *tiling.Mesh // nil if its triangles stay as they are
	users   []*primitive
	result  *scene.Geometry
}

// remesh returns the new form of each primitive that changes.
func (m *merger) remesh(seats map[*surface]*seat) map[*primitive]scene.Primitive {
	cuts := false
	for s, seat := range seats {
		cuts = cuts || seat.paged && seat.charts[seat.chartOf[s]].added > 0
	}
	rewrites := m.findRewrites(seats, cuts)
	var seams tiling.Seams
	if cuts {
		seams = m.findSeams(rewrites)
	}
	parallel.Ranges(len(rewrites), 1, func(i, _ int) { rewrites[i].run(seams) })

	changed := map[*primitive]scene.Primitive{}
	for _, r := range rewrites {
		for _, p := range r.users {
			edited := *p.Primitive
			edited.Geometry, edited.Ranges = r.result, nil
			if r.seat != nil {
				edited.Material = r.seat.material
			}
			if r.seat != nil || r.result != p.Geometry {
				changed[p] = edited
			}
		}
	}
	return changed
}

// findRewrites takes in the primitives that keep their materials, if they may lie next to a cut.
func (m *merger) findRewrites(seats map[*surface]*seat, cuts bool) (rewrites []*rewrite) {
	type work struct {
		geometry *scene.Geometry
		seat     *seat
	}
	found := map[work]*rewrite{}
	for i := range m.uses {
		for k := range m.uses[i].primitives {
			p := &m.uses[i].primitives[k]
			key := work{p.Geometry, seats[p.surface]}
			if key.seat == nil && (!cuts || p.copies == 0 || !mayRewrite(&m.source.Meshes[i], p.Primitive)) {
				continue
			}
			if found[key] == nil {
				found[key] = &rewrite{source: p, seat: key.seat}
				rewrites = append(rewrites, found[key])
			}
			found[key].users = append(found[key].users, p)
		}
	}
	return rewrites
}

// findSeams matches edges in world space among the meshes that are placed once, as the brushes of a map are.
// A mesh with several placements must stay shared, and so has only its own primitives for neighbours.
func (m *merger) findSeams(rewrites []*rewrite) tiling.Seams {
	worlds := m.source.Worlds(m.tree)
	var outlines []*tiling.Mesh
	for _, r := range rewrites {
		if !mayCut(r.source.Geometry) {
			continue
		}
		r.outline = r.newOutline()
		r.outline.Space = r.source.mesh
		if nodes := m.uses[r.source.mesh].free; len(nodes) == 1 {
			r.outline.Space, r.outline.Points = scene.None, transformed(r.outline.Points, &worlds[nodes[0]])
		}
		outlines = append(outlines, r.outline)
	}
	return tiling.FindSeams(outlines)
}

func transformed(points [][3]float32, matrix *mgl64.Mat4) [][3]float32 {
	moved := make([][3]float32, len(points))
	for i := range points {
		p := mgl64.TransformCoordinate(vec.Widen(&points[i]).Array(), *matrix)
		moved[i] = [3]float32{float32(p[0]), float32(p[1]), float32(p[2])}
	}
	return moved
}

// chart returns nil without an atlas.
func (r *rewrite) chart() *chart {
	if r.seat == nil || !r.seat.paged {
		return nil
	}
	return &r.seat.charts[r.seat.chartOf[r.source.surface]]
}

func (r *rewrite) newOutline() *tiling.Mesh {
	if c := r.chart(); c != nil {
		return c.outlineOf(r.source.Geometry)
	}
	return outlineOf(r.source.Geometry)
}

func (r *rewrite) run(seams tiling.Seams) {
	g, c := r.source.Geometry, r.chart()
	var uvs []tiling.UV
	switch {
	case r.outline != nil && seams.Touch(r.outline):
		g, uvs = folded(g, r.outline, seams)
	case c != nil && (c.windows[0].Repeats || c.windows[1].Repeats):
		g, uvs = folded(g, r.newOutline(), nil)
	case c != nil && c.lead.present:
		uvs = c.lead.uvsOf(g)
	}
	r.result = g
	if r.seat == nil {
		return
	}
	r.result = new(*g)
	if c != nil {
		r.set(attrib.TexCoord0, r.seat.pageUVs(c, uvs, g.VertexCount()))
	}
	if r.seat.tintBits > 0 {
		r.set(attrib.Color0, r.seat.tinted(g))
	}
	if r.seat.stores(inPalette) {
		for set := uvSetsOf(r.result); set <= r.seat.paletteSet; set++ {
			r.set(attrib.TexCoord(set), r.seat.paletteUVs(g.VertexCount()))
		}
	}
}

func (r *rewrite) set(semantic string, values vertexfmt.Array) {
	r.result.Attributes = r.result.Attributes.With(semantic, &scene.Accessor{Array: values})
}

// folded returns g with the triangles and the UVs that [tiling.Fold] gives it.
func folded(g *scene.Geometry, outline *tiling.Mesh, seams tiling.Seams) (*scene.Geometry, []tiling.UV) {
	vertices, indices := tiling.Fold(outline, seams)
	uvs, order, copies := make([]tiling.UV, len(vertices)), make([]uint32, len(vertices)), true
	for i, v := range vertices {
		uvs[i], order[i] = v.UV, v.Sources[0]
		copies = copies && v.IsCopy()
	}
	result := &scene.Geometry{Indices: scene.IndexAccessor(indices, len(vertices))}
	for _, a := range g.Attributes {
		values := *a.Accessor
		if copies {
			values.Array = vertexfmt.NewArray(a.Format, len(vertices))
			arrays.Gather(values.Array, a.Array, order)
		} else {
			dimension := int(a.Format.Dimension)
			floats := tiling.Interpolate(a.Floats(), dimension, vertices)
			if a.Semantic == attrib.Normal || a.Semantic == attrib.Tangent {
				renormalize(floats, a.Floats(), dimension, vertices)
			}
			values = *scene.FloatAccessor(floats, dimension)
		}
		result.Attributes = result.Attributes.With(a.Semantic, &values)
	}
	return result, uvs
}

// renormalize gives interpolated directions unit length, and tangents a sign of the source's.
func renormalize(values, source []float32, dimension int, vertices []tiling.Vertex) {
	for i, v := range vertices {
		value, original := values[i*dimension:][:dimension], source[int(v.Sources[0])*dimension:][:dimension]
		direction := vec.Widen((*[3]float32)(value))
		copy(value, original)
		if !v.IsCopy() && direction.LenSqr() > 0 {
			*(*[3]float32)(value) = vec.Unit(direction).F32().Array()
		}
	}
}
