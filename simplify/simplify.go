// Package simplify removes the triangles of a mesh that matter less than a stated error. It sees plain slices, never
// a scene. Equal input gives equal output on any number of CPUs.
//
// The method is edge collapse by quadric error (Garland and Heckbert 1997), with Hoppe's quadrics for attributes
// (1999). A collapse moves a vertex onto a neighbour, so no position or attribute value is invented. Where the two
// do not share a chart, as across a hard edge or a UV seam, the vertex keeps its own attributes and only its position
// moves. So hard edges collapse, and no triangle ever spans two cells of an atlas.
//
// Errors are distances in the mesh's own units. They cover shape, outlines, the sliding of textures and changes in
// shading. They are estimates and no strict bound: the worst spot may be off by two or three times as much.
package simplify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/branchless"
)

// Mesh is an indexed triangle list. It need not be manifold or closed. Vertices
// at one position count as joined, so equal ones should have been welded.
type Mesh struct {
	Positions  []float32 // x, y, z of each vertex
	Indices    []uint32
	Attributes []Attribute
	// Locked, unless nil, says which vertices stay where they are. An edge between two of them stays too.
	Locked []bool
	// KeepParts keeps the separate parts that are smaller than the error, which otherwise go.
	KeepParts bool
}

// Attribute is values that are interpolated over triangles.
type Attribute struct {
	Values []float32 // the same number, from 1 to 4, for each vertex
	// Weight is for normals, colours and the like: a change by d over a square of side s counts as an error of
	// Weight × d × s. About 1 suits both.
	Weight float32
	// IsUV makes the error the distance by which a texture slides over the surface, whatever the Weight.
	IsUV bool
}

// Result is a simplified mesh. Its vertices have their old numbers and attributes, and many are no longer used.
type Result struct {
	Indices   []uint32  // the triangles that remain, in their old order
	Positions []float32 // in which some vertices have taken the place of others
	Error     float64
}

// A Simplifier makes ever coarser versions of one mesh. Its errors are measured from the original, so they do not
// add up from level to level.
type Simplifier struct {
	mesh Mesh
	topology
	attributes []attribute
	moved      []float32  // the positions of the vertices by now
	pruneCosts []float32  // nil if parts are kept
	unprepared [][]uint32 // the triangles of each region, until it has its fans and quadrics
	reached    float32    // the highest limit so far
	worst      float32    // the highest cost so far
	last       worker     // of the region that is the whole mesh
}

// New readies a mesh, which must not change while the result is in use.
func New(mesh Mesh) (*Simplifier, error) {
	if err := mesh.check(); err != nil {
		return nil, err
	}
	s := &Simplifier{mesh: mesh}
	s.connect()
	return s, nil
}

func (m *Mesh) check() error {
	vertices := len(m.Positions) / 3
	notFinite := func(x float32) bool { return x-x != 0 }
	switch {
	case len(m.Positions)%3 != 0 || len(m.Indices)%3 != 0:
		return errors.New("simplify: positions and indices must come in threes")
	case len(m.Indices) >= math.MaxInt32:
		return errors.New("simplify: there are too many triangles")
	case len(m.Indices) > 0 && int(slices.Max(m.Indices)) >= vertices:
		return fmt.Errorf("simplify: an index is beyond the %d vertices", vertices)
	case slices.ContainsFunc(m.Positions, notFinite):
		return errors.New("simplify: a position is not finite")
	case m.Locked != nil && len(m.Locked) != vertices:
		return fmt.Errorf("simplify: %d locks for %d vertices", len(m.Locked), vertices)
	}
	for i, a := range m.Attributes {
		width := len(a.Values) / max(vertices, 1)
		if vertices > 0 && (width < 1 || width > maxWidth || width*vertices != len(a.Values)) {
			return fmt.Errorf("simplify: attribute %d has %d values for %d vertices", i, len(a.Values), vertices)
		}
	}
	return nil
}

// Reduce removes what it can within an error. Each call goes on from the one before.
func (s *Simplifier) Reduce(ctx context.Context, maxError float64) (Result, error) {
	if !(maxError >= 0) {
		return Result{}, fmt.Errorf("simplify: the error must be a distance, not %v", maxError)
	}
	distance := min(maxError*s.scale, 2) // which is more than any mesh measures
	limit := float32(distance * distance)
	if err := s.reduce(ctx, limit); err != nil {
		return Result{}, err
	}
	s.reached = max(s.reached, limit)
	return s.result(maxError), nil
}

func (s *Simplifier) result(maxError float64) Result {
	r := Result{Positions: slices.Clone(s.moved), Error: math.Sqrt(float64(s.worst)) / s.scale}
	if r.Error > maxError && r.Error < 1.000001*maxError { // rounding
		r.Error = maxError
	}
	remaining := 0
	for _, removed := range s.removed {
		remaining += branchless.OneIf(!removed)
	}
	r.Indices = make([]uint32, 0, 3*remaining)
	for i, removed := range s.removed {
		if !removed {
			c := &s.triangles[i].corners
			r.Indices = append(r.Indices, c[0].vertex, c[1].vertex, c[2].vertex)
		}
	}
	return r
}
