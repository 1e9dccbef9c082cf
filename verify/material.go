package verify

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

const extTransform = "KHR_texture_transform"

// material is a material's content, whatever its index and the spelling of its JSON.
type material struct {
	fields   fields
	identity unique.Handle[string] // of the fields
	// What the options let move into the vertices is not among the fields.
	tint    [4]float64
	lookups []lookup

	tangentSet string // the UVs that tangents follow, or "" if the material reads none
	blended    bool
	hasVolume  bool // its volume grows with its node's scale
}

// lookup is how a texture is addressed: by a UV set and a map of it.
type lookup struct {
	set string
	uvMap
}

func (c *comparison) material(v *sceneInfo, index int) *material {
	if m := v.materials[index]; m != nil {
		return m
	}
	source := v.Material(index)
	view := source.View()
	m := &material{
		fields: c.materialFields(v, index),
		tint:   [4]float64{1, 1, 1, 1},
		blended: view.AlphaMode == gltf.AlphaBlend && !v.countsAsOpaque(index) ||
			!c.NoGodotHints && marks.BlendedByName(source.Name()) ||
			source.Get("extensions.KHR_materials_transmission.transmissionFactor").Num > 0,
		hasVolume: source.Get("extensions.KHR_materials_volume.thicknessFactor").Num > 0,
	}
	if view.NeedsTangents {
		m.tangentSet = attrib.TexCoord(view.TangentSet)
	}
	if v.animated[index] == "" { // a channel would overwrite one half of what was moved
		if c.Materials == mergeColors && !source.Get("extensions.KHR_materials_pbrSpecularGlossiness").Exists() {
			m.tint = view.BaseColor
			m.fields.drop("pbrMetallicRoughness.baseColorFactor")
		}
		m.findLookups(source, c.Tolerance.TexCoord > 0)
	}
	m.identity = unique.Make(m.fields.String())
	v.materials[index] = m
	return m
}

// findLookups lists the textures in an order that equal materials share.
// Quantizers may rescale UVs and make up for it in the texture's transform.
func (m *material) findLookups(source scene.Material, rescalable bool) {
	byPath := map[string]lookup{}
	for _, slot := range source.Slots() {
		l := lookup{attrib.TexCoord(slot.TexCoord), identityUV()}
		if transform := slot.Path + ".extensions." + extTransform; rescalable {
			l.uvMap = textureTransform(source.Get(transform))
			m.fields.drop(transform)
		}
		byPath[slot.Path] = l
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		m.lookups = append(m.lookups, byPath[path])
	}
}

// materialFields is a material's content, with its coarser levels of detail.
func (c *comparison) materialFields(v *sceneInfo, index int) fields {
	const levels = "extensions.MSFT_lod.ids"
	f := c.ownMaterialFields(v, index)
	delete(f, levels)
	for k, level := range v.Material(index).Get(levels).Array() {
		coarser := c.ownMaterialFields(v, int(level.Int()))
		delete(coarser, levels)
		f.inline(fmt.Sprint(levels, ".", k), coarser)
	}
	return f
}

func (c *comparison) ownMaterialFields(v *sceneInfo, index int) fields {
	source := v.Material(index)
	f := flatten(source.JSON)
	delete(f, "name")
	switch {
	case c.ignoresMaterialNames():
	case index == scene.None:
		f["name"] = "(no material)"
	case c.Materials == mergeNone:
		f["name"] = strconv.Quote(source.Name())
	default:
		f["name"] = strconv.Quote(marks.Stem(source.Name()))
	}
	if !c.NoGodotHints && marks.BlendedByName(source.Name()) {
		f["Godot hint alpha"] = "in the name"
	}
	if !c.NoGodotHints && marks.ColoredByName(source.Name()) {
		f["Godot hint vcol"] = "in the name"
	}
	if index != scene.None && c.source.Frozen != nil && c.output.Frozen != nil {
		f["number"] = strconv.Itoa(index) // by which an unknown extension may tell it from its equals
	}
	if v.countsAsOpaque(index) {
		delete(f, "alphaMode")
	}
	if source.Get("alphaMode").Str != "MASK" {
		delete(f, "alphaCutoff")
	}
	for _, slot := range source.Slots() {
		f.inline(slot.Path+".index", v.textureFields(slot.Texture))
		// A transform's UV set overrides the slot's, so there even 0 is no default.
		delete(f, slot.Path+".extensions."+extTransform+".texCoord")
		f[slot.Path+".texCoord"] = strconv.Itoa(slot.TexCoord)
	}
	if channels := v.animated[index]; channels != "" {
		f["animation"] = channels
	}
	return f
}

// animatedMaterials names the channels that animate each material, which set it apart from its equals.
func animatedMaterials(s *scene.Scene) map[int]string {
	animated := map[int]string{}
	for clip, animation := range s.Animations {
		for k, channel := range animation.Channels {
			if kind, index, _, ok := refs.Target(&channel); ok && kind == refs.Material {
				animated[index] = strings.TrimSpace(fmt.Sprintf("%s %d/%d", animated[index], clip, k))
			}
		}
	}
	return animated
}

func (v *sceneInfo) textureFields(index int) fields {
	if v.ignoresTextures {
		return nil
	}
	if f, known := v.textures[index]; known || index < 0 || index >= len(v.Textures) {
		return f
	}
	texture := v.Textures[index]
	f := flatten(texture.Without("name"))
	if sampler := texture.Get("sampler"); sampler.Type == gjson.Number {
		f.inline("sampler", flatten(v.Samplers[sampler.Int()].Without("name")))
	}
	sources := []string{"source"}
	for name := range scene.JSON(texture.Get("extensions").Raw).Members() {
		sources = append(sources, "extensions."+gjson.Escape(name)+".source")
	}
	for _, source := range sources {
		if image := texture.Get(source); image.Type == gjson.Number {
			f[source] = v.imageIdentity(int(image.Int()))
		}
	}
	v.textures[index] = f
	return f
}

func (v *sceneInfo) imageIdentity(index int) string {
	if v.images[index] == "" {
		if image := &v.Images[index]; image.Data == nil {
			v.images[index] = fmt.Sprintf("the unread file %q", path.Base(image.URI))
		} else {
			v.images[index] = fmt.Sprintf("an image of %d bytes (hash %016x)", len(image.Data), xxh3.Hash(image.Data))
		}
	}
	return v.images[index]
}

// variantFields gives the material that a primitive takes under each variant.
func (c *comparison) variantFields(v *sceneInfo, p *scene.Primitive) fields {
	f := fields{}
	for _, mapping := range p.Extensions.Get(gltfext.Variants + ".mappings").Array() {
		if index := mapping.Get("material"); index.Type == gjson.Number {
			for _, variant := range mapping.Get("variants").Array() {
				f.inline("variant "+variant.String(), c.materialFields(v, int(index.Int())))
				f["variant "+variant.String()] = "mapped"
			}
		}
	}
	if m := c.material(v, p.Material); len(f) > 0 && c.Materials == mergeColors {
		f["base colour"] = fmt.Sprintf("%.6g", m.tint) // in the vertices it would tint every variant
	}
	return f
}

// lightmapFields identifies an atlas, without a mesh's place in it.
func (v *sceneInfo) lightmapFields(lightmap *marks.Lightmap) fields {
	if lightmap == nil {
		return nil
	}
	f := flatten(lightmap.Rest)
	f["set"] = strconv.Itoa(lightmap.TexCoord)
	if lightmap.IsExtension {
		f.drop("lightMapTexture")
		f.drop("texCoord")
		f.inline("index", v.textureFields(lightmap.Index))
	}
	return f
}
