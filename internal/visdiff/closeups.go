package visdiff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
)

const (
	closeupHeight = 64 // pixels
	closeupFOV    = 30 // degrees
	maxSuspects   = 128
	maxChanges    = 64
)

// closeups places shots on each material, on the surfaces that probes suspect, and on the changes that were named.
func (c *comparison) closeups(ctx context.Context) ([]*Shot, error) {
	var probes [2][][]probe
	for level := range probes {
		var err error
		probes[level], err = c.probeLevel(ctx, int32(level))
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(c.materialShots(probes[source]), c.suspectShots(probes), c.changeShots()), nil
}

// setScale derives from the source how fine a difference may matter, whatever the unit of length.
func (c *comparison) setScale() {
	objects := c.levels[source].Objects
	c.extent = frame.NewExtent(len(objects), func(i int) *aabb.Box { return &objects[i].Box })
	c.detail = c.extent.Span() / 1000
	finest := min(c.extent.ObjectSize/32, c.detail)
	c.leastRadius = max(finest, c.Movement*closeupHeight/2)
	c.slack = float32(max(finest/8, 2*c.Movement))
}

// closeup looks at a ball from a direction. Its near plane cuts away all that is further in front than a share of
// the radius, or walls would hide much of a level.
func (c *comparison) closeup(centre, from mgl64.Vec3, radius, front float64) *Shot {
	// Flat surfaces must not lie in a clipping plane, where rounding would decide over all of them.
	from = from.Add(mgl64.Vec3{0.13, 0.19, 0.11}).Normalize()
	distance := radius / math.Tan(mgl64.DegToRad(closeupFOV)/2)
	view := frame.View{
		Name:     fmt.Sprintf("a close-up at (%.5g, %.5g, %.5g)", centre[0], centre[1], centre[2]),
		Position: centre.Add(from.Mul(distance)), Forward: from.Mul(-1),
		FOV: closeupFOV, Aspect: 1, Near: distance - front*radius, Far: distance + 2*radius,
	}
	up := c.extent.Up()
	if math.Abs(from[up]) > 0.999 {
		up = (up + 1) % 3
	}
	view.Up[up] = 1
	return &Shot{View: view, height: closeupHeight}
}

func (c *comparison) closeupOf(p *probe, radius float64) *Shot {
	return c.closeup(p.point.Array(), p.normal.Array(), radius, 0.5)
}

// pastSingleTexels widens a close-up until it shows a few blocks of texels. Every lossy image has single ones that
// are far off, and a search finds them. Where a texel colours much of an object, as one of a palette does, it counts
// by itself.
func (c *comparison) pastSingleTexels(p *probe, radius float64) float64 {
	const texels, shareOfObject = 8, 1.0 / 8
	o := &c.levels[p.object.level].Objects[p.object.index]
	wide := texels * p.size / math.Sqrt(o.Texels(int(p.triangle)))
	if wide <= shareOfObject*o.Box.Diagonal() {
		return max(radius, wide)
	}
	return radius
}

// materialShots draws the largest triangle of each material, whole and from closer by.
func (c *comparison) materialShots(probes [][]probe) (shots []*Shot) {
	const closer, manyMaterials = 6, 128
	largest := map[int]*probe{}
	for object := range probes {
		material := c.levels[source].Sources[object].Material
		for i := range probes[object] {
			if p := &probes[object][i]; largest[material] == nil || p.size > largest[material].size {
				largest[material] = p
			}
		}
	}
	for _, material := range slices.Sorted(maps.Keys(largest)) {
		p := largest[material]
		for _, radius := range [...]float64{p.radius, max(p.radius/closer, c.leastRadius)} {
			shot := c.closeupOf(p, c.pastSingleTexels(p, radius))
			shot.purpose = ofMaterial
			if len(largest) > manyMaterials {
				shot.height /= 2
			}
			shots = append(shots, shot)
		}
	}
	return shots
}

// suspectShots takes the worst suspects, and among equals those that fill the most of their close-up.
// Every object gets its turn before any gets a second.
func (c *comparison) suspectShots(probes [2][][]probe) (shots []*Shot) {
	worseFirst := func(a, b probe) int {
		return cmp.Or(cmp.Compare(b.suspicion, a.suspicion), cmp.Compare(b.size/b.radius, a.size/a.radius))
	}
	type ranked struct {
		*probe
		turn int
	}
	var suspects []ranked
	for _, list := range slices.Concat(probes[:]...) {
		list = slices.DeleteFunc(slices.Clone(list), func(p probe) bool { return p.suspicion == trusted })
		slices.SortStableFunc(list, worseFirst)
		for turn := range min(len(list), maxSuspects) {
			suspects = append(suspects, ranked{&list[turn], turn})
		}
	}
	slices.SortStableFunc(suspects, func(a, b ranked) int {
		return cmp.Or(a.turn-b.turn, worseFirst(*a.probe, *b.probe))
	})
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		p := suspect.probe
		wide := c.pastSingleTexels(p, p.radius)
		for _, radius := range slices.Compact([]float64{p.radius, wide}) {
			shot := c.closeupOf(p, radius)
			shot.purpose = ofSuspect
			shot.subject = p
			shot.shapeOnly = radius < wide
			shots = append(shots, shot)
		}
	}
	return shots
}

// changeShots draws each place from two opposite sides.
func (c *comparison) changeShots() (shots []*Shot) {
	for _, box := range c.Changed[:min(len(c.Changed), maxChanges)] {
		if box.IsEmpty() {
			continue
		}
		for _, from := range [...]mgl64.Vec3{{0.6, 0.6, 0.6}, {-0.6, -0.6, -0.6}} {
			shot := c.closeup(box.Centre(), from, max(box.Diagonal()/2, c.leastRadius, c.detail), 1)
			shot.purpose = ofChange
			shots = append(shots, shot)
		}
	}
	return shots
}
