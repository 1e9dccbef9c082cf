// Package lodmesh makes the levels of detail of single meshes, which stand-ins are then put together from.
package lodmesh

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/simplify"
)

const (
	// leastArea is the share of its surface that a mesh must keep. Leaves, wires and railings that are thinner than
	// a pixel could each go unseen, but not all of them together.
	leastArea = 0.7
	// leastSheetArea is that for a mesh of loose sheets, which has no hidden surface to lose.
	leastSheetArea = 0.85
	// worthwhile is the share of the triangles of a level that the next may have at most.
	worthwhile = 0.9
)

// Levels returns triangle geometry at each of some rising errors, in its own units. Where an error gains little or
// would thin the mesh out, the entry is that of the error before, and at first g itself. The results are not ordered
// for a GPU. Locked is nil or has an entry for each vertex.
func Levels(
	ctx context.Context, w *meshprep.Worker, g *scene.Geometry, locked []bool, errors []float64,
) ([]*scene.Geometry, error) {
	levels := slices.Repeat([]*scene.Geometry{g}, len(errors))
	mesh := MeshOf(g.Load(nil))
	mesh.Locked = locked
	simplifier, err := simplify.New(mesh)
	if err != nil {
		return nil, err
	}
	least := leastArea
	if 4*len(openEdges(new(geometry.Scratch), g)) > g.Triangles() {
		least = leastSheetArea
	}
	least *= area(mesh.Positions, mesh.Indices)
	for i, limit := range errors {
		if limit == 0 {
			continue
		}
		result, err := simplifier.Reduce(ctx, limit)
		if err != nil {
			return nil, err
		}
		if len(result.Indices) == 0 || area(result.Positions, result.Indices) < least {
			break
		}
		if float64(len(result.Indices)/3) > worthwhile*float64(levels[i].Triangles()) {
			continue
		}
		moved := *g.Load(nil)
		moved.Attributes = moved.Attributes.With(attrib.Position, scene.FloatAccessor(result.Positions, 3))
		level := w.Part(&moved, result.Indices, true, meshprep.Options{})
		for k := i; k < len(levels); k++ {
			levels[k] = level
		}
	}
	return levels, nil
}

// MeshOf returns held triangle geometry as the simplifier takes it.
func MeshOf(g *scene.Geometry) simplify.Mesh {
	mesh := simplify.Mesh{Positions: g.Positions(), Indices: meshdata.List(g)}
	for _, a := range g.Attributes {
		switch {
		case a.Semantic == attrib.Normal, a.Semantic == attrib.Color0:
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
		a, b, c := vec.Widen(&points[t[0]]), vec.Widen(&points[t[1]]), vec.Widen(&points[t[2]])
		sum += math.Sqrt(b.Sub(a).Cross(c.Sub(a)).LenSqr()) / 2
	}
	return sum
}
