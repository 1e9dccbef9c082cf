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

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const extTransform = "KHR_texture_transform"

// material is what a material means, apart from how it is written and numbered.
type material struct {
	facts    facts
	identity unique.Handle[string] // of the facts
	// What the options let move into the vertices is not among the facts.
	tint    [4]float64
	lookups []lookup

	tangentSet string // the UVs that tangents follow, or "" if the material reads none
	blended    bool
	thick      bool // its volume grows with its node's scale
}

// lookup is how a texture is addressed: by a UV set and a map of it.
type lookup struct {
	set string
	uvMap
}

func (c *comparison) material(v *side, index int) *material {
	if m := v.materials[index]; m != nil {
		return m
	}
	source := v.Material(index)
	m := &material{
		facts: c.materialFacts(v, index), tint: [4]float64{1, 1, 1, 1},
		blended: source.AlphaMode() == gltf.AlphaBlend || marks.BlendedByName(source.Name()) ||
			source.Get("extensions.KHR_materials_transmission.transmissionFactor").Num > 0,
		thick: source.Get("extensions.KHR_materials_volume.thicknessFactor").Num > 0,
	}
	if set, needed := source.TangentSet(); needed {
		m.tangentSet = vertexfmt.TexCoord(set)
	}
	if v.driven[index] == "" { // a channel would overwrite one half of what was moved
		if c.Materials == mergeColors && !source.Get("extensions.KHR_materials_pbrSpecularGlossiness").Exists() {
			m.tint = source.BaseColor()
			m.facts.drop(scene.BaseColorPath)
		}
		m.findLookups(source, c.Tolerance.TexCoord > 0)
	}
	m.identity = unique.Make(m.facts.String())
	v.materials[index] = m
	return m
}

// findLookups lists the textures in an order that equal materials share.
// Quantizers may rescale UVs and make up for it in the texture's transform.
func (m *material) findLookups(source scene.Material, rescalable bool) {
	byPath := map[string]lookup{}
	for _, slot := range source.Slots() {
		l := lookup{vertexfmt.TexCoord(slot.TexCoord), unmoved()}
		if transform := slot.Path + ".extensions." + extTransform; rescalable {
			l.uvMap = textureTransform(source.Get(transform))
			m.facts.drop(transform)
		}
		byPath[slot.Path] = l
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		m.lookups = append(m.lookups, byPath[path])
	}
}

// materialFacts is a material's content, with its coarser levels of detail.
func (c *comparison) materialFacts(v *side, index int) facts {
	const levels = "extensions.MSFT_lod.ids"
	f := c.ownMaterialFacts(v, index)
	delete(f, levels)
	for k, level := range v.Material(index).Get(levels).Array() {
		coarser := c.ownMaterialFacts(v, int(level.Int()))
		delete(coarser, levels)
		f.graft(fmt.Sprint(levels, ".", k), coarser)
	}
	return f
}

func (c *comparison) ownMaterialFacts(v *side, index int) facts {
	source := v.Material(index)
	f := factsOf(source.JSON)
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
	if marks.BlendedByName(source.Name()) {
		f["Godot hint alpha"] = "in the name"
	}
	if marks.ColoredByName(source.Name()) {
		f["Godot hint vcol"] = "in the name"
	}
	if index != scene.None && c.source.Frozen != nil && c.output.Frozen != nil {
		f["number"] = strconv.Itoa(index) // by which an unknown extension may tell it from its equals
	}
	if source.AlphaMode() != gltf.AlphaMask {
		delete(f, "alphaCutoff")
	}
	for _, slot := range source.Slots() {
		f.graft(slot.Path+".index", v.textureFacts(slot.Texture))
		// A transform's UV set overrides the slot's, so there even 0 is no default.
		delete(f, slot.Path+".extensions."+extTransform+".texCoord")
		f[slot.Path+".texCoord"] = strconv.Itoa(slot.TexCoord)
	}
	if channels := v.driven[index]; channels != "" {
		f["animation"] = channels
	}
	return f
}

// drivenMaterials names the channels that animate each material, which set it apart from its equals.
func drivenMaterials(s *scene.Scene) map[int]string {
	driven := map[int]string{}
	for clip, animation := range s.Animations {
		for k, channel := range animation.Channels {
			if kind, index, _, ok := channel.Drives(); ok && kind == scene.KindMaterial {
				driven[index] = strings.TrimSpace(fmt.Sprintf("%s %d/%d", driven[index], clip, k))
			}
		}
	}
	return driven
}

func (v *side) textureFacts(index int) facts {
	if f, known := v.textures[index]; known || index < 0 || index >= len(v.Textures) {
		return f
	}
	texture := v.Textures[index]
	f := factsOf(texture.Without("name"))
	if sampler := texture.Get("sampler"); sampler.Type == gjson.Number {
		f.graft("sampler", factsOf(v.Samplers[sampler.Int()].Without("name")))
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

func (v *side) imageIdentity(index int) string {
	if v.images[index] == "" {
		if image := &v.Images[index]; image.Data == nil {
			v.images[index] = fmt.Sprintf("the unread file %q", path.Base(image.URI))
		} else {
			v.images[index] = fmt.Sprintf("an image of %d bytes (hash %016x)", len(image.Data), xxh3.Hash(image.Data))
		}
	}
	return v.images[index]
}

// variantFacts gives the material that a primitive takes under each variant.
func (c *comparison) variantFacts(v *side, p *scene.Primitive) facts {
	f := facts{}
	for _, mapping := range p.Extensions.Get(scene.ExtVariants + ".mappings").Array() {
		if index := mapping.Get("material"); index.Type == gjson.Number {
			for _, variant := range mapping.Get("variants").Array() {
				f.graft("variant "+variant.String(), c.materialFacts(v, int(index.Int())))
				f["variant "+variant.String()] = "mapped"
			}
		}
	}
	if m := c.material(v, p.Material); len(f) > 0 && c.Materials == mergeColors {
		f["base colour"] = fmt.Sprintf("%.6g", m.tint) // in the vertices it would tint every variant
	}
	return f
}

// lightmapFacts identifies an atlas, without a mesh's place in it.
func (v *side) lightmapFacts(lightmap *marks.Lightmap) facts {
	if lightmap == nil {
		return nil
	}
	f := factsOf(lightmap.Rest)
	f["set"] = strconv.Itoa(lightmap.TexCoord)
	if lightmap.IsExtension {
		f.drop("lightMapTexture")
		f.drop("texCoord")
		f.graft("index", v.textureFacts(lightmap.Index))
	}
	return f
}
