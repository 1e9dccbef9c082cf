package quantize

import (
	"cmp"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// The steps that a unit of UVs is divided into.
const (
	stepsPerTexel = 2 // so a UV is off by a quarter of a texel at most
	leastSteps    = 1 << 11
	// An atlas holds small textures too, which are seen magnified.
	stepsPerAtlasTexel = 8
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

// uvUse is what the textures that read a set of UVs ask of it.
type uvUse struct {
	steps float64     // that each unit needs
	axes  []texelAxis // along which that may not be enough
}

func (use *uvUse) add(other uvUse) {
	use.steps = max(use.steps, other.steps)
	for _, axis := range other.axes {
		if !slices.Contains(use.axes, axis) {
			use.axes = append(use.axes, axis)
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
func (use *uvUse) allowsSteps(uvs []float32, steps float64) int {
	for i := 0; i+1 < len(uvs); i += 2 {
		u, v := float64(uvs[i]), float64(uvs[i+1])
		du, dv := math.RoundToEven(u*steps)/steps-u, math.RoundToEven(v*steps)/steps-v
		for k := range use.axes {
			if !use.axes[k].allows(u, v, du, dv) {
				return i
			}
		}
	}
	return len(uvs)
}

// filterSteps returns the least power of two of steps that suits some UVs, or
// infinity if meshopt's exponential filter cannot hold that many.
func (use *uvUse) filterSteps(uvs []float32) float64 {
	low, high := span(uvs)
	most := meshopt.MaxMantissa / max(-low, high, 1)
	// Finer steps move no value further, so those that have passed stay passed.
	for steps := math.Ldexp(1, -powerOfTwo(1/use.steps)); steps <= most; steps *= 2 {
		uvs = uvs[use.allowsSteps(uvs, steps):]
		if len(uvs) == 0 {
			return steps
		}
	}
	return math.Inf(1)
}

// uvUses holds what the textures of each material ask of each UV set.
type uvUses map[uvSet]uvUse

type uvSet struct {
	material int
	semantic string
}

func (p *planner) findUVUses() uvUses {
	sizes := make([][2]int, len(p.source.Images))
	for i, image := range p.source.Images {
		sizes[i][0], sizes[i][1], _ = texture.Size(image.Data) // zero for a format that we do not read
	}
	found := uvUses{}
	for i := range p.source.Materials {
		for _, slot := range p.material(i).Slots {
			set, t := uvSet{i, attrib.TexCoord(slot.TexCoord)}, p.source.Texture(slot.Texture)
			use := found[set]
			use.add(uvUse{steps: leastSteps * tiling(&slot)})
			for _, image := range t.Images {
				use.add(uvUseOf(&slot, sizes[image], t.IsNearest()))
				if p.source.Images[image].IsAtlas {
					use.add(uvUse{steps: stepsPerAtlasTexel * float64(max(sizes[image][0], sizes[image][1]))})
				}
			}
			found[set] = use
		}
	}
	return found
}

func tiling(slot *scene.Slot) float64 {
	return max(math.Abs(slot.Transform.Scale[0]), math.Abs(slot.Transform.Scale[1]), 1)
}

// uvUseOf describes a slot with an image of some size, which is zero if it is not known.
func uvUseOf(slot *scene.Slot, size [2]int, isNearest bool) uvUse {
	side := float64(cmp.Or(max(size[0], size[1]), unknownSide))
	use := uvUse{steps: side * stepsPerTexel * tiling(slot)}
	kind := linear
	switch texels := size[0] * size[1]; {
	case isNearest && texels == 0:
		use.axes = []texelAxis{{u: 1, v: 1, filter: nearestOfUnknownSize}}
		return use
	case isNearest:
		kind = nearest
	case texels == 0 || texels > paletteTexels:
		return use
	}
	scale, offset := slot.Transform.Scale, slot.Transform.Offset
	sin, cos := math.Sincos(slot.Transform.Rotation)
	rows := [2][3]float64{{scale[0] * cos, scale[1] * sin, offset[0]}, {-scale[0] * sin, scale[1] * cos, offset[1]}}
	for k, row := range rows {
		if texels := float64(size[k]); texels > 1 {
			use.axes = append(use.axes, texelAxis{row[0] * texels, row[1] * texels, row[2] * texels, kind})
		}
	}
	return use
}

func (uses uvUses) of(material int, semantic string) uvUse {
	use := uses[uvSet{material, semantic}]
	if semantic != attrib.TexCoord0 {
		use.steps = max(use.steps, lightmapSteps)
	}
	use.steps = cmp.Or(use.steps, unknownSteps)
	return use
}
