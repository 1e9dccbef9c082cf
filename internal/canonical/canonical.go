// Package canonical tells whether two images are equal, and whether two materials look the same however they
// are spelled: key order, defaults written out, and which copy of an image or a
// sampler they use make no difference.
package canonical

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Hash stands for content.
type Hash = xxh3.Uint128

// core lists the members that glTF gives a material.
var core = []string{
	"name", "extensions", "pbrMetallicRoughness", "normalTexture", "occlusionTexture", "emissiveTexture",
	"emissiveFactor", "alphaMode", "alphaCutoff", "doubleSided",
}

var knownExtensions = []string{
	"KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission",
	"KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_iridescence",
	"KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen", "KHR_materials_specular",
	"KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_volume",
	"KHR_texture_transform", "KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "EXT_texture_astc",
	"MSFT_texture_dds", "MOZ_lightmap", "EXT_lightmap", "KHR_xmp_json_ld",
}

// Knows reports whether the members and defaults of an extension of materials or
// textures are known. That is more than [gltfext.Understood] says, which needs only its indices.
func Knows(extension string) bool { return slices.Contains(knownExtensions, extension) }

// Materials hashes the materials of one scene. It is safe for concurrent use.
type Materials struct {
	scene  *scene.Scene
	images []func() Hash
}

// NewMaterials reads no image until a material uses it.
func NewMaterials(s *scene.Scene) *Materials {
	m := &Materials{scene: s}
	for _, image := range s.Images {
		m.images = append(m.images, sync.OnceValue(func() Hash {
			content := ImageHash(&image).Bytes()
			return xxh3.HashString128(string(content[:]) + image.URI + string(image.Extensions+image.Extras))
		}))
	}
	return m
}

// Hash covers all of a material but its name and its base colour factor.
func (m *Materials) Hash(material scene.Material) Hash {
	return xxh3.Hash128(m.appendObject(nil, "material", gjson.Parse(string(material.JSON))))
}

// appendObject appends nothing for an object of defaults.
func (m *Materials) appendObject(dst []byte, kind string, object gjson.Result) []byte {
	type member struct {
		key   string
		value gjson.Result
	}
	var members []member
	for key, value := range scene.JSON(object.Raw).Members() {
		members = append(members, member{key, value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	for _, member := range members {
		unusedCutoff := kind == "material" && member.key == "alphaCutoff" && object.Get("alphaMode").Str != "MASK"
		if unusedCutoff || ignored(kind, member.key, member.value) {
			continue
		}
		start := len(dst)
		dst = append(append(dst, member.key...), ':')
		filled := len(dst)
		dst = m.appendValue(dst, kind, member.key, member.value)
		// An empty extension still switches something on, unless it is a transform.
		if len(dst) == filled && (kind != "extensions" || member.key == "KHR_texture_transform") {
			dst = dst[:start]
		} else {
			dst = append(dst, ';')
		}
	}
	return dst
}

func (m *Materials) appendValue(dst []byte, kind, key string, value gjson.Result) []byte {
	index := int(value.Int())
	refers := func(to refs.Kind) bool {
		return value.Type == gjson.Number && index >= 0 && index < refs.Count(m.scene, to)
	}
	switch {
	case key == "extras" || kind == "extensions" && !Knows(key) || kind == "material" && !slices.Contains(core, key):
		// We know no defaults there, and a number may be an identifier that needs all its digits.
		return append(dst, value.Get("@pretty:{\"sortKeys\":true}|@ugly").Raw...)
	case key == "index" && namesSlot(kind) && refers(refs.Texture):
		return m.appendObject(append(dst, '#'), "texture", gjson.Parse(string(m.scene.Textures[index])))
	case key == "sampler" && kind == "texture" && refers(refs.Sampler):
		return append(dst, samplerText(m.scene.Samplers[index])...)
	case key == "source" && refers(refs.Image):
		hash := m.images[index]().Bytes()
		return append(dst, hash[:]...)
	case value.IsObject():
		return m.appendObject(dst, key, value)
	case value.IsArray():
		for _, element := range value.Array() {
			dst = append(m.appendValue(dst, key, "", element), ',')
		}
		return dst
	case value.Type == gjson.Number:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value.Num)+0))
	}
	return append(dst, value.Raw...)
}

// namesSlot follows the convention of [scene.Material.Slots].
func namesSlot(key string) bool {
	key = strings.ToLower(key)
	return strings.Contains(key, "texture") || strings.Contains(key, "lightmap")
}

func samplerText(sampler scene.JSON) string {
	var members []string
	for key, value := range sampler.Members() {
		if key != "name" && (!strings.HasPrefix(key, "wrap") || value.Int() != 10497) {
			members = append(members, key+":"+value.String())
		}
	}
	slices.Sort(members)
	return strings.Join(members, ";")
}

// ignored reports whether a member is a name, or has the value that it would have if absent.
func ignored(kind, key string, value gjson.Result) bool {
	all := func(want float64) bool {
		differs := func(v gjson.Result) bool { return v.Type != gjson.Number || v.Num != want }
		return !slices.ContainsFunc(value.Array(), differs)
	}
	switch key {
	case "name":
		return kind == "material" || kind == "texture"
	case "baseColorFactor":
		return kind == "pbrMetallicRoughness"
	case "alphaMode":
		return value.Str == "OPAQUE"
	case "doubleSided":
		return !value.Bool()
	case "alphaCutoff":
		return all(0.5)
	case "ior":
		return all(1.5)
	case "extras":
		return value.IsObject() && len(value.Map()) == 0
	case "texCoord":
		return kind != "KHR_texture_transform" && all(0) // in a transform it overrides
	case "emissiveFactor", "offset", "rotation", "transmissionFactor", "thicknessFactor", "clearcoatFactor",
		"clearcoatRoughnessFactor", "sheenColorFactor", "sheenRoughnessFactor", "iridescenceFactor",
		"anisotropyStrength":
		return all(0)
	case "metallicFactor", "roughnessFactor", "scale", "strength", "intensity", "emissiveStrength", "specularFactor",
		"specularColorFactor":
		return all(1)
	}
	return false
}
