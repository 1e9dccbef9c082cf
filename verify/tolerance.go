package verify

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Tolerance is the error that is allowed on top of float32 rounding.
type Tolerance struct {
	Position  float64 // along each axis, in scene units
	Direction float64 // of normals and tangents, in radians
	TexCoord  float64 // in textures, times the coordinate where that is beyond ±1
	Color     float64 // of colours and skin weights, which run from 0 to 1
}

// Quantized returns the tolerance for positions of some precision, directions
// and colours of 8 bits, and UVs of 12.
func Quantized(precision float64) Tolerance {
	return Tolerance{Position: precision, Direction: 0.02, TexCoord: 0x1p-12, Color: 1.0 / 255}
}

func (t Tolerance) check() error {
	if !(min(t.Position, t.Direction, t.TexCoord, t.Color) >= 0) || math.IsInf(max(t.Position, t.Direction, t.TexCoord, t.Color), 0) {
		return errors.New("a precision must be a finite number, and not negative")
	}
	return nil
}

// What storing a value as float32 may do to it.
const (
	rounding          = 0x1p-22 // of its size: two steps of a float32
	matrixRounding    = 0x1p-19 // of what it multiplies, for a matrix that went through a float32 quaternion
	directionRounding = 1e-4    // radians, with room for a stretch to magnify it
	colorRounding     = 1.0 / 65535
)

// setTolerances derives the rounding of positions from the source alone. It
// grows with the distance from the origin, but only up to a limit: a level that
// lies further out must be stored around origins of its own.
func (c *comparison) setTolerances() {
	level := aabb.Empty()
	var sizes []float64
	for _, o := range c.source.objects {
		if !o.class.own {
			box := o.bounds.Transformed(&o.matrix)
			level.Add(&box)
			sizes = append(sizes, box.Diagonal())
		}
	}
	limit := math.Inf(1)
	if sizes = slices.DeleteFunc(sizes, func(size float64) bool { return size == 0 }); len(sizes) > 0 {
		slices.Sort(sizes)
		median := sizes[len(sizes)/2]
		limit = max(1024*median, 2*min(level.Diagonal(), 4096*median))
	}
	for node, partner := range c.source.partners {
		if partner != scene.None {
			level.AddPoint(c.source.placed[node].Col(3).Vec3())
		}
	}
	ofLevel := rounding * min(farthest(&level), limit)
	c.report.Tolerance = ofLevel + c.Tolerance.Position
	for _, o := range c.source.objects {
		o.tolerance = matrixRounding * farthest(&o.bounds) * o.transform.stretch()
		if !o.class.own || o.instance != scene.None {
			o.tolerance = max(o.tolerance, ofLevel)
		}
		o.tolerance += c.Tolerance.Position / o.frameScale()
	}
}

// frameScale returns the scene units in one unit of d's frame, or 1 if that is hidden by a scale of zero.
func (d *draw) frameScale() float64 {
	world := d.frameWorld()
	frame := affineOf(&world)
	return cmp.Or(frame.stretch(), 1)
}

// farthest returns the largest size of any coordinate in a box.
func farthest(box *aabb.Box) float64 {
	return max(0, -box.Min[0], -box.Min[1], -box.Min[2], box.Max[0], box.Max[1], box.Max[2])
}

// ofFamily returns the tolerance for values that are copied as they are: those
// of morph targets, skins and custom attributes.
func (t Tolerance) ofFamily(family string) float64 {
	switch family {
	case vertexfmt.Position:
		return t.Position
	case vertexfmt.Normal, vertexfmt.Tangent:
		return t.Direction
	case "TEXCOORD":
		return t.TexCoord
	case "COLOR", "WEIGHTS":
		return t.Color
	}
	return 0
}
