package quantize

import (
	"cmp"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// The steps that a unit of UVs is divided into.
const (
	stepsPerTexel = 2 // so a UV is off by a quarter of a texel at most
	leastSteps    = 1 << 11
	// These hold where the texture is not known, and the game may bind one.
	unknownSteps = 1 << 12
	// The sets after the first often address a lightmap, whose charts lie a texel or two apart.
	lightmapSteps = 1 << 13
)

const (
	unknownSide = 4096
	// An image of so few texels may be a palette, where a whole face shows one blend of two unrelated colours.
	paletteTexels = 256 * 256
	paletteError  = 1.0 / 128 // in texels, which changes that blend by 2/255
)

// reading is what the textures that read a set of UVs ask of it.
type reading struct {
	steps float64     // that each unit needs
	axes  []texelAxis // along which that may not be enough
}

func (r *reading) add(other reading) {
	r.steps = max(r.steps, other.steps)
	for _, axis := range other.axes {
		if !slices.Contains(r.axes, axis) {
			r.axes = append(r.axes, axis)
		}
	}
}

// texelAxis takes UVs to the columns or the rows of an image: u × U + v × V + Offset, in texels.
type texelAxis struct {
	u, v, offset float64
	filter       filter
}

type filter uint8

const (
	linear filter = iota
	nearest
	nearestOfUnknownSize
)

// allows reports whether the texture gives what it gave at u, v after these have moved by du, dv.
func (a *texelAxis) allows(u, v, du, dv float64) bool {
	moved := math.Abs(a.u*du) + math.Abs(a.v*dv)
	switch a.filter {
	case linear:
		return moved <= paletteError
	case nearest:
		// Half of the way to the texel's edge is left for the errors of interpolation.
		at := float64(a.u*u) + float64(a.v*v) + a.offset
		return moved <= math.Abs(at-math.RoundToEven(at))/2
	}
	return moved == 0
}

// allowsSteps returns how many of the leading values may be rounded to multiples of 1/steps.
func (r *reading) allowsSteps(uvs []float32, steps float64) int {
	for i := 0; i+1 < len(uvs); i += 2 {
		u, v := float64(uvs[i]), float64(uvs[i+1])
		du, dv := math.RoundToEven(u*steps)/steps-u, math.RoundToEven(v*steps)/steps-v
		for k := range r.axes {
			if !r.axes[k].allows(u, v, du, dv) {
				return i
			}
		}
	}
	return len(uvs)
}

// filterSteps returns the least power of two of steps that suits some UVs, or
// infinity if meshopt's exponential filter cannot hold that many.
func (r *reading) filterSteps(uvs []float32) float64 {
	low, high := span(uvs)
	most := meshopt.MaxMantissa / float64(max(-low, high, 1))
	// Finer steps move no value further, so those that have passed stay passed.
	for steps := math.Ldexp(1, -powerOfTwo(1/r.steps)); steps <= most; steps *= 2 {
		if uvs = uvs[r.allowsSteps(uvs, steps):]; len(uvs) == 0 {
			return steps
		}
	}
	return math.Inf(1)
}

// readings holds what the textures of each material ask of each UV set.
type readings map[uvSet]reading

type uvSet struct {
	material int
	semantic string
}

func findReadings(s *scene.Scene) readings {
	sizes := make([][2]int, len(s.Images))
	for i, image := range s.Images {
		sizes[i][0], sizes[i][1], _ = texture.Size(image.Data) // zero for a format that we do not read
	}
	found := readings{}
	for i, material := range s.Materials {
		for _, slot := range material.Slots() {
			set := uvSet{i, attrib.TexCoord(slot.TexCoord)}
			transform := scene.JSON(material.Get(slot.Path + ".extensions.KHR_texture_transform").Raw)
			r := found[set]
			r.add(reading{steps: leastSteps * tiling(transform)})
			refs.Visit(s, refs.Texture, slot.Texture, func(kind refs.Kind, image int) {
				if kind == refs.Image {
					r.add(readingOf(sizes[image], magnifiesNearest(s, slot.Texture), transform))
				}
			})
			found[set] = r
		}
	}
	return found
}

// magnifiesNearest reports whether a texture's texels have hard edges from close by.
func magnifiesNearest(s *scene.Scene, texture int) (found bool) {
	const glNearest = 9728
	refs.Visit(s, refs.Texture, texture, func(kind refs.Kind, i int) {
		if kind == refs.Sampler {
			found = cmp.Or(s.Samplers[i].Get("magFilter").Int(), s.Samplers[i].Get("minFilter").Int()) == glNearest
		}
	})
	return found
}

func scaleOf(transform scene.JSON) (u, v float64) {
	if scale := transform.Get("scale").Array(); len(scale) == 2 {
		return scale[0].Num, scale[1].Num
	}
	return 1, 1
}

func tiling(transform scene.JSON) float64 {
	u, v := scaleOf(transform)
	return max(math.Abs(u), math.Abs(v), 1)
}

// readingOf describes an image of some size, which is zero if it is not known, under a KHR_texture_transform.
func readingOf(size [2]int, isNearest bool, transform scene.JSON) reading {
	side := float64(cmp.Or(max(size[0], size[1]), unknownSide))
	r := reading{steps: side * stepsPerTexel * tiling(transform)}
	kind := linear
	switch texels := size[0] * size[1]; {
	case isNearest && texels == 0:
		r.axes = []texelAxis{{u: 1, v: 1, filter: nearestOfUnknownSize}}
		return r
	case isNearest:
		kind = nearest
	case texels == 0 || texels > paletteTexels:
		return r
	}
	su, sv := scaleOf(transform)
	sin, cos := math.Sincos(transform.Get("rotation").Num)
	rows := [2][3]float64{
		{su * cos, sv * sin, transform.Get("offset.0").Num},
		{-su * sin, sv * cos, transform.Get("offset.1").Num},
	}
	for k, row := range rows {
		if texels := float64(size[k]); texels > 1 {
			r.axes = append(r.axes, texelAxis{row[0] * texels, row[1] * texels, row[2] * texels, kind})
		}
	}
	return r
}

func (rs readings) of(material int, semantic string) reading {
	r := rs[uvSet{material, semantic}]
	if semantic != attrib.TexCoord0 {
		r.steps = max(r.steps, lightmapSteps)
	}
	r.steps = cmp.Or(r.steps, unknownSteps)
	return r
}
