package materials

import (
	"math"
	"slices"
	"strings"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// slot is an input of a core glTF material: a factor, times a map if it has one.
type slot int

const (
	baseColor slot = iota
	metalRoughness
	occlusion
	normal
	emission
	slots
)

var slotPaths = [slots]string{
	"pbrMetallicRoughness.baseColorTexture", "pbrMetallicRoughness.metallicRoughnessTexture",
	"occlusionTexture", "normalTexture", "emissiveTexture",
}

const emissiveStrength = "KHR_materials_emissive_strength"

// factor holds, by slot: linear RGBA; metal and roughness; a strength; a scale; linear RGB times its strength.
// The strength and the scale are 0 without a map, which makes any map neutral.
type factor [4]float64

type factors [slots]factor

// sampling is how a material reads an image. The zero value is no map.
type sampling struct {
	present       bool
	image         int // the first of those with its content
	uvSet         int
	wrap          [2]texture.Wrap
	filter        filter
	scale, offset [2]float64
	rotation      float64
}

// filter has the defaults that engines choose filled in.
type filter struct {
	mag gltf.MagFilter
	min gltf.MinFilter
}

// look is a material that may merge, divided into what merging can make up for and the rest.
type look struct {
	rest    scene.JSON // without name, factors and core maps
	family  canonical.Hash
	maps    [slots]sampling
	infos   [slots]scene.JSON // each map's textureInfo, as written
	factors factors
	opaque  bool
	// lead is a map of those that can move into an atlas. They agree in all but their images.
	lead     sampling
	pageable bool
}

// inPage reports whether an atlas would take the map of a slot. Baked occlusion often has a UV set of its own.
func (l *look) inPage(s slot) bool { return l.maps[s].present && l.maps[s].uvSet == 0 }

// fixedMaterials reports for each material whether something may change it, or find it, by itself.
func fixedMaterials(s *scene.Scene) []bool {
	fixed := make([]bool, len(s.Materials))
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if kind, i, _, ok := refs.Target(&channel); ok && kind == refs.Material {
				fixed[i] = true
			}
		}
	}
	return fixed
}

// mayMerge reports whether all of a material is understood, and whether its surfaces could share a draw.
func (m *merger) mayMerge(material scene.Material, view *scene.MaterialView) bool {
	foreign := func(name string) bool { return !canonical.Knows(name) || name == "KHR_materials_pbrSpecularGlossiness" }
	hasExtras := func(path string) bool {
		extras := material.Get(path + "extras")
		return extras.Exists() && (!extras.IsObject() || len(extras.Map()) > 0)
	}
	unusual := func(slot scene.Slot) bool {
		return hasExtras(slot.Path+".") || len(m.source.Texture(slot.Texture).Images) == 0 ||
			m.source.Textures[slot.Texture].Get("extras").Exists()
	}
	switch {
	case hasExtras(""), hasExtras("pbrMetallicRoughness."), view.DependsOnScale != "":
	case slices.ContainsFunc(view.Extensions, foreign), slices.ContainsFunc(view.Slots, unusual):
	case !m.job.Patterns.NoGodotHints && (marks.BlendedByName(view.Name) || marks.ColoredByName(view.Name)):
	case (view.Blended || view.Transmissive) && !m.MergeBlended:
	default:
		return true
	}
	return false
}

// lookOf returns nil for a material that must stay. With vertexAlpha, some mesh in it has alpha in its colours.
func (m *merger) lookOf(material scene.Material, vertexAlpha bool) *look {
	view := material.View()
	if !m.mayMerge(material, &view) {
		return nil
	}
	l := &look{rest: withoutCore(material.JSON), opaque: view.AlphaMode == gltf.AlphaOpaque}
	l.factors[baseColor] = view.BaseColor
	l.factors[metalRoughness] = factor{view.Metallic, view.Roughness}
	for c, value := range view.Emissive {
		l.factors[emission][c] = value * view.EmissiveStrength
	}
	maps := [slots]*scene.Slot{
		view.BaseColorMap, view.MetallicRoughnessMap, view.OcclusionMap, view.NormalMap, view.EmissiveMap,
	}
	for s := range slots {
		if view.Unlit && s != baseColor {
			l.factors[s] = factor{}
		} else if maps[s] != nil {
			m.readMap(l, s, maps[s], scene.JSON(material.Get(slotPaths[s]).Raw))
		}
		if slices.ContainsFunc(l.factors[s][:], func(v float64) bool { return v < 0 || v > math.MaxFloat32 }) {
			return nil
		}
	}
	if view.AlphaMode == gltf.AlphaMask && !vertexAlpha && m.neverMasks(l, view.AlphaCutoff) {
		l.rest, l.opaque = l.rest.Without("alphaMode").Without("alphaCutoff"), true
	}
	if l.opaque {
		l.factors[baseColor][3] = 1
	}
	l.family = m.hasher.Hash(scene.Material{JSON: l.rest})
	l.pageable = m.Atlas && l.findLead(&view)
	return l
}

func withoutCore(material scene.JSON) scene.JSON {
	paths := []string{
		"name", "pbrMetallicRoughness", "occlusionTexture", "normalTexture", "emissiveTexture", "emissiveFactor",
		"extensions." + emissiveStrength,
	}
	for _, path := range paths {
		material = material.Without(path)
	}
	if len(material.Get("extensions").Map()) == 0 {
		material = material.Without("extensions")
	}
	if material == "" {
		return "{}"
	}
	return material
}

// readMap leaves out a map that changes nothing, and moves one of a single colour into the factor.
func (m *merger) readMap(l *look, s slot, use *scene.Slot, info scene.JSON) {
	if s == occlusion || s == normal {
		l.factors[s] = factor{use.Strength}
	}
	view := m.source.Texture(use.Texture)
	image := m.images.first[view.Images[len(view.Images)-1]]
	if s != baseColor && l.factors[s] == (factor{}) {
		return
	}
	if texel, flat := m.images.list[image].flat(); flat {
		if product, ok := l.factors[s].times(s, texel); ok {
			l.factors[s] = product
			return
		}
	}
	read := sampling{
		present: true, image: image, uvSet: use.TexCoord, filter: filter{view.MagFilter, view.MinFilter},
		wrap:  [2]texture.Wrap{wraps[view.WrapS], wraps[view.WrapT]},
		scale: use.Transform.Scale, offset: use.Transform.Offset, rotation: use.Transform.Rotation,
	}
	if read.filter.mag == gltf.MagUndefined {
		read.filter.mag = gltf.MagLinear
	}
	if read.filter.min == gltf.MinUndefined {
		read.filter.min = gltf.MinLinearMipMapLinear
	}
	l.maps[s], l.infos[s] = read, info
}

var wraps = [...]texture.Wrap{
	gltf.WrapRepeat: texture.Repeat, gltf.WrapClampToEdge: texture.Clamp, gltf.WrapMirroredRepeat: texture.Mirror,
}

// neverMasks reports whether every texel passes a cutoff, so that the material draws as an opaque one does.
func (m *merger) neverMasks(l *look, cutoff float64) bool {
	base := l.maps[baseColor]
	return l.factors[baseColor][3] >= cutoff && (!base.present || m.images.list[base.image].solid())
}

// findLead reports whether one set of new UVs could serve all that reads the first set.
func (l *look) findLead(view *scene.MaterialView) bool {
	inExtension := func(s scene.Slot) bool { return s.TexCoord == 0 && strings.HasPrefix(s.Path, "extensions.") }
	// Both of these take directions from the UVs.
	directed := view.TurnsNormalMap || slices.Contains(view.Extensions, "KHR_materials_anisotropy")
	if directed || slices.ContainsFunc(view.Slots, inExtension) {
		return false
	}
	for s := range slots {
		read := l.maps[s]
		if !read.present || s == occlusion && read.uvSet != 0 {
			continue
		}
		if !l.lead.present {
			l.lead = read
		}
		read.image = l.lead.image
		if read != l.lead || read.uvSet != 0 {
			return false
		}
	}
	return true
}
