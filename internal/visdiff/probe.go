package visdiff

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// probe is a point on a surface of one level, at which the other is searched for a surface too.
// That holds however a tool has merged, cut or instanced the triangles.
type probe struct {
	object        objectID
	triangle      uint32
	point, normal vec.F64
	size          float64 // the root of its triangle's area
	width         float64 // of its triangle, across the longest edge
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

// probeBudget is how many probes a level gets, unless it has more objects than that.
const probeBudget = 16_000

// probeLevel returns the probes of each object of one level.
func (c *comparison) probeLevel(ctx context.Context, level int32) ([][]probe, error) {
	const shadedEvery = 4 // probes of the source; the others only search for surfaces
	objects := c.levels[level].Objects
	stride := c.levels[level].Triangles/probeBudget + 1
	least := min(probeBudget/(len(objects)+1)+1, 4)
	probes := make([][]probe, len(objects))
	err := parallel.ForWith(ctx, len(objects), func(hits *[2][]raster.Hit, i int) error {
		o := &objects[i]
		triangles := o.Mesh.Triangles()
		count := min(max(triangles/stride, least), triangles)
		for k := range count {
			p, ok := c.newProbe(o, k*triangles/count, (k+1)*triangles/count)
			// Rounding gives a triangle without area a little, and the source has nothing there.
			if !ok || level == output && p.width <= 2*c.Movement {
				continue
			}
			p.object = objectID{level, int32(i)}
			p.suspicion = c.examine(&p, hits)
			if level == source && k%shadedEvery == 0 && p.suspicion != missing && c.isRepainted(&p, hits[output]) {
				p.suspicion = repainted
			}
			probes[i] = append(probes[i], p)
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
			p.triangle = uint32(i)
			p.normal = normal
			p.width = math.Sqrt(largest / max(ab.LenSqr(), ac.LenSqr(), ab.Sub(ac).LenSqr()))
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

const (
	wider    = 1.5  // the other level is searched further, so that no surface drops out of reach by rounding
	coplanar = 1e-4 // of the reach
)

// examine compares the surfaces that both levels have along a probe's normal, and leaves them in hits.
func (c *comparison) examine(p *probe, hits *[2][]raster.Hit) suspicion {
	own, other := p.object.level, 1-p.object.level
	hits[other] = c.levels[other].Pierce(hits[other], p.point, p.normal.Scale(wider*p.reach()))
	if len(hits[other]) == 0 {
		return missing
	}
	hits[own] = c.levels[own].Pierce(hits[own], p.point, p.normal.Scale(p.reach()))
	movement, gap := wider*nearest(hits[other], 0), nearest(hits[own], coplanar)
	switch {
	case layers(hits[other], coplanar/wider/2) < layers(hits[own], coplanar):
		return layerLost
	case movement > gap/2:
		return moved
	}
	return trusted
}

// nearest returns the least size of an offset, among those of at least some size.
func nearest(hits []raster.Hit, from float64) float64 {
	least := math.Inf(1)
	for _, hit := range hits {
		if size := math.Abs(hit.Offset); size >= from {
			least = min(least, size)
		}
	}
	return least
}

// layers counts the hits that lie some distance beyond the one before.
func layers(hits []raster.Hit, apart float64) (count int) {
	for i := range hits {
		if i == 0 || hits[i].Offset-hits[i-1].Offset >= apart {
			count++
		}
	}
	return count
}

// isRepainted reports whether the output's surfaces nearest to a probe of the source all look clearly unlike it.
func (c *comparison) isRepainted(p *probe, hits []raster.Hit) bool {
	own := raster.Hit{Object: p.object.index, Triangle: p.triangle}
	was, opacity := c.levels[source].Shade(own, p.point, p.normal, p.reach())
	if opacity < 0.5 {
		return false
	}
	within := nearest(hits, 0) + coplanar
	return !slices.ContainsFunc(hits, func(hit raster.Hit) bool {
		if math.Abs(hit.Offset) > within {
			return false
		}
		is, _ := c.levels[output].Shade(hit, p.point, p.normal, p.reach())
		for channel := range limits {
			if abs(int(was[channel])-int(is[channel])) > 2*limits[channel].pixel {
				return false
			}
		}
		return true
	})
}
