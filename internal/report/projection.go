package report

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"gonum.org/v1/gonum/stat"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// projection maps the world to the pixels of a picture taken from straight above.
type projection struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"` // pixels for each unit
	Up     string  `json:"up"`

	fromWorld mgl64.Mat4 // x points right, y down the picture and z up from it, all in pixels
	axis      int        // the world's that points up
	bottom    float64    // the world's height at a z of 0
}

// newProjection fits bounds into a picture whose longer side has a number of pixels.
func newProjection(bounds aabb.Box, upAxis, side int) *projection {
	right, top := frame.TopDownAxes(upAxis)
	rotation := mgl64.Mat3FromRows(right, top.Mul(-1), unitAxis(upAxis)).Mat4()
	bounds = bounds.Transformed(&rotation)
	size := bounds.Size()
	if !frame.IsLength(size.Len()) || max(size[0], size[1]) < math.SmallestNonzeroFloat32 {
		bounds = aabb.Box{}
		size = mgl64.Vec3{1, 1, 1}
	}
	scale := float64(side) / max(size[0], size[1])
	toCorner := mgl64.Translate3D(bounds.Min.Mul(-1).Elem())
	return &projection{
		Width: int(size[0]*scale) + 1, Height: int(size[1]*scale) + 1, Scale: scale, Up: "XYZ"[upAxis:][:1],
		fromWorld: mgl64.Scale3D(scale, scale, scale).Mul4(toCorner).Mul4(rotation),
		axis:      upAxis, bottom: bounds.Min[2],
	}
}

func unitAxis(axis int) (unit mgl64.Vec3) {
	unit[axis] = 1
	return unit
}

// altitude returns the z of a height in the world.
func (p *projection) altitude(height float64) float64 { return (height - p.bottom) * p.Scale }

// across returns the lesser and the greater of a box's horizontal sides.
func across(box *aabb.Box, upAxis int) (narrow, wide float64) {
	size := box.Size()
	a, b := size[(upAxis+1)%3], size[(upAxis+2)%3]
	return min(a, b), max(a, b)
}

// framing returns the part of a level that plans show: its objects, and only a margin of any huge ground under them.
func framing(objects []frame.Draw, upAxis int) aabb.Box {
	const large, flat, huge, margin, worthCropping = 8, 0.2, 4, 0.08, 1.5
	whole := trimmedBounds(objects)
	if len(objects) == 0 {
		return whole
	}
	sizes := make([]float64, len(objects))
	for i := range objects {
		sizes[i] = objects[i].Box.Extent()
	}
	slices.Sort(sizes)
	median := sizes[(len(sizes)-1)/2]
	var standing, floors []frame.Draw
	for _, o := range objects {
		if narrow, _ := across(&o.Box, upAxis); narrow > large*median && o.Box.Size()[upAxis] < flat*narrow {
			floors = append(floors, o)
		} else {
			standing = append(standing, o)
		}
	}
	// The floors and roofs of a building are as flat as the ground, but not much wider than what they hold.
	furnished := trimmedBounds(standing)
	_, spread := across(&furnished, upAxis)
	cropped := furnished
	for i := range floors {
		box := &floors[i].Box
		if _, wide := across(box, upAxis); wide <= huge*spread && shareWithin(box, &furnished, upAxis) > 0 {
			cropped.Add(box)
		}
	}
	_, needed := across(&cropped, upAxis)
	if _, wide := across(&whole, upAxis); wide <= worthCropping*needed || needed == 0 {
		return whole
	}
	for axis := range 3 {
		cropped.Min[axis] -= margin * needed
		cropped.Max[axis] += margin * needed
	}
	return cropped
}

// trimmedBounds returns the bounds of a level, without a sky or a stray object that would dwarf the rest.
func trimmedBounds(objects []frame.Draw) (box aabb.Box) {
	const outliers, margin = 0.03, 0.5
	if len(objects) == 0 {
		return box
	}
	edges, weights := make([]float64, len(objects)), make([]float64, len(objects))
	// least returns the least of the objects' edges, and the least without the outliers.
	least := func(edge func(*aabb.Box) float64) (outer, inner float64) {
		for i := range objects {
			edges[i], weights[i] = edge(&objects[i].Box), float64(objects[i].Triangles+1)
		}
		stat.SortWeighted(edges, weights)
		return edges[0], stat.Quantile(outliers, stat.Empirical, edges, weights)
	}
	var inner aabb.Box
	for axis := range 3 {
		box.Min[axis], inner.Min[axis] = least(func(b *aabb.Box) float64 { return b.Min[axis] })
		outerMax, innerMax := least(func(b *aabb.Box) float64 { return -b.Max[axis] })
		box.Max[axis], inner.Max[axis] = -outerMax, -innerMax
	}
	for axis := range 3 {
		box.Min[axis] = max(box.Min[axis], inner.Min[axis]-margin*inner.Extent())
		box.Max[axis] = min(box.Max[axis], inner.Max[axis]+margin*inner.Extent())
	}
	return box
}

// pixel returns the pixel of a point.
func (p *projection) pixel(point mgl64.Vec3) [2]float32 {
	at := p.fromWorld.Mul4x1(point.Vec4(1))
	return [2]float32{rounded(at[0]), rounded(at[1])}
}

// footprint returns the left, top, right and bottom of a box, in pixels.
func (p *projection) footprint(box *aabb.Box) [4]float32 {
	b := box.Transformed(&p.fromWorld)
	return [4]float32{rounded(b.Min[0]), rounded(b.Min[1]), rounded(b.Max[0]), rounded(b.Max[1])}
}

// rounded keeps a tenth of a pixel, and turns what JSON cannot hold into 0.
func rounded(pixels float64) float32 {
	if !frame.IsLength(math.Abs(pixels)) {
		return 0
	}
	return float32(math.Round(pixels*10) / 10)
}
