// Package lodmesh makes the levels of detail of single meshes, which stand-ins are then put together from.
package lodmesh

import (
	"cmp"
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/simplify"
)

// tolerance is how far a kind of mesh may be simplified.
type tolerance struct {
	// leastArea is the share of its surface that must stay. Leaves, wires and railings that are thinner than
	// a pixel could each go unseen, but not all of them together.
	leastArea float64
	// worstSpot is the simplifier's error, which is that of the worst spot, as a multiple of the level's.
	worstSpot float64
}

var (
	// Most of a solid changes far less than its worst spot, and within its outline. docs/lod.md has the measurements.
	solid = tolerance{leastArea: 0.7, worstSpot: 2}
	// Loose sheets have no hidden surface to lose, and are nearly all outline.
	sheets = tolerance{leastArea: 0.85, worstSpot: 1}
)

// Levels returns triangle geometry at each of some rising errors, in its own units. Where an error is zero, gains
// little or would thin the mesh out, the entry is that of the error before, and at first g itself. The results are
// not ordered for a GPU. Locked is nil or has an entry for each vertex.
func Levels(
	ctx context.Context, w *meshprep.Worker, g *scene.Geometry, locked []bool, errors []float64,
) ([]*scene.Geometry, error) {
	const worthwhile = 0.95 // the share of the triangles of a level that the next may have at most
	levels, held := slices.Repeat([]*scene.Geometry{g}, len(errors)), g.Load(nil)
	mesh, finest := MeshOf(held), cmp.Or(errors...)
	mesh.Positions, mesh.Locked = Snapped(mesh.Positions, finest), locked
	simplifier, err := simplify.New(mesh)
	if err != nil {
		return nil, err
	}
	allowed := solid
	if 4*len(openEdges(new(geometry.Scratch), mesh.Positions, mesh.Indices)) > g.Triangles() {
		allowed = sheets
	}
	leastArea := allowed.leastArea * area(mesh.Positions, mesh.Indices)
	for i, limit := range errors {
		if limit == 0 {
			continue
		}
		result, err := simplifier.Reduce(ctx, allowed.worstSpot*limit)
		if err != nil {
			return nil, err
		}
		if len(result.Indices) == 0 || area(result.Positions, result.Indices) < leastArea {
			break
		}
		if float64(len(result.Indices)/3) > worthwhile*float64(levels[i].Triangles()) {
			continue
		}
		level := Remainder(w, held, result.Positions, result.Indices)
		for k := i; k < len(levels); k++ {
			levels[k] = level
		}
	}
	return levels, nil
}

// Remainder returns what the simplifier has left of held geometry, in its old order.
func Remainder(w *meshprep.Worker, g *scene.Geometry, positions []float32, indices []uint32) *scene.Geometry {
	moved := *g
	moved.Attributes = moved.Attributes.With(attrib.Position, scene.FloatAccessor(positions, 3))
	return w.Part(&moved, indices, true, meshprep.Options{})
}

// MeshOf returns held triangle geometry as the simplifier takes it.
func MeshOf(g *scene.Geometry) simplify.Mesh {
	mesh := simplify.Mesh{Positions: g.Positions(), Indices: meshdata.List(g)}
	for _, a := range g.Attributes {
		switch {
		case a.Semantic == attrib.Normal: // under a light from anywhere, shading changes about half as much as it does
			mesh.Attributes = append(mesh.Attributes, simplify.Attribute{Values: a.Floats(), Weight: 0.5})
		case a.Semantic == attrib.Color0:
			mesh.Attributes = append(mesh.Attributes, simplify.Attribute{Values: a.Floats(), Weight: 1})
		case attrib.Family(a.Semantic) == "TEXCOORD":
			mesh.Attributes = append(mesh.Attributes, simplify.Attribute{Values: a.Floats(), IsUV: true})
		}
	}
	return mesh
}

func area(positions []float32, indices []uint32) (sum float64) {
	points := raw.Cast[[3]float32](positions)
	for t := range slices.Chunk(indices, 3) {
		sum += new(geometry.TriangleOf(&points[t[0]], &points[t[1]], &points[t[2]])).Area()
	}
	return sum
}
