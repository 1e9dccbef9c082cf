// Package tangents computes the tangent frames that normal maps are baked for:
// those of MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited",
// 2008). It works on plain slices and knows no file format.
//
// [ForVertices] gives tangents that are ready to be drawn or written. Its steps
// are also there one by one: [Generate], [Split] and [Repair]. All may be called
// from many goroutines at once, and a large mesh is spread over all CPUs.
//
// # Method
//
// Corners with exactly equal position, normal and UV (−0 equals 0) are one
// vertex, whatever the indices say. Around a vertex, corners form a group when
// their triangles are joined by an edge and have the same orientation in UV
// space. Any number of triangles may meet at an edge.
//
// A triangle's tangent is the direction in which U grows. At each corner it is
// projected into the plane of the normal, and weighted by the angle between the
// corner's projected edges. All corners of a group get the normalized sum, and a
// sign that is −1 where the UVs are mirrored:
//
//	bitangent = sign × cross(normal, tangent)
//
// Sums are taken in fixed point, so the result has the same bits for indexed and
// unindexed input, on any number of CPUs and, unless a triangle is degenerate,
// in any order of triangles.
//
// # Degenerate input
//
// A triangle without area in UV space adds nothing to a sum. It joins the groups
// beside it, but never links two of opposite orientation. A triangle with two
// corners in one place, or with a position or UV that is not finite, links
// nothing, and borrows the tangents of other corners at its vertices. A group of
// only such triangles gets (1, 0, 0, −1), and one whose sum is zero gets
// (1, 0, 0) with its own sign; [Repair] turns these into the plane of the normal.
// That is where written tangents part from the reference implementation's, which
// leaves (1, 0, 0) as it is. No result is ever NaN.
//
// # Limits
//
// Only triangle lists are taken, of fewer than 2³¹ corners and vertices. A baker
// that was given quads may have cut them along the other diagonal. The reference
// implementation can give other results at degenerate triangles, at edges that
// are not shared by exactly two triangles of like winding, and for normals that
// are not of unit length. Those are normalized here; one that is zero or not
// finite counts as +Z.
package tangents

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// Mesh is a triangle list. No function of this package changes or keeps it.
type Mesh struct {
	Positions []float32 // x, y, z for each vertex
	Normals   []float32 // x, y, z for each vertex
	UVs       []float32 // u, v for each vertex: the set that the normal map reads
	Indices   []uint32  // three for each triangle; if nil, every three vertices are one
}

// Weighting says how much a triangle counts toward the tangent of a vertex.
type Weighting uint8

const (
	// ByAngle weights by the corner's angle, as MikkTSpace does.
	ByAngle Weighting = iota
	// ByAngleAndArea weights by the triangle's area too, so that thin bevels do not
	// bend the tangents of large faces. It suits tiling maps, but does not match
	// maps that were baked for MikkTSpace.
	ByAngleAndArea
)

// Options select a variant of the method. The zero value is MikkTSpace.
type Options struct {
	Weighting Weighting
	// VDown negates every sign. Set it where V runs down the image, as in glTF.
	VDown bool
}

// Generate returns a unit tangent and a sign of ±1 (x, y, z, w) for each corner
// of mesh. It reuses the memory of dst, which may be nil, if that is large enough.
func Generate(dst []float32, mesh Mesh, options Options) ([]float32, error) {
	corners, err := mesh.check()
	if err != nil {
		return nil, err
	}
	if options.Weighting > ByAngleAndArea {
		return nil, fmt.Errorf("tangents: unknown weighting %d", options.Weighting)
	}
	dst = raw.Resize(dst, 4*corners)
	s := surfaces.Get().(*surface)
	defer s.release()
	s.build(mesh, options)
	s.out = raw.Cast[[4]float32](dst)
	s.spread(len(s.positions), grain, (*surface).solve)
	return dst, nil
}

// grain is how many vertices or triangles are worth a goroutine.
const grain = 4096

// Working memory is pooled, since for a tiny mesh it costs more than the work.
var surfaces = sync.Pool{New: func() any { return new(surface) }}

// check returns the number of corners of a well-formed mesh.
func (m Mesh) check() (corners int, err error) {
	vertices := len(m.Positions) / 3
	if len(m.Positions) != 3*vertices || len(m.Normals) != 3*vertices || len(m.UVs) != 2*vertices {
		return 0, fmt.Errorf("tangents: %d position, %d normal and %d UV values are not 3, 3 and 2 for each vertex",
			len(m.Positions), len(m.Normals), len(m.UVs))
	}
	return checkTriangles(m.Indices, vertices)
}

// checkTriangles returns the number of corners of a well-formed triangle list.
func checkTriangles(indices []uint32, vertices int) (corners int, err error) {
	corners = len(indices)
	if indices == nil {
		corners = vertices
	}
	if vertices < 0 || max(corners, vertices) > math.MaxInt32 {
		return 0, fmt.Errorf("tangents: %d corners and %d vertices are not both between 0 and %d",
			corners, vertices, math.MaxInt32)
	}
	if corners%3 != 0 {
		return 0, fmt.Errorf("tangents: %d corners do not make whole triangles", corners)
	}
	if i := slices.IndexFunc(indices, func(v uint32) bool { return v >= uint32(vertices) }); i >= 0 {
		return 0, fmt.Errorf("tangents: corner %d has index %d, but there are %d vertices", i, indices[i], vertices)
	}
	return corners, nil
}
