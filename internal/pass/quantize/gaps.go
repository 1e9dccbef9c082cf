package quantize

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// gapShare is how much of a gap rounding may close from either side.
	gapShare = 1.0 / 4
	// leastGap is the share of the precision below which two surfaces are taken to lie in one plane.
	leastGap = 1.0 / 128
	// Surfaces that cross count as being as far apart as they are at crossingRun precisions from that line.
	// So it moves by half of this at most.
	crossingRun = 256
	// steepestCrossing is the slope from which rounding never moves it that far.
	steepestCrossing = 1 / gapShare / crossingRun
)

// keepGaps refines the grids where surfaces lie so closely over one another,
// as decals do, that rounding would cause z-fighting. A finer grid for
// all would add a fifth to most levels, since most have a few such surfaces.
func (p *planner) keepGaps(ctx context.Context, placements []placement, grids []grid) error {
	index, err := p.indexFaces(ctx, placements)
	if err != nil {
		return err
	}
	refinements := shareRefinements(placements, grids)
	var mu sync.Mutex
	keep := func(f *face) {
		mu.Lock()
		defer mu.Unlock()
		refinements[f.mesh].add(f.inSteps(&grids[f.mesh]))
	}
	index.findGaps(p.Result.Precision, func(upper, lower *face, up vec.F64, gap float64) {
		sinks, rises := upper.movement(&grids[upper.mesh], up.Scale(-1)), lower.movement(&grids[lower.mesh], up)
		if sinks+rises <= 2*gapShare*gap {
			return
		}
		if sinks > gapShare*gap {
			keep(upper)
		}
		if rises > gapShare*gap {
			keep(lower)
		}
	})
	sorted := map[*refinement]bool{}
	for _, r := range refinements {
		if !sorted[r] {
			r.sort()
			sorted[r] = true
		}
	}
	return parallel.For(ctx, len(grids), func(m int) error {
		refined := grids[m]
		refined.fine = refinements[m]
		box := &placements[m].bounds
		mayDiffer := refined.step > 0 && refined.fine.touches(refined.cell(box.Min), refined.cell(box.Max))
		if mayDiffer && slices.ContainsFunc(p.source.Meshes[m].Primitives, refined.refines) {
			grids[m] = refined
		}
		return nil
	})
}

// shareRefinements gives one refinement to all meshes that may share a grid, so that no crack opens between them.
func shareRefinements(placements []placement, grids []grid) []*refinement {
	refinements, byStep := make([]*refinement, len(grids)), map[float64]*refinement{}
	for m, g := range grids {
		refinements[m] = new(refinement)
		if !placements[m].onParentGrid {
			continue
		}
		if byStep[g.step] == nil {
			byStep[g.step] = refinements[m]
		}
		refinements[m] = byStep[g.step]
	}
	return refinements
}

// refines reports whether g's refinement makes a difference to a primitive.
func (g *grid) refines(primitive scene.Primitive) (found bool) {
	meshdata.WithFloats(primitive.Geometry, attrib.Position, func(xyz []float32) {
		for ; len(xyz) >= 3 && !found; xyz = xyz[3:] {
			exact := g.exact(xyz)
			point := rounded(exact)
			found = g.fine.reaches(point) && g.fine.refine(point, exact) != point
		}
	})
	return found
}

// findGaps reports, from several goroutines, the faces that rounding to a precision might bring too close.
func (x *faceIndex) findGaps(precision float64, report func(upper, lower *face, up vec.F64, gap float64)) {
	parallel.Ranges(len(x.faces), 4096, func(lo, hi int) {
		var near []int32
		for i := lo; i < hi; i++ {
			f := &x.faces[i]
			t := f.inWorld()
			centre := t.Centre()
			noise := 0x1p-22 * max(math.Abs(centre.X), math.Abs(centre.Y), math.Abs(centre.Z)) // of float32
			least := max(leastGap*precision, noise)
			near = x.near(near[:0], centre, f.normal)
			for _, number := range near {
				other := &x.faces[number]
				if int(number) == i || !f.looksUnlike(other) {
					continue
				}
				over, under := other.gapsTo(&t, f.normal, least, crossingRun*precision)
				isClose := func(gap float64) bool { return gap > 0 && gap < x.reach }
				if !isClose(over) && !isClose(under) || !other.covers(centre) {
					continue
				}
				if isClose(over) {
					report(f, other, other.normal, over)
				}
				if isClose(under) {
					report(f, other, other.normal.Scale(-1), under)
				}
			}
		}
	})
}

// gapsTo returns the gaps that a triangle with a normal is to keep over and under f's plane. A gap is 0 unless the
// triangle is at least some way off on that side. Where it meets the plane, they are those at a run from that line.
func (f *face) gapsTo(t *geometry.Triangle, normal vec.F64, least, run float64) (over, under float64) {
	a, b, c := f.normal.Dot(t.A)-f.offset, f.normal.Dot(t.B)-f.offset, f.normal.Dot(t.C)-f.offset
	if math.Abs(a)+math.Abs(b)+math.Abs(c) < 2*least { // as most neighbours do, it lies in the plane
		return 0, 0
	}
	squaredSlope := f.normal.Cross(normal).LenSqr()
	if squaredSlope > steepestCrossing*steepestCrossing {
		return 0, 0
	}
	gap := func(low, high float64) float64 {
		switch {
		case low >= least && low >= high/3:
			return low
		case high >= 2*least:
			return max(low, min(math.Sqrt(squaredSlope)*run, high/2))
		}
		return 0
	}
	low, high := min(a, b, c), max(a, b, c)
	return gap(low, high), gap(-high, -low)
}

// looksUnlike reports whether z-fighting between two faces would show.
func (f *face) looksUnlike(other *face) bool {
	alike := f.material == other.material && f.plain && other.plain
	oneIsCulled := f.normal.Dot(other.normal) < 0 && !f.doubleSided && !other.doubleSided
	return !alike && !oneIsCulled
}

// covers reports whether a point lies over or under f.
func (f *face) covers(point vec.F64) bool {
	t := f.inWorld()
	inside := func(from, to vec.F64) bool { return to.Sub(from).Cross(point.Sub(from)).Dot(f.normal) >= 0 }
	return inside(t.A, t.B) && inside(t.B, t.C) && inside(t.C, t.A)
}

// movement returns the most that rounding to g moves a corner of f in a
// direction, whichever of its coordinates come to be refined.
func (f *face) movement(g *grid, direction vec.F64) (most float64) {
	if g.step == 0 {
		return 0
	}
	perStep := f.world.Mat3().Transpose().Mul3x1(direction.Array()).Mul(g.step)
	for _, exact := range f.inSteps(g) {
		by := rounded(exact).Sub(exact)
		most = max(most, max(0, by.X*perStep[0])+max(0, by.Y*perStep[1])+max(0, by.Z*perStep[2]))
	}
	return most
}

// inSteps returns f's corners on its mesh's grid, before rounding.
func (f *face) inSteps(g *grid) [3]vec.F64 {
	return [3]vec.F64{g.exact(f.corners[0][:]), g.exact(f.corners[1][:]), g.exact(f.corners[2][:])}
}
