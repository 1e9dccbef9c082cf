package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/lodmesh"
	"github.com/scenebatch/scenebatch/internal/lodtree"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// shape is a geometry with its levels of detail, for placements of about one size.
type shape struct {
	levels     []*scene.Geometry
	stretch    float64 // of the largest placement
	placements int
	locked     []bool
}

// placement is a piece on its way to a shape.
type placement struct {
	piece   *classify.Piece
	stretch float64
	shape   **shape // nil if it gets no stand-ins, and only holds its neighbours in place
}

// findShapes simplifies each distinct geometry among the pieces of some classes, and sets their shapes.
func (p *Planner) findShapes(ctx context.Context, all []*classTree, viewers *lodtree.Viewers) error {
	var placements []placement
	for _, t := range all {
		t.shapes = make([]*shape, len(t.pieces))
		for i := range t.pieces {
			placed := placement{piece: &t.pieces[i], stretch: t.Stretch() * longestAxis(t.pieces[i].Matrix)}
			if t.eligible {
				placed.shape = &t.shapes[i]
			}
			placements = append(placements, placed)
		}
	}
	byGeometry := groupBy(placements, func(p placement) *scene.Geometry { return p.piece.Geometry })
	locks, err := p.findSeams(ctx, byGeometry)
	if err != nil {
		return err
	}
	var shapes []*shape
	for i, group := range byGeometry {
		shapes = appendShapes(shapes, group, locks[i])
	}
	slices.SortStableFunc(shapes, func(x, y *shape) int { return y.levels[0].Elements() - x.levels[0].Elements() })
	return parallel.ForWith(ctx, len(shapes), func(w *meshprep.Worker, i int) (err error) {
		s, errors := shapes[i], make([]float64, lodtree.Levels)
		for level := range errors {
			errors[level] = viewers.Error(level) / s.stretch
		}
		s.levels, err = lodmesh.Levels(ctx, w, s.levels[0], s.locked, errors)
		return err
	})
}

func (p *Planner) findSeams(ctx context.Context, byGeometry [][]placement) ([][]bool, error) {
	worlds, meshes := p.level.Source.Worlds(p.level.Tree), make([]lodmesh.Placed, len(byGeometry))
	for i, group := range byGeometry {
		meshes[i].Geometry = group[0].piece.Geometry
		for _, placed := range group {
			meshes[i].Worlds = append(meshes[i].Worlds, &worlds[placed.piece.Node])
		}
	}
	// That is far more than float32 is off by, and far less than any error that a stand-in has.
	return lodmesh.Seams(ctx, meshes, geometry.PowerOfTwoAbove(p.level.Extent.Span())*0x1p-17)
}

// appendShapes divides the placements of one geometry by size, since small ones can lose more of it.
func appendShapes(shapes []*shape, group []placement, locked []bool) []*shape {
	const sizeRange = 2.5
	slices.SortStableFunc(group, func(x, y placement) int { return cmp.Compare(y.stretch, x.stretch) })
	var current *shape
	for _, placed := range group {
		if placed.shape == nil {
			continue
		}
		if current == nil || placed.stretch*sizeRange < current.stretch {
			current = &shape{levels: []*scene.Geometry{placed.piece.Geometry}, locked: locked}
			current.stretch = cmp.Or(placed.stretch, 1)
			shapes = append(shapes, current)
		}
		current.placements++
		*placed.shape = current
	}
	return shapes
}

func longestAxis(m *mgl64.Mat4) float64 {
	return max(m.Col(0).Vec3().Len(), m.Col(1).Vec3().Len(), m.Col(2).Vec3().Len())
}
