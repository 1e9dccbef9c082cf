package raster

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Camera says what a picture shows. Pixels are square.
type Camera struct {
	Position, Forward, Up mgl64.Vec3 // the directions need not be unit, or at right angles
	Width, Height         int        // in pixels
	FOV                   float64    // vertical, in radians
	OrthoHeight           float64    // in scene units; above 0 it makes the view orthographic
	Near, Far             float64    // in perspective Near must be above 0, and only there is a Far of 0 unlimited

	MipBias float64 // is added to the mip level; -1 reads textures as a picture of twice the size would
	// Rounding is how far apart rounding may have left surfaces that were made in one plane. See [Pixel.Clearance].
	Rounding float64
	// NoImages draws every image white and loads none. The picture still says whether it would be incomplete.
	NoImages bool
}

// lens projects view space, in which x points right, y down and z forward.
type lens struct {
	Camera
	view         affine
	orthographic bool
	focal        float64 // pixels for each unit, at a depth of 1
	centreX      float64
	centreY      float64
	farthest     float64 // the nearness of the far plane
}

func newLens(c Camera) lens {
	forward := vec.Unit(vector(c.Forward))
	right := vec.Unit(forward.Cross(vector(c.Up)))
	l := lens{
		Camera: c, view: affine{x: right, y: forward.Cross(right), z: forward}, orthographic: c.OrthoHeight > 0,
		centreX: float64(c.Width) / 2, centreY: float64(c.Height) / 2,
	}
	l.view.offset = l.view.direction(vector(c.Position)).Scale(-1)
	l.Far = cmp.Or(c.Far, math.MaxFloat32)
	l.focal = l.centreY / math.Tan(c.FOV/2)
	if l.orthographic {
		l.focal = float64(c.Height) / c.OrthoHeight
	}
	l.farthest = l.nearness(l.Far)
	return l
}

// nearness is a measure of depth that is linear across a projected triangle. It is above 0 for all that is in view.
func (l *lens) nearness(depth float64) float64 {
	if l.orthographic {
		return 2*l.Far - l.Near - depth
	}
	return 1 / depth
}

// depth undoes nearness, which is its own inverse.
func (l *lens) depth(nearness float64) float64 { return l.nearness(nearness) }

// divisor is what x and y are divided by at a depth.
func (l *lens) divisor(depth float64) float64 {
	if l.orthographic {
		return 1
	}
	return depth
}

// subpixels is the steps in a pixel to which corners snap. Integers leave no crack between neighbouring triangles.
const (
	subpixelBits = 8
	subpixels    = 1 << subpixelBits
)

// guardBand is how far from the centre, in pixels, a corner may lie before products of coordinates could overflow.
const guardBand = 1 << 20

// projected is a corner in the picture, where the centres of pixels have whole coordinates.
type projected struct {
	x, y, nearness float64
	snapX, snapY   int64
}

func (l *lens) project(to *projected, p vec.F64) {
	scale := l.focal
	to.nearness = l.nearness(p.Z)
	if !l.orthographic {
		scale *= to.nearness
	}
	to.x = p.X*scale + l.centreX - 0.5
	to.y = p.Y*scale + l.centreY - 0.5
	const shift = 2 * guardBand * subpixels // conversion rounds down only above zero
	to.snapX = int64(to.x*subpixels+(shift+0.5)) - shift
	to.snapY = int64(to.y*subpixels+(shift+0.5)) - shift
}

// projectable reports whether a point needs no clipping. It is false for NaN.
func (l *lens) projectable(p vec.F64) bool {
	limit := guardBand * l.divisor(p.Z)
	return p.Z >= l.Near && math.Abs(p.X)*l.focal <= limit && math.Abs(p.Y)*l.focal <= limit
}

// clip cuts a convex polygon down to what is projectable. It uses the memory of both slices.
func (l *lens) clip(polygon, spare []vec.F64) []vec.F64 {
	for plane := range 5 {
		spare = spare[:0]
		for i, p := range polygon {
			q := polygon[(i+1)%len(polygon)]
			switch a, b := l.inside(plane, p), l.inside(plane, q); {
			case a >= 0 && b >= 0:
				spare = append(spare, p)
			case a >= 0 && b < 0:
				spare = append(spare, p, p.Add(q.Sub(p).Scale(a/(a-b))))
			case a < 0 && b >= 0: // always from the inside, so that neighbours get the same point
				spare = append(spare, q.Add(p.Sub(q).Scale(b/(b-a))))
			}
		}
		polygon, spare = spare, polygon
	}
	return polygon
}

// inside is not negative on the inner side of the near plane, which is plane 0, or a side of the guard band.
func (l *lens) inside(plane int, p vec.F64) float64 {
	if plane == 0 {
		return p.Z - l.Near
	}
	return guardBand/2*l.divisor(p.Z) - l.focal*[...]float64{p.X, -p.X, p.Y, -p.Y}[plane-1]
}

// rectangle is the pixels from x0, y0 to x1, y1, both included.
type rectangle struct{ x0, y0, x1, y1 int }

// cover returns the pixels that a box in view space may reach, and its least depth.
func (l *lens) cover(centre, half vec.F64) (r rectangle, depth float64, ok bool) {
	near, far := max(centre.Z-half.Z, l.Near), min(centre.Z+half.Z, l.Far)
	if !(near <= far) {
		return r, 0, false
	}
	large, small := l.focal/l.divisor(near), l.focal/l.divisor(far)
	r.x0, r.x1 = pixelRange(centre.X-half.X, centre.X+half.X, large, small, l.Width)
	r.y0, r.y1 = pixelRange(centre.Y-half.Y, centre.Y+half.Y, large, small, l.Height)
	return r, near, r.x0 <= r.x1 && r.y0 <= r.y1
}

// pixelRange returns the pixels along one axis between low and high under any scale from small to large.
func pixelRange(low, high, large, small float64, pixels int) (first, last int) {
	const snap = 1.0 / subpixels
	centre := float64(pixels-1) / 2
	from := centre + min(low*large, low*small) - snap
	to := centre + max(high*large, high*small) + snap
	if !(to >= 0 && from < float64(pixels)) {
		return 0, -1
	}
	return int(math.Ceil(max(from, 0))), int(min(to, float64(pixels-1)))
}

// bounds returns a box in world space around all that is in view.
func (l *lens) bounds() aabb.Box {
	box := aabb.Empty()
	for _, depth := range [...]float64{l.Near, l.Far} {
		scale := l.divisor(depth) / l.focal
		for _, side := range [...][2]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
			corner := vec.New(side[0]*l.centreX*scale, side[1]*l.centreY*scale, depth)
			box.AddPoint(l.Position.Add(l.view.transposed(corner).Array()))
		}
	}
	return box
}
