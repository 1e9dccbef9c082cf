package plan

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/lodmesh"
	"github.com/scenebatch/scenebatch/internal/lodtree"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/scene"
)

// shape is a geometry with its levels of detail, for placements of about one size.
type shape struct {
	levels     [lodtree.Levels]*scene.Geometry
	placements int // of the geometry, in all sizes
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
	byGeometry := partition.By(placements, func(p placement) *scene.Geometry { return p.piece.Geometry })
	bySurface := partition.By(byGeometry, func(group []placement) lodmesh.Surface {
		return lodmesh.SurfaceOf(group[0].piece.Geometry)
	})
	triangles := func(groups [][]placement) int { return groups[0][0].piece.Geometry.Elements() }
	slices.SortStableFunc(bySurface, func(x, y [][]placement) int { return triangles(y) - triangles(x) })
	locks, err := p.findSeams(ctx, bySurface)
	if err != nil {
		return err
	}
	return parallel.ForWith(ctx, len(bySurface), func(w *meshprep.Worker, i int) error {
		return p.simplify(ctx, w, bySurface[i], locks[i], viewers)
	})
}

func (p *Planner) findSeams(ctx context.Context, bySurface [][][]placement) ([][]bool, error) {
	worlds, meshes := p.level.Source.Worlds(p.level.Tree), make([]lodmesh.Placed, len(bySurface))
	for i, groups := range bySurface {
		meshes[i].Geometry = groups[0][0].piece.Geometry
		for _, placed := range slices.Concat(groups...) {
			meshes[i].Worlds = append(meshes[i].Worlds, &worlds[placed.piece.Node])
		}
	}
	// That is far more than float32 is off by, and far less than any error that a stand-in has.
	return lodmesh.Seams(ctx, meshes, geometry.PowerOfTwoAbove(p.level.Extent.Span())*0x1p-17)
}

// A surface is simplified to a finer series of errors than the levels have. Small placements can lose more of it, and
// enter that series at a later step.
const stepsPerOctave, stepsPerLevel, latestStep = 4, 2, 32

// simplify sets the shapes of the placements of one surface, which come geometry by geometry.
func (p *Planner) simplify(
	ctx context.Context, w *meshprep.Worker, groups [][]placement, locked []bool, viewers *lodtree.Viewers,
) error {
	wanted := slices.DeleteFunc(slices.Concat(groups...), func(placed placement) bool { return placed.shape == nil })
	if len(wanted) == 0 {
		return nil
	}
	largest := math.SmallestNonzeroFloat32
	for _, placed := range wanted {
		largest = max(largest, placed.stretch)
	}
	errors := make([]float64, latestStep+stepsPerLevel*lodtree.Levels)
	for _, placed := range wanted {
		first := p.firstStep(largest / placed.stretch)
		scale := math.Exp2(float64(first)/stepsPerOctave) / largest
		for level := 1; level < lodtree.Levels; level++ {
			errors[first+stepsPerLevel*level] = scale * viewers.Error(level)
		}
	}
	g := wanted[0].piece.Geometry
	steps, err := lodmesh.Levels(ctx, w, g, locked, errors)
	if err != nil {
		return err
	}
	for _, group := range groups {
		p.setShapes(group, largest, lodmesh.Transfer(steps, g, group[0].piece.Geometry))
	}
	return nil
}

// firstStep takes how many times smaller a placement is than the largest.
func (p *Planner) firstStep(ratio float64) int {
	step := int(min(stepsPerOctave*math.Log2(ratio), latestStep))
	if p.Instancing { // each shape is a draw of its own
		return step - step%(2*stepsPerOctave)
	}
	return step
}

// setShapes takes the placements of one geometry, and what that is at each step.
func (p *Planner) setShapes(group []placement, largest float64, steps []*scene.Geometry) {
	var shapes [latestStep + 1]*shape
	for _, placed := range group {
		if placed.shape == nil {
			continue
		}
		first := p.firstStep(largest / placed.stretch)
		if shapes[first] == nil {
			shapes[first] = &shape{placements: len(group)}
			shapes[first].levels[0] = placed.piece.Geometry
			for level := 1; level < lodtree.Levels; level++ {
				shapes[first].levels[level] = steps[first+stepsPerLevel*level]
			}
		}
		*placed.shape = shapes[first]
	}
}

func longestAxis(m *mgl64.Mat4) float64 {
	return max(m.Col(0).Vec3().Len(), m.Col(1).Vec3().Len(), m.Col(2).Vec3().Len())
}
