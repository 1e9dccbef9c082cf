package classify

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
)

// Precision is how the batches of one space store positions.
//
// Near the origin they are plain float32. Far from it, that would visibly move
// vertices, so each batch gets an origin of its own, and all round to one grid
// that float32 holds exactly around any of those origins. Either way a point
// rounds alike in every batch, and no cracks open.
type Precision struct {
	magnitude float64 // of the largest coordinate
	reach     float64 // a power of two; 0 for plain float32
	bounds    aabb.Box
}

func (a *analysis) choosePrecision() {
	type region struct {
		space int
		stray bool
	}
	merging, unmarked := map[region][]*Object{}, map[region][]*Object{}
	for _, c := range a.Classes {
		at := region{c.Space, c.Stray}
		merging[at] = append(merging[at], c.Objects...)
	}
	for i := range a.Objects {
		o := &a.Objects[i]
		if a.Marks.Marks[o.Node].Reason == "" && a.Scenes[o.Node] != "" {
			at := region{a.places[o.Node].space, o.stray}
			unmarked[at] = append(unmarked[at], o)
		}
	}
	chosen := map[region]*Precision{}
	for _, c := range a.Classes {
		at := region{c.Space, c.Stray}
		if chosen[at] == nil {
			// Where only large objects merge, the small ones beside them show how closely a player looks.
			typical := min(medianSize(merging[at]), medianSize(unmarked[at]))
			chosen[at] = a.precisionFor(merging[at], typical)
		}
		c.Precision = chosen[at]
	}
}

func medianSize(objects []*Object) float64 {
	return frame.NewExtent(len(objects), func(i int) *aabb.Box { return &objects[i].Box }).ObjectSize
}

func (a *analysis) precisionFor(objects []*Object, typical float64) *Precision {
	bounds := aabb.Empty()
	for _, o := range objects {
		bounds.Add(&o.Box)
	}
	typical = cmp.Or(typical, bounds.Extent())
	// At 4,096 times an object's size, float32 moves its vertices by a 4,000th of that size at most.
	reach := min(bounds.Extent(), 4096*typical)
	near := 1024 * typical
	if !a.KeepOrigin {
		// Large objects may hold fine detail, and one origin for a whole level costs nothing.
		near = min(near, 32*bounds.Extent())
	}
	near = max(near, 2*reach)
	p := &Precision{magnitude: magnitude(&bounds), bounds: bounds}
	for _, o := range objects {
		// A sky dome may reach far out: its own vertices are no finer than that.
		if magnitude(&o.Box) > max(near, 2*o.Box.Extent()) {
			p.reach = geometry.PowerOfTwoAbove(max(reach, p.magnitude*0x1p-22))
			break
		}
	}
	return p
}

func magnitude(box *aabb.Box) float64 {
	return max(-box.Min[0], -box.Min[1], -box.Min[2], box.Max[0], box.Max[1], box.Max[2])
}

// MaxExtent returns how long a batch may be, so that its corners are within 2 × reach of its origin.
func (p *Precision) MaxExtent() float64 {
	if p.reach == 0 || p.oneOrigin() {
		return math.Inf(1)
	}
	return 2 * p.reach
}

// oneOrigin reports whether the whole space is no longer than a batch may be.
func (p *Precision) oneOrigin() bool { return p.bounds.Extent() <= 2*p.reach }

// Origin returns the origin of a batch with these bounds.
func (p *Precision) Origin(box *aabb.Box) (origin mgl64.Vec3) {
	if p.reach == 0 {
		return origin
	}
	if p.oneOrigin() {
		box = &p.bounds
	}
	for axis, centre := range box.Centre() {
		origin[axis] = math.Round(centre/p.reach)*p.reach + 0 // adding zero turns -0 into 0
	}
	return origin
}

// Lattice returns the grid to which a batch at origin rounds.
func (p *Precision) Lattice(origin mgl64.Vec3) geometry.Lattice {
	return geometry.NewLattice(p.magnitude, p.reach*0x1p-23, origin)
}
