package importer

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/scenebatch/scenebatch/internal/codec/obj"
	"github.com/scenebatch/scenebatch/scene"
)

// bind puts a property's image, as it is, in the slot at path, and reports whether there is one.
func (m *objMaterial) bind(path string, property obj.Property) bool {
	t, given := m.Textures[property]
	return given && m.bindImage(path, m.image(imageSpec{base: m.file(t.File)}), property)
}

const baseColorTexturePath = pbrPath + "baseColorTexture"

// bindBaseColor returns the alpha mode that the opacity texture calls for, if any.
func (m *objMaterial) bindBaseColor() (alphaMode string) {
	if opacity, given := m.Textures[obj.Opacity]; given {
		spec := imageSpec{base: m.file(m.Textures[obj.Diffuse].File)}
		spec.channels[alpha] = channelSource{m.file(opacity.File), cmp.Or(opacity.Channel, alphaOrLuminance)}
		if image := m.image(spec); m.bindImage(baseColorTexturePath, image, obj.Diffuse, obj.Opacity) {
			return image.alphaMode
		}
	}
	m.bind(baseColorTexturePath, obj.Diffuse)
	return ""
}

// bindMetalAndRoughness fills glTF's one slot for both, which has roughness in
// green and metalness in blue, and reports which of them it holds.
func (m *objMaterial) bindMetalAndRoughness() (metal, roughness bool) {
	const path = pbrPath + "metallicRoughnessTexture"
	if m.bind(path, obj.ORM) {
		m.bind("occlusionTexture", obj.ORM)
		return true, true
	}
	var spec imageSpec
	if t, given := m.Textures[obj.RMA]; given {
		file := m.file(t.File)
		spec.channels = [4]channelSource{{file, "b"}, {file, "r"}, {file, "g"}}
		if image := m.image(spec); m.bindImage(path, image, obj.RMA) {
			m.bindImage("occlusionTexture", image, obj.RMA)
			return true, true
		}
	}
	rough, roughness := m.Textures[obj.Roughness]
	metallic, metal := m.Textures[obj.Metallic]
	switch {
	case !roughness && !metal:
		return false, false
	case rough.Channel+metallic.Channel == "" &&
		(rough.File == metallic.File || !metal && m.number(obj.Metallic, 0) == 0):
		spec = imageSpec{base: m.file(rough.File)} // it is packed already, or its blue counts for nothing
	default:
		spec.channels = [4]channelSource{
			green: {m.file(rough.File), rough.Channel}, blue: {m.file(metallic.File), metallic.Channel},
		}
	}
	bound := m.bindImage(path, m.image(spec), obj.Roughness, obj.Metallic)
	return metal && bound, roughness && bound
}

// bindImage puts an image that was made from the properties' textures in the
// slot at path, with the options of the first. It fails if there is no image.
func (m *objMaterial) bindImage(path string, image objImage, properties ...obj.Property) bool {
	var slot scene.JSON
	for _, property := range properties {
		t, given := m.Textures[property]
		delete(m.unused, property)
		if !given || image.index == scene.None {
			continue
		}
		if own := m.slot(image.index, &t); slot == "" {
			slot = own
			m.set(path, slot)
		} else if own != slot {
			m.warn("mtl-unsupported", m.object,
				fmt.Sprintf("glTF holds %v and %v in one texture, so the options of the first apply to both",
					properties[0], property),
				"give both the same -o, -s and -clamp")
		}
		if t.Base != 0 || t.Gain != 1 || t.Turbulence != [3]float64{} {
			m.warn("mtl-unsupported", m.object,
				fmt.Sprintf("glTF has no counterpart to the -mm or -t of its %v texture", property),
				"apply them to the image")
		}
	}
	return slot != ""
}

// slot returns glTF's reference to an image that is sampled as t says.
func (o *objImport) slot(image int, t *obj.Texture) scene.JSON {
	var sampler scene.JSON
	if t.Clamp {
		const clampToEdge = "33071"
		sampler = sampler.With("wrapS", clampToEdge).With("wrapT", clampToEdge)
	}
	if !t.BlendU && !t.BlendV {
		const nearest, nearestMipmapLinear = "9728", "9986"
		sampler = sampler.With("magFilter", nearest).With("minFilter", nearestMipmapLinear)
	}
	texture := scene.JSON(fmt.Sprintf(`{"source":%d}`, image))
	if sampler != "" {
		texture = texture.With("sampler", o.intern(&o.scene.Samplers, sampler))
	}
	slot := scene.JSON("").With("index", o.intern(&o.scene.Textures, texture))

	// With v = 1 - w on both sides, v' = s·v + o becomes w' = s·w + (1 - s - o).
	const transform = "extensions.KHR_texture_transform."
	if u, v := t.Offset[0], 1-t.Scale[1]-t.Offset[1]; u != 0 || v != 0 {
		slot = slot.With(transform+"offset", jsonVector(u, v))
	}
	if u, v := t.Scale[0], t.Scale[1]; u != 1 || v != 1 {
		slot = slot.With(transform+"scale", jsonVector(u, v))
	}
	return slot
}

// intern returns the index of entry in list, where it adds it if need be.
func (o *objImport) intern(list *[]scene.JSON, entry scene.JSON) scene.JSON {
	index, known := o.interned[entry]
	if !known {
		index = len(*list)
		o.interned[entry] = index
		*list = append(*list, entry)
	}
	return scene.JSON(strconv.Itoa(index))
}
