package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// Tolerance is the error that is allowed on top of float32 rounding.
type Tolerance struct {
	Position  float64 // along each axis, in scene units
	Direction float64 // of normals and tangents, in radians

	// These are errors of stored numbers. For a number beyond ±1 they are relative to it.
	Coordinate float64 // of positions in their mesh
	TexCoord   float64
	Color      float64
	Weight     float64 // of a joint
	Custom     float64 // of attributes whose names start with an underscore
}

func (t Tolerance) check() error {
	for _, value := range []float64{t.Position, t.Direction, t.Coordinate, t.TexCoord, t.Color, t.Weight, t.Custom} {
		if !(value >= 0 && value <= math.MaxFloat64) {
			return fmt.Errorf("a tolerance must be finite and not negative, unlike %v", value)
		}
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

// space is what the source holds in one frame.
type space struct {
	bounds aabb.Box
	sizes  []float64 // of its objects
}

// rounding grows with the distance from the origin, but only up to a limit:
// what lies further out must be stored around origins of its own.
func (s *space) rounding() float64 {
	distance, limit := farthest(&s.bounds), math.Inf(1)
	if len(s.sizes) > 0 {
		slices.Sort(s.sizes)
		median := s.sizes[len(s.sizes)/2]
		limit = max(1024*median, 2*min(s.bounds.Diagonal(), 4096*median), rounding*distance)
	}
	return rounding * min(distance, limit)
}

// setTolerances derives the rounding of positions from the source alone.
func (c *comparison) setTolerances() {
	spaces := map[int]*space{}
	add := func(frame int, box aabb.Box) {
		if spaces[frame] == nil {
			spaces[frame] = &space{bounds: box}
		}
		spaces[frame].bounds.Add(&box)
		if size := box.Diagonal(); size > 0 {
			spaces[frame].sizes = append(spaces[frame].sizes, size)
		}
	}
	for _, o := range c.source.objects {
		if o.isPlaced() {
			add(o.frame, o.bounds.Transformed(&o.matrix))
		}
	}
	for node, partner := range c.source.partners {
		if at := c.source.placed[node].Col(3).Vec3(); partner != scene.None {
			add(c.source.frames[node], aabb.Box{Min: at, Max: at})
		}
	}
	c.roundings = make(map[int]float64, len(spaces))
	for frame, s := range spaces {
		c.roundings[frame] = s.rounding()
	}
	c.report.Tolerance = c.roundings[scene.None] + c.Tolerance.Position
	for _, o := range c.source.objects {
		// An object that is large beside the others, such as a sky, is no finer than its own vertices.
		o.tolerance = rounding * farthest(&o.bounds)
		if o.transform.linear != identity() {
			o.tolerance = matrixRounding * farthest(&o.bounds) * o.transform.maxScale()
		}
		if o.isPlaced() {
			o.tolerance = max(o.tolerance, c.roundings[o.frame])
		}
		o.tolerance += c.Tolerance.Position / o.frameScale()
		if share := c.Tolerance.Coordinate; share > 0 {
			baked, shared := farthest(new(o.bounds.Transformed(&o.matrix))), farthest(&o.bounds)
			// a rotation adds the axes' errors up
			o.tolerance += share * max(1, baked, 2*max(1, shared)*o.transform.maxScale())
		}
	}
}

// isPlaced is false for an anchor's own mesh, which is compared without any transform.
func (o *object) isPlaced() bool { return !o.class.own || o.instance != scene.None }

// frameScale returns the scene units in one unit of d's frame.
func (d *draw) frameScale() float64 {
	if d.frame == scene.None {
		return 1
	}
	return d.info.scales[d.frame]
}

// farthest returns the largest size of any coordinate in a box.
func farthest(box *aabb.Box) float64 {
	return max(0, -box.Min[0], -box.Min[1], -box.Min[2], box.Max[0], box.Max[1], box.Max[2])
}

// ofFamily returns the tolerance for values that are copied as they are: those
// of morph targets, skins and custom attributes.
func (t Tolerance) ofFamily(family string) float64 {
	switch family {
	case attrib.Position:
		return t.Position
	case attrib.Normal, attrib.Tangent:
		return t.Direction
	case "TEXCOORD":
		return t.TexCoord
	case "COLOR":
		return t.Color
	case "WEIGHTS":
		return t.Weight
	case "":
		return t.Custom
	}
	return 0
}
