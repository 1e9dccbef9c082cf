package quantize

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// survey is the sizes of a scene and of its objects, in scene units.
type survey struct {
	bounds  aabb.Box
	objects []float64
}

func (s *survey) add(mesh *scene.Mesh, at *placement, world *mgl64.Mat4) {
	s.bounds.Add(new(at.bounds.Transformed(world)))
	before := len(s.objects)
	for _, p := range mesh.Primitives {
		for _, r := range p.Ranges {
			s.objects = append(s.objects, r.Extent*at.Stretch)
		}
	}
	if len(s.objects) == before && !at.bounds.IsEmpty() {
		s.objects = append(s.objects, at.bounds.Extent()*at.Stretch)
	}
}

// precision returns the default: a millimetre, glTF's unit being the metre. A
// small model gets less. A level gets more only if both it and its small objects
// are large, which is how one that was built in centimetres looks.
func (s *survey) precision() float64 {
	const (
		millimetre  = 0.001
		modelShare  = 1.0 / (1 << 14)
		levelShare  = 1.0 / 50_000 // which comes to a grid of about 16 bits across
		objectShare = 1.0 / (1 << 7)
	)
	extent := s.bounds.Extent()
	switch {
	case !(extent > 0):
		return millimetre
	case extent*levelShare <= millimetre:
		return min(extent*modelShare, millimetre)
	}
	slices.Sort(s.objects)
	return max(min(extent*levelShare, s.objects[len(s.objects)/20]*objectShare), millimetre)
}

// CoarsestDefault returns the most that the default precision can be for s,
// however its meshes are cut and merged.
func CoarsestDefault(s *scene.Scene) (float64, error) {
	_, sizes, err := (&planner{source: s}).place()
	if err != nil {
		return 0, err
	}
	sizes.objects = []float64{math.Inf(1)}
	return sizes.precision(), nil
}

// The steps that a unit of UVs is divided into.
const (
	stepsPerTexel = 2 // so a UV is off by a quarter of a texel at most
	leastSteps    = 1 << 11
	// These hold where the texture is not known, and the game may bind one.
	unknownSteps = 1 << 12
	// The sets after the first often address a lightmap, whose charts lie a texel or two apart.
	lightmapSteps = 1 << 13
)

// resolutions holds the steps that the textures of each material ask of each UV set.
type resolutions map[uvSet]float64

type uvSet struct {
	material int
	semantic string
}

func findResolutions(s *scene.Scene) resolutions {
	sides := make([]float64, len(s.Images))
	for i, image := range s.Images {
		width, height, _ := texture.Size(image.Data) // zero for a format that we do not read
		sides[i] = float64(max(width, height))
	}
	found := resolutions{}
	for i, material := range s.Materials {
		for _, slot := range material.Slots() {
			side, tiling := 0.0, 0.0
			s.References(scene.KindTexture, slot.Texture, func(kind scene.Kind, image int) {
				if kind == scene.KindImage {
					side = max(side, cmp.Or(sides[image], 4096))
				}
			})
			material.Get(slot.Path + ".extensions.KHR_texture_transform.scale").ForEach(func(_, scale gjson.Result) bool {
				tiling = max(tiling, math.Abs(scale.Num))
				return true
			})
			set := uvSet{i, vertexfmt.TexCoord(slot.TexCoord)}
			found[set] = max(found[set], max(side*stepsPerTexel, leastSteps)*max(tiling, 1))
		}
	}
	return found
}

func (r resolutions) of(material int, semantic string) float64 {
	if semantic != vertexfmt.TexCoord0 {
		return max(r[uvSet{material, semantic}], lightmapSteps)
	}
	return cmp.Or(r[uvSet{material, semantic}], unknownSteps)
}
