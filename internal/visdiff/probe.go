package visdiff

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// probe is a point on a surface of one level, at which the other is searched for a surface too.
// That holds however a tool has merged, cut or instanced the triangles.
type probe struct {
	object        objectID
	point, normal vec.F64
	size          float64 // the root of its triangle's area
	radius        float64 // of what a close-up should show
	suspicion     suspicion
}

// suspicion is what a probe found, from the harmless to the worst.
type suspicion uint8

const (
	trusted   suspicion = iota
	moved               // by much of the gap to the next surface, which it may have crossed
	layerLost           // fewer surfaces lie above each other
	repainted           // the surface is there, and looks different
	missing
)

// How many probes a level gets, besides those that every object does.
const (
	probeBudget     = 16_000
	probesPerObject = 2
	drawnEvery      = 4 // probes; the others only search for surfaces
)

// probeScratch is memory that one goroutine reuses, for the source and the output.
type probeScratch struct {
	offsets [2][]float64
	pixels  [2]raster.Picture
}

// probeLevel returns the probes of each object of one level.
func (c *comparison) probeLevel(ctx context.Context, level int32) ([][]probe, error) {
	objects := c.levels[level].Objects
	stride := c.levels[level].Triangles/probeBudget + 1
	probes := make([][]probe, len(objects))
	err := parallel.ForWith(ctx, len(objects), func(scratch *probeScratch, i int) error {
		o := &objects[i]
		triangles := o.Mesh.Triangles()
		count := min(max(triangles/stride, probesPerObject), triangles)
		for k := range count {
			if p, ok := c.newProbe(o, k*triangles/count, (k+1)*triangles/count); ok {
				p.object = objectID{level, int32(i)}
				p.suspicion = c.examine(&p, &scratch.offsets)
				if level == source && k%drawnEvery == 0 && p.suspicion < repainted && c.looksOther(&p, scratch) {
					p.suspicion = repainted
				}
				probes[i] = append(probes[i], p)
			}
		}
		return nil
	})
	return probes, err
}

// newProbe takes the largest of some of the triangles in [from, to).
func (c *comparison) newProbe(o *raster.Object, from, to int) (p probe, ok bool) {
	const candidates = 8
	var largest float64
	for i := from; i < to; i += 1 + (to-from-1)/candidates {
		a, b, corner := o.Triangle(i)
		ab, ac := b.Sub(a), corner.Sub(a)
		if normal := ab.Cross(ac); normal.LenSqr() > largest {
			largest = normal.LenSqr()
			p.normal = normal
			p.point = a.Add(ab.Scale(0.29)).Add(ac.Scale(0.37)) // the centre often lies on another triangle's edge
		}
	}
	p.normal = vec.Unit(p.normal)
	p.size = math.Sqrt(math.Sqrt(largest) / 2)
	p.radius = max(min(max(p.size, c.detail), o.Box.Diagonal()/2), c.leastRadius)
	return p, largest > 0
}

// reach is how far to either side of p a surface may lie, and still stand for p's.
func (p *probe) reach() float64 { return p.radius / 8 }

// looksOther draws one pixel of both levels at a probe, and reports whether they differ clearly.
func (c *comparison) looksOther(p *probe, scratch *probeScratch) bool {
	camera := raster.Camera{
		Position: p.point.Array(), Forward: p.normal.Scale(-1).Array(), Up: mgl64.Vec3{1, math.Sqrt2, math.Pi},
		Width: 1, Height: 1, OrthoHeight: p.reach(), Near: -p.reach(), Far: p.reach(),
	}
	for level := range c.levels {
		c.levels[level].Scene.Draw(&scratch.pixels[level], camera)
	}
	was, is := &scratch.pixels[source].Pixels[0], &scratch.pixels[output].Pixels[0]
	for channel := range limits {
		if abs(int(was.Channels[channel])-int(is.Channels[channel])) > 2*limits[channel].pixel {
			return was.Clearance == 1
		}
	}
	return false
}

// examine compares the surfaces that both levels have along a probe's normal.
func (c *comparison) examine(p *probe, offsets *[2][]float64) suspicion {
	const wider = 1.5 // so that a surface at the end of the reach does not drop out by rounding
	own, other := p.object.level, 1-p.object.level
	reach := p.reach()
	offsets[other] = c.levels[other].Pierce(offsets[other], p.point, p.normal.Scale(wider*reach))
	if len(offsets[other]) == 0 {
		return missing
	}
	offsets[own] = c.levels[own].Pierce(offsets[own], p.point, p.normal.Scale(reach))
	const coplanar = 1e-4 // of the reach
	nearest := func(offsets []float64, from float64) float64 {
		least := math.Inf(1)
		for _, t := range offsets {
			if math.Abs(t) >= from {
				least = min(least, math.Abs(t))
			}
		}
		return least
	}
	movement, gap := wider*nearest(offsets[other], 0), nearest(offsets[own], coplanar)
	layers := func(offsets []float64, apart float64) int {
		return len(slices.CompactFunc(offsets, func(a, b float64) bool { return math.Abs(a-b) < apart }))
	}
	switch {
	case layers(offsets[other], coplanar/wider/2) < layers(offsets[own], coplanar):
		return layerLost
	case movement > gap/2:
		return moved
	}
	return trusted
}
