package report

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// slab is the surfaces within a thin range of heights, by the area that they have when seen from above.
type slab struct {
	height float64
	floor  float64 // of those that are level and face up
	cover  float64 // of all
}

// profile divides a range of heights into slabs.
type profile struct {
	slabs          [256]slab
	low, thickness float64
}

func newProfile(low, high float64) *profile {
	p := &profile{low: low}
	p.thickness = (high - low) / float64(len(p.slabs))
	return p
}

// add puts what lies outside the range into the slab at its end. A slab's height is that of its mean surface.
func (p *profile) add(surface slab) {
	if !(surface.cover > 0 && surface.cover < math.MaxFloat64) {
		return
	}
	to := &p.slabs[0]
	if at := (surface.height - p.low) / p.thickness; at > 0 {
		to = &p.slabs[int(min(at, float64(len(p.slabs)-1)))]
	}
	to.floor += surface.floor
	to.cover += surface.cover
	to.height += (surface.height - to.height) * surface.cover / to.cover
}

// filled returns the slabs that hold anything, from the lowest up.
func (p *profile) filled() (slabs []slab) {
	for _, s := range p.slabs {
		if s.cover > 0 {
			slabs = append(slabs, s)
		}
	}
	return slabs
}

// upright is a mesh with the direction in it that points up. Copies that are moved, scaled or turned about the
// vertical share one.
type upright struct {
	mesh *raster.Mesh
	up   mgl64.Vec3
}

func uprightOf(o *raster.Object, upAxis int) upright {
	const steps = 1 << 12
	up := o.Transform.Row(upAxis).Vec3().Normalize()
	for axis := range up {
		up[axis] = math.Round(up[axis]*steps) / steps
	}
	return upright{o.Mesh, up}
}

func (u upright) slabs() []slab {
	const level = 0.98 // the cosine of the steepest floor
	local := raster.Object{Mesh: u.mesh, Transform: mgl64.Ident4()}
	up := vec.New(u.up.Elem())
	surfaces := make([]slab, u.mesh.Triangles())
	low, high := math.Inf(1), math.Inf(-1)
	for i := range surfaces {
		a, b, c := local.Triangle(i)
		area := b.Sub(a).Cross(c.Sub(a)).Scale(0.5)
		rising := area.Dot(up)
		surfaces[i] = slab{height: a.Add(b).Add(c).Dot(up) / 3, cover: math.Abs(rising)}
		if rising*math.Abs(rising) > level*level*area.LenSqr() {
			surfaces[i].floor = rising
		}
		low = min(low, surfaces[i].height)
		high = max(high, surfaces[i].height)
	}
	p := newProfile(low, high)
	for _, surface := range surfaces {
		p.add(surface)
	}
	return p.filled()
}

// survey returns the slabs of what lies within bounds, from the lowest up.
func survey(ctx context.Context, objects []raster.Object, bounds *aabb.Box, upAxis int) ([]slab, error) {
	var distinct []upright
	places, placeOf := map[upright]int{}, make([]int, len(objects))
	for i := range objects {
		u := uprightOf(&objects[i], upAxis)
		place, known := places[u]
		if !known {
			place = len(distinct)
			places[u] = place
			distinct = append(distinct, u)
		}
		placeOf[i] = place
	}
	slabs := make([][]slab, len(distinct))
	err := parallel.For(ctx, len(distinct), func(i int) error {
		slabs[i] = distinct[i].slabs()
		return nil
	})
	p := newProfile(bounds.Min[upAxis], bounds.Max[upAxis])
	for i := range objects {
		o := &objects[i]
		row := o.Transform.Row(upAxis)
		stretch := row.Vec3().Len()
		area := math.Abs(o.Transform.Mat3().Det()) / stretch * shareWithin(&o.Box, bounds, upAxis)
		for _, s := range slabs[placeOf[i]] {
			p.add(slab{height: s.height*stretch + row[3], floor: s.floor * area, cover: s.cover * area})
		}
	}
	return p.filled(), err
}

// shareWithin returns how much of a box lies within bounds, as seen from above.
func shareWithin(box, bounds *aabb.Box, upAxis int) float64 {
	share := 1.0
	for axis, size := range box.Size() {
		if axis != upAxis && size > 0 {
			share *= max(min(box.Max[axis], bounds.Max[axis])-max(box.Min[axis], bounds.Min[axis]), 0) / size
		}
	}
	return share
}
