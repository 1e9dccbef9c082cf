package quantize

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// gapShare is how much of a gap rounding may close from either side.
	gapShare = 1.0 / 4
	// leastGap is the share of the precision below which two surfaces are taken to lie in one plane.
	leastGap = 1.0 / 128
)

// keepGaps refines the grids where surfaces lie so closely over one another,
// as decals do, that rounding would make them fight for depth. A finer grid for
// all would add a fifth to most levels, since most have a few such surfaces.
func (p *planner) keepGaps(ctx context.Context, placements []placement, grids []grid) error {
	faces, err := p.largestFaces(ctx, placements)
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
	findGaps(faces, p.Result.Precision, func(upper, lower *face, up vec, gap float64) {
		sinks, rises := upper.movement(&grids[upper.mesh], up.times(-1)), lower.movement(&grids[lower.mesh], up)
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
		if !refined.fine.isEmpty() && slices.ContainsFunc(p.source.Meshes[m].Primitives, refined.refines) {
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
			found = g.fine.round(exact) != exact.rounded()
		}
	})
	return found
}

// findGaps reports, from several goroutines, the faces that rounding to a precision might bring too close.
func findGaps(faces []face, precision float64, report func(upper, lower *face, up vec, gap float64)) {
	index := newFaceIndex(faces, precision/gapShare)
	parallel.Ranges(len(faces), 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f := &faces[i]
			centre := f.corners[0].add(f.corners[1]).add(f.corners[2]).times(1.0 / 3)
			noise := 0x1p-22 * max(math.Abs(centre.x), math.Abs(centre.y), math.Abs(centre.z)) // of float32
			index.near(centre, f.normal, max(leastGap*precision, noise), func(other *face, height float64) {
				if f.wouldFight(other, centre) {
					report(f, other, other.normal.times(math.Copysign(1, height)), math.Abs(height))
				}
			})
		}
	})
}

// height returns how far a point is in front of f's plane.
func (f *face) height(p vec) float64 { return f.normal.dot(p.sub(f.corners[0])) }

// wouldFight reports whether f is parallel to other, has its centre over or under it, and looks different.
func (f *face) wouldFight(other *face, centre vec) bool {
	gap := other.height(centre)
	for k, corner := range other.corners {
		edge := other.corners[(k+1)%3].sub(corner)
		if math.Abs(other.height(f.corners[k])-gap) > math.Abs(gap)/2 ||
			edge.cross(centre.sub(corner)).dot(other.normal) < 0 {
			return false
		}
	}
	alike := f.material == other.material && f.plain && other.plain
	oneIsCulled := f.normal.dot(other.normal) < 0 && !f.doubleSided && !other.doubleSided
	return !alike && !oneIsCulled
}

// movement returns the most that rounding to g moves a corner of f in a
// direction, whichever of its coordinates come to be refined.
func (f *face) movement(g *grid, direction vec) (most float64) {
	if g.step == 0 {
		return 0
	}
	perStep := f.world.Mat3().Transpose().Mul3x1(mgl64.Vec3{direction.x, direction.y, direction.z}).Mul(g.step)
	for _, exact := range f.inSteps(g) {
		by := exact.rounded().sub(exact)
		most = max(most, max(0, by.x*perStep[0])+max(0, by.y*perStep[1])+max(0, by.z*perStep[2]))
	}
	return most
}

// inSteps returns f's corners on its mesh's grid, before rounding.
func (f *face) inSteps(g *grid) [3]vec {
	corners := &f.triangle.corners
	return [3]vec{g.exact(corners[0][:]), g.exact(corners[1][:]), g.exact(corners[2][:])}
}
