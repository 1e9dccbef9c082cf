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
	return parallel.For(ctx, len(grids), func(m int) error {
		refined := grids[m]
		refined.fine = refinements[m]
		if len(refined.fine.places) > 0 && slices.ContainsFunc(p.source.Meshes[m].Primitives, refined.refines) {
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
			found = g.fine.round(exact) != rounded(exact)
		}
	})
	return found
}

// findGaps reports, from several goroutines, the faces that rounding to a precision might bring too close.
func (x *faceIndex) findGaps(precision float64, report func(upper, lower *face, up vec.F64, gap float64)) {
	parallel.Ranges(len(x.faces), 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f := &x.faces[i]
			t := f.inWorld()
			centre := t.Centre()
			noise := 0x1p-22 * max(math.Abs(centre.X), math.Abs(centre.Y), math.Abs(centre.Z)) // of float32
			x.near(centre, f.normal, max(leastGap*precision, noise), func(other *face, height float64) {
				if f.looksUnlike(other) && other.liesUnder(&t, centre) {
					report(f, other, other.normal.Scale(math.Copysign(1, height)), math.Abs(height))
				}
			})
		}
	})
}

// looksUnlike reports whether z-fighting between two faces would show.
func (f *face) looksUnlike(other *face) bool {
	alike := f.material == other.material && f.plain && other.plain
	oneIsCulled := f.normal.Dot(other.normal) < 0 && !f.doubleSided && !other.doubleSided
	return !alike && !oneIsCulled
}

// liesUnder reports whether f is parallel to t, and has t's centre over it on either side.
func (f *face) liesUnder(t *geometry.Triangle, centre vec.F64) bool {
	own := f.inWorld()
	gap := f.normal.Dot(centre.Sub(own.A))
	inside := func(from, to vec.F64) bool { return to.Sub(from).Cross(centre.Sub(from)).Dot(f.normal) >= 0 }
	level := func(p vec.F64) bool { return math.Abs(f.normal.Dot(p.Sub(own.A))-gap) <= math.Abs(gap)/2 }
	return inside(own.A, own.B) && inside(own.B, own.C) && inside(own.C, own.A) &&
		level(t.A) && level(t.B) && level(t.C)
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
