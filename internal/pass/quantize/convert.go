package quantize

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// conversion makes one accessor from another.
type conversion struct {
	target
	source   *scene.Geometry
	semantic string
	result   *scene.Accessor

	stretch float64       // from the mesh's space into the world
	worst   atomic.Uint64 // the bits of the farthest that a position moved

	measuredBounds func() aabb.Box // of the positions on a refined grid
}

func newConversion(g *scene.Geometry, a attribute, to target) *conversion {
	c := &conversion{target: to, source: g, semantic: a.Semantic, result: new(*a.Accessor)}
	c.result.Sparse, c.result.Packing = false, to.packing
	if c.changesValues() {
		c.result.Array = vertexfmt.Array{Format: to.format, Count: a.Count, Stride: to.format.Stride()}
	}
	if to.grid.fine != nil {
		c.measuredBounds = sync.OnceValue(c.measure)
	}
	return c
}

func (c *conversion) measure() (box aabb.Box) {
	meshdata.WithFloats(c.source, c.semantic, func(xyz []float32) {
		if c.grid.scaled {
			c.grid.toSteps(xyz)
		} else {
			c.grid.round(xyz)
		}
		box = aabb.Of(xyz)
	})
	return box
}

// changesValues is false where all is left to the writer's filter.
func (c *conversion) changesValues() bool {
	return c.grid.step > 0 || c.format != c.source.Attributes.Get(c.semantic).Format
}

// fillNow makes the data of an attribute that is not lazy.
func (c *conversion) fillNow() {
	if c.source.Recipe == nil && c.changesValues() {
		c.result.Array = vertexfmt.NewArray(c.format, c.result.Count)
		c.fill(c.result.Array)
	}
}

func (c *conversion) worstError() float64 { return math.Float64frombits(c.worst.Load()) * c.stretch }

func (c *conversion) fill(dst vertexfmt.Array) {
	meshdata.WithFloats(c.source, c.semantic, func(values []float32) {
		width := int(dst.Format.Dimension)
		switch {
		case c.semantic == attrib.Position:
			c.worst.Store(math.Float64bits(c.storePositions(dst, values)))
			return
		case !dst.Format.Normalized:
		case isDirection(c.semantic):
			normalize(values, width)
		case c.semantic == attrib.Weights0:
			roundWeights(values, float32(int(1)<<(8*dst.Format.Component.Size())-1))
		}
		vertexfmt.Convert(dst, vertexfmt.FloatArray(values, width))
	})
}

// storePositions returns the farthest that a position moved. It may change xyz.
func (c *conversion) storePositions(dst vertexfmt.Array, xyz []float32) (worst float64) {
	if c.grid.storesIntegers() {
		return c.grid.store(raw.As[int16](dst.Data), dst.Stride/2, xyz)
	}
	if c.grid.scaled {
		worst = c.grid.toSteps(xyz)
		vertexfmt.Convert(dst, vertexfmt.FloatArray(xyz, 3))
		return worst
	}
	var buffer [3 * 512]float32
	for first := 0; first < dst.Count; first += len(buffer) / 3 {
		part := dst.Slice(first, min(first+len(buffer)/3, dst.Count))
		exact, stored := xyz[3*first:][:3*part.Count], buffer[:3*part.Count]
		copy(stored, exact)
		if c.grid.step > 0 {
			c.grid.round(stored)
		}
		vertexfmt.Convert(part, vertexfmt.FloatArray(stored, 3))
		vertexfmt.Convert(vertexfmt.FloatArray(stored, 3), part)
		for i := 0; i+2 < len(stored); i += 3 {
			by := vec.Load((*[3]float32)(stored[i:])).Sub(vec.Load((*[3]float32)(exact[i:])))
			if moved := squaredLength(by.F64()); moved > worst {
				worst = moved
			}
		}
	}
	return math.Sqrt(worst)
}

// normalize gives the x, y, z of each vector unit length, so that none is clamped.
func normalize(values []float32, width int) {
	for ; len(values) >= max(width, 3); values = values[width:] {
		direction := (*[3]float32)(values)
		v := vec.Widen(direction)
		if squared := squaredLength(v); squared > 1.001 || squared < 0.999 && squared > 0 {
			*direction = v.Scale(1 / math.Sqrt(squared)).F32().Array()
		}
	}
}

// roundWeights rounds each vertex's weights to multiples of 1/unit that add up to one, as glTF demands.
func roundWeights(weights []float32, unit float32) {
	for vertex := range slices.Chunk(weights, 4) {
		heaviest, missing := slices.Index(vertex, slices.Max(vertex)), unit
		for i, weight := range vertex {
			vertex[i] = float32(math.Round(float64(weight * unit)))
			missing -= vertex[i]
		}
		// A larger difference was in the source already.
		if -2 <= missing && missing <= 2 {
			vertex[heaviest] += missing
		}
		for i := range vertex {
			vertex[i] /= unit
		}
	}
}

// convertGeometry returns g with the results of a conversion for each attribute, or nil for one that stays.
func convertGeometry(g *scene.Geometry, conversions []*conversion) *scene.Geometry {
	converted, r := new(*g), &recipe{Recipe: g.Recipe}
	converted.Attributes = slices.Clone(g.Attributes)
	for i, c := range conversions {
		if c == nil {
			continue
		}
		converted.Attributes[i].Accessor = c.result
		if c.changesValues() {
			r.conversions = append(r.conversions, c)
		}
	}
	if g.Recipe != nil {
		converted.Recipe = r
	}
	return converted
}

// recipe converts what another recipe makes.
type recipe struct {
	scene.Recipe
	conversions []*conversion
}

func (r *recipe) conversion(semantic string) *conversion {
	if i := slices.IndexFunc(r.conversions, func(c *conversion) bool { return c.semantic == semantic }); i >= 0 {
		return r.conversions[i]
	}
	return nil
}

func (r *recipe) Fill(dst vertexfmt.Array, semantic string) {
	if c := r.conversion(semantic); c != nil {
		c.fill(dst)
	} else {
		r.Recipe.Fill(dst, semantic)
	}
}

// Bounds converts the corners of the source's bounds where rounding keeps values in order,
// as it does away from refined places.
func (r *recipe) Bounds() aabb.Box {
	box, c := r.Recipe.Bounds(), r.conversion(attrib.Position)
	if c == nil {
		return box
	}
	xyz, corners := box.Corners(), vertexfmt.NewArray(c.format, 2)
	isRefined := func(corner []float32) bool { return c.grid.fine.reaches(rounded(c.grid.exact(corner))) }
	if c.grid.fine != nil && (isRefined(xyz) || isRefined(xyz[3:])) {
		return c.measuredBounds()
	}
	c.storePositions(corners, xyz)
	if c.grid.fine != nil && slices.Contains(corners.Floats(), 0) {
		return c.measuredBounds() // only the vertices tell the sign of a zero
	}
	return aabb.Of(corners.Floats())
}
